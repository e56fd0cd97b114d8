"""Parses only some statements of a BUILD file, for an edit that needs no more.

A swap in a thousand files would spend a third of its time parsing the rules that it leaves alone.
These are turned into comments of the same length, so that all offsets stay right.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from buildgraph.starlark import syntax
from buildgraph.starlark.lexer import STRING
from buildgraph.starlark.parser import parse

_BRACKET_OR_LINE = re.compile(
    rf"""(?>[^"'#()\[\]{{}}\n\\]++|{STRING}|#[^\n]*+|\\\r?\n|\n(?=[\s#]))*+([\s\S]|\Z)"""
)


def parse_statements_at(text: str, path: str, offsets: Iterable[int]) -> syntax.File:
    """The tree of a BUILD file that is known to parse, with just the statements at the offsets."""
    offsets = list(offsets)
    starts = list(_statement_starts(text, max(offsets, default=0)))
    pieces: list[str] = []
    copied = 0
    for index in sorted({bisect_right(starts, offset) - 1 for offset in offsets}):
        start, end = starts[index : index + 2]
        pieces += ("\n".rjust(start - copied, "#") if start > copied else "", text[start:end])
        copied = end
    return parse("".join(pieces), path)._replace(end=len(text))


def _statement_starts(text: str, last: int) -> Iterator[int]:
    """Up to the first after the offset `last`, for which the end of the text may stand."""
    yield 0
    depth = 0
    for found in _BRACKET_OR_LINE.finditer(text):
        if found[1] != "\n":
            depth += (found[1] in ("(", "[", "{")) - (found[1] in (")", "]", "}"))
        elif not depth:
            yield found.end()
            if found.end() > last:
                return
    yield len(text)
