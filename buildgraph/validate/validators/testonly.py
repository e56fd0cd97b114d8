"""A target that is neither a test nor testonly, and depends on one that is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.graph.known import forwarding_attribute
from buildgraph.graph.visibility import is_analysed
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Fault]:
    for rule, edge in region.suspects.edges:
        yield from of_edge(region.faults, rule, edge)


def of_edge(faults: Faults, rule: Rule, edge: Edge) -> Iterator[Fault]:
    if not (is_analysed(rule, edge) and faults.is_testonly(edge.target)):
        return
    if edge.kind is EdgeKind.ASPECT:
        # It is judged by the targets that it visits, which are among the rule's dependencies.
        visited = [label for label in rule.dependencies() if isinstance(faults.target(label), Rule)]
        if not all(map(faults.is_testonly, visited)):
            message = f"an aspect of {rule.label} uses {edge.target}, which is testonly"
            yield Fault.of(FaultKind.TESTONLY, edge, message).likely()
    # An opaque macro may well set `testonly`.
    elif not (rule.value("testonly") or forwarding_attribute(rule) or rule.rule_class.opaque):
        message = f"{rule.label} is not testonly, but depends on {edge.target}, which is"
        yield Fault.of(FaultKind.TESTONLY, edge, message)
