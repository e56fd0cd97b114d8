"""Functions written in Python, for Starlark to call.

A built-in takes the thread, and then its Starlark parameters, whose Python signature is their
contract: `/` and `*` mean what they do in Python, and an annotation made of the names in `_TYPES`
is checked at each call. A trailing underscore is dropped from the function's name. It may return
Python's True and False.
"""

from __future__ import annotations

import re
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
    def _checks(self) -> dict[int | str, tuple[str, tuple[type, ...]]]:
        """The name and types of each checked parameter, by position and by keyword."""
        code, checks = self._function.__code__, {}
        for index, name in enumerate(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]):
            if types := _accepted(self._function.__annotations__.get(name, "")):
                keys: list[int | str] = [name] * (index >= code.co_posonlyargcount)
                keys += [index - 1] * (index < code.co_argcount)
                checks.update(dict.fromkeys(keys, (name, types)))
        return checks

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        try:
            if checks := self._checks:
                for key, value in (
                    [*enumerate(args), *kwargs.items()] if kwargs else enumerate(args)
                ):
                    if key in checks and not isinstance(value, checks[key][1]):
                        raise self._wrong_type(*checks[key], value)
            result = self._function(thread, *args, **kwargs)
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
