"""Starlark's values.

None, int, float, str, tuple, list, dict and range are Python's own. Every other value is a `Value`,
and Starlark reaches it only through the methods of that class, never through Python's attributes.

As in Bazel, a string is a sequence of bytes: each character stands for one byte of UTF-8. A host
converts with `from_unicode` and `to_unicode` where text enters and leaves.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from buildgraph.diagnostics import Span, decode, encode
from buildgraph.starlark.errors import LimitError, StarlarkError
from buildgraph.starlark.origins import Traced

if TYPE_CHECKING:
    from buildgraph.starlark.thread import Thread

Object: TypeAlias = Any
"""Any Starlark value."""

MISSING: Any = object()
"""The absence of a value, since None is one."""

NAN = float("nan")
"""The only NaN in use. Starlark's equals itself, which Python's containers do by identity."""


def from_unicode(text: str) -> str:
    return text if text.isascii() else encode(text).decode("latin-1")


def to_unicode(text: str) -> str:
    return text if text.isascii() else decode(text.encode("latin-1", "replace"))


class Value:
    """The base of every value that is not one of Python's. By default it can do nothing."""

    __slots__ = ()

    @property
    def type_name(self) -> str:
        raise NotImplementedError

    @property
    def is_hidden(self) -> bool:
        """Whether, as a field, it is found only by code that does not first ask if it is there."""
        return False

    def show(self, inner: Callable[[Object], str]) -> str:
        """Its `repr`; `inner` gives that of a value within it."""
        return f"<{self.type_name}>"

    def text(self, thread: Thread) -> str | None:
        """Its `str`, where that is not its `repr`."""
        return None

    def field(self, thread: Thread, name: str) -> Object:
        return MISSING

    def field_names(self) -> Iterable[str]:
        return ()

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        """The callee may keep and change `kwargs`."""
        raise StarlarkError(f"a value of type '{self.type_name}' cannot be called")

    def binary(self, thread: Thread, operator: str, left: Object, right: Object) -> Object:
        """The result of an operation of which it is one operand, or `MISSING`."""
        return MISSING

    def elements(self, thread: Thread) -> Collection[Object] | None:
        """What a loop over it gives, if it can be iterated."""
        return None

    def contents(self) -> Iterable[Object]:
        """The values within it, which are frozen with it."""
        return ()

    def bound_to(self, name: str) -> None:
        """Told when it is assigned to a global, from which some values take their name."""

    def source_text(self) -> str | None:
        """The string that it was made from, if what is computed from it should trace back there."""
        return None

    def used_at(self, span: Span) -> Value:
        """In a traced evaluation: the value, as the entry or argument at this place gives it."""
        return self

    def order_key(self) -> Object:
        """What it sorts by among values of its type, or `MISSING`."""
        return MISSING


class Bool(Value):
    """Not Python's bool, which equals 1 or 0 in comparisons and as a key."""

    __slots__ = ("_truth",)
    type_name = "bool"

    def __init__(self, truth: bool) -> None:
        self._truth = truth

    def __bool__(self) -> bool:
        return self._truth

    def show(self, inner: Callable[[Object], str]) -> str:
        return str(self._truth)

    def order_key(self) -> Object:
        return int(self._truth)


TRUE, FALSE = Bool(True), Bool(False)


class Indeterminate(Value):
    """A value that the host could not work out. An operation on one gives another.

    Where evaluation has to decide, it takes the value to be false or empty, and says so in
    `Thread.guesses`.
    """

    __slots__ = ()

    def derive(self, thread: Thread, inputs: Sequence[Object]) -> Indeterminate:
        """The result of an operation on these values, among which it is."""
        return self

    def __bool__(self) -> bool:
        return False

    def show(self, inner: Callable[[Object], str]) -> str:
        raise StarlarkError("the text of this value is not known")

    def elements(self, thread: Thread) -> Collection[Object]:
        thread.guesses += 1
        return ()


def indeterminate_result(
    thread: Thread, error: StarlarkError, inputs: Sequence[Object]
) -> Indeterminate:
    """What an operation gives if an indeterminate input may be why it failed; else the error."""
    if not isinstance(error, LimitError):
        thread.spend(20 * len(inputs))
        values, seen = list(inputs), set()
        for value in values:  # It grows by what each holds, to any depth.
            if isinstance(value, Indeterminate):
                return value.derive(thread, inputs)
            if id(value) not in seen:
                seen.add(id(value))
                parts = list(contents_of(value))
                thread.spend(1 + len(parts))
                values += parts
    raise error


def contents_of(value: Object) -> Iterable[Object]:
    if type(value) is list or type(value) is tuple:
        return value
    if type(value) is dict:
        return [*value, *value.values()]
    return value.contents() if isinstance(value, Value) else ()


_TYPE_NAMES = {str: "string", Traced: "string"}


def type_name(value: Object) -> str:
    if isinstance(value, Value):
        return value.type_name
    return _TYPE_NAMES.get(type(value)) or type(value).__name__
