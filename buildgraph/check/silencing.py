"""The comment that silences a finding: `# buildgraph: disable=CHECK`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.check.finding import Sighting
from buildgraph.diagnostics import Span, TextReader

_COMMENT = re.compile(r"(?:#|//|/\*)\s*buildgraph\s*:\s*disable\s*=\s*([\w-]+(?:\s*,\s*[\w-]+)*)")
_IS_COMMENT_LINE = re.compile(r"[ \t]*(?:#(?![ \t]*(?:include|import)\s*[\"<])|//)").match


def is_silenced(check: str, sighting: Sighting, read: TextReader) -> bool:
    span = sighting.diagnostic.span
    return any(
        check in re.split(r"[\s,]+", names)
        for anchor in filter(None, (span, *sighting.anchors))
        for line in lines_about(anchor, read)
        for names in _COMMENT.findall(line)
    )


def lines_about(span: Span, read: TextReader) -> Iterator[str]:
    """The line on which a span starts, and the comment lines directly above it."""
    text = read(span.path) or ""
    start = text.rfind("\n", 0, span.start) + 1
    end = text.find("\n", span.start)
    yield text[start : end if end >= 0 else None]
    while start:
        start, end = text.rfind("\n", 0, start - 1) + 1, start
        if not _IS_COMMENT_LINE(text[start:end]):
            break
        yield text[start:end]
