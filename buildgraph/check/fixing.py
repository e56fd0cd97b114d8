"""Makes the fixes that findings offer. Each is a small migration, proved on the result so far.

One that is refused, or that the proof rejects, is left out, and says why.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from buildgraph.check.finding import Fix
from buildgraph.check.policies import query_of
from buildgraph.check.run import Report, Result
from buildgraph.diagnostics import BuildgraphError, Note
from buildgraph.migrate.engine import plan_migration
from buildgraph.migrate.file import Migration
from buildgraph.rewrite.draft import Draft

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_MOST_ROUNDS = 20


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
            if not self._fix(result.reports) and not self._prune(result):
                break
            result = look(self.draft.workspace)
        result.reports = list(map(self._with_reason, result.reports))
        return result

    def _fix(self, reports: Iterable[Report]) -> bool:
        fixes: dict[str, Fix] = {}
        subjects: dict[str, set[str]] = defaultdict(set)
        for finding in (finding for report in reports for finding in report.findings):
            if finding.fix and (finding.fix.title, finding.subject) not in self._declined:
                fixes[finding.fix.title] = finding.fix
                subjects[finding.fix.title].add(finding.subject)
        before = self.draft
        for title, fix in fixes.items():
            # Targets that share a list can only be fixed together, and others only one by one.
            if not self._make(fix, sorted(subjects[title])) and len(subjects[title]) > 1:
                for subject in sorted(subjects[title]):
                    self._make(fix, [subject])
        return self.draft is not before

    def _prune(self, result: Result) -> bool:
        baseline = result.baseline
        if not (baseline and result.stale and baseline.is_as_written()):
            return False
        contents: dict[str, bytes | None] = {
            baseline.path: baseline.holding(baseline.entries - result.stale)
        }
        self._adopt(self.draft.workspace.edited(contents), contents)
        self.made.append(f"{baseline.path}: remove the stale entries")
        return True

    def _with_reason(self, report: Report) -> Report:
        keys = ((each.fix.title, each.subject) for each in report.findings if each.fix)
        reason = next(filter(None, map(self._declined.get, keys)), None)
        return report.with_note(Note(f"not fixed: {reason}")) if reason else report

    def _make(self, fix: Fix, subjects: list[str]) -> bool:
        scope = query_of(subjects) if subjects[0].startswith("//") else None
        try:
            outcome = plan_migration(self.draft.workspace, Migration(fix.steps()), scope)
        except BuildgraphError as error:
            reason = str(error)
        else:
            if outcome.changes and not outcome.blocked:
                self._adopt(outcome.draft.workspace, dict(outcome.draft.contents))
                self.made += (f"{subject}: {fix.title}" for subject in subjects)
                return True
            obstacles = [*outcome.refusals, *outcome.faults]
            reason = obstacles[0].diagnostic.message if obstacles else "there is nothing to edit"
        self._declined.update({(fix.title, subject): reason for subject in subjects})
        return False

    def _adopt(self, workspace: Workspace, contents: dict[str, bytes | None]) -> None:
        self.draft = Draft(self.draft.original, workspace, {**self.draft.contents, **contents})
