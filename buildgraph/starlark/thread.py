"""The state of one evaluation: its calls, its budget, and what may not be changed."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any

from buildgraph.diagnostics import Span
from buildgraph.starlark.errors import LimitError, StarlarkError
from buildgraph.starlark.limits import Limits
from buildgraph.starlark.origins import Traced
from buildgraph.starlark.values import Object, contents_of, type_name

Frozen = dict[int, Object]
"""The frozen values, by identity. Holding each one keeps its identity from being reused."""

_STEPS_BETWEEN_CHECKS = 50_000
COPIED_IN_A_STEP = 64


class Thread:
    def __init__(self, limits: Limits, frozen: Frozen, host: Any = None) -> None:
        self.limits = limits
        self.frozen = frozen
        self.host = host
        """Whatever the host's built-ins need."""
        self.calls: list[tuple[Span, Object]] = []
        """The calls under way, outermost first, each with what it calls."""
        self.running: list[object] = []
        """The code of the functions under way, none of which may be entered again."""
        self.iterating: list[int] = []
        self.guesses = 0
        """How often an `Indeterminate` value has decided a condition or a loop."""
        self.doubtful: set[str] = set()
        """The globals whose values rest on such a guess. To read one is to guess again."""
        self.outer_arguments: dict[str, Object] = {}
        """The named arguments of the outermost function under way."""
        self.recover: Callable[..., Object] | None = None
        """Gives the value of an outermost call or assignment that guessed and failed, or raises."""
        self.strings: list[Traced] = []
        """In a traced evaluation, the strings that the current expression has used so far."""
        self.steps = min(limits.steps, _STEPS_BETWEEN_CHECKS)
        """How many may be taken before `check_budget` is due."""
        self._granted = self.steps
        self._memory_at_start: int | None = None

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            self.check_budget()

    def check_budget(self) -> None:
        taken, limits = self._granted - self.steps, self.limits
        if taken > limits.steps:
            raise LimitError.of("the evaluation takes too many steps", "steps", limits.steps)
        self.steps = min(limits.steps - taken, _STEPS_BETWEEN_CHECKS)
        self._granted = taken + self.steps
        if self._memory_at_start is None:
            self._memory_at_start = _peak_memory()
        elif _peak_memory() - self._memory_at_start > limits.memory:
            raise LimitError.of("the evaluation takes too much memory", "memory", limits.memory)

    def allocate(self, length: int) -> None:
        """Account for making, or scanning, a string or collection of this length."""
        if length >= COPIED_IN_A_STEP:
            self.check_size(length)
            self.spend(length // COPIED_IN_A_STEP)

    def check_size(self, length: int) -> None:
        if length > self.limits.value_size:
            raise LimitError.of("this value is too large", "value_size", self.limits.value_size)

    def check_depth(self, depth: int, what: str = "values") -> None:
        if depth > self.limits.nesting:
            raise LimitError.of(f"{what} are nested too deeply", "nesting", self.limits.nesting)

    def check_mutable(self, value: Object) -> None:
        if id(value) in self.frozen:
            raise StarlarkError(
                f"this {type_name(value)} is frozen: the values of a loaded file cannot be changed"
            )
        if id(value) in self.iterating:
            raise StarlarkError(f"this {type_name(value)} cannot be changed during a loop over it")

    def freeze(self, values: Iterable[Object]) -> None:
        pending, frozen = list(values), self.frozen
        while pending:
            value = pending.pop()
            if not isinstance(value, str) and id(value) not in frozen:
                frozen[id(value)] = value
                pending += contents_of(value)


def _peak_memory() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024
