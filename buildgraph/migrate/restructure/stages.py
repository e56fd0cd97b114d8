"""A restructuring under way: rounds of edits in memory, each made on the result of those before."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.draft import Draft
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.diff import existing
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.restructure.moves import Moves, Refused
from buildgraph.migrate.span_map import SpanMap
from buildgraph.text.changes import FileChange
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace
    from buildgraph.migrate.restructure.restructuring import Reshaped


class Stages:
    def __init__(
        self, before: Workspace, moves: Moves, proposal: Proposal, since: Draft | None = None
    ) -> None:
        """The proposal is the first round, after those of `since`, and collects the others."""
        self.before, self.moves, self.proposal = before, moves, proposal
        self.reshaped: dict[str, Reshaped] = {}
        self._draft = proposal.like = (since or Draft.of(before)).applied(proposal)
        self._span_maps: dict[bool, SpanMap] = {}

    @property
    def now(self) -> Workspace:
        return self._draft.workspace

    @property
    def draft(self) -> Draft:
        return self._draft

    def changes(self) -> list[FileChange]:
        return self._draft.changes()

    def apply(self, edits: Iterable[Edit]) -> None:
        if made := list(edits):
            self._draft, self._span_maps = self._draft.applied(Proposal(made)), {}
            self.proposal.like = self._draft
            if self.proposal.changes_files or self.proposal.intent.rename:
                self.proposal.afterwards.append(lambda _: made)
            else:
                self.proposal.edits = made

    @contextmanager
    def editing(self) -> Iterator[Editors]:
        """One round of Starlark edits."""
        editors = Editors(self.now)
        yield editors
        self.apply(editors.edits())

    def adopt(self, other: Proposal, cause: str = "") -> None:
        """Applies what a helper proposes, and intends it too. Its refusals are those of `cause`."""
        if other.refusals:
            raise Refused.of(cause, map(self.at_start, other.refusals))
        self.proposal.intent.values |= other.intent.values
        self.apply(other.edits)
        for propose in other.afterwards:
            self.apply(propose(self.now))

    def append(self, statements: list[tuple[str, str]]) -> None:
        """Adds code at the end of packages' BUILD files."""
        with self.editing() as editors:
            for package in dict(statements):
                code = "\n\n".join(code for home, code in statements if home == package)
                editors[self.build_file(package)].append_statement(code)

    def at_start(self, diagnostic: Diagnostic) -> Diagnostic:
        """A diagnostic about the present state, with its places as they were at the start."""
        return self._span_map(forward=False).diagnostic(diagnostic, self.now)

    def at_present(self, span: Span) -> Span:
        """Where a place of the old workspace is now."""
        return self._span_map(forward=True).span(span, self.before) or span

    def _span_map(self, forward: bool) -> SpanMap:
        if forward not in self._span_maps:
            self._span_maps[forward] = SpanMap(self._draft, written=forward)
        return self._span_maps[forward]

    def build_file(self, package: str) -> str:
        """Needs no evaluation, which may fail between two rounds."""
        return self.now.build_file(package) or self.now.own_path(f"{package}:BUILD")

    @cached_property
    def near(self) -> list[str]:
        """The old ids of the packages that move, or that a target or a file leaves or joins."""
        moves, paths = self.moves, [*self.moves.files, *self.proposal.deleted]
        labels = [*map(self.before.label_at, paths), *map(self.now.label_at, moves.files.values())]
        labels += (*self.proposal.intent.removed, *self.reshaped, *map(moves, moves.joined))
        ids = {package_of(x) for x in (*labels, *moves.targets, *moves.targets.values()) if x}
        return [x for x in self.before.editable_package_ids() if x in ids or moves(x) in ids]

    def rules(self, package_ids: Iterable[str]) -> Iterator[tuple[Rule, Rule]]:
        """Each rule of these old packages, with what it is now, and with each of its copies."""
        for package in existing(self.before, package_ids):
            for old in package.rules.values():
                if isinstance(new := self.now.target(self.moves(old.label)), Rule):
                    yield old, new
                for heir in self.proposal.intent.heirs.get(old.label, ()):
                    copy = self.now.target(heir)
                    if isinstance(copy, Rule) and self.reshaped[heir].model.label == old.label:
                        yield old, copy
