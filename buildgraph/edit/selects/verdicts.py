"""What is left of a `select()` once a setting always holds, or never does, and the proof of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from buildgraph.graph.config.circuit import Formula
from buildgraph.graph.config.conditions import Conditions
from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.loading.model.attributes import Branches

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

T = TypeVar("T")


class Verdict(NamedTuple):
    dead: frozenset[str]
    default: str | None = None
    """The key whose branch is the default from now on, if it is another than before."""

    def applied(self, select: Branches) -> Branches:
        choices = {key: value for key, value in select.choices.items() if key not in self.dead}
        if self.default:
            choices[DEFAULT_CONDITION] = choices.pop(self.default)
        return select._replace(choices=choices)

    def only(self, keys: Iterable[str]) -> str | None:
        """The key of the one outcome that is left, if there is just one."""
        live = [key for key in keys if key not in self.dead]
        return live[0] if live == [self.default or DEFAULT_CONDITION] else None


def _by_shape(function: Callable[..., T]) -> Callable[..., T]:
    """Caches a function of a `select()` by its keys, and by which of its branches are equal."""
    cached = cache(lambda shape, *others: function(Branches(dict(shape)), *others))

    def shaped(select: Branches, *others: Verdict) -> T:
        values = list(select.choices.values())
        return cached(tuple(zip(select.choices, map(values.index, values), strict=True)), *others)

    return shaped


class Judge:
    """Reasons over all the configurations in which the setting has its value."""

    def __init__(self, workspace: Workspace, setting: str, holds: bool) -> None:
        self._conditions = Conditions(workspace)
        self._circuit = self._conditions.circuit
        self._setting = setting
        self._assumed = self._conditions.of_setting(setting) * (1 if holds else -1)
        self.decides = cache(self._decides)
        # Thousands of targets share a macro's select(), and only its shape matters.
        self.verdict = _by_shape(self._verdict)
        self.preserves = _by_shape(self._preserves)
        self.clashing = _by_shape(self._clashing)

    def is_possible(self, *formulas: Formula) -> bool:
        return self._circuit.possible(self._circuit.all_of([self._assumed, *formulas]))

    def concerns(self, select: Branches) -> bool:
        return any(map(self.decides, select.choices))

    def _verdict(self, select: Branches) -> Verdict:
        """Branches with equal values are taken to be equal for good, so give it their code."""
        taken = self._conditions.of_branches(select)
        live = [key for key in taken if self.is_possible(taken[key])]
        dead = frozenset(taken.keys() - live)
        certain = (key for key in live if not self.is_possible(-self._conditions.of_setting(key)))
        default = next(certain, None)
        if default is None:
            return Verdict(dead)
        verdict = Verdict(dead, None if default == DEFAULT_CONDITION else default)
        twins = {k for k in live if k != default and select.choices[k] == select.choices[default]}
        # Twins that the setting has nothing to do with go only if that ends the select().
        if verdict.default or len(twins) + 1 == len(live):
            shorter = verdict._replace(dead=dead | twins)
            return shorter if self.preserves(select, shorter) else verdict
        return verdict

    def _preserves(self, select: Branches, verdict: Verdict) -> bool:
        """Whether each remaining configuration that gave a value still gives the same one."""
        pruned = verdict.applied(select)
        now = self._conditions.of_branches(pruned)
        for key, was_taken in self._conditions.of_branches(select).items():
            same = (now[k] for k, value in pruned.choices.items() if value == select.choices[key])
            if self.is_possible(was_taken, -self._circuit.any_of(same)):
                return False
        return True

    def _clashing(self, select: Branches, verdict: Verdict) -> list[str]:
        """The dead keys that can still hold, and with which the `select()` was ambiguous."""
        fails = -self._circuit.any_of(self._conditions.of_branches(select).values())
        keys = (key for key in select.choices if key in verdict.dead and key != DEFAULT_CONDITION)
        return [key for key in keys if self.is_possible(self._conditions.of_setting(key), fails)]

    def _decides(self, key: str) -> bool:
        """Whether the assumption settles a key that was open."""
        if key in (self._setting, DEFAULT_CONDITION):
            return key == self._setting
        holds = self._conditions.of_setting(key)
        return any(self._circuit.possible(f) and not self.is_possible(f) for f in (holds, -holds))
