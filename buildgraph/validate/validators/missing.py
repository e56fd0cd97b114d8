"""A label that names nothing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.labels import name_of, package_of, repository_of
from buildgraph.loading.model.edges import Certainty, Edge
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

_REASONS = {
    FaultKind.MISSING_PACKAGE: "there is no package {package}",
    FaultKind.MISSING_TARGET: "{package} has no target '{name}'",
    FaultKind.MISSING_FILE: "there is no such file",
}


def find(region: Region) -> Iterator[Fault]:
    for rule, edge in region.suspects.edges:
        yield from of_edge(region.faults, rule, edge)
    for edge in region.group_edges:
        yield from of_reference(region.faults, edge)


def of_edge(faults: Faults, rule: Rule, edge: Edge) -> Iterator[Fault]:
    # Python's `main` is only matched against the ends of the sources' paths.
    is_name = edge.attribute == "main" and rule.rule_class.kind.startswith("py_")
    if not (is_name and package_of(edge.target) == package_of(rule.label)):
        yield from of_reference(faults, edge)


def of_reference(faults: Faults, edge: Edge) -> Iterator[Fault]:
    if kind := faults.absence(edge.target):
        reason = _REASONS[kind].format(package=package_of(edge.target), name=name_of(edge.target))
        if faults.workspace.locks.lacks(edge.target):
            reason = f"the lock file of @{repository_of(edge.target)} has no such package"
        fault = Fault.of(kind, edge, f"{edge.source} names {edge.target}, but {reason}")
        # An opaque macro may make another name of a label, but hardly another package.
        is_certain = kind is FaultKind.MISSING_PACKAGE and edge.attribute.endswith("deps")
        yield fault._replace(certainty=Certainty.CERTAIN) if is_certain else fault
