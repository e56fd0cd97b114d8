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
    # An opaque macro may well set `testonly`, and an aspect's tool is not the rule's own.
    is_free = rule.value("testonly") or forwarding_attribute(rule) or rule.rule_class.opaque
    is_judged = is_analysed(rule, edge) and edge.kind is not EdgeKind.ASPECT
    if is_judged and not is_free and faults.is_testonly(edge.target):
        message = f"{rule.label} is not testonly, but depends on {edge.target}, which is"
        yield Fault.of(FaultKind.TESTONLY, edge, message)
