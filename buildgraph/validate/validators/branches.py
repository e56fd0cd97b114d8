"""A `select()` branch with an old fault, which configurations that built would now take.

A branch's bounds move when a key of its `select()` is swapped or is given another meaning. Both
states become formulas for the configurations in which the rule fails. A new failure is a fault if
the branch is broken in any configuration and the keys can be seen. Otherwise it is named.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Note
from buildgraph.graph.config.circuit import TRUE, Formula
from buildgraph.graph.config.conditions import Conditions
from buildgraph.graph.config.memo import Steps, answer_for
from buildgraph.graph.config.variables import Kind
from buildgraph.graph.known import forwarding_attribute
from buildgraph.graph.visibility import is_setting
from buildgraph.loading.model.attributes import Branches, selects_in
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.below import Below
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.unchecked import Unchecked
from buildgraph.validate.validators.select_keys import with_renamed_keys

if TYPE_CHECKING:
    from buildgraph.validate.delta import Delta
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Fault | Unchecked]:
    if (delta := region.delta) is None:
        return
    conditions = earlier = delta.after.conditions
    labels = _with_swapped_keys(delta, region.new_edges or ())
    # A formula names flags and constraints by label, so after a move only the later ones serve.
    if not delta.draft.renamings:
        earlier = Conditions(delta.before.workspace, conditions.circuit)
        redefined = list(_with_redefined_keys(delta, region.rules, earlier))
        labels.update(redefined)
        yield from (x for label in redefined for x in _unresolved(delta, label, earlier))
    now = _Failures(delta.after, labels, conditions, str)
    if labels := (labels & now.faulty) - now.failing:
        was = _Failures(delta.before, map(delta.old_name, labels), earlier, delta.renamed)
        for label in sorted(labels):
            yield from _widened(delta, label, was, now)


def _with_swapped_keys(delta: Delta, new_edges: Iterable[Edge]) -> set[str]:
    def keys(edges: Iterable[Edge]) -> set[tuple[str, str]]:
        return {(x.attribute, x.target) for x in edges if x.kind is EdgeKind.SELECT_KEY}

    def has_swapped(label: str) -> bool:
        """By attribute, since the old key may go on serving another."""
        old = delta.old_rule(label)
        had = {(name, delta.renamed(key)) for name, key in keys(old.edges() if old else ())}
        return bool(had and had - keys(delta.after.likely.edges_from(label)))

    rekeyed = {x.source for x in new_edges if x.kind is EdgeKind.SELECT_KEY}
    return set(filter(has_swapped, rekeyed))


def _with_redefined_keys(delta: Delta, rules: Iterable[Rule], earlier: Conditions) -> Iterator[str]:
    @cache
    def is_redefined(key: str) -> bool:
        return earlier.of_setting(key) != delta.after.conditions.of_setting(key)

    settings = (x for x in delta.rules if is_setting(x) or forwarding_attribute(x))
    if any(delta.old_rule(x.label) and is_redefined(x.label) for x in settings):
        for rule in rules:
            keys = (key for branches in _selects(rule) for key in branches.choices)
            if any(map(is_redefined, keys)) and delta.old_rule(rule.label):
                yield rule.label


def _unresolved(delta: Delta, label: str, earlier: Conditions) -> Iterator[Unchecked]:
    """Whether anyone builds in a configuration that is left without one branch cannot be told."""
    old, new = delta.old_rule(label), delta.after.likely.target(label)
    later = delta.after.conditions
    if old and isinstance(new, Rule):
        had = [earlier.resolves(branches) for branches in _selects(old)]
        if any(later.is_possible(*had, -later.resolves(x)) for x in _selects(new)):
            yield Unchecked(label, "a select() may match no branch, or two")


def _widened(
    delta: Delta, label: str, was: _Failures, now: _Failures
) -> Iterator[Fault | Unchecked]:
    old, new = delta.old_rule(label), delta.after.likely.target(label)
    assert old
    assert isinstance(new, Rule)
    conditions, circuit = delta.after.conditions, delta.after.conditions.circuit
    resolved = circuit.all_of(circuit.any_of(was.taken(x).values()) for x in _selects(old))
    built = circuit.all_of([resolved, -was.fails(old.label)])
    for edge, cause, fails in now.sure_failures(label):
        variables = circuit.requirements(circuit.all_of([resolved, fails]))
        is_seen = not any(each.variable.kind is Kind.UNKNOWN for each in variables)
        is_sure = is_seen and not new.attrs.get("target_compatible_with")  # Bazel may skip it.
        if is_sure and conditions.is_possible(built, fails):
            message = (
                f"configurations in which {label} builds would take its branch for"
                f" {edge.condition}, where {edge.target} breaks it"
            )
            source = delta.after.likely.target(cause.source)
            yield Fault.of(
                FaultKind.LOSS, edge, message, Note(cause.message, source and source.span)
            )
            return
    if conditions.is_possible(built, now.fails(label)):
        yield Unchecked(label, "other configurations may take a branch with an old fault")


def _selects(rule: Rule) -> Iterator[Branches]:
    return (branches for value in rule.attrs.values() for branches in selects_in(value))


class _Failures:
    """Where the targets below some rules fail, in one state. Transitions are not followed."""

    def __init__(
        self,
        state: Faults,
        starts: Iterable[str],
        conditions: Conditions,
        renamed: Callable[[str], str],
    ) -> None:
        self._state, self._conditions, self._renamed = state, conditions, renamed
        self._below = below = Below(state, starts := sorted(starts))
        self._all = below.faults() if starts else []
        self._own: dict[str, list[Fault]] = defaultdict(list)
        for fault in self._all:
            self._own[fault.source].append(fault)
        self._formulas: dict[str, Formula] = {}
        self.faulty, self.failing = below.users(self._own), below.failing(self._all)
        """The targets that fail in some configurations, and in all."""

    def taken(self, branches: Branches) -> dict[str, Formula]:
        return self._conditions.of_branches(with_renamed_keys(branches, self._renamed))

    def fails(self, label: str) -> Formula:
        return answer_for(label, self._formula, self._formulas, lambda cycle: TRUE)

    def sure_failures(self, label: str) -> Iterator[tuple[Edge, Fault, Formula]]:
        """Each edge in a branch that breaks the rule, with the fault and where it does."""
        for fault in self._own[label]:
            edges = (x for x in self._edges(fault) if x.source == label and x.condition)
            if edge := next(edges, None):
                yield edge, fault, self._where(fault)
        for edge in self._state.likely.edges_from(label):
            if (
                edge.condition
                and edge.target in self.failing
                and edge.certainty is Certainty.CERTAIN
            ):
                cause = next(x for x in self._all if edge.target in self._below.failing([x]))
                yield edge, cause, self._holds(edge)

    def _formula(self, label: str) -> Steps[str, Formula]:
        circuit, ways = self._conditions.circuit, list(map(self._where, self._own[label]))
        for edge in self._state.likely.edges_from(label):
            if edge.target in self.faulty:
                ways.append(circuit.all_of([self._holds(edge), (yield edge.target)]))
        return circuit.any_of(ways)

    def _where(self, fault: Fault) -> Formula:
        circuit, holding = self._conditions.circuit, list(map(self._holds, self._edges(fault)))
        needs_all = fault.chain or fault.kind is FaultKind.DUPLICATE or not holding
        return circuit.all_of(holding) if needs_all else circuit.any_of(holding)

    def _edges(self, fault: Fault) -> Iterable[Edge]:
        edges = self._state.likely.edges_from(fault.source)
        named = [x for x in edges if x[1:3] == (fault.target, fault.attribute)]
        return fault.chain or named or list(filter(None, [fault.edge]))

    def _holds(self, edge: Edge) -> Formula:
        if edge.branches is None or edge.condition is None:
            return TRUE
        return self.taken(edge.branches)[self._renamed(edge.condition)]
