"""Keeps gofmt's columns straight when edits make names longer or shorter.

gofmt lines up the types and tags of fields, the values of constants and of keys, the bodies of
short functions, and comments. Which lines share a column is read from the file as it is: adjacent
lines with a cell at the same place, one blank after the longest cell before it. So what gofmt has
not formatted is left alone.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from buildgraph.diagnostics import Span
from buildgraph.languages.go.source import Source
from buildgraph.text.edits import Edit
from buildgraph.text.lines import indentation_at, line_end, line_start, next_line

_BLANKS = re.compile(r"(?<=\S) +(?=\S)")
_CELLS = {
    "field_declaration": ("type", "tag"),
    "const_spec": ("type", "="),
    "var_spec": ("type", "="),
    "type_spec": ("type",),
    "type_alias": ("=",),
    "keyed_element": ("value",),
    "function_declaration": ("body",),
    "method_declaration": ("body",),
}
_ONLY_ON_ONE_LINE = ("keyed_element", "function_declaration", "method_declaration")


def realigned(source: Source, edits: Sequence[Edit]) -> list[Edit]:
    """The changes to blanks that must go with these edits, each of which is within a line."""
    text = source.text
    gaps = cache(lambda line: dict(_gaps(source, line)))
    growth: dict[int, dict[int, int]] = defaultdict(dict)
    for span, new in edits:
        grown = growth[line_start(text, span.start)]
        grown[span.start] = grown.get(span.start, 0) + len(new) - (span.end - span.start)

    def shares(line: int, other: int, column: int) -> bool:
        is_level = indentation_at(text, line) == indentation_at(text, other)
        return is_level and column in gaps(other)

    pending = {(column, line) for line in growth for column in gaps(line)}
    found = []
    while pending:
        column, first = min(pending)
        while first and shares(first, above := line_start(text, first - 1), column):
            first = above
        lines = [first]
        while (below := next_line(text, lines[-1])) < len(text) and shares(first, below, column):
            lines.append(below)
        pending -= {(column, line) for line in lines}
        ends = {line: gaps(line)[column] for line in lines}
        if max(ends.values()) + 1 != column:
            continue
        widths = {
            line: end + sum(n for at, n in growth[line].items() if at < line + end)
            for line, end in ends.items()
        }
        widest = max(widths.values())
        for line, end in ends.items():
            if change := (blanks := widest + 1 - widths[line]) - (column - end):
                found.append(Edit(Span(source.path, line + end, line + column), " " * blanks))
                growth[line][line + end] = change
                pending.update((later, line) for later in gaps(line) if later > column)
    return found


def _gaps(source: Source, line: int) -> Iterator[tuple[int, int]]:
    """For each cell of a line but the first: its column, and that at which the one before ends."""
    end = line_end(source.text, line)
    first = line + len(indentation_at(source.text, line))
    for blanks in _BLANKS.finditer(source.text, line, end):
        at = blanks.end()
        node = source.node_at(at, at + 1)
        is_cell = node.type == "comment" and node.start_byte == at and node.end_byte >= end
        while (parent := node.parent) and node.start_byte == at and not is_cell:
            is_short = parent.end_byte <= end or parent.type not in _ONLY_ON_ONE_LINE
            is_cell = (is_short and parent.start_byte == first) and any(
                node.type == field or node == parent.child_by_field_name(field)
                for field in _CELLS.get(parent.type, ())
            )
            node = parent
        if is_cell:
            yield at - line, blanks.start() - line
