"""The unary and binary operators, but for `and`, `or` and `not`."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from buildgraph.starlark.comparison import equal, hashable, order, position
from buildgraph.starlark.errors import LimitError, StarlarkError
from buildgraph.starlark.formatting import interpolate
from buildgraph.starlark.sequences import to_list
from buildgraph.starlark.sets import Set
from buildgraph.starlark.thread import COPIED_IN_A_STEP, Thread
from buildgraph.starlark.values import (
    FALSE,
    MISSING,
    NAN,
    TRUE,
    Indeterminate,
    Object,
    Value,
    indeterminate_result,
    type_name,
)

Binary = Callable[[Thread, Object, Object], Object]

_LARGEST_INT_BITS = 1 << 16
_LARGEST_SHIFT = 511
_NUMBERS = (int, float)
_ON_NUMBERS: dict[str, Callable[[Object, Object], Object]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "//": lambda x, y: q // 1 if math.isfinite(q := x / y) else q, "%": operator.mod,
}  # fmt: skip
_ON_INTS = _ON_NUMBERS | {
    "//": operator.floordiv, "&": operator.and_, "|": operator.or_, "^": operator.xor,
    "<<": operator.lshift, ">>": operator.rshift,
}  # fmt: skip
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def binary_operator(symbol: str) -> Binary:
    return _COMMON.get(symbol) or (lambda thread, left, right: binary(thread, symbol, left, right))


def _add(thread: Thread, left: Object, right: Object) -> Object:
    kind = type(left)
    if kind is type(right) and (kind is list or kind is str):
        if (length := len(left) + len(right)) >= COPIED_IN_A_STEP:
            thread.allocate(length)
        return left + right
    return binary(thread, "+", left, right)


def _equality(if_equal: Object, otherwise: Object) -> Binary:
    def compare(thread: Thread, left: Object, right: Object) -> Object:
        if type(left) is type(right) is str and len(left) < COPIED_IN_A_STEP:
            return if_equal if left == right else otherwise
        if left is not None and right is not None:
            for side in (left, right):
                if isinstance(side, Indeterminate):
                    return side
        return if_equal if equal(thread, left, right) else otherwise

    return compare


_COMMON: dict[str, Binary] = {
    "+": _add,
    "==": _equality(TRUE, FALSE),
    "!=": _equality(FALSE, TRUE),
}
"""A fast path: the operators that macros use most, which try their usual operands first."""


def binary(thread: Thread, symbol: str, left: Object, right: Object) -> Object:
    try:
        result = _built_in(thread, symbol, left, right)
        if result is MISSING and isinstance(left, Value):
            result = left.binary(thread, symbol, left, right)
        if result is MISSING and isinstance(right, Value):
            result = right.binary(thread, symbol, left, right)
        if result is MISSING:
            raise StarlarkError(
                f"unsupported operation: {type_name(left)} {symbol} {type_name(right)}"
            )
    except StarlarkError as error:
        return indeterminate_result(thread, error, (left, right))
    return result


def _built_in(thread: Thread, symbol: str, left: Object, right: Object) -> Object:
    if symbol == "%" and isinstance(left, str):
        return interpolate(thread, left, right)
    if symbol == "in" or symbol == "not in":
        found = _contains(thread, right, left)
        return found if found is MISSING else TRUE if found == (symbol == "in") else FALSE
    if symbol in _ORDERINGS:
        return TRUE if _ORDERINGS[symbol](order(thread, left, right), 0) else FALSE
    if type(left) in _NUMBERS and type(right) in _NUMBERS:
        return _arithmetic(thread, symbol, left, right)
    for kind in (str, list, tuple):
        if symbol == "+" and isinstance(left, kind) and isinstance(right, kind):
            thread.allocate(len(left) + len(right))
            return left + right  # type: ignore[operator]
    if symbol == "*":
        items, count = (right, left) if type(left) is int else (left, right)
        if isinstance(items, str | list | tuple) and type(count) is int:
            thread.allocate(max(1, len(items)) * count)
            return items * max(0, count)
    if symbol == "|" and type(left) is dict and type(right) is dict:
        thread.spend((len(left) + len(right)) // 4)
        return left | right
    return MISSING


def _contains(thread: Thread, container: Object, item: Object) -> Object:
    if isinstance(item, Indeterminate):
        return MISSING
    if type(container) is dict:
        return hashable(thread, item) in container
    if type(container) is list or type(container) is tuple:
        return position(thread, container, item) >= 0
    if isinstance(container, str) and isinstance(item, str):
        thread.allocate(len(container))
        return item in container
    if type(container) is range:
        return type(item) is int and item in container
    if type(container) is Set:
        return hashable(thread, item) in container.items
    return MISSING


def _arithmetic(thread: Thread, symbol: str, left: float, right: float) -> Object:
    function = (_ON_INTS if type(left) is int and type(right) is int else _ON_NUMBERS).get(symbol)
    if function is None:
        return MISSING
    if symbol in ("<<", ">>") and (right < 0 or (symbol == "<<" and right > _LARGEST_SHIFT)):
        raise StarlarkError(f"a shift count must be from 0 to {_LARGEST_SHIFT}")
    try:
        result = function(left, right)
    except ZeroDivisionError:
        raise StarlarkError("division by zero") from None
    except OverflowError:
        raise StarlarkError("this int is too large for a float") from None
    if type(result) is float:
        return result if result == result else NAN
    bits = max(int.bit_length(left), result.bit_length())  # type: ignore[arg-type]
    if bits > _LARGEST_INT_BITS:
        raise LimitError(f"this int is too large: it has more than {_LARGEST_INT_BITS:,} bits")
    thread.spend((bits // 512) ** 2)
    return result


def augmented(thread: Thread, symbol: str, left: Object, right: Object) -> Object:
    """The value of `left op= right`, which changes a list, dict or set in place."""
    if symbol == "+" and type(left) is list and isinstance(right, (list, Indeterminate)):
        extend(thread, left, right)
    elif symbol == "|" and type(left) is dict and type(right) is dict:
        thread.check_mutable(left)
        thread.spend(len(right) // 4)
        left.update(right)
    elif symbol in ("|", "&", "^", "-") and type(left) is Set and type(right) is Set:
        thread.check_mutable(left)
        left.items = left.binary(thread, symbol, left, right).items
    else:
        return binary(thread, symbol, left, right)
    return left


def extend(thread: Thread, items: list[Object], more: Object) -> None:
    thread.check_mutable(items)
    items += to_list(thread, more)
    thread.check_size(len(items))


def unary(symbol: str, operand: Object) -> Object:
    if isinstance(operand, Indeterminate) or (operand is NAN and symbol != "~"):
        return operand
    if type(operand) is int and symbol == "~":
        return ~operand
    if isinstance(operand, int | float) and symbol != "~":
        return -operand if symbol == "-" else operand
    raise StarlarkError(f"unsupported operation: {symbol}{type_name(operand)}")
