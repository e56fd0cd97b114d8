"""Turns a place in one state of the files into the same place in another.

A step counts in the files as the steps before it left them, and the proof in the last state. The
user sees neither: only the files as they were, or as they are once the migration is written.
"""

from __future__ import annotations

import difflib
from bisect import bisect_right
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.rewrite.draft import Draft

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Places:
    def __init__(self, draft: Draft, *, written: bool) -> None:
        self.read_text = (draft.workspace if written else draft.original).read_text
        self._moves: Mapping[str, str] = draft.sources
        if written:
            self._moves = {old: new for new, old in draft.sources.items()}

    def diagnostic(self, diagnostic: Diagnostic, workspace: Workspace) -> Diagnostic:
        notes = tuple(n._replace(span=self.span(n.span, workspace)) for n in diagnostic.notes)
        return Diagnostic(diagnostic.message, self.span(diagnostic.span, workspace), notes)

    def span(self, span: Span | None, workspace: Workspace) -> Span | None:
        if span is None or workspace.read_text == self.read_text:
            return span
        path = self._moves.get(span.path, span.path)
        source, shown = workspace.read_text(span.path), self.read_text(path)
        if source is None or shown is None or source == shown:
            return span._replace(path=path)
        line, column = span.position(source)
        start, end = _line_extents(source, shown)[line - 1]
        start = min(start + column - 1, end)
        return Span(path, start, min(start + span.end - span.start, end))


@lru_cache(maxsize=64)
def _line_extents(source: str, shown: str) -> list[tuple[int, int]]:
    """For each line of `source`, the start and end of that line, or the nearest, in `shown`."""
    old, new = source.split("\n"), shown.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in new)]
    blocks = difflib.SequenceMatcher(None, old, new).get_opcodes()
    firsts = [block[1] for block in blocks]
    extents = []
    for number in range(len(old)):
        _, first, _, new_first, new_last = blocks[bisect_right(firsts, number) - 1]
        nearest = min(new_first + number - first, max(new_first, new_last - 1), len(new) - 1)
        extents.append((starts[nearest], starts[nearest + 1] - 1))
    return extents
