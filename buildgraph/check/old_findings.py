"""Tells the findings that a change brings from those that were there before it.

A target or file that only one of the two states has goes by its last name, so an old fault stays
old when its owner moves. A copy does not inherit it, since the original is still in both.
"""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.check.finding import Finding
from buildgraph.check.run import Report
from buildgraph.check.scope import is_label
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import folder_of, name_of, package_of

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def brought(
    before: Workspace,
    old: Iterable[Report],
    after: Workspace,
    new: Iterable[Report],
    asked: Container[str],
) -> Iterator[Report]:
    """The new reports, and all those in the files that were `asked` for by name."""

    def key(report: Report, finding: Finding) -> tuple[str, ...]:
        names = (_lasting_name(before, after, x) for x in (finding.subject, finding.detail))
        # A package has one such entry, whatever keeps it from loading.
        cause = report.diagnostic.message if report.check == "load-error" else ""
        return report.check, *names, cause

    known = Counter(key(report, finding) for report in old for finding in report.findings)
    for report in new:
        keys = Counter(key(report, finding) for finding in report.findings)
        span = report.diagnostic.span
        if any(known[each] < count for each, count in keys.items()) or (
            span and span.path in asked
        ):
            yield report
        known.subtract(keys)


def _lasting_name(before: Workspace, after: Workspace, name: str) -> str:
    if _presence(before, name) == _presence(after, name):
        return name
    if not is_label(name):
        return posixpath.basename(name)
    # A target that is named after its folder gets another name with it.
    return (
        ""
        if ":" not in name or name_of(name) == posixpath.basename(folder_of(name))
        else name_of(name)
    )


def _presence(workspace: Workspace, name: str) -> tuple[bool, ...]:
    if not is_label(name):
        return (is_file(workspace.files, name),)
    has_package = "//" in name and workspace.has_package(package_of(name))
    return has_package, has_package and name in workspace.package(package_of(name)).rules
