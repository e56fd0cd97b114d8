"""One run of `check`: looking, fixing or writing the baseline, and then saying what is left."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from buildgraph.check import checks
from buildgraph.check.baseline import Baseline, Entry
from buildgraph.check.run import Report, Result, run_checks
from buildgraph.check.scope import Scope
from buildgraph.check.settings import chosen_checks
from buildgraph.cli.session import Session
from buildgraph.cli.split_options import Split
from buildgraph.diagnostics import BuildgraphError, Diagnostic, Exit, TextReader, counted, decode
from buildgraph.loading.options import SETTINGS_FILE
from buildgraph.starlark.errors import StarlarkError
from buildgraph.validate.settings import read_settings
from buildgraph.validate.unchecked import Unchecked, not_proved

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_NOTED_WHEN_OFF = "byte-order-mark"


class Checking:
    def __init__(
        self, session: Session, select: Sequence[str], ignore: Sequence[str], use_baseline: bool
    ) -> None:
        self._session = session
        self._select, self._ignore, self._use_baseline = select, ignore, use_baseline
        self.paths: set[str] | None = None
        self._unfounded: set[Entry] = set()
        self._notes: list[Diagnostic] = []
        self._fixed: list[str] = []
        self._parts: list[str] = []
        """What --split-by says, which ends with its verdict."""
        self._unchecked: list[Unchecked] = []
        self._is_dry_run = self._has_tried_fixes = False
        self._read: TextReader = session.read_text
        self._before: Workspace | None = None
        self._old_reports: list[Report] | None = None
        self.named: set[str] = set()
        """The files that are reported whole, even where `compare_with` hides old findings."""
        self._checked: list[str] | None = None

    def lock(self, writes: bool) -> contextlib.AbstractContextManager[object]:
        if not writes:
            return contextlib.nullcontext()
        from buildgraph.transaction.commit import exclusive

        return exclusive(self._session.root, self._session.note)

    def compare_with(self, revision: str, merge_base: bool) -> list[str]:
        """The files changed since a revision, whose settings and baseline they may not weaken."""
        from buildgraph.cli.revisions import old_state, overrule

        session = self._session
        before, changed = old_state(session, revision, merge_base)
        self._before = before
        with contextlib.suppress(StarlarkError):  # `look` reports that.
            if SETTINGS_FILE in changed:
                from buildgraph.check.bounds import bounded_table
                from buildgraph.loading.settings.bounds import Bounds

                table, notes = bounded_table(before, session.workspace)
                bounds = session.workspace.options.bounds or Bounds()
                bounds = bounds._replace(tables={**bounds.tables, "check": table})
                overrule(session, bounds, notes, revision)
            path = read_settings(session.workspace).baseline
            if self._use_baseline and not {path, SETTINGS_FILE}.isdisjoint(changed):
                self._bound_baseline(before, Baseline(session.workspace.files, path), revision)
        return changed

    def _bound_baseline(self, before: Workspace, baseline: Baseline, revision: str) -> None:
        from buildgraph.check.bounds import unfounded_entries

        names = sorted({entry.check for entry in baseline.entries}.intersection(checks.ALL))
        with contextlib.suppress(BuildgraphError):  # A base that cannot be read sets no bound.
            base = Baseline(before.files, read_settings(before).baseline).entries
            settings = {SETTINGS_FILE: self._session.workspace.files.read(SETTINGS_FILE)}
            self._unfounded = unfounded_entries(
                baseline.entries,
                base,
                lambda: run_checks(Scope(before.edited(settings)), names).entries(),
            )
        for check, subject, detail in sorted(self._unfounded):
            self._session.note(
                f"note: {baseline.path} accepts '{check}' of {subject} for {detail},"
                f" which does not count here, as there is no such finding at {revision}"
            )

    def look(self, workspace: Workspace) -> Result:
        result = self._look_safely(workspace)
        if result.reports and self._before:
            from buildgraph.check.old_findings import brought

            old = self._reports_before(self._before)
            result.reports = list(brought(self._before, old, workspace, result.reports, self.named))
        return result

    def _reports_before(self, before: Workspace) -> list[Report]:
        """Under its own settings and baseline, so that a stricter one brings findings too."""
        if self._old_reports is None:
            self._old_reports = []
            with contextlib.suppress(BuildgraphError), self._session.phase("check the base"):
                scope = Scope(before, None if self._checked is None else self.paths)
                names = chosen_checks(scope.settings, self._select, self._ignore)
                baseline = Baseline(before.files, scope.settings.baseline)
                result = run_checks(scope, names, baseline if self._use_baseline else None)
                self._old_reports = result.reports
        return self._old_reports

    def _look_safely(self, workspace: Workspace) -> Result:
        self._read = workspace.read_text
        try:
            with self._session.phase("check"):
                result, bounds = self._look(workspace), workspace.options.bounds
                if result.reports or not (bounds and (bounds.packages or bounds.ignores)):
                    return result
                from buildgraph.loading.workspace import Workspace

                # Leaving a package out must hide nothing, but it may strand the package's users.
                bounds = bounds._replace(packages=frozenset(), ignores=frozenset())
                options = workspace.options._replace(bounds=bounds)
                return self._look(Workspace(workspace.root, options, workspace.files))
        except StarlarkError as error:  # In MODULE.bazel or WORKSPACE, which every label needs.
            return Result.of_error(error.diagnostic)

    def _look(self, workspace: Workspace) -> Result:
        scope = Scope(workspace, self.paths, self._before)
        self._checked = sorted(scope.changes.own) if scope.changes else None
        names = chosen_checks(scope.settings, self._select, self._ignore)
        baseline = Baseline(workspace.files, scope.settings.baseline)
        baseline.entries -= self._unfounded
        is_off = _NOTED_WHEN_OFF not in (*names, *scope.settings.disable)
        noted = run_checks(scope, [_NOTED_WHEN_OFF] * is_off).reports
        self._notes = [each.diagnostic for each in noted]
        result = run_checks(scope, names, baseline if self._use_baseline else None)
        self._notes += map(Diagnostic, scope.notes)
        return result

    def fix(self, dry_run: bool, split: Split) -> Result:
        from buildgraph.check.fixing import Fixer
        from buildgraph.transaction.commit import check_writable, commit
        from buildgraph.transaction.patch import unified_diff

        session = self._session
        session.abridges = True
        fixer, landing = Fixer(session.workspace), None
        if split.is_asked:
            from buildgraph.cli.landing import Landing

            landing = Landing(session, split, dry_run=dry_run)
        with session.progress(), session.phase("fix"):
            result = fixer.fix_all(self.look)
        self._unchecked = fixer.unchecked
        self._fixed, self._is_dry_run, self._has_tried_fixes = fixer.made, dry_run, True
        session.check_strict()
        changes = fixer.draft.changes()
        if landing:
            if changes:
                landing.run(fixer.draft, fixer.steps, "check --fix")
            self._parts = list(landing.lines()) if changes else ["Nothing to do."]
        elif dry_run:
            check_writable(session.root, changes)
            session.patch(decode(unified_diff(changes, session.root)))
        elif changes:
            commit(session.root, changes, "check --fix")
        return result

    def write_baseline(self) -> Exit:
        from buildgraph.text.changes import FileChange
        from buildgraph.transaction.commit import commit

        session = self._session
        result = self._look(session.workspace)
        baseline, entries = result.baseline, result.entries()
        assert baseline is not None
        session.check_strict()
        if entries != baseline.entries or baseline.content is None:
            change = FileChange(baseline.path, baseline.content, baseline.holding(entries))
            commit(session.root, [change], "check --write-baseline", force=True)
        added = len(entries - baseline.entries)
        session.note(
            f"{baseline.path}: {added} added, {len(result.stale)} removed, {len(entries)} in all."
        )
        return Exit.OK

    def report(self, result: Result, output: str) -> Exit:
        session = self._session
        session.note_guesses(self._checked)
        self._tell_notes_and_fixes()
        unproved = not_proved(self._unchecked, verbose=session.verbose)
        if result.reports or output in ("json", "sarif"):
            lines = self._lines(result, output)
            if self._is_dry_run:
                for line in lines:
                    session.note(line)
            else:
                session.lines(lines, exact=output == "github")
        if result.reports:
            session.note(self._summary(result) + ("" if self._parts else unproved))
        if self._parts:
            session.lines([*self._parts[:-1], self._parts[-1] + unproved])
        elif self._fixed and not result.reports:
            verb = "Would make" if self._is_dry_run else "Made"
            fixes = counted(len(self._fixed), "fix")
            session.note(f"{verb} {fixes}, with no finding left.{unproved}")
        return Exit.FAILED if result.reports or (self._is_dry_run and self._fixed) else Exit.OK

    def _tell_notes_and_fixes(self) -> None:
        if not (self._notes or self._fixed):
            return
        from buildgraph.cli import abridging

        most = self._session.most(abridging.MOST)
        notes = [note._replace(message=f"note: {note.message}") for note in self._notes]
        verb = "would fix" if self._is_dry_run or self._parts else "fixed"
        fixes = [f"{verb} {fix}" for fix in self._fixed]
        for line in (*abridging.places(notes, self._read, most), *abridging.sentences(fixes, most)):
            self._session.note(line)

    def _lines(self, result: Result, output: str) -> list[str]:
        from buildgraph.check import outputs

        reports = [r._replace(diagnostic=r.diagnostic.redacted(self._read)) for r in result.reports]
        if output == "json":
            return [outputs.as_json(reports, self._read, self._fixed, self._unchecked)]
        if output == "sarif":
            return [outputs.as_sarif(reports, self._read, self._prefix())]
        if output == "github":
            return list(outputs.as_github(reports, self._read, self._prefix()))
        return list(outputs.as_text(reports, self._read, self._session.color))

    def _prefix(self) -> str:
        """GitHub wants paths from the top of the checkout, which may lie above the workspace."""
        root = self._session.root
        top = Path(os.environ.get("GITHUB_WORKSPACE") or root).resolve()
        parts = root.relative_to(top).parts if root.is_relative_to(top) else ()
        return "".join(f"{part}/" for part in parts)

    def _summary(self, result: Result) -> str:
        counts = Counter(report.check for report in result.reports)
        kinds = ", ".join(f"{count} {check}" for check, count in counts.most_common())
        summary = f"{counted(counts.total(), 'finding')}: {kinds}."
        if not self._has_tried_fixes and (fixable := sum(r.is_fixable for r in result.reports)):
            summary += f" --fix may mend {fixable}."
        return summary
