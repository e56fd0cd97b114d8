"""The `set` of Bazel 8: mutable, and in the order of insertion."""

from __future__ import annotations

from collections.abc import Callable, Collection

from buildgraph.starlark.builtin import Builtin, Builtins
from buildgraph.starlark.comparison import hashable
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.printing import to_repr
from buildgraph.starlark.sequences import to_list
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import MISSING, Object, Value

Items = dict[Object, None]

_OPERATIONS: dict[str, Callable[[Items, Items], Items]] = {
    "|": lambda a, b: a | b,
    "&": lambda a, b: {item: None for item in a if item in b},
    "-": lambda a, b: {item: None for item in a if item not in b},
    "^": lambda a, b: {item: None for item in a | b if (item in a) != (item in b)},
}


class Set(Value):
    __slots__ = ("items",)
    type_name = "set"
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, items: Items) -> None:
        self.items = items

    def __bool__(self) -> bool:
        return bool(self.items)

    def __eq__(self, other: object) -> bool:
        return type(other) is Set and self.items == other.items

    def show(self, inner: Callable[[Object], str]) -> str:
        return f"set({inner(list(self.items))})" if self.items else "set()"

    def binary(self, thread: Thread, operator: str, left: Object, right: Object) -> Object:
        if operator in _OPERATIONS and type(left) is Set and type(right) is Set:
            return _combined(thread, left, operator, [right])
        return MISSING

    def elements(self, thread: Thread) -> Collection[Object]:
        return self.items

    def contents(self) -> Collection[Object]:
        return self.items


def items_of(thread: Thread, values: Object) -> Items:
    items = {hashable(thread, item): None for item in to_list(thread, values)}
    thread.spend(len(items))
    return items


def _combined(thread: Thread, first: Set, operator: str, others: Collection[Object]) -> Set:
    items = dict(first.items)
    for other in others:
        thread.spend(len(items))
        items = _OPERATIONS[operator](items, items_of(thread, other))
    return Set(items)


METHODS = Builtins()


def _define(operator: str, name: str, in_place_name: str) -> None:
    def combine(thread: Thread, this: Set, /, *others: Object) -> Set:
        if operator == "^" and len(others) != 1:
            raise StarlarkError(f"{name}() takes exactly one argument")
        return _combined(thread, this, operator, others)

    def update(thread: Thread, this: Set, /, *others: Object) -> None:
        thread.check_mutable(this)
        this.items = combine(thread, this, *others).items

    METHODS[name] = Builtin(combine, name)
    METHODS[in_place_name] = Builtin(update, in_place_name)


_define("|", "union", "update")
_define("&", "intersection", "intersection_update")
_define("-", "difference", "difference_update")
_define("^", "symmetric_difference", "symmetric_difference_update")


@METHODS.add
def add(thread: Thread, this: Set, element: Object, /) -> None:
    thread.check_mutable(this)
    this.items[hashable(thread, element)] = None


@METHODS.add
def clear(thread: Thread, this: Set, /) -> None:
    thread.check_mutable(this)
    this.items.clear()


@METHODS.add
def discard(thread: Thread, this: Set, element: Object, /) -> None:
    thread.check_mutable(this)
    this.items.pop(hashable(thread, element), None)


@METHODS.add
def remove(thread: Thread, this: Set, element: Object, /) -> None:
    if hashable(thread, element) not in this.items:
        raise StarlarkError(f"{to_repr(thread, element)} is not in the set")
    discard(thread, this, element)


@METHODS.add
def pop(thread: Thread, this: Set, /) -> Object:
    if not this.items:
        raise StarlarkError("pop(): the set is empty")
    element = next(iter(this.items))
    discard(thread, this, element)
    return element


@METHODS.add
def isdisjoint(thread: Thread, this: Set, other: Object, /) -> bool:
    return this.items.keys().isdisjoint(items_of(thread, other))


@METHODS.add
def issubset(thread: Thread, this: Set, other: Object, /) -> bool:
    return this.items.keys() <= items_of(thread, other).keys()


@METHODS.add
def issuperset(thread: Thread, this: Set, other: Object, /) -> bool:
    return this.items.keys() >= items_of(thread, other).keys()
