"""A dependency that is not visible to its user, and an audience that is no package group."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import PackageGroup, Rule
from buildgraph.validate.fault import Fault, FaultKind

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Fault]:
    faults = region.faults
    for rule, edge in region.suspects.edges:
        yield from of_edge(faults, rule, edge)
    for edge in region.group_edges:
        target = faults.target(edge.target)
        if target and not isinstance(target, PackageGroup) and not faults.absence(edge.target):
            message = f"has {edge.target} in '{edge.attribute}', but it is no package group"
            yield Fault.of(FaultKind.NOT_A_GROUP, edge, f"{edge.source} {message}")


def of_edge(faults: Faults, rule: Rule, edge: Edge) -> Iterator[Fault]:
    if faults.absence(edge.target):
        return
    for label, package in faults.visibility.lacking(rule, edge)[:1]:
        user = "it" if package == package_of(rule.label) else f"its definition in {package}"
        message = f"{rule.label} depends on {edge.target}, which is not visible to {user}"
        # An aspect may also use what is visible to the targets that it visits, whichever they are.
        visited = map(package_of, rule.dependencies() if edge.kind is EdgeKind.ASPECT else ())
        is_doubtful = any(faults.visibility.allows(label, each) for each in visited)
        yield Fault.of(FaultKind.VISIBILITY, edge, message).likely(is_doubtful)
