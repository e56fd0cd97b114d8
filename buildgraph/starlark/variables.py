"""Compiles the reading and binding of names. The base of the compiler; see statements.py."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from buildgraph.diagnostics import Span
from buildgraph.starlark import syntax
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.functions import ENCLOSING, FIRST_LOCAL, THREAD, Evaluate, Frame
from buildgraph.starlark.values import MISSING, Object, Value
from buildgraph.tuples import new_tuple

Assign: TypeAlias = Callable[[Frame, Object], None]


class Environment(NamedTuple):
    """The names outside all functions of one file."""

    path: str
    name: str
    globals: dict[str, Object]
    """Every name that the file binds, `MISSING` until it does."""
    predeclared: Mapping[str, Object]
    doubtful: Container[str]


class VariableCompiler:
    """Compiles one function, or the top level of a file."""

    def __init__(
        self, environment: Environment, enclosing: tuple[Mapping[str, int], ...] = ()
    ) -> None:
        self.environment = environment
        self.enclosing = enclosing
        """The slots of the functions around this one, innermost first."""
        self.slots: Mapping[str, int] = {}
        self.frame_size = FIRST_LOCAL
        self.steps = 0
        """How many expressions have been compiled. Loops and calls spend that many at once."""

    def span(self, node: syntax.Node) -> Span:
        return new_tuple(Span, (self.environment.path, node[0], node[1]))

    def declare(self, names: Iterable[str]) -> None:
        """Give each name a new slot. The mapping is replaced, since inner functions keep it."""
        new = {name: self.frame_size + i for i, name in enumerate(dict.fromkeys(names))}
        self.slots = {**self.slots, **new}
        self.frame_size += len(new)

    def name(self, node: syntax.Name) -> Evaluate:
        name = node.name
        if name in self.slots:
            slot = self.slots[name]
            return lambda frame: v if (v := frame[slot]) is not MISSING else self._unbound(node)
        for depth, slots in enumerate(self.enclosing, 1):
            if name in slots:
                return self._captured(node, depth, slots[name])
        bound = self.environment.globals
        if name in self.environment.doubtful:
            return lambda frame: _guessed(frame, bound[name])
        if name in bound:
            return lambda frame: v if (v := bound[name]) is not MISSING else self._unbound(node)
        value = self.environment.predeclared[name]
        return lambda frame: value

    def _captured(self, node: syntax.Name, depth: int, slot: int) -> Evaluate:
        def read(frame: Frame) -> Object:
            for _ in range(depth):
                frame = frame[ENCLOSING]
            return frame[slot] if frame[slot] is not MISSING else self._unbound(node)

        return read

    def _unbound(self, node: syntax.Name) -> Object:
        raise StarlarkError(f"'{node.name}' is used before it is assigned", self.span(node))

    def binding(self, name: str) -> Assign:
        if name in self.slots:
            slot = self.slots[name]

            def store(frame: Frame, value: Object) -> None:
                frame[slot] = value

            return store
        bound = self.environment.globals

        def bind(frame: Frame, value: Object) -> None:
            if isinstance(value, Value):
                value.bound_to(name)
            bound[name] = value

        return bind


def _guessed(frame: Frame, value: Object) -> Object:
    frame[THREAD].guesses += 1
    return value
