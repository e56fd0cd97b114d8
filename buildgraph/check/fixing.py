"""Makes the fixes that findings offer, as small migrations, each proved on the result so far.

Every proof evaluates packages again, so fixes of different targets' dependencies are tried
together first, and in halves if that fails. A single fix that fails is left out, and says why.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.check import checks
from buildgraph.check.run import Report, Result
from buildgraph.diagnostics import BuildgraphError, Note
from buildgraph.edit.draft import Draft
from buildgraph.migrate.attribute_step import AttributeStep
from buildgraph.migrate.context import Context
from buildgraph.migrate.engine import plan_migration
from buildgraph.migrate.file import Migration
from buildgraph.migrate.step import Step
from buildgraph.validate.chains import query_of

if TYPE_CHECKING:
    from buildgraph.edit.planner.goals import Goal
    from buildgraph.edit.proposal import Proposal
    from buildgraph.loading.workspace import Workspace
    from buildgraph.text.changes import Held

_MOST_ROUNDS = 50


class _Task(NamedTuple):
    """One fix, for all who need it: targets that share a list can only be fixed together."""

    title: str
    steps: Sequence[Step]
    subjects: set[str]


class _Together(AttributeStep, kw_only=True):
    parts: list[tuple[AttributeStep, set[str]]]

    def goals(self, context: Context, proposal: Proposal) -> Iterator[Goal | None]:
        for step, subjects in self.parts:
            yield from step.goals(Context(context.workspace, subjects), proposal)


class Fixer:
    def __init__(self, workspace: Workspace) -> None:
        self.draft = Draft.of(workspace)
        self.made: list[str] = []
        self._declined: dict[tuple[str, str], str] = {}
        """By a fix's title and subject, why it was not made."""

    def fix_all(self, look: Callable[[Workspace], Result]) -> Result:
        """What is left when nothing more can be fixed. One fix may make way for another."""
        result = look(self.draft.workspace)
        for _ in range(_MOST_ROUNDS):
            before, batches = self.draft, _batches(self._tasks(result.reports))
            for batch in batches:
                self._make(batch)
            if not batches and not self._prune(result):
                break
            if self.draft is not before:
                result = look(self.draft.workspace)
        result.reports = list(map(self._with_reason, result.reports))
        return result

    def _tasks(self, reports: list[Report]) -> Iterable[_Task]:
        """Those of one check, since its fixes may change what the later checks find."""
        for check in checks.ALL:
            tasks: dict[str, _Task] = {}
            for finding in (each for r in reports if r.check == check for each in r.findings):
                fix = finding.fix
                if fix and (fix.title, finding.subject) not in self._declined:
                    if fix.title not in tasks:
                        tasks[fix.title] = _Task(fix.title, fix.steps(), set())
                    tasks[fix.title].subjects.add(finding.subject)
            if tasks:
                return tasks.values()
        return ()

    def _make(self, batch: list[_Task]) -> None:
        reason = self._try(batch)
        if reason is None:
            self.made += (f"{s}: {task.title}" for task in batch for s in sorted(task.subjects))
        elif len(batch) > 1:
            self._make(batch[: len(batch) // 2])
            self._make(batch[len(batch) // 2 :])
        elif len(batch[0].subjects) > 1:
            for subject in sorted(batch[0].subjects):
                self._make([batch[0]._replace(subjects={subject})])
        else:
            self._declined[batch[0].title, min(batch[0].subjects)] = reason

    def _try(self, batch: list[_Task]) -> str | None:
        """Gives the reason if it fails."""
        _, steps, subjects = batch[0]
        scope = query_of(subjects) if min(subjects).startswith("//") else None
        if len(batch) > 1:
            parts = [(step, task.subjects) for task in batch if (step := _combinable(task))]
            steps, scope = [_Together(parts=parts)], None
        try:
            outcome = plan_migration(self.draft.workspace, Migration(steps), scope)
        except BuildgraphError as error:
            return str(error)
        if outcome.blocked or not outcome.changes:
            obstacles = [*outcome.refusals, *outcome.faults]
            return obstacles[0].diagnostic.message if obstacles else "there is nothing to edit"
        self._adopt(outcome.draft.workspace, outcome.draft.contents)
        return None

    def _prune(self, result: Result) -> bool:
        baseline = result.baseline
        if not (baseline and result.stale and baseline.is_as_written()):
            return False
        contents = {baseline.path: baseline.holding(baseline.entries - result.stale)}
        self._adopt(self.draft.workspace.edited(contents), contents)
        self.made.append(f"{baseline.path}: remove the stale entries")
        return True

    def _adopt(self, workspace: Workspace, contents: Mapping[str, Held]) -> None:
        self.draft = Draft(self.draft.original, workspace, {**self.draft.contents, **contents})

    def _with_reason(self, report: Report) -> Report:
        keys = ((each.fix.title, each.subject) for each in report.findings if each.fix)
        reason = next(filter(None, map(self._declined.get, keys)), None)
        return report.with_note(Note(f"not fixed: {reason}")) if reason else report


def _combinable(task: _Task) -> AttributeStep | None:
    step, *others = task.steps
    return step if isinstance(step, AttributeStep) and not others and not step.where else None


def _batches(tasks: Iterable[_Task]) -> list[list[_Task]]:
    """Groups in which no target has two fixes."""
    alone: list[list[_Task]] = []
    groups: list[tuple[list[_Task], set[str]]] = []
    for task in tasks:
        if not _combinable(task):
            alone.append([task])
        elif group := next((g for g in groups if g[1].isdisjoint(task.subjects)), None):
            group[0].append(task)
            group[1].update(task.subjects)
        else:
            groups.append(([task], set(task.subjects)))
    return alone + [batch for batch, _ in groups]
