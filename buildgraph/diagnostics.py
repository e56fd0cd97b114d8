"""Places in files, messages about them, and the errors that end a command."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

TextReader = Callable[[str], str | None]
"""Gives the text of a file from its path, or None if it cannot be read."""


OUTSIDE_OPTION = "--allow_outside_files"


class Withheld(str):
    """The text of a file that is not the workspace's. Messages give its lines, never its words."""

    __slots__ = ()


class Exit(IntEnum):
    """The exit codes, which mean the same in every command and output format."""

    OK = 0
    FAILED = 1
    USAGE = 2
    PARTIAL = 3
    UNANSWERED = 7


def decode(data: bytes) -> str:
    """Read bytes as text without loss: `encode` gives the same bytes back, whatever they were."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def file_text(content: bytes) -> str:
    """The text of a file, into which spans point. A byte-order mark is no part of it."""
    return decode(content.removeprefix(codecs.BOM_UTF8))


def file_content(text: str, *, replacing: bytes) -> bytes:
    """The inverse of `file_text`: a file that had a byte-order mark keeps it."""
    return codecs.BOM_UTF8 * replacing.startswith(codecs.BOM_UTF8) + encode(text)


@lru_cache(maxsize=4)
def _line_feeds(text: str) -> list[int]:
    """Counting them for each of a long file's many spans would be quadratic."""
    return [found.start() for found in re.finditer("\n", text)]


class Span(NamedTuple):
    """Two offsets into the `file_text` of a file. Lines and columns are worked out when shown.

    The path is relative to the workspace, or absolute for a file outside it.
    """

    path: str
    start: int
    end: int

    def position(self, text: str) -> tuple[int, int]:
        """The line and column of the start, both from 1."""
        line_start = text.rfind("\n", 0, self.start) + 1
        return bisect_left(_line_feeds(text), self.start) + 1, self.start - line_start + 1

    def describe(self, read: TextReader) -> str:
        """`path:line:column`, or the path alone if the file cannot be read."""
        text = read(self.path)
        if text is None:
            return self.path
        line, column = self.position(text)
        return f"{self.path}:{line}:{column}"

    def contains(self, other: Span) -> bool:
        return self.path == other.path and self.start <= other.start and other.end <= self.end


class Note(NamedTuple):
    """A line under a diagnostic: a call that led there, a related place, or a hint."""

    message: str
    span: Span | None = None


class Diagnostic(NamedTuple):
    message: str
    span: Span | None = None
    notes: tuple[Note, ...] = ()

    def redacted(self, read: TextReader) -> Diagnostic:
        """Without the messages that are about `Withheld` text, since they may quote it."""

        def said(message: str, span: Span | None) -> str:
            if span and type(read(span.path)) is Withheld and OUTSIDE_OPTION not in message:
                return f"not shown, as this file is outside the workspace (see {OUTSIDE_OPTION})"
            return message

        message = said(self.message, self.span)
        kept = (note for note in self.notes if note.span or message == self.message)
        return Diagnostic(message, self.span, tuple(Note(said(*n), n.span) for n in kept))

    def render(self, read: TextReader, *, excerpt: bool = True) -> str:
        message, span, notes = self.redacted(read)
        lines = [_located(message, span, read)]
        if excerpt and span and (text := read(span.path)) and type(text) is not Withheld:
            lines += _excerpt(span, text)
        lines += ["  " + _located(note.message, note.span, read) for note in notes]
        return "\n".join(lines)


def _located(message: str, span: Span | None, read: TextReader) -> str:
    return f"{span.describe(read)}: {message}" if span else message


def _excerpt(span: Span, text: str, width: int = 160) -> list[str]:
    start = max(text.rfind("\n", 0, span.start) + 1, span.start - width // 2)
    line = text[start : start + width].partition("\n")[0].rstrip()
    if not line:
        return []
    shown = "".join(c if c.isprintable() else " " for c in line)
    column = span.start - start
    carets = "^" * max(1, min(span.end - span.start, len(line) - column))
    return [f"    {shown}", f"    {' ' * column}{carets}"]


class BuildgraphError(Exception):
    """A fault in the input. The command line prints its diagnostics and exits with its code."""

    exit_code = Exit.FAILED

    def __init__(self, *diagnostics: Diagnostic | str) -> None:
        self.diagnostics = [Diagnostic(d) if isinstance(d, str) else d for d in diagnostics]
        super().__init__(*self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(diagnostic.message for diagnostic in self.diagnostics)


class UsageError(BuildgraphError):
    """A wrong command line, query, migration file or setting."""

    exit_code = Exit.USAGE


def counted(number: int, unit: str) -> str:
    if number == 1:
        return f"1 {unit}"
    if unit.endswith("y"):
        return f"{number:,} {unit[:-1]}ies"
    return f"{number:,} {unit}es" if unit.endswith(("s", "x", "ch")) else f"{number:,} {unit}s"


def some_of(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def suggestion(wrong: str, candidates: Iterable[str]) -> str:
    """The end of a message that offers the nearest spelling; empty when none is near."""
    import difflib

    near = difflib.get_close_matches(wrong, sorted(set(candidates) - {wrong}), n=1, cutoff=0.7)
    return f" (did you mean '{near[0]}'?)" if near else ""
