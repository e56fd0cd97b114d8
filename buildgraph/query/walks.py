"""Breadth-first walks, which need no networkx and no recursion."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from buildgraph.query.graph import Graph

Step = Callable[[set[str]], Iterable[str]]
"""Gives the neighbours of a whole level, so that their packages can be loaded together."""


def reach(starts: Iterable[str], step: Step, depth: int | None = None) -> set[str]:
    """The nodes within `depth` steps of the starts."""
    level = set(starts)
    seen = set(level)
    while level and depth != 0:
        level = set(step(level)) - seen
        seen |= level
        depth = None if depth is None else depth - 1
    return seen


def forward(graph: Graph, starts: Iterable[str], depth: int | None = None) -> set[str]:
    def step(level: set[str]) -> list[str]:
        graph.load_successors(level)
        return [successor for node in level for successor in graph.successors(node)]

    return reach(starts, step, depth)


def backward(
    graph: Graph, closure: Collection[str], starts: Iterable[str], depth: int | None = None
) -> set[str]:
    """The nodes of a closure that reach one of the starts within it."""
    users: dict[str, list[str]] = {}
    for node in closure:
        for successor in graph.successors(node):
            users.setdefault(successor, []).append(node)
    inside = (start for start in starts if start in closure)
    return reach(inside, lambda level: (u for node in level for u in users.get(node, ())), depth)
