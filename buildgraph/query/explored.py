"""The edges that Bazel gives to an answer, which decide its order, its ranks and its graph.

They are the dependencies that the query followed on its way, and no others: `a + b` has none. Where
a path that it followed leads through targets that are not in the answer, one edge stands for it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set

from buildgraph.loading.model.targets import GeneratedFile, Rule
from buildgraph.query.dependencies import rule_inputs
from buildgraph.query.evaluator import ExploredPart
from buildgraph.query.graph import Graph
from buildgraph.query.walks import reach


def explored_edges(
    graph: Graph, nodes: set[str], explorations: list[ExploredPart]
) -> dict[str, set[str]]:
    followed: dict[str, set[str]] = {}
    # One that followed everything from every node leaves nothing for the others to add.
    whole = any(each.depth is None and nodes <= each.met for each in explorations)
    for exploration in [ExploredPart(nodes, None, nodes)] if whole else explorations:
        for node, successors in _followed(graph, exploration):
            followed.setdefault(node, set()).update(successors)

    users: dict[str, list[str]] = {}
    for node, successors in followed.items():
        for successor in successors:
            users.setdefault(successor, []).append(node)
    useful = reach(nodes, lambda level: (user for node in level for user in users.get(node, ())))

    def step(level: set[str]) -> Iterator[str]:
        return (each for node in level - nodes for each in useful & followed.get(node, set()))

    edges = {}
    for node in nodes:
        direct = useful & followed.get(node, set())
        edges[node] = (nodes & reach(direct, step)) - ({node} - direct)
    return edges


def _followed(graph: Graph, exploration: ExploredPart) -> Iterator[tuple[str, Iterable[str]]]:
    starts, depth, _ = exploration
    if depth == 0:
        yield from _within_pattern(graph, starts)
        return

    def step(level: set[str]) -> list[str]:
        graph.load(level)
        return [label for node in level for label in graph.named(node)]

    inner = reach(starts, step, depth and depth - 1)
    outer = set(step(inner)) - inner
    yield from ((node, graph.named(node)) for node in inner)
    files = (file for file in map(graph.target, outer) if isinstance(file, GeneratedFile))
    yield from ((file.label, [file.rule]) for file in files)


def _within_pattern(graph: Graph, members: Set[str]) -> Iterator[tuple[str, Iterable[str]]]:
    graph.load(members)
    for node in members:
        target = graph.target(node)
        if isinstance(target, Rule):
            yield node, [label for label in rule_inputs(target, graph.flags) if label in members]
        elif isinstance(target, GeneratedFile) and target.rule in members:
            yield node, [target.rule]
