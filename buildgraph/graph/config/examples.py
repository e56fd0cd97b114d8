"""Finds flags that make a formula true, changing as little of a given configuration as it can."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import BuildgraphError
from buildgraph.graph.config.circuit import Formula
from buildgraph.graph.config.configuration import HOST, Configuration
from buildgraph.graph.config.variables import BuildSetting, Kind, Requirement, Variable
from buildgraph.loading.flags.bazelrc import Word
from buildgraph.loading.flags.native import native_flags
from buildgraph.loading.flags.parser import Flag, FlagParser
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.graph.config.conditions import Conditions

_HARDEST_FIRST = [Kind.UNKNOWN, Kind.FIXED, Kind.CONSTRAINT, Kind.COMPILER, Kind.NATIVE, Kind.FLAG]


class Example(NamedTuple):
    flags: list[str]
    needs: list[str]
    """What else it takes, which no flag gives."""
    holding: frozenset[Requirement]
    """Those of the formula's requirements that then hold."""


class Examples:
    def __init__(self, conditions: Conditions, flags: Sequence[Flag] = ()) -> None:
        """`flags` are those that are there already, as from .bazelrc."""
        self._circuit = conditions.circuit
        self._definitions = conditions.definitions
        self._flags = flags

    def find(self, formula: Formula) -> Example | None:
        plain = self._from([], formula)
        if plain and any(need.startswith("a platform") for need in plain.needs):
            for platform in self._platforms:
                try:
                    example = self._from([f"--platforms={platform}"], formula)
                except BuildgraphError:  # A faulty platform is no example.
                    continue
                if example and not any(need.startswith("a platform") for need in example.needs):
                    return example
        return plain

    def _configure(self, flags: list[str]) -> Configuration:
        added = FlagParser().parse(map(Word, flags))
        return Configuration.of(self._definitions, [*self._flags, *added])

    def _from(self, start: list[str], formula: Formula) -> Example | None:
        base = self._configure(start)
        requirements = self._circuit.requirements(formula)
        # A value of a repeatable flag cannot be taken back, so those are kept first.
        requirements.sort(key=lambda r: (_HARDEST_FIRST.index(r.variable.kind), not base.holds(r)))
        wishes = [self._circuit.holds(r) * (1 if base.holds(r) else -1) for r in requirements]
        model = self._circuit.solve(formula, wishes)
        if model is None:
            return None
        example = Example(list(start), [], frozenset(r for r in requirements if model[r]))
        for variable in dict.fromkeys(
            r.variable for r in requirements if model[r] != base.holds(r)
        ):
            values = {r.value: model[r] for r in requirements if r.variable == variable}
            for step in self._steps(variable, values, base.current(variable)):
                (example.flags if step.startswith("--") else example.needs).append(step)
        if len(example.flags) > len(start):
            self._name_platform(example, base)
        return example

    def _name_platform(self, example: Example, base: Configuration) -> None:
        """Keeps a platform_mappings file from choosing another platform for the new flags."""
        if self._configure(example.flags).platform.label != base.platform.label:
            example.flags.append(f"--platforms={base.platform.label}")

    def _steps(self, variable: Variable, values: dict[str, bool], now: list[str]) -> Iterator[str]:
        """What makes a variable hold the values that are true, and none of the others."""
        wanted = [value for value, holds in values.items() if holds]
        unwanted = [value for value in now if values.get(value) is False]
        if variable.kind is Kind.CONSTRAINT:
            platform = "a host platform" if variable.key == HOST else "a platform"
            yield f"{platform} with {wanted[0]}" if wanted else f"{platform} without {unwanted[0]}"
        elif variable.kind is Kind.UNKNOWN and variable.key:
            if not variable.key.startswith(("/", "@")):
                yield f"a configuration in which {variable.name} holds"
        elif variable.kind is Kind.FIXED:
            change = f"to {wanted[0]}" if wanted else f"from {unwanted[0]}"
            yield f"a transition that changes {variable.name} {change}"
        elif variable.kind is Kind.NATIVE and (variable.many or f"-{variable.key}" in unwanted):
            yield from (variable.spell(value) for value in wanted if value not in now)
            yield from (f"a .bazelrc without {variable.spell(value)}" for value in unwanted)
        else:
            rule = self._definitions.workspace.target(variable.name) if variable.default else None
            setting = BuildSetting.of(rule) if isinstance(rule, Rule) else None
            if setting and variable.many and not setting.repeatable:
                wanted = [",".join(wanted)]
            wanted = wanted or [next(v for v in _others(variable, setting) if v not in values)]
            if setting and setting.allowed and wanted[0] not in setting.allowed:
                yield f"a value that {variable.name} does not allow"
            else:
                yield from map(variable.spell, wanted)

    @cached_property
    def _platforms(self) -> list[str]:
        workspace = self._definitions.workspace
        kinds = workspace.all_kinds
        return sorted(label for label, kind in kinds.items() if kind == "platform rule")


def _others(variable: Variable, setting: BuildSetting | None) -> Iterator[str]:
    """Values to try when any will do but a few, the likeliest first."""
    yield from variable.domain or (setting.allowed if setting else ())
    kind = setting.type if setting else ""
    if variable.kind is Kind.NATIVE:
        kind = native_flags()[variable.name].type
    if kind in ("int", "tristate"):
        yield from map(str, count())
    if variable.key and kind == "string":
        yield from (variable.key, f"-{variable.key}")
    prefix = f"{variable.key}=" if variable.key else "//:" if kind.startswith("label") else ""
    yield from (f"{prefix}other{number or ''}" for number in count())
