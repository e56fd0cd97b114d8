"""Functions written in Python, for Starlark to call.

A built-in takes the thread, and then its Starlark parameters, whose Python signature is their
contract: `/` and `*` mean what they do in Python, and an annotation made of the names in `_TYPES`
is checked at each call. A trailing underscore is dropped from the function's name. It may return
Python's True and False.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import TypeVar

from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import (
    FALSE,
    TRUE,
    Bool,
    Object,
    Value,
    indeterminate_result,
    type_name,
)

Implementation = TypeVar("Implementation", bound=Callable[..., Object])
_Check = tuple[int, bool, str, tuple[type, ...]]
"""A parameter's position, whether it can be given by keyword, its name, and its types."""
_TYPES: dict[str, type] = {
    "str": str, "int": int, "float": float, "Bool": Bool, "list": list, "tuple": tuple,
    "dict": dict, "None": type(None),
}  # fmt: skip


@cache
def _accepted(annotation: str) -> tuple[type, ...] | None:
    names = re.sub(r"\[[^|]*\]", "", annotation).split(" | ")
    return tuple(_TYPES[name] for name in names) if _TYPES.keys() >= set(names) else None


class Builtin(Value):
    type_name = "builtin_function_or_method"

    def __init__(self, function: Callable[..., Object], name: str = "") -> None:
        self.name = name or function.__name__.strip("_")
        self._function = function

    def show(self, inner: Callable[[Object], str]) -> str:
        return f"<built-in function {self.name}>"

    @cached_property
    def _checks(self) -> list[_Check]:
        """A method's first parameter, `this`, has the right type already."""
        code, annotations, checks = self._function.__code__, self._function.__annotations__, []
        for index, name in enumerate(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]):
            if name != "this" and (types := _accepted(annotations.get(name, ""))):
                position = index - 1 if index < code.co_argcount else sys.maxsize
                checks.append((position, index >= code.co_posonlyargcount, name, types))
        return checks

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        try:
            for position, has_keyword, name, types in self._checks:
                if position < len(args):
                    value = args[position]
                elif not kwargs:
                    break
                elif has_keyword and name in kwargs:
                    value = kwargs[name]
                else:
                    continue
                if not isinstance(value, types):
                    raise self._wrong_type(name, types, value)
            function = self._function
            result = function(thread, *args, **kwargs) if kwargs else function(thread, *args)
        except StarlarkError as error:
            if error.diagnostic.span is not None:
                raise
            return indeterminate_result(thread, error, [*args, *kwargs.values()])
        except (TypeError, ValueError, OverflowError) as error:
            raise StarlarkError(self._reworded(error)) from None
        return TRUE if result is True else FALSE if result is False else result

    def _wrong_type(self, name: str, types: tuple[type, ...], value: Object) -> StarlarkError:
        wanted = " or ".join(t.__name__.lower().replace("nonetype", "None") for t in types)
        return StarlarkError(
            f"{self.name}(): '{name}' must be {wanted.replace('str', 'string')}, "
            f"not {type_name(value)}"
        )

    def _reworded(self, error: Exception) -> str:
        """Python's complaint, mostly about the arguments, without our own parameters in it."""
        message = re.sub(r"^[\w.<>]+\(\) ", "", str(error))
        if re.match(r"takes .* positional argument", message):
            message = "too many positional arguments"
        return f"{self.name}(): {message}"


class Method(Value):
    """A built-in whose first argument is already chosen."""

    type_name = Builtin.type_name

    def __init__(self, builtin: Builtin, receiver: Object) -> None:
        self.name = builtin.name
        self._builtin = builtin
        self._receiver = receiver

    def show(self, inner: Callable[[Object], str]) -> str:
        return f"<built-in method {self.name} of {type_name(self._receiver)} value>"

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        if isinstance(self._receiver, str):
            thread.allocate(len(self._receiver))
        return self._builtin.call(thread, [self._receiver, *args], kwargs)

    def contents(self) -> list[Object]:
        return [self._receiver]


class Builtins(dict[str, Builtin]):
    """A table of built-ins by name, filled by decorating functions with `add`."""

    def add(self, function: Implementation) -> Implementation:
        builtin = Builtin(function)
        self[builtin.name] = builtin
        return function
