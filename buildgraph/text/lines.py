"""The line around an offset, in a text of any language."""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.diagnostics import Span, TextReader

_INDENTATION = re.compile(r"[ \t]*")
_IS_COMMENT_LINE = re.compile(r"[ \t]*(?:#(?![ \t]*(?:include|import)\s*[\"<])|//)").match


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    """Where the line's content ends, before its CR or LF."""
    end = text.find("\n", offset)
    if end < 0:
        return len(text)
    return end - 1 if end > offset and text[end - 1] == "\r" else end


def next_line(text: str, offset: int) -> int:
    return text.find("\n", offset) + 1 or len(text)


def indentation_at(text: str, offset: int) -> str:
    found = _INDENTATION.match(text, line_start(text, offset))
    return found[0] if found else ""


def starts_line(text: str, offset: int) -> bool:
    return not text[line_start(text, offset) : offset].strip()


def lines_about(span: Span, read: TextReader) -> Iterator[str]:
    """The line on which a span starts, and the comment lines directly above it."""
    text = read(span.path) or ""
    start = line_start(text, span.start)
    end = text.find("\n", span.start)
    yield text[start : end if end >= 0 else None]
    while start:
        start, end = line_start(text, start - 1), start
        if not _IS_COMMENT_LINE(text[start:end]):
            break
        yield text[start:end]
