"""Reasoning on conditions over all configurations: what can hold together, and what implies what.

A setting becomes a formula over the variables that it tests. An alias may stand for different
settings in different configurations (skylib's `config_setting_group` is a chain of such aliases),
so a key is a list of cases: each a setting, with the formula under which the key stands for it.

A branch is taken when its key matches, no key that matches is more specialised, and any other
that is left has the same value and comes later. So at most one branch is taken, and none where
Bazel would report no match or an ambiguous one.

A setting that cannot be seen, or is faulty, may be true or false whatever else holds, and may or
may not be more specialised than another. So "cannot hold" and "implies" are always certain, while
"can hold" may rest on such a setting.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

from buildgraph.graph.config.circuit import FALSE, TRUE, Circuit, Formula
from buildgraph.graph.config.definitions import ConfigurationError, Definitions, Setting
from buildgraph.graph.config.memo import Steps, answer_for
from buildgraph.graph.config.variables import Kind, Requirement, Variable
from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.loading.model.attributes import Branches, Select
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import LABEL_SETTINGS, Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

Cases: TypeAlias = dict[Setting, Formula]

HOLDS = "holds"
"""The value of the variable that stands for a whole setting that cannot be seen."""


class Conditions:
    def __init__(self, workspace: Workspace, circuit: Circuit | None = None) -> None:
        """Formulas in one `circuit` can be compared."""
        self.circuit = circuit or Circuit()
        self.definitions = Definitions(workspace)
        self._cases: dict[str, Cases] = {}
        self._taken: dict[tuple[tuple[str, int], ...], dict[str, Formula]] = {}

    def can_hold_together(self, edges: Iterable[Edge]) -> bool:
        """Whether one configuration takes the branches of all the edges."""
        return self.is_possible(*map(self.of_edge, edges))

    def implies(self, edge: Edge, others: Iterable[Edge]) -> bool:
        """Whether one of the others holds wherever the edge does.

        Configurations in which one of their `select()`s fails do not count.
        """
        others = list(others)
        resolved = (self.resolves(each.branches) for each in others if each.branches)
        missed = (-self.of_edge(each) for each in others)
        return not self.is_possible(self.of_edge(edge), *resolved, *missed)

    def can_take(self, branches: Branches, key: str) -> bool:
        return self.is_possible(self.of_branches(branches)[key])

    def decided(self, setting: str) -> bool | None:
        """True if it always holds, False if it never does, and otherwise None."""
        if not self.is_possible(self.of_setting(setting)):
            return False
        return None if self.is_possible(-self.of_setting(setting)) else True

    def of_edge(self, edge: Edge) -> Formula:
        if edge.branches is None or edge.condition is None:
            return TRUE
        return self.of_branches(edge.branches)[edge.condition]

    def of_setting(self, label: str) -> Formula:
        if label == DEFAULT_CONDITION:
            return TRUE
        return self.circuit.any_of(self._matches(self.cases(label)).values())

    def of_branches(self, branches: Branches) -> dict[str, Formula]:
        """For each key, when its branch is the one that is taken."""
        values = list(branches.choices.values())
        shape = tuple((key, values.index(value)) for key, value in branches.choices.items())
        if shape not in self._taken:
            self._taken[shape] = self._choose(dict(shape))
        return self._taken[shape]

    def cases(self, label: str) -> Cases:
        """The settings that a key may stand for, each with the formula under which it does."""
        return answer_for(label, self._follow, self._cases, _unknown_for_cycle)

    def _holds(self, requirement: Requirement) -> Formula:
        return self.circuit.holds(requirement)

    def is_possible(self, *formulas: Formula) -> bool:
        return self.circuit.possible(self.circuit.all_of(formulas))

    def resolves(self, branches: Branches) -> Formula:
        return self.circuit.any_of(self.of_branches(branches).values())

    def _follow(self, label: str) -> Steps[str, Cases]:
        target = self.definitions.workspace.target(label)
        if not isinstance(target, Rule) or target.rule_class.kind != "alias":
            return {self._setting(label, target): TRUE}
        actual = target.value("actual")
        if isinstance(actual, str):
            return (yield actual)
        branches = actual.parts[0] if type(actual) is Select and len(actual.parts) == 1 else None
        if type(branches) is not Branches or not all(
            isinstance(value, str) for value in branches.choices.values()
        ):
            return {Setting(label, unknown="an opaque symbol gives its target"): TRUE}
        for key in branches.choices:
            if key != DEFAULT_CONDITION:
                self._cases[key] = yield key
        guards: dict[Setting, list[Formula]] = {}
        for key, taken in self.of_branches(branches).items():
            for setting, guard in (yield branches.choices[key]).items():
                guards.setdefault(setting, []).append(self.circuit.all_of([taken, guard]))
        return {setting: self.circuit.any_of(each) for setting, each in guards.items()}

    def _setting(self, label: str, target: object) -> Setting:
        if isinstance(target, Rule) and target.rule_class.kind in LABEL_SETTINGS:
            return Setting(label, unknown="a flag chooses the setting that it stands for")
        try:
            return self.definitions.setting(label)
        except ConfigurationError as error:
            return Setting(label, unknown=str(error))

    def _matches(self, cases: Cases) -> dict[Setting, Formula]:
        """For each setting, when the key stands for it and it holds."""
        found = {}
        for setting, guard in cases.items():
            needs = [_unknown(setting.label)] if setting.unknown else setting.requirements
            found[setting] = self.circuit.all_of([guard, *map(self._holds, needs)])
        return found

    def _choose(self, values: dict[str, int]) -> dict[str, Formula]:
        """`values` numbers the branches' values, so that equal ones have equal numbers."""
        all_of, any_of = self.circuit.all_of, self.circuit.any_of
        matches = {k: self._matches(self.cases(k)) for k in values if k != DEFAULT_CONDITION}
        every = [each for cases in matches.values() for each in cases.items()]
        left = {
            key: any_of(
                all_of([holds, *(-self._beats(*rival, setting) for rival in every)])
                for setting, holds in cases.items()
            )
            for key, cases in matches.items()
        }
        taken = {DEFAULT_CONDITION: all_of(-holds for _, holds in every)}
        for key in left:
            rivals = (k for k in left if k != key and (k in taken or values[k] != values[key]))
            taken[key] = all_of([left[key], *(-left[rival] for rival in rivals)])
        return {key: taken[key] for key in values}

    def _beats(self, rival: Setting, rival_holds: Formula, setting: Setting) -> Formula:
        if rival.label != setting.label and (rival.unknown or setting.unknown):
            first, second = sorted([rival.label, setting.label])
            pair = Variable(Kind.UNKNOWN, first, key=second)
            wins = self.circuit.holds(Requirement(pair, rival.label))
            return self.circuit.all_of([rival_holds, wins])
        return rival_holds if rival.refines(setting) else FALSE


class ToolConditions(Conditions):
    """The same where tools are built, as formulas over the configuration that uses the tools."""

    def __init__(self, conditions: Conditions) -> None:
        super().__init__(conditions.definitions.workspace, conditions.circuit)

    def _holds(self, requirement: Requirement) -> Formula:
        from buildgraph.graph.config.configuration import for_tools

        outer = for_tools(self.definitions, requirement)
        if isinstance(outer, bool):
            return TRUE if outer else FALSE
        return self.circuit.holds(outer)


def _unknown(label: str) -> Requirement:
    return Requirement(Variable(Kind.UNKNOWN, label, key=HOLDS), HOLDS)


def _unknown_for_cycle(cycle: list[str]) -> Cases:
    return {Setting(cycle[0], unknown="it is part of a cycle of aliases"): TRUE}
