"""Runs the chosen checks, and sorts what they find into the accepted, the silenced and the new."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from buildgraph.check.baseline import Baseline, Entry
from buildgraph.check.checks import check_named
from buildgraph.check.finding import Finding
from buildgraph.check.scope import Scope
from buildgraph.check.silencing import is_silenced
from buildgraph.check.staleness import stale_entries
from buildgraph.diagnostics import Diagnostic, Note, some_of

STALE = "stale-baseline"
_MOST_NAMED = 3


class Report(NamedTuple):
    """What is wrong at one place. One label in a macro may be wrong for many targets."""

    check: str
    diagnostic: Diagnostic
    findings: list[Finding]

    @property
    def is_fixable(self) -> bool:
        return any(finding.fix for finding in self.findings)

    def with_note(self, note: Note) -> Report:
        notes = (*self.diagnostic.notes, note)
        return self._replace(diagnostic=self.diagnostic._replace(notes=notes))

    def of_only(self, findings: list[Finding]) -> Report:
        """The report of some of its findings, in the words of the first."""
        if len(findings) == len(self.findings):
            return self
        shown = (each.diagnostic for each in findings[0].locate())
        diagnostic = next(each for each in shown if each.span == self.diagnostic.span)
        return _naming_the_others(Report(self.check, diagnostic, findings))


class Result:
    def __init__(self, baseline: Baseline | None) -> None:
        self.baseline = baseline
        self.reports: list[Report] = []
        self.stale: set[Entry] = set()

    @classmethod
    def of_error(cls, error: Diagnostic) -> Result:
        """For a file without which no check can run."""
        result = cls(None)
        finding = Finding.at(error.span.path if error.span else "", "", error)
        result.reports.append(Report("load-error", error, [finding]))
        return result

    def entries(self) -> set[Entry]:
        """A baseline that would leave nothing to report."""
        reports = (report for report in self.reports if report.check != STALE)
        new = {e for r in reports for finding in r.findings for e in _entries(r.check, finding)}
        return new | (self.baseline.entries - self.stale if self.baseline else set())


def run_checks(scope: Scope, names: Sequence[str], baseline: Baseline | None = None) -> Result:
    result = Result(baseline)
    scope.accepted = known = baseline.entries if baseline else set()
    needed: set[Entry] = set()
    reports: dict[object, Report] = {}
    for name, finding in _findings(scope, names):
        entries = _entries(name, finding)
        needed |= entries & known
        if entries <= known:
            continue
        for sighting in finding.locate():
            if not is_silenced(name, sighting, scope.workspace.read_text):
                key = name, sighting.diagnostic.span, finding.detail
                report = reports.setdefault(key, Report(name, sighting.diagnostic, []))
                report.findings.append(finding)
    result.reports = list(map(_naming_the_others, reports.values()))
    if baseline:
        result.stale = set(stale_entries(scope, names, known, needed))
        result.reports += (_stale(baseline, entry) for entry in sorted(result.stale))
    result.reports.sort(key=lambda report: report.diagnostic.span or ("",))
    return result


def _findings(scope: Scope, names: Sequence[str]) -> Iterator[tuple[str, Finding]]:
    for name in names:
        for finding in check_named(name).find(scope):
            if not scope.is_left_out(finding.subject):
                yield name, finding


def _entries(check: str, finding: Finding) -> set[Entry]:
    pairs = [(finding.subject, finding.detail), *finding.together_with]
    return {Entry.of(check, *pair) for pair in pairs}


def _naming_the_others(report: Report) -> Report:
    others = list(dict.fromkeys(finding.subject for finding in report.findings))[1:]
    if not others:
        return report
    return report.with_note(Note(f"the same holds for {some_of(others, _MOST_NAMED)}"))


def _stale(baseline: Baseline, entry: Entry) -> Report:
    message = f"{entry.subject} has no '{entry.check}' finding for {entry.detail} any more"
    diagnostic = Diagnostic(f"{message}: remove this entry", baseline.span(entry))
    return Report(STALE, diagnostic, [Finding.at(entry.subject, entry.detail, diagnostic)])
