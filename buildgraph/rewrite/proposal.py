"""What a step or a fix wants done. It only proposes; a `Draft` applies, and proves."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.rewrite.edits import Edit
from buildgraph.rewrite.intent import Intent

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


@dataclass
class Proposal:
    """Paths and spans are those of the workspace that the step was shown."""

    edits: list[Edit] = field(default_factory=list)
    created: dict[str, bytes] = field(default_factory=dict)
    deleted: set[str] = field(default_factory=set)
    moved: dict[str, str] = field(default_factory=dict)
    """From old paths to new ones. Files move all at once, after their edits."""
    afterwards: list[Callable[[Workspace], Iterable[Edit]]] = field(default_factory=list)
    """Further rounds of edits, such as tidying. Each is shown the result so far."""
    intent: Intent = field(default_factory=Intent)
    retry: Callable[[set[str]], Proposal | None] | None = None
    """Given the packages that did not change as intended, a better proposal if there is one."""

    count: int = 0
    """How many of the step's `unit` change, for the summary."""
    refusals: list[Diagnostic] = field(default_factory=list)
    mentions: list[Diagnostic] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What else the user should know, such as why nothing matched."""

    def edit(self, *edits: Edit) -> None:
        """Change one use, include or target, by any number of edits."""
        self.edits += edits
        self.count += 1

    def refuse(self, span: Span | None, message: str, *notes: Note) -> None:
        """Leave a place that ought to change, which stops the migration unless it is partial.

        The edits and the intent must leave the place out too. For a fault that `--partial` cannot
        pass over, raise `BuildgraphError`.
        """
        self.refusals.append(Diagnostic(message, span, notes))

    def leave(self, span: Span, reason: str) -> None:
        """List a mention that stays as it is, with a reason such as "in a comment"."""
        self.mentions.append(Diagnostic(reason, span))

    @property
    def changes_files(self) -> bool:
        return bool(self.edits or self.created or self.deleted or self.moved)
