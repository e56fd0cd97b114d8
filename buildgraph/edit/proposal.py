"""What a step or a fix wants done. It only proposes; a `Draft` applies, and proves."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic
from buildgraph.edit.intent import Intent
from buildgraph.text.edits import Edit
from buildgraph.text.text_proposal import TextProposal
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.diagnostics import Diagnostic
    from buildgraph.edit.draft import Draft
    from buildgraph.loading.workspace import Workspace


@dataclass
class Proposal(TextProposal):
    """Paths and spans are those of the workspace that the step was shown."""

    created: dict[str, bytes] = field(default_factory=dict)
    deleted: set[str] = field(default_factory=set)
    moved: dict[str, str] = field(default_factory=dict)
    """From old paths to new ones. Files move all at once, after their edits."""
    afterwards: list[Callable[[Workspace], Iterable[Edit]]] = field(default_factory=list)
    """Further rounds of edits, such as tidying. Each is shown the result so far."""
    conclusion: Callable[[Draft, Draft], tuple[Draft, list[Diagnostic]]] | None = None
    """What follows once all that is proved, given the drafts before and after. It proves itself."""
    intent: Intent = field(default_factory=Intent)
    like: Draft | None = None
    """A draft with much the same edits, whose packages need not be evaluated again."""

    redefined: set[str] = field(default_factory=set)
    """Filled in by the proof: the subjects that changed as `intent.redefinition` allows."""
    notes: list[str] = field(default_factory=list)
    """What else the user should know, such as why nothing matched."""
    rewordings: dict[Diagnostic, list[Edit]] = field(default_factory=dict)
    """For some of the mentions, the edits of the result that bring the line up to date."""
    advice: str = ""
    """A migration file that the step proposes, in place of edits."""
    unchecked: list[Unchecked] = field(default_factory=list)
    """What the change can reach and the step cannot see. The verdict names it."""
    reporting: list[Callable[[], None]] = field(default_factory=list)
    """Work that adds only mentions, rewordings and unchecked items, so the proof need not wait."""

    def complete_report(self) -> None:
        while self.reporting:
            self.reporting.pop(0)()

    def add(self, other: Proposal) -> None:
        """Takes on the edits and refusals of another that serves the same intent."""
        self.edits += other.edits
        self.count += other.count
        self.refusals += other.refusals
        self.unchecked += other.unchecked
        self.afterwards += other.afterwards

    @property
    def changes_files(self) -> bool:
        return bool(self.edits or self.created or self.deleted or self.moved)
