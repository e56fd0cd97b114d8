"""The names that every Starlark file has."""

from __future__ import annotations

import math
import re
from functools import cmp_to_key

from buildgraph.starlark.builtin import Builtins
from buildgraph.starlark.collection_methods import update
from buildgraph.starlark.comparison import LONG_STRING, order
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.fields import field_names, get_field, probe_field
from buildgraph.starlark.formatting import joined
from buildgraph.starlark.functions import call
from buildgraph.starlark.printing import to_repr, to_str
from buildgraph.starlark.sequences import iterable, to_list
from buildgraph.starlark.sets import Set, items_of
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import (
    FALSE,
    MISSING,
    NAN,
    TRUE,
    Bool,
    Indeterminate,
    Object,
    Value,
    to_unicode,
    type_name,
)

_FUNCTIONS = Builtins()
_INT32 = 1 << 31


@_FUNCTIONS.add
def abs_(thread: Thread, x: int | float, /) -> float:
    return x if x is NAN else abs(x)


@_FUNCTIONS.add
def all_(thread: Thread, elements: Object, /) -> bool:
    return all(_tested(thread, elements))


@_FUNCTIONS.add
def any_(thread: Thread, elements: Object, /) -> bool:
    return any(_tested(thread, elements))


def _tested(thread: Thread, elements: Object) -> list[Object]:
    items = to_list(thread, elements)
    thread.spend(len(items))
    if any(isinstance(item, Indeterminate) for item in items):
        thread.guesses += 1
    return items


@_FUNCTIONS.add
def bool_(thread: Thread, x: Object = FALSE, /) -> Object:
    return x if isinstance(x, Indeterminate) else bool(x)


@_FUNCTIONS.add
def dict_(thread: Thread, pairs: Object = (), /, **kwargs: Object) -> dict[Object, Object]:
    result: dict[Object, Object] = {}
    update(thread, result, pairs, **kwargs)
    return result


@_FUNCTIONS.add
def dir_(thread: Thread, x: Object, /) -> list[str]:
    thread.guesses += isinstance(x, Indeterminate)
    return field_names(x)


@_FUNCTIONS.add
def enumerate_(thread: Thread, list: Object, start: int = 0) -> Object:
    items = iterable(thread, list)
    thread.spend(2 * len(items))
    return [*enumerate(items, start)]


@_FUNCTIONS.add
def fail(
    thread: Thread, *args: Object, msg: Object = None, attr: str | None = None, sep: str = " "
) -> None:
    parts = args if msg is None else (msg, *args)
    message = joined(thread, sep, [to_str(thread, part) for part in parts])
    prefix = "" if attr is None else f"attribute {attr}: "
    raise StarlarkError(to_unicode(f"fail: {prefix}{message}"))


@_FUNCTIONS.add
def float_(thread: Thread, x: str | int | float | Bool = 0.0, /) -> float:
    number = r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|(inf|infinity|nan))"
    thread.spend(len(x) if isinstance(x, str) else 0)
    if not isinstance(x, str):
        value = float(bool(x) if isinstance(x, Bool) else x)
    elif not (found := re.fullmatch(number, x, re.I)):
        raise StarlarkError(f"float(): {to_repr(thread, x)} is not a number")
    elif math.isinf(value := float(x)) and not found[1]:
        raise StarlarkError("float(): the number is too large")
    return NAN if math.isnan(value) else value


@_FUNCTIONS.add
def getattr_(thread: Thread, x: Object, name: str, default: Object = MISSING, /) -> Object:
    if default is MISSING:
        return get_field(thread, x, name)
    found = probe_field(thread, x, name)
    return default if found is MISSING else found


@_FUNCTIONS.add
def hasattr_(thread: Thread, x: Object, name: str, /) -> Object:
    return x if isinstance(x, Indeterminate) else probe_field(thread, x, name) is not MISSING


@_FUNCTIONS.add
def hash_(thread: Thread, value: str, /) -> int:
    """Java's `String.hashCode`, as the specification demands."""
    thread.spend(len(value))
    result = 0
    for character in value:
        result = (result * 31 + ord(character)) % (2 * _INT32)
    return (result + _INT32) % (2 * _INT32) - _INT32


@_FUNCTIONS.add
def int_(thread: Thread, x: str | int | float | Bool, /, base: int = MISSING) -> int:
    if not isinstance(x, str):
        if base is not MISSING:
            raise StarlarkError("int(): only a string can be given a base")
        return int(bool(x) if isinstance(x, Bool) else x)
    base = 10 if base is MISSING else base
    if base != 0 and not 2 <= base <= 36:
        raise StarlarkError("int(): the base must be 0, or from 2 to 36")
    thread.spend(len(x))
    if not re.fullmatch("[-+]?[0-9a-zA-Z]+", x) or (base == 0 and re.fullmatch("[-+]?00+", x)):
        raise StarlarkError(f"int(): {to_repr(thread, x)} is not a number")
    return int(x, base)


@_FUNCTIONS.add
def len_(thread: Thread, x: Object, /) -> Object:
    if isinstance(x, Indeterminate):
        return x
    return len(x if isinstance(x, str) else iterable(thread, x))


@_FUNCTIONS.add
def list_(thread: Thread, x: Object = (), /) -> list[Object]:
    return to_list(thread, x)


@_FUNCTIONS.add
def max_(thread: Thread, *args: Object, key: Object = None) -> Object:
    return _first_in_order(thread, args, key, TRUE)


@_FUNCTIONS.add
def min_(thread: Thread, *args: Object, key: Object = None) -> Object:
    return _first_in_order(thread, args, key, FALSE)


def _first_in_order(thread: Thread, args: tuple[Object, ...], key: Object, reverse: Bool) -> Object:
    ordered = sorted_(thread, args[0] if len(args) == 1 else args, key, reverse=reverse)
    if not ordered:
        raise StarlarkError("there must be at least one item to choose from")
    return ordered[0]


@_FUNCTIONS.add
def print_(thread: Thread, *args: Object, sep: str = " ") -> None:
    """Debugging output is not part of any answer, so it is dropped."""


@_FUNCTIONS.add
def range_(thread: Thread, first: int, stop: int = MISSING, step: int = 1, /) -> range:
    if step == 0:
        raise StarlarkError("range(): the step cannot be zero")
    result = range(first) if stop is MISSING else range(first, stop, step)
    if not all(-_INT32 <= bound < _INT32 for bound in (result.start, result.stop, step)):
        raise StarlarkError("range(): a bound must fit in 32 bits")
    return result


@_FUNCTIONS.add
def repr_(thread: Thread, x: Object, /) -> str:
    return to_repr(thread, x)


@_FUNCTIONS.add
def reversed_(thread: Thread, sequence: Object, /) -> list[Object]:
    return to_list(thread, sequence)[::-1]


@_FUNCTIONS.add
def set_(thread: Thread, elements: Object = (), /) -> Set:
    return Set(items_of(thread, elements))


@_FUNCTIONS.add
def sorted_(
    thread: Thread, iterable: Object, /, key: Object = None, *, reverse: Bool = FALSE
) -> list[Object]:
    if key is not None and not isinstance(key, Value):
        raise StarlarkError(f"'key' must be a function, not a {type_name(key)}")
    items = to_list(thread, iterable)
    thread.spend(len(items) * len(items).bit_length() // 4)
    keys = items if key is None else [call(thread, key, [item], {}) for item in items]
    if not all(isinstance(k, str) and len(k) < LONG_STRING for k in keys):
        thread.spend(len(items) * len(items).bit_length())
        keys = list(map(cmp_to_key(lambda a, b: order(thread, a, b)), keys))
    return [items[i] for i in sorted(range(len(keys)), key=keys.__getitem__, reverse=bool(reverse))]


@_FUNCTIONS.add
def str_(thread: Thread, x: Object, /) -> str:
    return to_str(thread, x)


@_FUNCTIONS.add
def tuple_(thread: Thread, x: Object = (), /) -> tuple[Object, ...]:
    return tuple(to_list(thread, x))


@_FUNCTIONS.add
def type_(thread: Thread, x: Object, /) -> Object:
    return x if isinstance(x, Indeterminate) else type_name(x)


@_FUNCTIONS.add
def zip_(thread: Thread, *args: Object) -> list[Object]:
    columns = [iterable(thread, column) for column in args]
    thread.spend((len(args) + 1) * min(map(len, columns), default=0))
    return list(zip(*columns, strict=False))


UNIVERSE: dict[str, Value | None] = {"None": None, "True": TRUE, "False": FALSE, **_FUNCTIONS}
