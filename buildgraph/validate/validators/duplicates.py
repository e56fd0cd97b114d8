"""One label twice in a list, in some configuration."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Fault]:
    for rule in region.suspects.repeating:
        for _, edge in duplicates(region.faults, rule):
            message = f"{rule.label} has {edge.target} twice in '{edge.attribute}'"
            yield Fault.of(FaultKind.DUPLICATE, edge, message)


def duplicates(
    faults: Faults, rule: Rule, only: tuple[str, str] | None = None
) -> Iterator[tuple[Edge, Edge]]:
    """Pairs of a rule's edges that meet in one list. `only` is an attribute and a label."""
    same: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    for edge in rule.edges():
        is_list = rule.rule_class.attributes[edge.attribute].type == "label_list"
        if is_list and edge.kind is EdgeKind.VALUE:
            same[edge.attribute, edge.target].append(edge)
    for group in [same[only]] if only else same.values():
        yield from (pair for pair in combinations(group, 2) if _can_coincide(faults, *pair))


def _can_coincide(faults: Faults, first: Edge, second: Edge) -> bool:
    if first.branches is second.branches:
        return first.condition == second.condition
    return faults.conditions.can_hold_together([first, second])
