"""The modules `json` and `proto`."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator

from buildgraph.starlark.builtin import Builtins
from buildgraph.starlark.comparison import Structural
from buildgraph.starlark.errors import LimitError, StarlarkError
from buildgraph.starlark.printing import format_float, quote
from buildgraph.starlark.sequences import iterable
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import (
    FALSE,
    MISSING,
    TRUE,
    Bool,
    Object,
    from_unicode,
    to_unicode,
    type_name,
)

_JSON, _PROTO = Builtins(), Builtins()
_TOKEN = re.compile(r'"(?>[^"\\]|\\.)*+"|\[\s*+\]|\{\s*+\}|[\[\]{},:]|[^\s\[\]{},:"]++')


def _is_struct(value: Object) -> bool:
    return isinstance(value, Structural) and value.type_name == "struct"


def _scalar(value: Object) -> str | None:
    if type(value) is Bool:
        return "true" if value else "false"
    if type(value) is float and math.isfinite(value):
        return format_float(value)
    return str(value) if type(value) is int else None


def _encoded(thread: Thread, value: Object, depth: int = 0) -> str:
    thread.check_depth(depth)
    thread.spend(16)
    if isinstance(value, str):
        text = json.dumps(value, ensure_ascii=False)
    elif isinstance(value, dict) or _is_struct(value):
        fields = value if isinstance(value, dict) else value.fields
        if not all(isinstance(key, str) for key in fields):
            raise StarlarkError("a key in JSON must be a string")
        pairs = (
            f"{_encoded(thread, k)}:{_encoded(thread, fields[k], depth + 1)}"
            for k in sorted(fields)
        )
        text = "{" + ",".join(pairs) + "}"
    elif type_name(value) in ("list", "tuple", "range", "set"):
        text = f"[{','.join(_encoded(thread, x, depth + 1) for x in iterable(thread, value))}]"
    elif not (text := "null" if value is None else _scalar(value) or ""):
        raise StarlarkError(f"this {type_name(value)} cannot be written as JSON")
    thread.allocate(len(text))
    return text


def _decoded(thread: Thread, value: Object, depth: int = 0) -> Object:
    thread.check_depth(depth)
    thread.spend(1)
    if type(value) is list:
        return [_decoded(thread, item, depth + 1) for item in value]
    if type(value) is dict:
        return {_decoded(thread, k): _decoded(thread, v, depth + 1) for k, v in value.items()}
    if type(value) is bool:
        return TRUE if value else FALSE
    return (
        from_unicode(re.sub("[\ud800-\udc7f\udd00-\udfff]", "\ufffd", value))
        if type(value) is str
        else value
    )


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is no number")


@_JSON.add
def encode(thread: Thread, x: Object, /) -> str:
    return _encoded(thread, x)


@_JSON.add
def decode(thread: Thread, x: str, /, default: Object = MISSING) -> Object:
    thread.spend(len(x) // 4)
    try:
        return _decoded(thread, json.loads(to_unicode(x), parse_constant=_refuse_constant))
    except RecursionError:
        raise LimitError.of(
            "values are nested too deeply", "nesting", thread.limits.nesting
        ) from None
    except ValueError as error:
        if default is MISSING:
            raise StarlarkError(f"this is not valid JSON: {error}") from None
        return default


@_JSON.add
def indent(thread: Thread, s: str, /, *, prefix: str = "", indent: str = "\t") -> str:
    decode(thread, s)
    pieces, depth, length = [], 0, 0
    for token in _TOKEN.findall(s):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        length += len(token) + len(prefix) + depth * len(indent)
        thread.check_size(length)
        line_break = "\n" + prefix + indent * depth
        if token in ("[", "{", ","):
            pieces += [token, line_break]
        elif token in ("]", "}"):
            pieces += [line_break, token]
        else:
            pieces.append(
                ": " if token == ":" else token[0] + token[-1] if token[0] in "[{" else token
            )
    thread.allocate(length)
    return "".join(pieces)


@_JSON.add
def encode_indent(thread: Thread, x: Object, /, **layout: str) -> Object:
    return _JSON["indent"].call(thread, [_encoded(thread, x)], dict(layout))


def _message_lines(thread: Thread, fields: dict[str, Object], depth: int) -> Iterator[str]:
    thread.check_depth(depth)
    margin = "  " * depth
    for name, value in fields.items():
        if is_map := type(value) is dict:
            value = [{"key": key, "value": item} for key, item in value.items()]
        for item in value if isinstance(value, list | tuple) else [] if value is None else [value]:
            thread.spend(8)
            if is_map or _is_struct(item):
                yield f"{margin}{name} {{\n"
                yield from _message_lines(thread, item if is_map else item.fields, depth + 1)
                yield f"{margin}}}\n"
            elif text := quote(item) if isinstance(item, str) else _scalar(item):
                thread.spend(len(text) // 16)
                yield f"{margin}{name}: {text}\n"
            else:
                raise StarlarkError(f"the field '{name}' cannot hold a {type_name(item)}")


@_PROTO.add
def encode_text(thread: Thread, x: Object, /) -> str:
    if not _is_struct(x):
        raise StarlarkError(f"encode_text() takes a struct, not a {type_name(x)}")
    return "".join(_message_lines(thread, x.fields, 0))


STRUCT_METHODS = {"to_json": _JSON["encode"], "to_proto": _PROTO["encode_text"]}
MODULES = {"json": _JSON, "proto": _PROTO}
