"""JUnit XML: reading the skips out of a test's own report, and writing ours."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from buildgraph.build.testing.results import Status, TestResult

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ELEMENTS = {
    Status.SKIPPED: "skipped",
    Status.FAILED: "failure",
    Status.TIMEOUT: "failure",
    Status.UNBUILT: "error",
}


class Skips(NamedTuple):
    cases: int
    reasons: list[str]
    """One for each case that was skipped."""


def read_skips(report: Path) -> Skips:
    try:
        cases = list(ElementTree.parse(report).iter("testcase"))
    except (OSError, ValueError, LookupError, ElementTree.ParseError):
        return Skips(0, [])  # A test need not write a report, nor a sound one.
    skips = [skip for case in cases if (skip := case.find("skipped")) is not None]
    reasons = [" ".join((skip.get("message") or skip.text or "").split()) for skip in skips]
    return Skips(len(cases), [reason or "no reason given" for reason in reasons])


def junit_xml(results: Sequence[TestResult]) -> bytes:
    """A suite of one case for each target, as Bazel writes for a test that gives no report."""
    suites = _counted("testsuites", results)
    for result in results:
        name, time = _legal(result.label), f"{result.seconds:.3f}"
        suite = _counted("testsuite", [result], name=name)
        case = ElementTree.SubElement(suite, "testcase", name=name, classname=name, time=time)
        if element := _ELEMENTS.get(result.status):
            ElementTree.SubElement(
                case, element, message=_legal(result.reason or result.status.value)
            )
        ElementTree.SubElement(suite, "system-out").text = _legal(result.output())
        suites.append(suite)
    ElementTree.indent(suites)
    document: bytes = ElementTree.tostring(suites, "utf-8", xml_declaration=True)
    return document + b"\n"


def _counted(tag: str, results: Sequence[TestResult], **attributes: str) -> ElementTree.Element:
    elements = [_ELEMENTS.get(result.status) for result in results]
    return ElementTree.Element(
        tag,
        attributes,
        tests=str(len(results)),
        failures=str(elements.count("failure")),
        errors=str(elements.count("error")),
        skipped=str(elements.count("skipped")),
        time=f"{sum(result.seconds for result in results):.3f}",
    )


def _legal(text: str) -> str:
    """XML has no way to write most control characters, not even escaped."""
    return _NOT_XML.sub("\ufffd", text)
