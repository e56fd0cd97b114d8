"""Turns a place in one state of the files into the same place in another.

A step counts in the files as the steps before it left them, and the proof in the last state. The
user sees neither: only the files as they were, or as they are once the migration is written.
"""

from __future__ import annotations

from functools import cache

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.draft import Draft
from buildgraph.loading.workspace import Workspace
from buildgraph.text.shifts import Shift


class SpanMap:
    def __init__(self, draft: Draft, *, written: bool) -> None:
        # A draft reads a moved file at its old path, which is empty once the move is written.
        shown = Workspace(draft.original.root) if written else draft.original
        self.read_text = cache(shown.read_text)
        self._states = [*(each.workspace for each in draft.rounds), draft.workspace]
        self._shifts = [Shift(each.edits, each.moved, forward=written) for each in draft.rounds]
        self._written = written

    def diagnostic(self, diagnostic: Diagnostic, workspace: Workspace) -> Diagnostic:
        notes = tuple(n._replace(span=self.span(n.span, workspace)) for n in diagnostic.notes)
        return Diagnostic(diagnostic.message, self.span(diagnostic.span, workspace), notes)

    def span(self, span: Span | None, workspace: Workspace) -> Span | None:
        index = self._states.index(workspace)
        for shift in self._shifts[index:] if self._written else reversed(self._shifts[:index]):
            span = span and shift.apply(span)
        return span
