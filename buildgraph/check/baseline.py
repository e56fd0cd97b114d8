"""The findings that a workspace has accepted for now.

An entry is a check, a subject and a detail. It holds no line, so it survives edits around it.
Each detail has a line of its own in the file, so that two branches seldom conflict.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from buildgraph.diagnostics import Span, encode
from buildgraph.loading.files import Files
from buildgraph.loading.toml_file import TomlFile

FORMAT_VERSION = 1
_HEADER = "# Findings that 'buildgraph check' keeps quiet about. Written by --write-baseline.\n"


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
        self._file = file = TomlFile(path, self.content or b"")
        file.require_version(FORMAT_VERSION)
        for check in file.data.keys() - {"version"}:
            table = file.convert(file.data[check], dict[str, list[str]], [check])
            self.entries.update(Entry(check, s, d) for s, details in table.items() for d in details)

    def span(self, entry: Entry) -> Span:
        """Where an entry's detail stands, or as near to it as can be found."""
        span = self._file.span([entry.check])
        for text in (entry.subject, entry.detail):
            follows = r"\s*=" if text is entry.subject else ""
            pattern = re.compile(f"""(["']){re.escape(_quoted(text)[1:-1])}\\1(?={follows})""")
            if found := pattern.search(self._file.text, span.end):
                span = Span(self.path, *found.span())
        return span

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
        mark = "\ufeff" if self._file.text.startswith("\ufeff") else ""
        return encode(mark + (text.replace("\n", "\r\n") if "\r\n" in self._file.text else text))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
