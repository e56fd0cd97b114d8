"""The shortest chain of edges that one configuration really has.

If the conditions of the shortest chain cannot hold together, any true chain must avoid one of the
conflicting conditions, so the search goes on once without each of them.
"""

from __future__ import annotations

from collections.abc import Set
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

from buildgraph.diagnostics import BuildgraphError
from buildgraph.graph.known import KnownTargets
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    import networkx as nx

    from buildgraph.graph.config.conditions import Conditions
    from buildgraph.loading.workspace import Workspace

_Condition: TypeAlias = tuple[str, frozenset[str]] | None

_MOST_ATTEMPTS = 10_000


class Routes:
    def __init__(self, workspace: Workspace, known: KnownTargets) -> None:
        self._workspace = workspace
        self._known = known

    @cached_property
    def _conditions(self) -> Conditions:
        from buildgraph.graph.config.conditions import Conditions

        return Conditions(self._workspace)

    def can_hold(self, chain: list[Edge]) -> bool:
        return not self._conflict(chain)

    def shortest(self, start: Edge, edges: list[Edge], goals: Set[str]) -> list[Edge] | None:
        """A chain that begins with `start`, goes on along `edges`, and ends at a goal."""
        pending: list[frozenset[_Condition]] = [frozenset()]
        tried = set(pending)
        while pending:
            avoided = pending.pop()
            chain = _shortest(start, [e for e in edges if _condition(e) not in avoided], goals)
            if chain is None:
                continue
            conflict = self._conflict(chain)
            if not conflict:
                return chain
            for condition in conflict:
                if condition != _condition(start) and avoided | {condition} not in tried:
                    tried.add(avoided | {condition})
                    pending.append(avoided | {condition})
            if len(tried) > _MOST_ATTEMPTS:
                raise BuildgraphError(
                    f"cannot tell where {start.source} -> {start.target} leads: "
                    "too many select() conditions are involved"
                )
        return None

    def _conflict(self, chain: list[Edge]) -> list[_Condition]:
        """The fewest of a chain's conditions that cannot hold together; none if all can."""
        needed = {_condition(edge): edge for edge in chain if edge.condition}
        if needed and any(map(self._has_transition, chain)):
            # It may change the very setting: that is how tools bootstrap without a cycle.
            return list(needed) if chain[0].source == chain[-1].target else []
        if not needed or self._conditions.can_hold_together(list(needed.values())):
            return []
        for condition in list(needed):
            others = [edge for key, edge in needed.items() if key != condition]
            if others and not self._conditions.can_hold_together(others):
                del needed[condition]
        return list(needed)

    def _has_transition(self, edge: Edge) -> bool:
        rule = self._known.target(edge.source)
        return isinstance(rule, Rule) and bool(
            rule.rule_class.transition or rule.rule_class.attributes[edge.attribute].transition
        )


def _condition(edge: Edge) -> _Condition:
    if edge.condition is None or edge.branches is None:
        return None
    return edge.condition, frozenset(edge.branches.choices)


def graph_of(edges: list[Edge]) -> nx.DiGraph[str]:
    """Of parallel edges, it keeps one without a condition if there is one."""
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph()
    for edge in edges:
        if edge.condition is None or not graph.has_edge(edge.source, edge.target):
            graph.add_edge(edge.source, edge.target, edge=edge)
    return graph


def _shortest(start: Edge, edges: list[Edge], goals: Set[str]) -> list[Edge] | None:
    import networkx as nx

    graph = graph_of(edges)
    graph.add_node(start.target)
    end = ""  # No label is empty.
    graph.add_edges_from((goal, end) for goal in sorted(goals))
    try:
        path = nx.shortest_path(graph, start.target, end)[:-1]
    except nx.NetworkXNoPath:
        return None
    return [start, *(graph.edges[pair]["edge"] for pair in pairwise(path))]
