"""`%` and `str.format`. Python's own would reach into the attributes of Python objects."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.printing import format_float, to_repr, to_str
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Object, type_name

_split_directives = re.compile(r"%(.?)", re.S).split
_split_fields = re.compile(r"(\{\{|\}\}|\{[^{}]*\}|[{}])").split


def interpolate(thread: Thread, template: str, operand: Object) -> str:
    arguments = list(reversed(operand)) if type(operand) is tuple else [operand]
    thread.spend(len(template) // 16)
    pieces = _split_directives(template)
    for i in range(1, len(pieces), 2):
        if pieces[i] == "%":
            continue
        if not pieces[i]:
            raise StarlarkError("the format string ends with an incomplete '%'")
        if not arguments:
            raise StarlarkError("not enough arguments for the format string")
        pieces[i] = _converted(thread, pieces[i], arguments.pop())
    if arguments:
        raise StarlarkError("too many arguments for the format string")
    return joined(thread, "", pieces)


def _converted(thread: Thread, conversion: str, value: Object) -> str:
    if conversion == "s":
        return to_str(thread, value)
    if conversion == "r":
        return to_repr(thread, value)
    if conversion not in "doxXeEfFgG":
        raise StarlarkError(f"'%{conversion}' is no format directive")
    if not isinstance(value, int | float):
        raise StarlarkError(f"'%{conversion}' needs a number, not a {type_name(value)}")
    try:
        if conversion in "doxX":
            return format(int(value), conversion)
        return format_float(float(value), conversion)
    except (OverflowError, ValueError):
        raise StarlarkError(f"'%{conversion}' cannot show this number") from None


def format_fields(
    thread: Thread, template: str, args: Sequence[Object], kwargs: Mapping[str, Object]
) -> str:
    thread.spend(20 + len(template) // 16)
    pieces = _split_fields(template)
    automatic, manual = 0, False
    for i in range(1, len(pieces), 2):
        field = pieces[i]
        if field in ("{{", "}}"):
            pieces[i] = field[0]
            continue
        if len(field) == 1:
            raise StarlarkError(f"the format string has an unmatched '{field}'")
        key = field[1:-1]
        if key and not re.fullmatch("-?[0-9]+", key):
            if key not in kwargs or not {*key}.isdisjoint(".,[]"):
                raise StarlarkError(f"format() has no argument named '{key}'")
            pieces[i] = to_str(thread, kwargs[key])
            continue
        index = int(key) if key else automatic
        automatic, manual = automatic + (not key), manual or bool(key)
        if automatic and manual:
            raise StarlarkError("a format string cannot mix '{}' with numbered fields")
        if not 0 <= index < len(args):
            raise StarlarkError(f"format() has no argument number {index}")
        pieces[i] = to_str(thread, args[index])
    return joined(thread, "", pieces)


def joined(thread: Thread, separator: str, pieces: Sequence[str]) -> str:
    thread.spend(len(pieces))
    thread.allocate(sum(map(len, pieces)) + len(separator) * len(pieces))
    return separator.join(pieces)
