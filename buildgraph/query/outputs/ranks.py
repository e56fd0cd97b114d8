"""Targets by the length of the shortest, or the longest, path to them from a root of the answer.

The members of a cycle share one rank.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import networkx

if TYPE_CHECKING:
    from buildgraph.query.answer import Answer
    from buildgraph.query.outputs.format import Format

    Layers = Callable[[networkx.DiGraph[int]], Iterable[Iterable[int]]]


def minrank(answer: Answer, form: Format) -> Iterator[str]:
    return _ranked(answer, form, _nearest_first)


def maxrank(answer: Answer, form: Format) -> Iterator[str]:
    return _ranked(answer, form, networkx.topological_generations)


def _nearest_first(graph: networkx.DiGraph[int]) -> Iterable[Iterable[int]]:
    return networkx.bfs_layers(graph, [node for node, users in graph.in_degree if not users])


def _ranked(answer: Answer, form: Format, layers: Layers) -> Iterator[str]:
    cycles = networkx.condensation(networkx.DiGraph(answer.explored_edges()))
    for rank, layer in enumerate(layers(cycles)):
        nodes = [node for cycle in layer for node in cycles.nodes[cycle]["members"]]
        yield from (f"{rank} {form.spell(node)}" for node in answer.in_order(nodes))
