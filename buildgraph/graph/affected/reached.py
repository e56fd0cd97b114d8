"""The labels that a change has reached so far, each with why and how far."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from buildgraph.graph.affected.used_graph import UsedGraph
from buildgraph.loading.model.edges import Edge, EdgeKind


class Reason(NamedTuple):
    text: str
    distance: int = 0
    """The rules from the change to here, not counting one that changed itself."""

    def about(self, subject: str) -> Reason:
        return self._replace(text=f"{subject}: {self.text}")


class Reached:
    def __init__(self, graph: UsedGraph) -> None:
        self._graph = graph
        self.reasons: dict[str, Reason] = {}
        self._starts: dict[str, str] = {}
        """For each label, the one from which its walk set out."""

    def add(self, labels: Iterable[tuple[str, Reason]]) -> None:
        """Those, and whatever names one of them in any attribute and any branch, and so on."""
        reasons, starts, fresh = self.reasons, self._starts, {}
        for label, reason in labels:
            if label not in reasons:
                reasons[label], starts[label], fresh[label] = reason, label, True
        walk = self._graph.users.walk(list(fresh), lambda edge: edge.source in fresh)
        for user, label, *_ in filter(_is_built_on, walk):
            if user not in reasons:
                start = starts[user] = starts[label]
                way = "depends on" if label == start else f"depends, through {label}, on"
                distance = reasons[label].distance + bool(self._graph.rule(user))
                reasons[user] = Reason(f"{way} {start}: {reasons[start].text}", distance)
                fresh[user] = True

    def cause(self, label: str) -> Reason:
        """A label's reason as a clause that starts with that label."""
        text, distance = self.reasons[label]
        is_start = self._starts[label] == label
        return Reason(f"{label}: {text}" if is_start else f"{label}, which {text}", distance)


def _is_built_on(edge: Edge) -> bool:
    """A `config_setting` only compares the label in its value."""
    return edge.kind is not EdgeKind.SETTING or edge.attribute == "flags"
