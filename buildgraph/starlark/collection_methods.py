"""The methods of lists and dicts."""

from __future__ import annotations

from buildgraph.starlark import operators
from buildgraph.starlark.builtin import Builtins
from buildgraph.starlark.comparison import hashable, position
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.printing import to_repr
from buildgraph.starlark.sequences import checked_index, get_item, iterable, to_list
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import MISSING, Indeterminate, Object

List = list[Object]
Dict = dict[Object, Object]

LIST_METHODS, DICT_METHODS = Builtins(), Builtins()


@LIST_METHODS.add
@DICT_METHODS.add
def clear(thread: Thread, this: List | Dict, /) -> None:
    thread.check_mutable(this)
    this.clear()


@LIST_METHODS.add
def append(thread: Thread, this: List, item: Object, /) -> None:
    thread.check_mutable(this)
    this.append(item)


@LIST_METHODS.add
def extend(thread: Thread, this: List, items: Object, /) -> None:
    operators.extend(thread, this, items)


@LIST_METHODS.add
def index(
    thread: Thread, this: List, x: Object, start: int | None = None, end: int | None = None, /
) -> int:
    found = position(thread, this[start:end], x)
    if found < 0:
        raise StarlarkError(f"{to_repr(thread, x)} is not in the list")
    return slice(start, end).indices(len(this))[0] + found


@LIST_METHODS.add
def insert(thread: Thread, this: List, index: int, item: Object, /) -> None:
    thread.check_mutable(this)
    thread.allocate(len(this))
    this.insert(index, item)


@LIST_METHODS.add
def pop(thread: Thread, this: List, i: int | None = None, /) -> Object:
    thread.check_mutable(this)
    at = checked_index(-1 if i is None else i, len(this)) % len(this)
    thread.allocate(len(this) - at)
    return this.pop(at)


@LIST_METHODS.add
def remove(thread: Thread, this: List, x: Object, /) -> None:
    pop(thread, this, index(thread, this, x))


@DICT_METHODS.add
def get(thread: Thread, this: Dict, key: Object, /, default: Object = None) -> Object:
    return this.get(hashable(thread, key), default)


@DICT_METHODS.add
def items(thread: Thread, this: Dict, /) -> List:
    thread.spend(len(this))
    return list(this.items())


@DICT_METHODS.add
def keys(thread: Thread, this: Dict, /) -> List:
    return to_list(thread, this)


@DICT_METHODS.add
def values(thread: Thread, this: Dict, /) -> List:
    thread.allocate(len(this))
    return list(this.values())


@DICT_METHODS.add
def pop_(thread: Thread, this: Dict, key: Object, /, default: Object = MISSING) -> Object:
    thread.check_mutable(this)
    if default is MISSING:
        default = get_item(thread, this, key)
    return this.pop(hashable(thread, key), default)


@DICT_METHODS.add
def popitem(thread: Thread, this: Dict, /) -> tuple[Object, Object]:
    if not this:
        raise StarlarkError("popitem(): the dict is empty")
    key = next(iter(this))
    return key, pop_(thread, this, key)


@DICT_METHODS.add
def setdefault(thread: Thread, this: Dict, key: Object, /, default: Object = None) -> Object:
    thread.check_mutable(this)
    return this.setdefault(hashable(thread, key), default)


@DICT_METHODS.add
def update(thread: Thread, this: Dict, pairs: Object = (), /, **kwargs: Object) -> None:
    thread.check_mutable(this)
    if type(pairs) is dict:
        thread.spend(len(pairs) // 4)
        this.update(pairs)
    else:
        for number, pair in enumerate(iterable(thread, pairs)):
            thread.spend(2)
            if isinstance(pair, Indeterminate):
                thread.guesses += 1
            elif len(parts := to_list(thread, pair)) == 2:
                this[hashable(thread, parts[0])] = parts[1]
            else:
                raise StarlarkError(f"item {number} has {len(parts)} elements, and a pair has 2")
    this.update(kwargs)
