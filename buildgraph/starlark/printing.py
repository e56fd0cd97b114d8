"""`str` and `repr`, as Bazel prints them."""

from __future__ import annotations

import math

from buildgraph.starlark.errors import LimitError
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Object, Value

_LONGEST_SHOWN_INT = 14_000  # In bits. Python refuses to convert more.
_ESCAPES = {code: f"\\x{code:02x}" for code in range(32)} | {
    ord(character): "\\" + letter for character, letter in zip('"\\\n\r\t', '"\\nrt', strict=True)
}
_SOURCE_ESCAPES = {
    code: f"\\{code:03o}" if escape[1] == "x" else escape for code, escape in _ESCAPES.items()
}


def quote(text: str) -> str:
    """A string literal that Bazel reads back as this text."""
    return f'"{text.translate(_SOURCE_ESCAPES)}"'


def to_str(thread: Thread, value: Object) -> str:
    if isinstance(value, str):
        return value
    text = value.text(thread) if isinstance(value, Value) else None
    return to_repr(thread, value) if text is None else text


def to_repr(thread: Thread, value: Object) -> str:
    enclosing: list[int] = []

    def show(value: Object) -> str:
        thread.spend(10)
        if id(value) in enclosing:
            return "..."
        enclosing.append(id(value))
        thread.check_depth(len(enclosing))
        text = shown(value)
        thread.allocate(len(text))
        enclosing.pop()
        return text

    def shown(value: Object) -> str:
        if isinstance(value, str):
            return f'"{value.translate(_ESCAPES)}"'
        if type(value) is list:
            return f"[{', '.join([show(item) for item in value])}]"
        if type(value) is tuple:
            return f"({', '.join([show(item) for item in value])}{',' * (len(value) == 1)})"
        if type(value) is dict:
            return "{" + ", ".join([f"{show(k)}: {show(v)}" for k, v in value.items()]) + "}"
        if type(value) is int and value.bit_length() > _LONGEST_SHOWN_INT:
            raise LimitError("this int is too large to show")
        if type(value) is float:
            return format_float(value)
        return value.show(show) if isinstance(value, Value) else repr(value)

    return show(value)


def format_float(value: float, conversion: str = "g") -> str:
    if not math.isfinite(value):
        return "nan" if math.isnan(value) else f"{value:+}"
    if conversion not in "gG":
        return format(value, conversion)
    text = repr(value)  # Python turns to an exponent one digit earlier than Bazel does.
    if text.endswith("e+16"):
        sign, digits = "-" * (value < 0), text[:-4].lstrip("-").replace(".", "")
        text = f"{sign}{digits:0<17}.0"
    return text.upper() if conversion == "G" else text
