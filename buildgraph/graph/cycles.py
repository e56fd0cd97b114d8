"""Dependency cycles that some configuration really has.

Nearly every graph has none, so a plain walk comes first: it peels off the targets that depend on
nothing left, then those that nothing left depends on. Only what remains goes to networkx.

There, an edge of a strongly connected component is closed into a cycle by the shortest way back
whose conditions can hold together. A cycle that is found gives up its edges: one wrong edge is
reported once, however many ways lead back to it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeAlias

from buildgraph.graph.known import KnownTargets
from buildgraph.graph.routes import Routes, graph_of
from buildgraph.loading.edges import Edge
from buildgraph.loading.labels import package_of
from buildgraph.loading.model import Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

Cycle: TypeAlias = list[Edge]
"""Each edge starts where the one before it ends, and the last ends where the first starts."""


def describe_cycle(cycle: Cycle) -> str:
    return " -> ".join([cycle[0].source, *(edge.target for edge in cycle)])


class Cycles:
    def __init__(self, workspace: Workspace, known: KnownTargets | None = None) -> None:
        self._known = known or KnownTargets(workspace)
        self._routes = Routes(workspace, self._known)
        self._tangles: dict[str, list[Edge]] = {}

    def reachable_from(self, labels: Iterable[str]) -> list[Cycle]:
        return self._find(labels, lambda edge: True)

    def through(self, edges: Iterable[Edge]) -> list[Cycle]:
        """Cycles that start with one of these edges, which the workspace must have."""
        wanted = {_identity(edge) for edge in edges}
        return self._find([key[0] for key in wanted], lambda edge: _identity(edge) in wanted)

    def starting_at(self, labels: set[str], within: Container[str] | None = None) -> list[Cycle]:
        """Cycles that start at one of these targets, and keep to the packages `within`."""
        return self._find(labels, lambda edge: edge.source in labels, within)

    def tangle(self, cycle: Cycle) -> list[Edge]:
        """All edges of the strongly connected component in which a cycle was found."""
        return self._tangles[cycle[0].source]

    def _find(
        self,
        roots: Iterable[str],
        may_start: Callable[[Edge], bool],
        within: Container[str] | None = None,
    ) -> list[Cycle]:
        successors: dict[str, set[str]] = {}
        pending = list(roots)
        while pending:
            label = pending.pop()
            if label not in successors:
                inside = within is None or package_of(label) in within
                successors[label] = self._successors(label) if inside else set()
                pending += successors[label]
        core = _peeled(_reversed(_peeled(successors)))
        edges = [
            e for label in sorted(core) for e in self._known.edges_from(label) if e.target in core
        ]
        if not any(map(may_start, edges)):
            return []
        return sorted(self._disjoint_cycles(edges, may_start), key=describe_cycle)

    def _successors(self, label: str) -> set[str]:
        """At least those that are no source files."""
        target = self._known.target(label)
        if not isinstance(target, Rule):
            return {edge.target for edge in self._known.edges_from(label)}
        # Half of all labels are a package's own sources, which the package tells at a glance.
        package = self._known.package(package_of(label))
        assert package is not None
        prefix, rules, declared = package.id + ":", package.rules, package.declared
        labels = self._known.labels(target)
        return {x for x in labels if x in rules or x in declared or not x.startswith(prefix)}

    def _disjoint_cycles(
        self, edges: list[Edge], may_start: Callable[[Edge], bool]
    ) -> Iterator[Cycle]:
        pending = _components(edges)
        self._tangles |= {edge.source: tangle for tangle in pending for edge in tangle}
        while pending:
            edges = pending.pop()
            if starts := [edge for edge in edges if may_start(edge)]:
                # Only a condition can spoil a cycle, so trying those first ends the search soonest.
                start = min(starts, key=lambda edge: edge.condition is None)
                cycle = self._routes.shortest(start, edges, {start.source})
                if cycle:
                    yield cycle
                    spent = {(edge.source, edge.target) for edge in cycle}
                    pending += _components([e for e in edges if (e.source, e.target) not in spent])
                else:
                    pending += _components([edge for edge in edges if edge is not start])


def _identity(edge: Edge) -> tuple[str, str, str, str | None]:
    return edge.source, edge.target, edge.attribute, edge.condition


def _reversed(successors: Mapping[str, set[str]]) -> dict[str, set[str]]:
    predecessors: dict[str, set[str]] = {label: set() for label in successors}
    for label, targets in successors.items():
        for target in targets:
            predecessors[target].add(label)
    return predecessors


def _peeled(successors: Mapping[str, set[str]]) -> dict[str, set[str]]:
    """The part of a graph from which a cycle can be reached."""
    predecessors = _reversed(successors)
    left = {label: len(targets) for label, targets in successors.items()}
    leaves = [label for label, count in left.items() if not count]
    while leaves:
        for user in predecessors[leaves.pop()]:
            left[user] -= 1
            if not left[user]:
                leaves.append(user)
    return {
        label: {target for target in targets if left[target]}
        for label, targets in successors.items()
        if left[label]
    }


def _components(edges: list[Edge]) -> list[list[Edge]]:
    """The edges within each strongly connected component that has any."""
    import networkx as nx

    components = nx.strongly_connected_components(graph_of(edges))
    number = {label: index for index, labels in enumerate(components) for label in labels}
    inside = defaultdict(list)
    for edge in edges:
        if number[edge.source] == number[edge.target]:
            inside[number[edge.source]].append(edge)
    return list(inside.values())
