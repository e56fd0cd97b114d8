"""Symbols from a repository that is not on disk, and whatever is computed from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from buildgraph.loading.bazel.context import evaluation
from buildgraph.loading.bazel.label import Label
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import MISSING, Indeterminate, Object, Value, contents_of

_MOST_VALUES = 100_000


class Opaque(Indeterminate):
    __slots__ = ("given", "symbol")
    type_name = "unknown"

    def __init__(self, symbol: str, given: Iterable[str | Label] = ()) -> None:
        self.symbol = symbol
        """As in `@repository//:defs.bzl%name`."""
        self.given = tuple(given)
        """What went into it that could be a label."""

    @property
    def name(self) -> str:
        return self.symbol.rpartition("%")[2]

    def derive(self, thread: Thread, inputs: Sequence[Object]) -> Opaque:
        # A string beside an unknown one is a piece of a label at most.
        whole = (value for value in inputs if not isinstance(value, str))
        return Opaque(self.symbol, possible_labels(whole, thread.spend))

    def field(self, thread: Thread, name: str) -> Opaque:
        return Opaque(f"{self.symbol}.{name}", self.given)

    def binary(self, thread: Thread, operator: str, left: Object, right: Object) -> Object:
        """A list or dict stays one for a macro to go on with; the unknown part is one entry."""
        other = right if left is self else left
        if operator == "+" and type(other) in (list, tuple):
            thread.allocate(len(other) + 1)
            return type(other)([self, *other] if left is self else [*other, self])
        if operator == "|" and type(other) is dict:
            thread.spend(len(other))
            return other | {self: self}
        if isinstance(other, Value):
            return (
                MISSING
                if isinstance(other, Opaque)
                else other.binary(thread, operator, left, right)
            )
        return MISSING

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        builder = evaluation(thread).builder
        result = Opaque(self.symbol, possible_labels([self, *args, *kwargs.values()], thread.spend))
        if builder is not None:
            builder.unused_results.add(self.symbol)
            if "name" in kwargs:
                evaluation(thread).evaluator.declare_opaque(thread, builder, self, kwargs)
        return result


def is_label_like(value: Object) -> bool:
    return type(value) is Label or (isinstance(value, str) and value.startswith(("//", ":", "@")))


def possible_labels(values: Iterable[Object], spend: Callable[[int], object]) -> list[str | Label]:
    """The labels anywhere in these values, and the strings in lists, which may name files."""
    found: list[str | Label] = []
    pending = [(value, False) for value in values][::-1]
    spend(20)
    seen: set[int] = set()
    while pending and len(seen) + len(found) < _MOST_VALUES:
        value, in_list = pending.pop()
        spend(8)
        if is_label_like(value) or (in_list and isinstance(value, str)):
            found.append(value)
        elif isinstance(value, Opaque):
            spend(len(value.given))
            found += value.given
        elif not isinstance(value, str) and id(value) not in seen and not hasattr(value, "code"):
            seen.add(id(value))
            within = [(inner, type(value) is list) for inner in contents_of(value)]
            spend(len(within))
            pending += reversed(within)
    return found
