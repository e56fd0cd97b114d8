"""`select()`, and sums that have one in them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.loading.bazel.label import Label
from buildgraph.loading.bazel.opaque import Opaque
from buildgraph.starlark.builtin import Builtins
from buildgraph.starlark.comparison import Structural
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import MISSING, Indeterminate, Object, type_name

FUNCTIONS = Builtins()


class Choice(NamedTuple):
    """One call of `select()`, as it was given: its keys are read where a rule takes it."""

    branches: dict[Object, Object]
    no_match_error: str = ""
    span: Span | None = None


class Selector(Structural):
    __slots__ = ("parts",)
    type_name = "select"

    def __init__(self, parts: list[Object]) -> None:
        self.parts = parts

    def identity(self) -> tuple[Object, ...]:
        return tuple(self.contents())

    def contents(self) -> Iterable[Object]:
        return [part.branches if type(part) is Choice else part for part in self.parts]

    def show(self, inner: Callable[[Object], str]) -> str:
        shown = (
            f"select({inner(p.branches)})" if type(p) is Choice else inner(p) for p in self.parts
        )
        return (" | " if _kind_of(self) == "dict" else " + ").join(shown)

    def binary(self, thread: Thread, operator: str, left: Object, right: Object) -> Object:
        kinds = {_kind_of(left), _kind_of(right)} - {None}
        if operator not in ("+", "|") or (kinds and (operator == "|") != ("dict" in kinds)):
            return MISSING
        if len(kinds) > 1:
            first, second = _kind_of(left), _kind_of(right)
            raise StarlarkError(f"a {first} and a {second} cannot be joined in a select()")
        parts = [p for x in (left, right) for p in (x.parts if type(x) is Selector else [x])]
        thread.check_size(len(parts))
        thread.spend(20 + len(parts) // 4)
        return Selector(parts)


def _kind_of(value: Object) -> str | None:
    """The type of a sum, which Bazel takes from its first branch; None if any will do."""
    if type(value) is Selector:
        return next(filter(None, map(_kind_of, value.parts)), None)
    if type(value) is Choice:
        value = next(iter(value.branches.values()))
        return None if type(value) is Selector else _kind_of(value)
    if value is None or isinstance(value, Indeterminate):
        return None
    return "list" if type(value) in (tuple, range) else type_name(value)


@FUNCTIONS.add
def select(thread: Thread, x: dict[Object, Object], /, no_match_error: str = "") -> Object:
    if not x and thread.guesses:
        return Opaque("select")
    if not x:
        raise StarlarkError("select() of an empty dict can never match")
    for key in x:
        if not isinstance(key, str | Label | Indeterminate):
            raise StarlarkError(f"a key of select() must be a label, not a {type_name(key)}")
    thread.spend(len(x))
    return Selector([Choice(dict(x), no_match_error, thread.calls[-1][0])])
