"""An attribute that a change gives to a built-in rule, and that Bazel's own rule does not have."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.model.targets import Rule
from buildgraph.loading.releases.attributes import Absence, absent_attributes
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Fault | Unchecked]:
    if (delta := region.delta) is None:
        return
    release = region.faults.workspace.version.release
    for rule_class, rules, stated in region.groups:
        kind, absent = rule_class.kind, absent_attributes(release, rule_class)
        for name in sorted(stated & absent.keys()):
            for rule in (x for x in rules if name in x.attrs):
                old = delta.before.likely.target(delta.model(rule.label))
                if isinstance(old, Rule) and old.kind == rule.kind and name in old.attrs:
                    continue
                if absent[name] is Absence.SURE:
                    message = f"{rule.label} would get '{name}', which no {kind} has"
                    yield Fault.at(FaultKind.VALUE, message, rule.span)
                else:
                    yield Unchecked(rule.label, f"Bazel 7's own {kind} has no '{name}'")
