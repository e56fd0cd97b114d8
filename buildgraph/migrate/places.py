"""Turns a place in one state of the files into the same place in another.

A step counts in the files as the steps before it left them, and the proof in the last state. The
user sees neither: only the files as they were, or as they are once the migration is written.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.rewrite.draft import Draft, Round

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Places:
    def __init__(self, draft: Draft, *, written: bool) -> None:
        self.read_text = (draft.workspace if written else draft.original).read_text
        self._states = [*(each.workspace for each in draft.rounds), draft.workspace]
        self._shifts = [_Shift(each, forward=written) for each in draft.rounds]
        self._written = written

    def diagnostic(self, diagnostic: Diagnostic, workspace: Workspace) -> Diagnostic:
        notes = tuple(n._replace(span=self.span(n.span, workspace)) for n in diagnostic.notes)
        return Diagnostic(diagnostic.message, self.span(diagnostic.span, workspace), notes)

    def span(self, span: Span | None, workspace: Workspace) -> Span | None:
        index = self._states.index(workspace)
        for shift in self._shifts[index:] if self._written else reversed(self._shifts[:index]):
            span = span and shift.apply(span)
        return span


class _Shift:
    """What one round of edits does to offsets and paths, or undoes."""

    def __init__(self, edits: Round, *, forward: bool) -> None:
        self._forward = forward
        self._moves = edits.moved if forward else {new: old for old, new in edits.moved.items()}
        self._pairs: dict[str, list[tuple[int, int, int, int]]] = defaultdict(list)
        """The start and end of each edit on this side, and on the other."""
        growth: dict[str, int] = defaultdict(int)
        for (path, start, end), text in sorted(set(edits.edits)):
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
