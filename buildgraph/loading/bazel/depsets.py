"""`depset`. Loading makes few and small ones, so each is flattened when it is made."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from buildgraph.starlark.builtin import Builtins, Method
from buildgraph.starlark.comparison import hashable
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import MISSING, Object, Value, type_name

FUNCTIONS = Builtins()
_METHODS = Builtins()
_ORDERS = ("default", "postorder", "preorder", "topological")


class Depset(Value):
    type_name = "depset"

    def __init__(self, items: list[Object], order: str) -> None:
        self.items = items
        self.order = order

    def __bool__(self) -> bool:
        return bool(self.items)

    def contents(self) -> Iterable[Object]:
        return self.items

    def show(self, inner: Callable[[Object], str]) -> str:
        order = "" if self.order == "default" else f", order = {inner(self.order)}"
        return f"depset({inner(self.items)}{order})"

    def field(self, thread: Thread, name: str) -> Object:
        return Method(_METHODS[name], self) if name in _METHODS else MISSING

    def field_names(self) -> Iterable[str]:
        return _METHODS


@_METHODS.add
def to_list(thread: Thread, receiver: Depset, /) -> list[Object]:
    thread.allocate(len(receiver.items))
    return receiver.items[:]


@FUNCTIONS.add
def depset(
    thread: Thread,
    direct: list[Object] | tuple[Object] | None = None,
    order: str = "default",
    *,
    transitive: list[Object] | tuple[Object] | None = None,
) -> Depset:
    if order not in _ORDERS:
        raise StarlarkError(f"depset(): the order must be one of {', '.join(_ORDERS)}")
    own, inner = [hashable(thread, item) for item in direct or ()], []
    for other in transitive or ():
        if type(other) is not Depset:
            raise StarlarkError(f"depset(): 'transitive' holds depsets, not a {type_name(other)}")
        if other.items and other.order != order and "default" not in (order, other.order):
            raise StarlarkError(f"depset(): the orders '{order}' and '{other.order}' do not mix")
        thread.spend(len(other.items))
        inner += other.items
    if order == "topological":
        return Depset(list(dict.fromkeys(reversed(own + inner)))[::-1], order)
    return Depset(list(dict.fromkeys(own + inner if order == "preorder" else inner + own)), order)
