"""Iterating, indexing and slicing."""

from __future__ import annotations

from collections.abc import Collection

from buildgraph.starlark.comparison import hashable
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.printing import to_repr
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import MISSING, Indeterminate, Object, Value, type_name

SEQUENCES = (str, list, tuple, range)
_ITERABLES = (list, tuple, dict, range)


def iterable(thread: Thread, value: Object) -> Collection[Object]:
    if isinstance(value, _ITERABLES):
        return value
    found = value.elements(thread) if isinstance(value, Value) else None
    if found is None:
        hint = "; use .elems()" if isinstance(value, str) else ""
        raise StarlarkError(f"a value of type '{type_name(value)}' is not iterable{hint}")
    return found


def to_list(thread: Thread, value: Object) -> list[Object]:
    """A new list of the elements. An indeterminate value stays, to stand for its own."""
    if isinstance(value, Indeterminate):
        return [value]
    items = iterable(thread, value)
    thread.allocate(len(items))
    if type(items) is range:
        thread.spend(len(items))
    return list(items)


def checked_index(index: Object, length: int) -> int:
    if type(index) is not int:
        raise StarlarkError(f"an index must be an int, not a {type_name(index)}")
    if not -length <= index < length:
        raise StarlarkError(f"index {index} is out of range: the length is {length}")
    return index


def get_item(thread: Thread, receiver: Object, key: Object) -> Object:
    if type(receiver) is dict:
        value = receiver.get(hashable(thread, key), MISSING)
        if value is MISSING:
            raise StarlarkError(f"the key {to_repr(thread, key)} is not in the dict")
        return value
    if isinstance(receiver, SEQUENCES):
        return receiver[checked_index(key, len(receiver))]
    raise StarlarkError(f"a value of type '{type_name(receiver)}' cannot be indexed")


def set_item(thread: Thread, receiver: Object, key: Object, value: Object) -> None:
    if isinstance(receiver, Indeterminate):
        return
    if type(receiver) is not dict and type(receiver) is not list:
        raise StarlarkError(f"an element of a {type_name(receiver)} cannot be assigned")
    thread.check_mutable(receiver)
    is_dict = type(receiver) is dict
    receiver[hashable(thread, key) if is_dict else checked_index(key, len(receiver))] = value


def get_slice(thread: Thread, receiver: Object, *bounds: Object) -> Object:
    if not isinstance(receiver, SEQUENCES):
        raise StarlarkError(f"a value of type '{type_name(receiver)}' cannot be sliced")
    for bound in bounds:
        if bound is not None and type(bound) is not int:
            raise StarlarkError(f"a slice takes ints or None, not a {type_name(bound)}")
    if bounds[2] == 0:
        raise StarlarkError("the step of a slice cannot be zero")
    result = receiver[slice(*bounds)]
    if type(result) is not range:
        thread.allocate(len(result))
    return result
