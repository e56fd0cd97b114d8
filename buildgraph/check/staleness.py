"""Which entries of a baseline are surely needed no more.

`--fix` deletes them, so it is not enough that a finding did not show: this run must have looked
where it would be, and have been able to see it. A package that does not load hides the findings
that lie in it or lead to it, and so does a repository that is not on this machine's disk.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Set

from buildgraph.check.baseline import Entry
from buildgraph.check.scope import Scope, is_label
from buildgraph.loading.labels import package_of

_CHECKS_OF_CHAINS = ("cycle", "forbidden-dep", "layers")


def stale_entries(
    scope: Scope, checks: Collection[str], entries: Set[Entry], needed: Set[Entry]
) -> Iterator[Entry]:
    """`needed` are those whose findings showed in a run of these checks."""
    unmet = [
        each
        for each in entries - needed
        if each.check in checks and scope.holds(each.subject)
        if (each.check, each.subject) not in scope.passed_over
    ]
    if not unmet:
        return
    broken = {package.id for package in scope.workspace.broken()}
    # What the baseline knows to be broken hid as much when the baseline was written.
    newly_broken = broken - {entry.subject for entry in entries if entry.check == "load-error"}
    cut_short = scope.leading_to(newly_broken)
    for entry in unmet:
        own, label = scope.package_of(entry.subject), entry.detail
        if entry.check in _CHECKS_OF_CHAINS:
            is_hidden = own in cut_short
        elif is_label(label) and (
            package_of(label) in newly_broken or not scope.known.is_on_disk(label)
        ):
            is_hidden = own in scope.workspace.packages_using([label], main_only=True)
        else:
            is_hidden = False
        if entry.check == "load-error" or not (is_hidden or own in broken):
            yield entry
