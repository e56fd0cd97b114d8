"""Makes the fixes that findings offer, as small migrations, each proved on the result so far.

Every proof evaluates packages again, so fixes are tried together first (batches.py), and in halves
if that fails. A single fix that fails is left out, and says why.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from buildgraph.check import checks
from buildgraph.check.batches import Task, batches, joined
from buildgraph.check.run import Report, Result
from buildgraph.diagnostics import BuildgraphError, Note
from buildgraph.edit.draft import Draft
from buildgraph.migrate.engine import StepReport, plan_migration
from buildgraph.migrate.file import Migration
from buildgraph.validate.chains import query_of
from buildgraph.validate.unchecked import Unchecked, still_unchecked

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace
    from buildgraph.text.changes import Held

_MOST_ROUNDS = 50


class Fixer:
    def __init__(self, workspace: Workspace) -> None:
        self.draft = Draft.of(workspace)
        self.made: list[str] = []
        self.steps: list[StepReport] = []
        self.unchecked: list[Unchecked] = []
        self._declined: dict[tuple[str, str], str] = {}
        """By a fix's title and subject, why it was not made."""

    def fix_all(self, look: Callable[[Workspace], Result]) -> Result:
        """What is left when nothing more can be fixed. One fix may make way for another."""
        result = look(self.draft.workspace)
        for _ in range(_MOST_ROUNDS):
            before, waiting = self.draft, batches(self._tasks(result.reports))
            for batch in waiting:
                self._make(batch)
            if not waiting and not self._prune(result):
                break
            if self.draft is not before:
                result = look(self.draft.workspace)
        result.reports = list(map(self._with_reason, result.reports))
        return result

    def _tasks(self, reports: list[Report]) -> Iterable[Task]:
        """Those of one check, since its fixes may change what the later checks find."""
        for check in checks.ALL:
            tasks: dict[str, Task] = {}
            for finding in (each for r in reports if r.check == check for each in r.findings):
                fix = finding.fix
                if fix and (fix.title, finding.subject) not in self._declined:
                    if fix.title not in tasks:
                        tasks[fix.title] = Task(fix.title, fix.steps(), set(), fix.is_whole)
                    tasks[fix.title].subjects.add(finding.subject)
            if tasks:
                return tasks.values()
        return ()

    def _make(self, batch: list[Task]) -> None:
        reason = self._try(batch)
        if reason is None:
            self.made += (f"{s}: {task.title}" for task in batch for s in sorted(task.subjects))
        elif len(batch) > 1:
            self._make(batch[: len(batch) // 2])
            self._make(batch[len(batch) // 2 :])
        elif len(batch[0].subjects) > 1 and not batch[0].is_whole:
            subjects = sorted(batch[0].subjects)
            for half in subjects[: len(subjects) // 2], subjects[len(subjects) // 2 :]:
                self._make([batch[0]._replace(subjects=set(half))])
        else:
            self._declined |= {(batch[0].title, each): reason for each in batch[0].subjects}

    def _try(self, batch: list[Task]) -> str | None:
        """Gives the reason if it fails."""
        _, steps, subjects, is_whole = batch[0]
        scope = query_of(subjects) if min(subjects).startswith("//") and not is_whole else None
        if len(batch) > 1:
            steps, scope = [joined(batch)], None
        try:
            outcome = plan_migration(self.draft.workspace, Migration(steps), scope)
        except BuildgraphError as error:
            return str(error)
        if outcome.blocked or not outcome.changes:
            obstacles = [*outcome.refusals, *outcome.faults]
            return obstacles[0].diagnostic.message if obstacles else "there is nothing to edit"
        self.steps += (each._replace(draft=None) for each in outcome.steps)
        self.unchecked = (
            still_unchecked(outcome.draft.workspace, self.unchecked) + outcome.unchecked
        )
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
