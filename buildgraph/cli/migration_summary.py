"""An outcome in words: what changed, what was proved, what was left, and what stood in the way."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence

from buildgraph.cli import abridging
from buildgraph.diagnostics import counted
from buildgraph.loading.labels import package_of
from buildgraph.migrate.engine import Outcome, StepReport
from buildgraph.migrate.span_map import SpanMap
from buildgraph.text.changes import count_files
from buildgraph.validate.unchecked import not_proved


class Summary:
    def __init__(
        self, outcome: Outcome, *, written: bool, verbose: bool, parts: Sequence[str] = ()
    ) -> None:
        """`parts` tells of the patches or branches that were made in place of edits."""
        self._outcome, self._parts = outcome, parts
        self._written = written
        self._verbose = verbose
        self._spans = SpanMap(outcome.draft, written=written)

    def problems(self) -> Iterable[str]:
        findings = (*self._outcome.refusals, *self._outcome.faults)
        diagnostics = [self._spans.diagnostic(*finding) for finding in findings]
        if self._verbose:
            return (each.render(self._spans.read_text) for each in diagnostics)
        return abridging.problems(diagnostics, self._spans.read_text)

    def lines(self) -> Iterator[str]:
        """The verdict is the last."""
        outcome, most = self._outcome, self._most(1)
        if not outcome.blocked:
            steps = outcome.steps
            if len(steps) > most:
                steps = [report for report in steps if any(x.edits for x in report.rounds)]
                steps = steps[: most - 1]
            share = self._most(sum(bool(x.proposal.notes or x.proposal.mentions) for x in steps))
            for report in steps:
                yield from self._step(report, share)
            if rest := len(outcome.steps) - len(steps):
                yield f"... and {counted(rest, 'other step')}, which --verbose shows."
            yield from (f"note: {note}" for note in abridging.sentences(outcome.notes, most))
        yield from self._verdict()

    def _most(self, sharers: int) -> int:
        return sys.maxsize if self._verbose else max(abridging.MOST // max(sharers, 1), 1)

    def _step(self, report: StepReport, most: int) -> Iterator[str]:
        step, proposal = report.step, report.proposal
        paths = {edit.span.path for each in report.rounds for edit in each.edits}
        paths.update(proposal.created, proposal.deleted, proposal.moved)
        paths -= set(proposal.moved.values()) - proposal.moved.keys()
        done = f"{counted(proposal.count, step.unit)} in {counted(len(paths), 'file')}"
        if not paths:
            done = "nothing changes" if proposal.refusals else "nothing to change"
        yield f"{step.op} {step.describe()}: {done}"
        yield from (f"  {note}" for note in abridging.sentences(proposal.notes, most))
        mentions = (self._spans.diagnostic(each, report.workspace) for each in proposal.mentions)
        left = [each._replace(message=f"left: {each.message}") for each in mentions]
        left.sort(key=lambda each: each.span or ())
        yield from (f"  {line}" for line in abridging.places(left, self._spans.read_text, most))

    def _verdict(self) -> Iterator[str]:
        outcome = self._outcome
        refused = counted(len(outcome.refusals), "place")
        if outcome.faults:
            yield "Refused. No file was changed."
        elif outcome.blocked:
            rest = "; --partial applies the rest" if outcome.changes else ""
            yield f"Refused: {refused} cannot be changed. No file was changed{rest}."
        elif outcome.changes:
            verb = "Changed" if self._written else "Would change"
            rest = f" {refused} must be changed by hand." if outcome.refusals else ""
            *parts, done = self._parts or [
                f"{verb} {counted(count_files(outcome.changes), 'file')}."
            ]
            yield from (*parts, done + rest)
            yield self._proved()
        elif outcome.refusals:
            yield f"No file was changed: {refused} must be changed by hand."
        elif any(report.proposal.advice for report in outcome.steps):
            yield "No file was changed: this is a proposal."
        else:
            yield "Nothing to do."

    def _proved(self) -> str:
        intents = [report.proposal.intent for report in self._outcome.steps]
        subjects = {subject for intent in intents for subject, _ in intent.values}
        subjects.update(*(intent.added | intent.removed for intent in intents))
        subjects.update(*(report.proposal.redefined for report in self._outcome.steps))
        packages = counted(len(set(map(package_of, subjects))), "package")
        extent = f" ({counted(len(subjects), 'target')} in {packages})" if subjects else ""
        if self._outcome.draft.renamings:
            claim = "is the same apart from the renames"
            claim += " and the changes listed above" if subjects else ""
        else:
            is_swap = any(intent.replaced for intent in intents)  # As of an aspect's tool.
            claim = "changes only as asked" if subjects or is_swap else "stays the same"
        if any(intent.conversion for intent in intents):
            extent += ", and each repository keeps its source"
        limits = not_proved(self._outcome.unchecked, verbose=self._verbose)
        return f"Proved: the graph {claim}{extent}, with no new fault.{limits}"
