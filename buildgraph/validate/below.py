"""The faults of all that some targets depend on, and the targets that they break."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.graph.known import Unread, why_unread
from buildgraph.graph.walk import reachable
from buildgraph.loading.labels import DEFAULT_CONDITION, package_of
from buildgraph.loading.model.attributes import selects_in
from buildgraph.loading.model.edges import Certainty, Edge
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.region import Region
from buildgraph.validate.unchecked import Unchecked, undeclared
from buildgraph.validate.validators import find_faults

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults

_FAILING = {*FaultKind} - {FaultKind.FORBIDDEN, FaultKind.LAYERS, FaultKind.VALUE}


class Below:
    """Some targets of one state, with all that they depend on."""

    def __init__(self, faults: Faults, starts: Iterable[str]) -> None:
        self._faults = faults
        self._arriving: dict[str, list[Edge]] = defaultdict(list)
        self._labels = sorted(reachable(starts, self._visit))
        self._rules = [x for x in map(faults.likely.target, self._labels) if isinstance(x, Rule)]

    def _visit(self, label: str) -> list[str]:
        edges = self._faults.likely.edges_from(label)
        for edge in edges:
            self._arriving[edge.target].append(edge)
        return [edge.target for edge in edges]

    def users(
        self, labels: Iterable[str], through: Callable[[Edge], bool] = lambda edge: True
    ) -> set[str]:
        """With the labels themselves."""
        return reachable(labels, lambda x: [e.source for e in self._arriving[x] if through(e)])

    def failing(self, faults: list[Fault]) -> set[str]:
        """The targets that these faults break in every configuration."""
        sources = (x.source for x in faults if None in self._faults.branches_with(x))
        return self.users(sources, lambda x: not x.condition and x.certainty is Certainty.CERTAIN)

    def faults(self) -> list[Fault]:
        region = Region(self._faults, self._rules)
        region.new_edges = [edge for edges in self._arriving.values() for edge in edges]
        return [x for x in find_faults(region, _FAILING) if x.certainty is Certainty.CERTAIN]

    def doubts(self) -> Iterator[tuple[str, Unchecked]]:
        for label in self._labels:
            if why_unread(self._faults.workspace, label) is Unread.BROKEN:
                yield label, Unchecked(package_of(label), "does not load")
            if any(x.certainty is Certainty.CERTAIN for x in self._arriving[label]):
                yield from ((label, x) for x in undeclared(self._faults.workspace, label))
        for rule in self._rules:
            selects = (x for value in rule.attrs.values() for x in selects_in(value))
            if any(DEFAULT_CONDITION not in x.choices for x in selects):
                reason = "a new dependency, whose select() has no default"
                yield rule.label, Unchecked(rule.label, reason)
