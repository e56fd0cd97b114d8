"""A move under way: rounds of edits in memory, each made on the result of those before."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic
from buildgraph.edit.draft import Draft
from buildgraph.edit.proposal import Proposal
from buildgraph.loading.files import is_file, join
from buildgraph.loading.labels import folder_of
from buildgraph.migrate.places import Places
from buildgraph.migrate.restructure.moves import Moves
from buildgraph.text.changes import FileChange
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Stages:
    def __init__(self, before: Workspace, moves: Moves, proposal: Proposal) -> None:
        """The proposal is the first round, and collects the others."""
        self.before, self.moves, self.proposal = before, moves, proposal
        self._draft = Draft.of(before).applied(proposal)
        self._places: Places | None = None

    @property
    def now(self) -> Workspace:
        return self._draft.workspace

    def changes(self) -> list[FileChange]:
        return self._draft.changes()

    def apply(self, edits: Iterable[Edit]) -> None:
        if made := list(edits):
            self._draft, self._places = self._draft.applied(Proposal(made)), None
            self.proposal.afterwards.append(lambda _: made)

    def adopt(self, other: Proposal) -> None:
        """Applies what a helper proposes, and intends it too."""
        self.proposal.refusals += map(self.at_start, other.refusals)
        self.proposal.intent.values |= other.intent.values
        self.apply(other.edits)
        for propose in other.afterwards:
            self.apply(propose(self.now))

    def at_start(self, diagnostic: Diagnostic) -> Diagnostic:
        """A diagnostic about the present state, with its places as they were before the move."""
        self._places = self._places or Places(self._draft, written=False)
        return self._places.diagnostic(diagnostic, self.now)

    def build_file(self, package: str) -> str:
        """Needs no evaluation, which may fail between two rounds."""
        preferred = join(folder_of(package), "BUILD.bazel")
        return preferred if is_file(self.now.files, preferred) else preferred.removesuffix(".bazel")
