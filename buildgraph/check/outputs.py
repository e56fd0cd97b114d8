"""The forms in which findings are printed."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from buildgraph._version import __version__
from buildgraph.check import checks
from buildgraph.check.run import STALE, Report
from buildgraph.diagnostics import Span, TextReader, encode
from buildgraph.text.terminal import painted, printable
from buildgraph.validate.unchecked import Unchecked, as_data

FORMAT_VERSION = 1
_Json = dict[str, object]


def as_text(reports: Sequence[Report], read: TextReader, color: bool = False) -> Iterator[str]:
    for report in reports:
        first, newline, rest = report.diagnostic.render(read).partition("\n")
        yield painted((first, "1"), (f" [{report.check}]{newline}{rest}", ""), color=color)


def as_json(
    reports: Sequence[Report],
    read: TextReader,
    fixed: Sequence[str],
    unchecked: Sequence[Unchecked],
) -> str:
    def located(message: str, span: Span | None) -> _Json:
        names = ("path", "line", "column", "end_line", "end_column")
        place = (span.path, *_region(span, read)) if span else (None,) * len(names)
        return {"message": message, **dict(zip(names, place, strict=True))}

    findings = [
        {
            "check": report.check,
            **located(report.diagnostic.message, report.diagnostic.span),
            "subjects": list(dict.fromkeys(finding.subject for finding in report.findings)),
            "detail": report.findings[0].detail,
            "notes": [located(*note) for note in report.diagnostic.notes],
            "fixable": report.is_fixable,
        }
        for report in reports
    ]
    data = {"findings": findings, "fixed": fixed, "unchecked": as_data(unchecked)}
    return json.dumps({"version": FORMAT_VERSION, **data}, indent=2)


def as_github(reports: Sequence[Report], read: TextReader, prefix: str) -> Iterator[str]:
    """`prefix` leads from the top of the checkout to the workspace."""
    for report in reports:
        message, span, notes = report.diagnostic
        properties: _Json = {}
        if span:
            line, column, end_line, end_column = _region(span, read)
            properties = {"file": _within(prefix, span), "line": line, "endLine": end_line}
            if line == end_line:  # GitHub takes columns only within one line.
                properties |= {"col": column, "endColumn": end_column}
        properties["title"] = f"buildgraph {report.check}"
        head = ",".join(f"{k}={_escaped(str(v), ':,')}" for k, v in properties.items())
        lines = (f"{n.span.describe(read)}: {n.message}" if n.span else n.message for n in notes)
        body = "\n".join([message, *lines])
        yield f"::error {head}::{_escaped(body)}"


def _escaped(text: str, others: str = "") -> str:
    return printable(text.translate({ord(c): f"%{ord(c):02X}" for c in "%\r\n" + others}))


def as_sarif(reports: Sequence[Report], read: TextReader, prefix: str) -> str:
    def location(span: Span) -> _Json:
        path = _within(prefix, span)
        uri = "file://" * path.startswith("/") + quote(encode(path))
        names = ("startLine", "startColumn", "endLine", "endColumn")
        region = dict(zip(names, _region(span, read), strict=True))
        return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}

    def result(report: Report) -> _Json:
        message, span, notes = report.diagnostic
        placed = [(note.message, note.span) for note in notes if note.span]
        text = "\n".join([message, *(note.message for note in notes)])
        finding = report.findings[0]
        return {
            "ruleId": report.check,
            "ruleIndex": names.index(report.check),
            "level": "error",
            "message": {"text": text},
            "locations": [location(span)] if span else [],
            "relatedLocations": [
                {"id": number, **location(place), "message": {"text": about}}
                for number, (about, place) in enumerate(placed, 1)
            ],
            "partialFingerprints": {"baselineEntry/v1": f"{finding.subject} {finding.detail}"},
        }

    names = sorted({report.check for report in reports})
    rules = [{"id": name, "shortDescription": {"text": summary_of(name)}} for name in names]
    run = {
        "tool": {"driver": {"name": "buildgraph", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": list(map(result, reports)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def summary_of(check: str) -> str:
    if check == STALE:
        return "An entry of the baseline whose finding is gone."
    return " ".join((checks.check_named(check).__doc__ or "").partition("\n\n")[0].split())


def _within(prefix: str, span: Span) -> str:
    return span.path if span.path.startswith("/") else prefix + span.path


def _region(span: Span, read: TextReader) -> tuple[int, int, int, int]:
    text = read(span.path) or ""
    start, end = (min(offset, len(text)) for offset in span[1:])
    return (*Span("", start, start).position(text), *Span("", end, end).position(text))
