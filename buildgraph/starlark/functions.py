"""Functions written in Starlark, and the binding of their arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from buildgraph.diagnostics import suggestion
from buildgraph.starlark import syntax
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import MISSING, Object, Value, type_name

Frame: TypeAlias = list[Object]
"""The thread, the frame of the enclosing function, and then the local variables."""
THREAD, ENCLOSING, FIRST_LOCAL = range(3)

Evaluate: TypeAlias = Callable[[Frame], Object]


class Body(NamedTuple):
    run: Evaluate
    """Gives None, or the value of a `return` in a tuple."""
    frame_size: int
    steps: int


class Code:
    """What all the functions that one `def` or `lambda` makes have in common."""

    def __init__(
        self, name: str, parameters: list[syntax.Parameter], compile_body: Callable[[], Body]
    ) -> None:
        self.name = name
        self.names = [parameter.name for parameter in parameters if not parameter.stars]
        self.index = {name: i for i, name in enumerate(self.names)}
        named = (parameter for parameter in parameters if not parameter.stars)
        self.required = [i for i, parameter in enumerate(named) if parameter.default is None]
        starred = (i for i, parameter in enumerate(parameters) if parameter.stars)
        self.positional = next(starred, len(parameters))
        self.takes_args = any(p.stars == "*" and p.name for p in parameters)
        self.takes_kwargs = any(p.stars == "**" for p in parameters)
        self._compile_body = compile_body

    @cached_property
    def body(self) -> Body:
        """Compiled at the first call: most functions implement rules, and are never called."""
        return self._compile_body()


class Function(Value):
    __slots__ = ("_defaults", "_enclosing", "code", "module", "name")
    type_name = "function"

    def __init__(self, code: Code, defaults: list[Object], enclosing: Frame, module: str) -> None:
        self.code = code
        self.name = code.name
        self.module = module
        self._defaults = defaults
        self._enclosing = enclosing

    def show(self, inner: Callable[[Object], str]) -> str:
        return f"<function {self.name} from {self.module}>"

    def contents(self) -> list[Object]:
        return [*self._defaults, self._enclosing]

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        code, running = self.code, thread.running
        if code in running:
            raise StarlarkError(f"{code.name}() is called recursively, which Starlark forbids")
        thread.check_depth(len(running), "calls")
        run, frame_size, steps = code.body
        thread.spend(steps)
        frame = [thread, self._enclosing, *self._bind(args, kwargs)]
        frame += [MISSING] * (frame_size - len(frame))
        if not running:
            thread.outer_arguments = kwargs
        guesses = thread.guesses
        running.append(code)
        try:
            returned = run(frame)
        except StarlarkError as error:
            if len(running) > 1 or thread.guesses == guesses or thread.recover is None:
                raise
            return thread.recover(thread, error, self.module, self.name, args, kwargs)
        finally:
            running.pop()
        return returned and returned[0]

    def _bind(self, args: Sequence[Object], kwargs: dict[str, Object]) -> list[Object]:
        """The values of the named parameters, then of `*args` and `**kwargs` if it has them."""
        code = self.code
        given = min(len(args), code.positional)
        if given < len(args) and not code.takes_args:
            raise StarlarkError(
                f"{code.name}() takes {code.positional} positional arguments, not {len(args)}"
            )
        values = [*args[:given], *self._defaults[given:]]
        others = {}
        for name, value in kwargs.items():
            index = code.index.get(name)
            if index is None:
                others[name] = value
            elif index < given:
                raise StarlarkError(f"{code.name}() is given two values for '{name}'")
            else:
                values[index] = value
        if others and not code.takes_kwargs:
            name = next(iter(others))
            hint = suggestion(name, code.names)
            raise StarlarkError(f"{code.name}() has no parameter '{name}'{hint}")
        for index in code.required:
            if values[index] is MISSING:
                raise StarlarkError(f"{code.name}() is missing its argument '{code.names[index]}'")
        if code.takes_args:
            values.append(tuple(args[given:]))
        if code.takes_kwargs:
            values.append(others)
        return values


def called_name(function: Object) -> str:
    return getattr(function, "name", "") or type_name(function)


def call(
    thread: Thread, function: Object, args: Sequence[Object], kwargs: dict[str, Object]
) -> Object:
    if not isinstance(function, Value):
        raise StarlarkError(f"a value of type '{type_name(function)}' cannot be called")
    return function.call(thread, args, kwargs)
