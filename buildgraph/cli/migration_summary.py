"""An outcome in words: what changed, what was proved, what was left, and what stood in the way."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.cli.wording import counted
from buildgraph.loading.labels import package_of
from buildgraph.migrate.engine import Outcome, StepReport
from buildgraph.migrate.span_map import SpanMap
from buildgraph.validate.unchecked import describe_unchecked

_MOST_FAULTS = 20
_MOST_NAMED = 5


class Summary:
    def __init__(self, outcome: Outcome, *, written: bool, verbose: bool) -> None:
        self._outcome = outcome
        self._written = written
        self._verbose = verbose
        self._spans = SpanMap(outcome.draft, written=written)

    def problems(self) -> Iterator[str]:
        faults = self._outcome.faults
        shown = faults if self._verbose else faults[:_MOST_FAULTS]
        for finding in (*self._outcome.refusals, *shown):
            yield self._spans.diagnostic(*finding).render(self._spans.read_text)
        if len(faults) > len(shown):
            yield f"... and {len(faults) - len(shown):,} more, which --verbose shows."

    def lines(self) -> Iterator[str]:
        outcome = self._outcome
        if not outcome.blocked:
            for report in outcome.steps:
                yield from self._step(report)
            yield from (f"note: {note}" for note in outcome.notes)
        yield from self._verdict()

    def _step(self, report: StepReport) -> Iterator[str]:
        step, proposal = report.step, report.proposal
        paths = {edit.span.path for each in report.rounds for edit in each.edits}
        paths.update(proposal.created, proposal.deleted, proposal.moved)
        paths -= set(proposal.moved.values()) - proposal.moved.keys()
        done = f"{counted(proposal.count, step.unit)} in {counted(len(paths), 'file')}"
        if not paths:
            done = "nothing changes" if proposal.refusals else "nothing to change"
        yield f"{step.op} {step.describe()}: {done}"
        yield from (f"  {note}" for note in proposal.notes)
        mentions = (self._spans.diagnostic(each, report.workspace) for each in proposal.mentions)
        for mention in sorted(mentions, key=lambda each: each.span or ()):
            left = mention._replace(message=f"left: {mention.message}")
            yield "  " + left.render(self._spans.read_text, excerpt=False)

    def _verdict(self) -> Iterator[str]:
        outcome = self._outcome
        refused = counted(len(outcome.refusals), "place")
        if outcome.faults:
            yield "Refused. No file was changed."
        elif outcome.blocked:
            rest = "; --partial applies the rest" if outcome.changes else ""
            yield f"Refused: {refused} cannot be changed. No file was changed{rest}."
        elif outcome.changes:
            yield self._proved()
            moved = {change.moved_from for change in outcome.changes}
            count = sum(c.after is not None or c.path not in moved for c in outcome.changes)
            verb = "Changed" if self._written else "Would change"
            rest = f" {refused} must be changed by hand." if outcome.refusals else ""
            yield f"{verb} {counted(count, 'file')}.{rest}"
        elif outcome.refusals:
            yield f"No file was changed: {refused} must be changed by hand."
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
        unchecked = self._outcome.unchecked
        named = describe_unchecked(unchecked, len(unchecked) if self._verbose else _MOST_NAMED)
        limits = f" Not proved: {named}." if named else ""
        return f"Proved: the graph {claim}{extent}, with no new fault.{limits}"
