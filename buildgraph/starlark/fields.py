"""What stands after a dot: the methods of the built-in types, and the fields of other values."""

from __future__ import annotations

from buildgraph.diagnostics import suggestion
from buildgraph.starlark import sets, string_methods
from buildgraph.starlark.builtin import Builtins, Method
from buildgraph.starlark.collection_methods import DICT_METHODS, LIST_METHODS
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.origins import Traced
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import MISSING, Object, Value, type_name

METHODS: dict[type, Builtins] = {
    str: string_methods.METHODS,
    Traced: string_methods.METHODS,
    list: LIST_METHODS,
    dict: DICT_METHODS,
    sets.Set: sets.METHODS,
}


def find_field(thread: Thread, value: Object, name: str) -> Object:
    """The field or method, or `MISSING`."""
    methods = METHODS.get(type(value))
    if methods is not None:
        return Method(methods[name], value) if name in methods else MISSING
    return value.field(thread, name) if isinstance(value, Value) else MISSING


def probe_field(thread: Thread, value: Object, name: str) -> Object:
    """The same, for code that can do without it."""
    found = find_field(thread, value, name)
    return MISSING if isinstance(found, Value) and found.is_hidden else found


def get_field(thread: Thread, value: Object, name: str) -> Object:
    found = find_field(thread, value, name)
    if found is MISSING:
        hint = suggestion(name, field_names(value))
        raise StarlarkError(f"a '{type_name(value)}' has no field or method '{name}'{hint}")
    return found


def field_names(value: Object) -> list[str]:
    own = value.field_names() if isinstance(value, Value) else ()
    return sorted(METHODS.get(type(value), own))
