"""Runs a migration in memory: each step on the result of the one before, then the proof."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Exit, UsageError
from buildgraph.edit.draft import Draft, Round
from buildgraph.edit.proposal import Proposal
from buildgraph.migrate.context import Context
from buildgraph.migrate.file import Migration
from buildgraph.migrate.prefixes import follow_prefixes
from buildgraph.migrate.step import BadKey, Step
from buildgraph.proof.blind_spots import blind_spots
from buildgraph.proof.comparison import attempt
from buildgraph.proof.final import FinalProof
from buildgraph.proof.new_faults import new_faults
from buildgraph.text.changes import FileChange
from buildgraph.validate.delta import Delta
from buildgraph.validate.unchecked import Unchecked, still_unchecked

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace
    from buildgraph.migrate.selection import Selection


class Finding(NamedTuple):
    diagnostic: Diagnostic
    workspace: Workspace
    """The state of the files that its places count in."""

    def render(self) -> str:
        return self.diagnostic.render(self.workspace.read_text)


class StepReport(NamedTuple):
    step: Step
    proposal: Proposal
    workspace: Workspace
    """What the step was shown."""
    rounds: tuple[Round, ...] = ()
    """Its edits, those that tidy up included."""
    draft: Draft | None = None
    """What it left."""


@dataclass
class Outcome:
    migration: Migration
    draft: Draft
    partial: bool = False
    steps: list[StepReport] = field(default_factory=list)
    faults: list[Finding] = field(default_factory=list)
    """Why nothing may be written, not even in part."""
    notes: list[str] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    """What the change can reach and the proof cannot see, the steps' own items included."""

    @property
    def refusals(self) -> list[Finding]:
        """The places that ought to change and cannot."""
        return [
            Finding(refusal, report.workspace)
            for report in self.steps
            for refusal in report.proposal.refusals
        ]

    @property
    def remarks(self) -> list[str]:
        """The notes, and a sentence for each item that is unchecked."""
        unchecked = sorted(set(self.unchecked))
        return [*self.notes, *(f"{what} could not be checked: {why}" for what, why in unchecked)]

    @property
    def blocked(self) -> bool:
        return bool(self.faults or (self.refusals and not self.partial))

    @cached_property
    def changes(self) -> list[FileChange]:
        return self.draft.changes()

    @property
    def is_done(self) -> bool:
        """Whether the migration has nothing left to do."""
        return not (self.changes or self.faults or self.refusals)

    @property
    def exit_code(self) -> Exit:
        if self.blocked:
            return Exit.FAILED
        return Exit.PARTIAL if self.refusals else Exit.OK

    def write(
        self, description: str, verify: Callable[[], None] | None = None, *, force: bool = False
    ) -> None:
        """Change all files or none. If `verify` raises, they are restored."""
        from buildgraph.transaction.commit import commit

        if self.blocked:
            raise BuildgraphError(*(each.render() for each in (*self.refusals, *self.faults)))
        commit(self.draft.original.root, self.changes, description, verify, force=force)


def plan_migration(
    workspace: Workspace,
    migration: Migration,
    scope: str | None = None,
    partial: bool = False,
    package: str = "//",
    mentions: Sequence[str] = (),
) -> Outcome:
    """Writes nothing. `package` is what the patterns of `scope` are relative to. `mentions` holds
    globs for the files whose old names are edited, and not only listed.

    A wrong migration raises `UsageError`; one that the workspace refuses gives a blocked outcome.
    """
    _check_queries(migration)
    if any(step.reads_workspace_file for step in migration.steps):
        from buildgraph.migrate.modules.view import with_workspace_file

        workspace = with_workspace_file(workspace)
    outcome = Outcome(migration, Draft.of(workspace), partial)
    phase = workspace.options.observer.phase
    try:
        in_scope = None if scope is None else _selected(outcome, scope, package).labels
    except BuildgraphError as error:
        raise UsageError(f"--scope: {error}") from None
    rewrites = any(step.rewrites_imports for step in migration.steps)
    proof = FinalProof(labels_only=migration.labels_only, rewrites_imports=rewrites)
    try:
        settled = outcome.draft
        for index, step in enumerate(migration.steps):
            try:
                with phase(f"step {index + 1} of {len(migration.steps)}: {step.op}"):
                    _run(outcome, step, *_selection(outcome, step, in_scope), mentions, proof)
            except BadKey as error:
                raise migration.key_error(index, error) from None
            except ExceptionGroup as group:
                if not (keys := [x for x in group.exceptions if isinstance(x, BadKey)]):
                    raise
                errors = (migration.key_error(index, each) for each in keys)
                raise UsageError(*(x for each in errors for x in each.diagnostics)) from None
            if outcome.faults:
                return outcome
            # A step on imports may be there to mend what the steps before it did.
            if not any(x.rewrites_imports for x in migration.steps[index + 1 : index + 2]):
                _follow_prefixes(outcome, settled)
                settled = outcome.draft
            elif outcome.draft.renamings != settled.renamings:
                settled = outcome.draft
        with phase("prove"):
            faults = _prove(outcome, proof.delta(outcome.draft)) if outcome.draft.contents else []
    except UsageError:
        raise
    except BuildgraphError as error:
        faults = error.diagnostics
    finally:
        proof.close()
    outcome.faults = [Finding(fault, outcome.draft.workspace) for fault in faults]
    return outcome


def _follow_prefixes(outcome: Outcome, start: Draft) -> None:
    end, report = outcome.draft, outcome.steps[-1]
    if outcome.migration.labels_only or end.renamings != start.renamings:
        return
    following = follow_prefixes(start, end)
    outcome.draft = end.applied(following)
    report.proposal.notes += following.notes
    rounds = (*report.rounds, *outcome.draft.rounds[len(end.rounds) :])
    outcome.steps[-1] = report._replace(rounds=rounds)


def _prove(outcome: Outcome, delta: Delta) -> list[Diagnostic]:
    faults = new_faults(delta)
    outcome.unchecked += () if faults else blind_spots(delta)
    outcome.unchecked = still_unchecked(outcome.draft.workspace, outcome.unchecked)
    return faults


def _check_queries(migration: Migration) -> None:
    for index, step in enumerate(migration.steps):
        if step.where is not None:
            from buildgraph.query.parser import parse

            try:
                parse(step.where)
            except UsageError as error:
                raise migration.key_error(index, BadKey("where", str(error))) from None


def _selected(outcome: Outcome, query: str, package: str = "//") -> Selection:
    from buildgraph.migrate.selection import select

    workspace = outcome.draft.workspace
    retired = [name for step in outcome.migration.steps for name in step.retired()]
    selection = select(workspace, query, package, retired)
    if faults := selection.passed_over:
        first = faults[0]._replace(notes=()).render(workspace.read_text, excerpt=False)
        note = f"'{query}' may give too few targets, as it met faults. The first: {first}"
        if note not in outcome.notes:
            outcome.notes.append(note)
    return selection


def _selection(
    outcome: Outcome, step: Step, in_scope: Set[str] | None
) -> tuple[Set[str] | None, Set[str]]:
    """As a `Context` has it: `selection`, and `by_call`."""
    if in_scope is not None and outcome.draft.renamings:
        in_scope = set(map(outcome.draft.renamed, in_scope))
    if step.where is None:
        return in_scope, set()
    try:
        where = _selected(outcome, step.where)
    except BuildgraphError as error:
        raise BadKey("where", str(error)) from None
    return (where.labels if in_scope is None else where.labels & in_scope), where.by_call


def _run(
    outcome: Outcome,
    step: Step,
    selection: Set[str] | None,
    by_call: Set[str],
    mentions: Sequence[str],
    proof: FinalProof,
) -> None:
    before = outcome.draft
    later = outcome.migration.steps[len(outcome.steps) + 1 :]
    is_repeat = any(not report.proposal.changes_files for report in outcome.steps)
    context = Context(before.workspace, selection, later, is_repeat, by_call)
    if not (later or before.contents or mentions):
        context = replace(context, start_proof=proof.start)
    proposal = step.plan(context)
    if mentions:
        from buildgraph.migrate.mentions import edit_mentions

        proposal.complete_report()
        edit_mentions(before.workspace, proposal, mentions)
    draft, mismatches = attempt(before, proposal, None if later else proof.start)
    proposal.complete_report()
    if selection is not None and not selection:
        proposal.notes.append("no target is selected")
    rounds = draft.rounds[len(before.rounds) :]
    outcome.steps.append(StepReport(step, proposal, before.workspace, rounds, draft))
    outcome.draft = draft
    outcome.unchecked += proposal.unchecked
    outcome.faults = [Finding(each, draft.workspace) for each in mismatches]
