"""Puts the stages of a move together into one proposal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.edit.intent import Intent
from buildgraph.edit.labels.relabel import relabel
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.languages.c.headers import path_in_repository
from buildgraph.loading.files import join
from buildgraph.loading.labels import folder_of, package_of, repository_of
from buildgraph.loading.model.targets import GeneratedFile
from buildgraph.migrate.context import Context
from buildgraph.migrate.emptied_globs import emptied_globs
from buildgraph.migrate.restructure import allowances, requests, statements
from buildgraph.migrate.restructure.carrying import Carrier
from buildgraph.migrate.restructure.conflicts import check_scope, conflicts
from buildgraph.migrate.restructure.flags import follow_folders
from buildgraph.migrate.restructure.globs import follow_globs
from buildgraph.migrate.restructure.grants import Grants
from buildgraph.migrate.restructure.includes import Includes
from buildgraph.migrate.restructure.mentions import Mentions
from buildgraph.migrate.restructure.moves import Moves, Refused, top_of
from buildgraph.migrate.restructure.other_labels import OtherLabels
from buildgraph.migrate.restructure.repositories import Declarations, check_repository
from buildgraph.migrate.restructure.respelling import Respelling
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.migrate.restructure.targets import Targets
from buildgraph.migrate.restructure.trees import add_tree_files, left_behind
from buildgraph.migrate.steps.move import Move
from buildgraph.proof.comparison import unintended
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def plan_move(step: Move, context: Context) -> Proposal:
    """A move that is refused is left out, and the others are planned again without it."""
    workspace, notes = context.workspace, list[str]()
    refusals: list[Diagnostic] = []
    given = step.pairs()
    if step.pattern and step.new:
        given = requests.matching(context, step.pattern, step.new, notes)
    pairs: dict[str, str] = {}
    for old, new in given.items():
        try:
            old, new = requests.canonical_pair(workspace, old, new)
            if pairs.setdefault(old, new) != new:
                raise Refused(old, f"{old} cannot become both {pairs.pop(old)} and {new}")
        except Refused as error:
            refusals += error.diagnostics
    pairs = requests.pending(workspace, pairs, _later_pairs(context))
    if given and not (pairs or refusals):
        notes.append("it has been moved already")
    selects = None if step.pattern or context.selection is None else context.selects
    proposal = Proposal()
    while pairs:
        try:
            proposal = _Planner(step, workspace, pairs, selects).proposal()
            break
        except* Refused as group:
            refused = [each for each in group.exceptions if isinstance(each, Refused)]
            causes = {each.old: each for each in reversed(refused)}
            errors = [
                error for each in refused if causes[each.old] is each for error in each.diagnostics
            ]
            if causes.keys().isdisjoint(pairs):
                raise BuildgraphError(*errors) from None
            pairs = {old: new for old, new in pairs.items() if old not in causes}
            refusals += errors
    proposal.refusals += refusals
    proposal.notes[:0] = notes
    return proposal


def _later_pairs(context: Context) -> list[dict[str, str]]:
    return [step.pairs() for step in context.later if isinstance(step, Move)]


class _Planner:
    def __init__(
        self,
        step: Move,
        workspace: Workspace,
        pairs: dict[str, str],
        selects: Callable[[str], bool] | None,
    ) -> None:
        self._step, self._workspace, self._pairs = step, workspace, pairs
        self._editors = Editors(workspace)
        self._moves = moves = Moves()
        self._labels = {old: new for old, new in pairs.items() if top_of(old) is None}
        self._aliases = list(self._labels) if step.leave_alias else []
        for old, new in pairs.items():
            if requests.is_repository(old) and requests.is_repository(new):
                moves.repositories[repository_of(old)] = repository_of(new)
            elif (top := top_of(old)) is not None:
                moves.trees[top] = top_of(new) or top
        self._labels_changed = 0
        self._targets = Targets(self._editors, moves, self._labels)
        self._gather()
        self._respelling = Respelling(workspace, moves, selects if self._aliases else None)
        if selects and not self._aliases:
            check_scope(workspace, moves, self._respelling.package_ids(), selects)

    def _gather(self) -> None:
        workspace, moves = self._workspace, self._moves
        for name in moves.repositories:
            check_repository(workspace, moves, name)
        for top in moves.trees:
            add_tree_files(workspace, moves, top)
        refused = []
        for label in self._labels:
            try:
                self._targets.add(label)
            except Refused as error:
                refused.append(error)
        if not refused:
            self._targets.add_files()
        if refused := refused or list(conflicts(workspace, moves)):
            raise ExceptionGroup("refused moves", refused)

    def proposal(self) -> Proposal:
        workspace, moves = self._workspace, self._moves
        stages = self._proved_labels()
        Grants(stages).grant(self._aliases)
        includes = list(Includes(workspace, stages.now, moves).edits())
        stages.apply(includes)
        proposal = stages.proposal
        if not proposal.refusals and requests.takes_back(workspace, self._pairs, stages):
            return Proposal(
                notes=["the last change made this trade; 'buildgraph undo' takes it back"]
            )
        proposal.count = len(self._pairs)
        proposal.notes[:0] = [self._extent(includes), *self._followers()]
        if staying := list(left_behind(workspace, moves)):
            proposal.notes.append(f"not moved, as Bazel does not see them: {', '.join(staying)}")
        proposal.mentions += map(stages.at_start, Mentions(workspace, stages.now, moves).find())
        proposal.mentions += self._emptied_globs()
        return proposal

    def _emptied_globs(self) -> Iterator[Diagnostic]:
        """A glob in a tree that moves, or in a call that does, goes along with its files."""
        moves = self._moves
        gone = moves.files.keys() & map(path_in_repository, self._labels)
        return emptied_globs(self._workspace, gone, set(moves.files.values()))

    def _proved_labels(self) -> Stages:
        """The stages up to the first that needs every label to be right."""
        declarations = Declarations(self._editors, self._moves.repositories)
        declarations.rename()
        self._respelling.handled |= declarations.handled | self._targets.handled
        OtherLabels(self._editors, self._moves, self._respelling).edit()
        labels: Proposal | None = relabel(self._workspace, self._respelling)
        failures = []
        while labels:
            stages = self._stages(labels)
            mismatches = unintended(self._workspace, stages.now, stages.proposal.intent)
            if not mismatches:
                self._labels_changed = labels.count
                return stages
            failures.append([stages.at_start(each.diagnostic) for each in mismatches])
            labels = labels.retry({each.package for each in mismatches}) if labels.retry else None
        raise BuildgraphError(*min(failures, key=len))

    def _stages(self, labels: Proposal) -> Stages:
        moves = self._moves
        if labels.refusals and not self._aliases:
            refused = Refused(moves.cause(self._respelling.refused[0]), "")
            refused.diagnostics = labels.refusals
            raise refused
        first = Proposal(
            [*labels.edits, *self._editors.edits()],
            moved=moves.files,
            intent=Intent(rename=moves),
            refusals=list(labels.refusals),
        )
        self._create_packages(first)
        stages = Stages(self._workspace, moves, first)
        for tidy in labels.afterwards:
            stages.apply(tidy(stages.now))
        Carrier(stages, list(self._targets.carried.values())).carry()
        statements.move_exports(stages)
        follow_globs(stages, self._step.adjust_globs)
        statements.leave_aliases(stages, self._aliases)
        follow_folders(stages)
        allowances.allow_derived_text(stages)
        allowances.allow_implicit_suites(stages)
        allowances.allow_uses_of_aliases(stages, self._aliases)
        return stages

    def _create_packages(self, proposal: Proposal) -> None:
        workspace, moves = self._workspace, self._moves
        present = set(map(moves, workspace.package_ids()))
        for old, new in moves.targets.items():
            if (package := package_of(new)) not in present | proposal.intent.added:
                name = workspace.package(package_of(old)).build_file.rpartition("/")[2]
                proposal.created[join(folder_of(package), name)] = b""
                proposal.intent.added.add(package)

    def _extent(self, includes: list[Edit]) -> str:
        counts = {
            "files moved": len(self._moves.files),
            "labels changed": self._labels_changed,
            "files with changed includes": len({edit.span.path for edit in includes}),
        }
        return ", ".join(f"{what}: {count:,}" for what, count in counts.items())

    def _followers(self) -> Iterator[str]:
        for old, new in sorted(self._moves.targets.items()):
            target = self._workspace.target(old)
            if old not in self._labels and not isinstance(target, GeneratedFile):
                guess = "" if requests.exists(self._workspace, old) else " (a guess: it is unseen)"
                yield f"with it: {old} -> {new}{guess}"
