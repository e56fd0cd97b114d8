"""Proposed edits to texts, with the places that were refused or left."""

from __future__ import annotations

from dataclasses import dataclass, field

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.text.edits import Edit


@dataclass
class TextProposal:
    edits: list[Edit] = field(default_factory=list)
    count: int = 0
    """How many of the step's `unit` change, for the summary."""
    refusals: list[Diagnostic] = field(default_factory=list)
    mentions: list[Diagnostic] = field(default_factory=list)

    def edit(self, *edits: Edit) -> None:
        """Change one use, include or target, by any number of edits."""
        self.edits += edits
        self.count += 1

    def adopt(self, other: TextProposal) -> None:
        """Take on all that is proposed for one file, which counts as one change."""
        self.edit(*other.edits)
        self.refusals += other.refusals
        self.mentions += other.mentions

    def refuse(self, span: Span | None, message: str, *notes: Note) -> None:
        """Leave a place that ought to change, which stops the migration unless it is partial.

        The edits and the intent must leave the place out too. For a fault that `--partial` cannot
        pass over, raise `BuildgraphError`.
        """
        self.refusals.append(Diagnostic(message, span, notes))

    def leave(self, span: Span, reason: str) -> None:
        """List a mention that stays as it is, with a reason such as "in a comment"."""
        self.mentions.append(Diagnostic(reason, span))
