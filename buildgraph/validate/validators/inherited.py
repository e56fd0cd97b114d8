"""An old fault of another target, which a rule takes on with a new dependency.

Old faults block nothing where they are. But a rule that built without them fails once it depends
on them. That is a fault if it happens in every configuration, and is named if only in some, as
when another key gives the `select()` branch that has the fault to other configurations.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Note
from buildgraph.graph.known import Unread, why_unread
from buildgraph.graph.walk import reachable
from buildgraph.loading.labels import DEFAULT_CONDITION, package_of
from buildgraph.loading.model.attributes import selects_in
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.region import Region
from buildgraph.validate.unchecked import Unchecked, undeclared
from buildgraph.validate.validators import find_faults
from buildgraph.validate.validators.select_keys import with_renamed_keys

if TYPE_CHECKING:
    from buildgraph.validate.delta import Delta
    from buildgraph.validate.faults import Faults

_FAILING = {*FaultKind} - {FaultKind.FORBIDDEN, FaultKind.LAYERS, FaultKind.VALUE}


def find(region: Region) -> Iterator[Fault | Unchecked]:
    if (delta := region.delta) is None:
        return
    gained = [edge for edge in region.new_edges or () if delta.old_rule(edge.source)]
    yield from _in_widened_branches(delta, gained)
    now = _Below(region.faults, {edge.target for edge in gained})
    faults, doubts = now.faults(), list(now.doubts())
    if not (faults or doubts):
        return
    reaching = now.users([*(x.source for x in faults), *(label for label, _ in doubts)])
    gained = [edge for edge in gained if edge.target in reaching]
    was = _Below(delta.before, {delta.old_name(edge.source) for edge in gained})
    failed = was.failing(was.faults()) if faults else set()
    gained = [edge for edge in gained if delta.old_name(edge.source) not in failed]

    def newcomers(label: str) -> list[Edge]:
        has, had = now.users([label]), was.users([delta.model(label)])
        return [x for x in gained if x.target in has and delta.old_name(x.source) not in had]

    for fault in faults:
        failing, new = now.failing([fault]), newcomers(fault.source)
        # A decided `select()` leaves only configurations that had the dependency.
        edges = (x for x in gained if x.target in failing and not x.condition)
        if edge := next((x for x in edges if x in new or not delta.loses_key(x.source)), None):
            message = f"{edge.source} would depend on {edge.target}, which does not build"
            cause = region.faults.likely.target(fault.source)
            note = Note(fault.message, cause and cause.span)
            yield Fault.of(FaultKind.LOSS, edge, message, note)
        elif new:
            yield Unchecked(fault.source, "a new dependency, with a fault in some configurations")
    yield from (doubt for label, doubt in doubts if newcomers(label))


def _in_widened_branches(delta: Delta, gained: list[Edge]) -> Iterator[Unchecked]:
    rekeyed = {x.source for x in gained if x.kind is EdgeKind.SELECT_KEY}
    swapped = sorted(filter(delta.loses_key, rekeyed))
    below = _Below(delta.after, swapped)
    faults = below.faults() if swapped else []
    failing, faulty = below.failing(faults), below.users(x.source for x in faults)
    wrong = {(x.source, x.target) for x in faults}
    for label in (x for x in swapped if x in faulty - failing):
        for edge in delta.after.likely.edges_from(label):
            if (edge.target in faulty or edge[:2] in wrong) and _is_widened(delta, edge):
                yield Unchecked(label, "other configurations may take a branch with an old fault")


def _is_widened(delta: Delta, edge: Edge) -> bool:
    renamed = delta.renamed
    had = [
        x._replace(
            condition=x.condition and renamed(x.condition),
            branches=x.branches and with_renamed_keys(x.branches, renamed),
        )
        for x in delta.before.likely.edges_from(delta.old_name(edge.source))
        if renamed(x.target) == edge.target
    ]
    return not delta.after.conditions.implies(edge, had)


class _Below:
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
