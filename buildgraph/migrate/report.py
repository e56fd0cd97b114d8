"""An outcome as plain data, which is the output of `migrate --output=json`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from buildgraph.diagnostics import Diagnostic, Span, TextReader
from buildgraph.migrate.engine import Outcome, StepReport
from buildgraph.migrate.span_map import SpanMap
from buildgraph.text.changes import FileChange
from buildgraph.validate.unchecked import as_data

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

REPORT_VERSION = 1
Json = dict[str, Any]


def report(outcome: Outcome, *, written: bool) -> Json:
    spans = SpanMap(outcome.draft, written=written)
    return {
        "version": REPORT_VERSION,
        "status": _status(outcome),
        "written": written,
        "migration": outcome.migration.file.path if outcome.migration.file else None,
        "steps": [_step(step, outcome, spans) for step in outcome.steps],
        "files": [_file(change) for change in outcome.changes],
        "faults": [_diagnostic(*fault, spans) for fault in outcome.faults],
        "notes": outcome.remarks,
        "unchecked": as_data(outcome.unchecked),
    }


def _status(outcome: Outcome) -> str:
    if outcome.blocked:
        return "refused"
    return "partial" if outcome.refusals else "proved" if outcome.changes else "nothing-to-do"


def _step(step: StepReport, outcome: Outcome, spans: SpanMap) -> Json:
    proposal = step.proposal
    return {
        "op": step.step.op,
        "summary": step.step.describe(),
        "count": proposal.count,
        "unit": step.step.unit,
        "edits": list(_edits(step, SpanMap(outcome.draft, written=False))),
        "refusals": [_diagnostic(each, step.workspace, spans) for each in proposal.refusals],
        "mentions": [_diagnostic(each, step.workspace, spans) for each in proposal.mentions],
        "notes": proposal.notes,
        **({"proposed": proposal.advice} if proposal.advice else {}),
    }


def _edits(step: StepReport, spans: SpanMap) -> Iterator[Json]:
    for workspace, edits, _ in step.rounds:
        read_text = cache(workspace.read_text)
        for span, new in sorted(set(edits)):
            old = (read_text(span.path) or "")[span.start : span.end]
            yield {**_place(spans.span(span, workspace), spans.read_text), "old": old, "new": new}


def _file(change: FileChange) -> Json:
    if change.moved_from:
        return {"path": change.path, "change": "moved", "from": change.moved_from}
    kind = "created" if change.before is None else "deleted" if change.after is None else "edited"
    return {"path": change.path, "change": kind}


def _diagnostic(diagnostic: Diagnostic, workspace: Workspace, spans: SpanMap) -> Json:
    message, span, notes = spans.diagnostic(diagnostic, workspace).redacted(spans.read_text)
    return {
        **_place(span, spans.read_text),
        "message": message,
        "notes": [{**_place(n.span, spans.read_text), "message": n.message} for n in notes],
    }


def _place(span: Span | None, read: TextReader) -> Json:
    text = read(span.path) if span else None
    line, column = span.position(text) if span and text is not None else (None, None)
    return {"path": span.path if span else None, "line": line, "column": column}
