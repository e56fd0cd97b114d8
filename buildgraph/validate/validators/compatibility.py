"""A target that a new dependency makes incompatible with platforms that it was built for.

Bazel skips such a target, and every test that depends on it, without an error. A target is
compatible where the constraints of all that it depends on hold, each under the branches that lead
to it. Both states are turned into formulas over the settings of the later one. A constraint that
a step writes itself is as asked, but the verdict names the tests that it may keep from running.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Note, some_of
from buildgraph.graph.config.circuit import FALSE, TRUE, Formula
from buildgraph.graph.config.conditions import Conditions
from buildgraph.graph.config.memo import Steps, answer_for
from buildgraph.graph.users import Users
from buildgraph.graph.visibility import is_analysed
from buildgraph.graph.walk import reachable
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import is_native
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

_CONSTRAINTS = "target_compatible_with"
_NEVER = "platforms//:incompatible"


def find(region: Region) -> Iterator[Fault | Unchecked]:
    faults, delta = region.faults, region.delta
    if delta is None:
        return
    conditions = faults.conditions
    now = _Compatibility(faults, conditions, str)
    was = _Compatibility(delta.before, conditions, delta.renamed)
    circuit = conditions.circuit
    for edge in region.new_edges or ():
        old = delta.old_rule(edge.source)
        is_asked = edge.attribute == _CONSTRAINTS
        if not old or now.of(edge.source if is_asked else edge.target) == TRUE:
            continue
        if is_asked:
            if circuit.possible(circuit.all_of([was.of(old.label), -now.of(edge.source)])):
                tests = _tests_using(faults, now, edge.source)
                yield from (Unchecked(x, "may be skipped under the new constraints") for x in tests)
        elif edge in now.edges(edge.source) and edge.target not in map(
            delta.renamed, old.dependencies()
        ):
            lost = [was.of(old.label), conditions.of_edge(edge), -now.of(edge.target)]
            if circuit.possible(circuit.all_of(lost)):
                yield _fault(faults, now, edge)


class _Compatibility:
    def __init__(
        self, faults: Faults, conditions: Conditions, renamed: Callable[[str], str]
    ) -> None:
        self._known, self._conditions, self._renamed = faults.known, conditions, renamed
        self._formulas: dict[str, Formula] = {}

    def of(self, label: str) -> Formula:
        """Where a target can be built."""
        return answer_for(label, self._formula, self._formulas, lambda cycle: TRUE)

    def edges(self, label: str) -> list[Edge]:
        """Those that propagate incompatibility, and the target's own constraints."""
        rule, edges = self._known.target(label), self._known.edges_from(label)
        if not isinstance(rule, Rule):
            return edges
        if is_native(rule, "toolchain") or rule.rule_class.transition:
            return [e for e in edges if e.attribute == _CONSTRAINTS and rule.rule_class.transition]
        attributes = rule.rule_class.attributes
        return [
            edge
            for edge in edges
            if edge.kind is not EdgeKind.SELECT_KEY and is_analysed(rule, edge)
            if not attributes[edge.attribute].transition
        ]

    def _formula(self, label: str) -> Steps[str, Formula]:
        circuit, needs = self._conditions.circuit, []
        for edge in self.edges(label):
            if edge.attribute != _CONSTRAINTS:
                need = yield edge.target
            elif edge.target.endswith(_NEVER):
                need = FALSE
            else:
                need = self._conditions.of_setting(self._renamed(edge.target))
            if need != TRUE:
                needs.append(circuit.any_of([-self._taken(edge), need]))
        return circuit.all_of(needs)

    def _taken(self, edge: Edge) -> Formula:
        if edge.branches is None or edge.condition is None:
            return TRUE
        choices = {self._renamed(key): value for key, value in edge.branches.choices.items()}
        taken = self._conditions.of_branches(edge.branches._replace(choices=choices))
        return taken[self._renamed(edge.condition)]


def _fault(faults: Faults, now: _Compatibility, edge: Edge) -> Fault:
    below = reachable([edge.target], lambda label: [each.target for each in now.edges(label)])
    limits = [e for label in sorted(below) for e in now.edges(label) if e.attribute == _CONSTRAINTS]
    named = (each.condition if each.target.endswith(_NEVER) else each.target for each in limits)
    needs = some_of(sorted({name for name in named if name and "//conditions:" not in name}))
    message = (
        f"{edge.source} would be skipped on platforms that it was built for:"
        f" {edge.target} is not compatible with them{f' ({needs})' if needs else ''}"
    )
    tests = [label for label in _tests_using(faults, now, edge.source) if label != edge.source]
    owner = faults.likely.target(limits[0].source)
    notes = [Note(f"{limits[0].source} has '{_CONSTRAINTS}'", owner and owner.span)]
    notes += [Note(f"these tests depend on it: {some_of(tests)}")] if tests else []
    return Fault.of(FaultKind.INCOMPATIBLE, edge, message, *notes)


def _tests_using(faults: Faults, now: _Compatibility, label: str) -> list[str]:
    def propagates(use: Edge) -> bool:
        return use in now.edges(use.source)

    uses = filter(propagates, Users(faults.workspace).walk([label], propagates))
    rules = map(faults.likely.target, {label, *(use.source for use in uses)})
    return sorted(rule.label for rule in rules if isinstance(rule, Rule) and rule.rule_class.test)
