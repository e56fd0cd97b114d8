"""What one round of edits and moves does to the places in the files, or undoes."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping

from buildgraph.diagnostics import Span
from buildgraph.text.edits import Edit


class Shift:
    def __init__(self, edits: Iterable[Edit], moved: Mapping[str, str], *, forward: bool) -> None:
        self._forward = forward
        self._moves = moved if forward else {new: old for old, new in moved.items()}
        self._pairs: dict[str, list[tuple[int, int, int, int]]] = defaultdict(list)
        """The start and end of each edit on this side, and on the other."""
        growth: dict[str, int] = defaultdict(int)
        for (path, start, end), text in sorted(set(edits)):
            after = start + growth[path], start + growth[path] + len(text)
            self._pairs[path].append((start, end, *after) if forward else (*after, start, end))
            growth[path] += len(text) - (end - start)

    def apply(self, span: Span) -> Span:
        path = self._moves.get(span.path, span.path)
        pairs = self._pairs[span.path if self._forward else path]
        start, end = _shifted(pairs, span.start), _shifted(pairs, span.end)
        return Span(path, start, max(start, end))


def _shifted(pairs: list[tuple[int, int, int, int]], offset: int) -> int:
    index = bisect_right(pairs, offset, key=lambda pair: pair[0]) - 1
    if index < 0:
        return offset
    start, end, other_start, other_end = pairs[index]
    return (
        other_end + offset - end if offset >= end else min(other_start + offset - start, other_end)
    )
