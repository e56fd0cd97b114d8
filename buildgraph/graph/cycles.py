"""Dependency cycles that some configuration really has.

Nearly every graph has none, so a plain walk comes first: it drops the targets that lead to no
cycle, then those to which no cycle leads. Only what remains goes to networkx.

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
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import Package, PackageGroup, Rule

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

    def through(self, edges: Iterable[Edge]) -> list[Cycle]:
        """Cycles that start with one of these edges, which the workspace must have."""
        wanted = {_identity(edge) for edge in edges}
        return self._find([key[0] for key in wanted], lambda edge: _identity(edge) in wanted)

    def starting_in(
        self, packages: Iterable[Package], within: Container[str] | None = None
    ) -> list[Cycle]:
        """Cycles that start in one of these packages, and keep to those `within`."""
        by_id = {package.id: package for package in packages}
        roots = (label for each in by_id.values() for label in _starts(each))
        return self._find(roots, lambda edge: package_of(edge.source) in by_id, within)

    def tangle(self, cycle: Cycle) -> list[Edge]:
        """All edges of the strongly connected component in which a cycle was found."""
        return self._tangles[cycle[0].source]

    def _find(
        self,
        roots: Iterable[str],
        may_start: Callable[[Edge], bool],
        within: Container[str] | None = None,
    ) -> list[Cycle]:
        def successors(label: str) -> set[str]:
            is_inside = within is None or package_of(label) in within
            return self._successors(label) if is_inside else set()

        predecessors = _reversed(_leading_to_cycles(roots, successors))
        core = _leading_to_cycles(predecessors, predecessors.__getitem__)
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


def _starts(package: Package) -> list[str]:
    """A cycle through an output goes on through its rule, so no search need start at a file."""
    groups = (label for label, each in package.declared.items() if isinstance(each, PackageGroup))
    return [*package.rules, *groups]


def _identity(edge: Edge) -> tuple[str, str, str, str | None]:
    return edge.source, edge.target, edge.attribute, edge.condition


def _reversed(successors: Mapping[str, set[str]]) -> dict[str, set[str]]:
    predecessors: dict[str, set[str]] = {label: set() for label in successors}
    for label, targets in successors.items():
        for target in targets:
            predecessors[target].add(label)
    return predecessors


def _leading_to_cycles(
    roots: Iterable[str], successors: Callable[[str], set[str]]
) -> dict[str, set[str]]:
    """The part of a graph from which a cycle can be reached.

    A search in depth drops a target once all its successors are dropped, which in a cycle never
    happens. So it holds no edges but those of its present path and of the answer.
    """
    dropped: set[str] = set()
    kept: dict[str, set[str]] = {}
    for root in roots:
        pending = [(root, False)]
        while pending:
            label, is_searched = pending.pop()
            if is_searched:
                kept[label] = kept[label] - dropped
                if not kept[label]:
                    del kept[label]
                    dropped.add(label)
            elif label not in dropped and label not in kept:
                kept[label] = successors(label) - dropped
                pending += [(label, True), *((each, False) for each in kept[label])]
    return kept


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
