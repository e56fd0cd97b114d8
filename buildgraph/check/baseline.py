"""The findings that a workspace has accepted for now.

An entry is a check, a subject and a detail. It holds no line, so it survives edits around it.
Each detail has a line of its own in the file, so that two branches seldom conflict.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from buildgraph.diagnostics import Span, encode, file_content, file_text
from buildgraph.loading.files import Files

FORMAT_VERSION = 1
_HEADER = "# Findings that 'buildgraph check' keeps quiet about. Written by --write-baseline.\n"
_TOKEN = r"""(?mx)
    ^[ \t]*\[[ \t]*["']?(?P<check>[\w-]+)["']?[ \t]*\]
  | (?P<string>"(?:[^"\\\n]|\\.)*"|'[^'\n]*')(?P<is_key>[ \t]*=)?
  | \#.*"""


class Entry(NamedTuple):
    check: str
    subject: str
    detail: str

    @classmethod
    def of(cls, check: str, subject: str, detail: str) -> Entry:
        """TOML holds no bytes that are not UTF-8, and a file's name may."""
        return cls(check, *(encode(text).decode(errors="replace") for text in (subject, detail)))


class Baseline:
    def __init__(self, files: Files, path: str) -> None:
        self.path = path
        self.content = files.read(path)
        self.entries: set[Entry] = set()
        self._text = file_text(self.content or b"")
        if self.content:
            self._read(self.content)

    def _read(self, content: bytes) -> None:
        from buildgraph.loading.settings.toml_file import TomlFile

        file = TomlFile(self.path, content)
        file.require_version(FORMAT_VERSION)
        for check in file.data.keys() - {"version"}:
            table = file.convert(file.data[check], dict[str, list[str]], [check])
            self.entries.update(Entry(check, s, d) for s, details in table.items() for d in details)

    def span(self, entry: Entry) -> Span:
        """Where an entry's detail stands, or as near to it as can be found."""
        keys = (entry.check, *(_quoted(text)[1:-1] for text in entry[1:]))
        near = (self._spans.get(keys[:length]) for length in (3, 2, 1))
        return next(filter(None, near), Span(self.path, 0, 0))

    @cached_property
    def _spans(self) -> dict[tuple[str, ...], Span]:
        """Of each check, subject and detail, by the names that lead to it, as they are spelt."""
        spans: dict[tuple[str, ...], Span] = {}
        keys: tuple[str, ...] = ()
        for token in re.finditer(_TOKEN, self._text):
            if token["check"]:
                keys = (token["check"],)
            elif token["string"]:
                keys = (*keys[: 1 if token["is_key"] else 2], token["string"][1:-1])
            else:
                continue
            spans[keys] = Span(self.path, *token.span("check" if token["check"] else "string"))
        return spans

    def is_as_written(self) -> bool:
        """Whether writing it anew would lose no comment and no layout of the user's."""
        return self.content == self.holding(self.entries)

    def holding(self, entries: Iterable[Entry]) -> bytes:
        """The file's content with other entries, and with its own line ends."""
        lines = [f"{_HEADER}version = {FORMAT_VERSION}"]
        for check, of_check in groupby(sorted(set(entries)), lambda entry: entry.check):
            lines += ["", f"[{check}]"]
            for subject, of_subject in groupby(of_check, lambda entry: entry.subject):
                details = [f"    {_quoted(entry.detail)}," for entry in of_subject]
                lines += [f"{_quoted(subject)} = [", *details, "]"]
        text = "\n".join(lines) + "\n"
        text = text.replace("\n", "\r\n") if "\r\n" in self._text else text
        return file_content(text, replacing=self.content or b"")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
