"""Equality, order and hashing.

Python's own would give the same answers, but they cannot be stopped: a list that holds another
twice, forty levels deep, would be compared for ever. These count their steps.
"""

from __future__ import annotations

from collections.abc import Sequence

from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import MISSING, NAN, Object, Value, type_name

LONG_STRING = 1024
"""From this length on, comparing two strings counts as more than one step."""


class Structural(Value):
    """A value that equals another of its class when their `identity`s are equal."""

    __slots__ = ()

    def identity(self) -> tuple[Object, ...]:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.identity() == other.identity()

    def __hash__(self) -> int:
        return hash(tuple(part for part in self.identity() if isinstance(part, str)))


def equal(thread: Thread, left: Object, right: Object, depth: int = 0) -> bool:
    if left is right:
        return True
    kind = type(left)
    if kind is list or kind is tuple or kind is dict:
        if type(right) is not kind or len(left) != len(right):
            return False
        thread.check_depth(depth)
        thread.spend(8 + 2 * len(left))
        if kind is dict:
            pairs = ((v, right.get(hashable(thread, k), MISSING)) for k, v in left.items())
            return all(equal(thread, a, b, depth + 1) for a, b in pairs)
        return all(equal(thread, a, b, depth + 1) for a, b in zip(left, right, strict=True))
    if isinstance(left, str):
        thread.allocate(len(left))
    elif isinstance(left, Structural) and type(right) is kind:
        return equal(thread, left.identity(), right.identity(), depth + 1)
    elif isinstance(left, Value) and kind.__hash__ is None:  # A set.
        thread.spend(len(left.elements(thread) or ()) // 4)
    return bool(left == right)


def position(thread: Thread, items: Sequence[Object], wanted: Object) -> int:
    """The index of the first equal item, or -1."""
    thread.spend(len(items) // 8)
    if isinstance(wanted, str) and len(wanted) < LONG_STRING:
        return items.index(wanted) if wanted in items else -1
    for index, item in enumerate(items):
        thread.spend(3)
        if equal(thread, item, wanted):
            return index
    return -1


def order(thread: Thread, left: Object, right: Object, depth: int = 0) -> int:
    """Negative, zero or positive, as `left` sorts before, with or after `right`."""
    kind = type(left)
    if (kind is list or kind is tuple) and type(right) is kind:
        thread.check_depth(depth)
        for a, b in zip(left, right, strict=False):
            thread.spend(1)
            if not equal(thread, a, b):
                return order(thread, a, b, depth + 1)
        return len(left) - len(right)
    if isinstance(left, Value) and type(right) is kind and left.order_key() is not MISSING:
        left, right = left.order_key(), right.order_key()
    elif isinstance(left, int | float) and isinstance(right, int | float):
        if left is NAN or right is NAN:
            return (left is NAN) - (right is NAN)
    elif isinstance(left, str) and isinstance(right, str):
        thread.allocate(len(left))
    else:
        raise StarlarkError(f"a {type_name(left)} and a {type_name(right)} cannot be ordered")
    return int(left > right) - int(left < right)


def hashable(thread: Thread, key: Object, depth: int = 0) -> Object:
    """The key itself, once it is known to be fit for a dict or a set."""
    if isinstance(key, str):
        if len(key) >= LONG_STRING:
            thread.allocate(len(key))
        return key
    if type(key) is tuple or isinstance(key, Structural):
        thread.check_depth(depth)
        parts = key.contents() if isinstance(key, Structural) else key
        for part in parts:
            thread.spend(3 if type(key) is tuple else 8)
            if type(key) is tuple or id(part) not in thread.frozen:
                hashable(thread, part, depth + 1)
    elif type(key).__hash__ is None or type(key) is range:
        raise StarlarkError(f"a {type_name(key)} is not hashable, so it cannot be a key")
    return key
