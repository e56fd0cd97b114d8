"""The functions that follow dependencies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.loading.labels import in_label_order
from buildgraph.query.walks import backward, forward

if TYPE_CHECKING:
    from buildgraph.query.evaluator import QueryEvaluator


def deps(query: QueryEvaluator, nodes: set[str], depth: int | None = None) -> set[str]:
    found = forward(query.graph, nodes, depth)
    query.explore(nodes, depth, found)
    return found


def rdeps(
    query: QueryEvaluator, universe: set[str], nodes: set[str], depth: int | None = None
) -> set[str]:
    if query.is_every_rule(universe):
        found = query.indexed.rdeps(nodes, depth)
    else:
        found = backward(query.graph, forward(query.graph, universe), nodes, depth)
    query.explore(universe, None, found)
    return found


def allrdeps(query: QueryEvaluator, nodes: set[str], depth: int | None = None) -> set[str]:
    return nodes | rdeps(query, query.universe(), nodes, depth)


def allpaths(query: QueryEvaluator, starts: set[str], ends: set[str]) -> set[str]:
    return rdeps(query, starts, ends)


def somepath(query: QueryEvaluator, starts: set[str], ends: set[str]) -> set[str]:
    """Bazel gives any path. This is a shortest one, and the same one each time."""
    between = allpaths(query, starts, ends)
    if not between:
        return set()

    import networkx

    paths: networkx.DiGraph[str] = networkx.DiGraph()
    paths.add_edges_from(("start", node) for node in in_label_order(starts & between))
    for node in in_label_order(between):
        successors = ["end"] if node in ends else between.intersection(query.graph.named(node))
        paths.add_edges_from((node, successor) for successor in in_label_order(successors))
    return set(networkx.bidirectional_shortest_path(paths, "start", "end")[1:-1])
