"""The fewest edges whose removal parts two sets of targets."""

from __future__ import annotations

from collections.abc import Iterable

import networkx

from buildgraph.diagnostics import UsageError
from buildgraph.loading.model.edges import Edge

_START, _GOAL = "start", "goal"


def minimum_cut(edges: list[Edge], starts: Iterable[str], goals: Iterable[str]) -> list[Edge]:
    """Of several that are as small, the nearest to the goals.

    The edges between the same two targets count as one. That from a generated file to its rule has
    no capacity, which to networkx means that it cannot be cut.
    """
    graph: networkx.DiGraph[str] = networkx.DiGraph()
    graph.add_edges_from((_START, start) for start in starts)
    graph.add_edges_from((goal, _GOAL) for goal in goals)
    graph.add_edges_from((edge.source, edge.target) for edge in edges if not edge.attribute)
    graph.add_edges_from(((x.source, x.target) for x in edges if x.attribute), capacity=1)
    try:
        _, (near, far) = networkx.minimum_cut(graph, _START, _GOAL)
    except networkx.NetworkXUnbounded:
        raise UsageError("a file cannot be parted from the rule that generates it") from None
    cut = {edge[:5]: edge for edge in edges if edge.source in near and edge.target in far}
    return sorted(cut.values(), key=lambda edge: (edge.source, edge.target))
