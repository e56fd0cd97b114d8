"""`struct` and `provider`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from buildgraph.diagnostics import suggestion
from buildgraph.loading.bazel.context import Evaluation, evaluation
from buildgraph.loading.bazel.encodings import STRUCT_METHODS
from buildgraph.starlark.builtin import Builtins, Method
from buildgraph.starlark.comparison import Structural
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.functions import call
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import MISSING, Object, Value

FUNCTIONS = Builtins()


class Struct(Structural):
    __slots__ = ("fields", "provider")
    type_name = "struct"

    def __init__(self, fields: dict[str, Object], provider: Provider | None = None) -> None:
        self.fields = dict(sorted(fields.items()))
        self.provider = provider

    def identity(self) -> tuple[Object, ...]:
        return (self.provider, self.fields)

    def contents(self) -> Iterable[Object]:
        return self.fields.values()

    def show(self, inner: Callable[[Object], str]) -> str:
        return f"struct({', '.join(f'{k} = {inner(v)}' for k, v in self.fields.items())})"

    def field(self, thread: Thread, name: str) -> Object:
        if name not in self.fields and name in ("to_json", "to_proto"):
            host = thread.host
            if isinstance(host, Evaluation) and name in host.evaluator.setup.features.lacking:
                return MISSING
            return Method(STRUCT_METHODS[name], self)
        return self.fields.get(name, MISSING)

    def field_names(self) -> Iterable[str]:
        return self.fields

    def binary(self, thread: Thread, operator: str, left: Object, right: Object) -> Object:
        if operator != "+" or type(left) is not type(right) or left.provider is not right.provider:
            return MISSING
        if shared := sorted(left.fields.keys() & right.fields.keys()):
            raise StarlarkError(f"both structs have the field '{shared[0]}'")
        thread.spend(len(left.fields) + len(right.fields))
        return Struct(left.fields | right.fields, self.provider)


class Namespace(Value):
    """A built-in group of names, such as `attr`."""

    def __init__(self, name: str, members: Mapping[str, Object]) -> None:
        self._name = name
        self._members = members

    @property
    def type_name(self) -> str:
        return self._name

    def field(self, thread: Thread, name: str) -> Object:
        return self._members.get(name, MISSING)

    def field_names(self) -> Iterable[str]:
        return [k for k, v in self._members.items() if not (isinstance(v, Value) and v.is_hidden)]


class Provider(Value):
    type_name = "Provider"

    def __init__(self, fields: Sequence[str] | None, init: Object, definition: str) -> None:
        self.name = "provider"
        self.definition = definition
        """The label of the .bzl file that made it."""
        self._fields = fields
        self._init = init

    def bound_to(self, name: str) -> None:
        self.name = name if self.name == "provider" else self.name

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        if self._init is None:
            return self.make(args, kwargs)
        fields = call(thread, self._init, args, kwargs)
        if type(fields) is not dict or not all(isinstance(name, str) for name in fields):
            raise StarlarkError(f"the 'init' of {self.name} must return a dict of its fields")
        return self.make((), fields)

    def make(self, args: Sequence[Object], fields: dict[str, Object]) -> Struct:
        if args:
            raise StarlarkError(f"{self.name}() takes keyword arguments only")
        for name in fields:
            if self._fields is not None and name not in self._fields:
                hint = suggestion(name, self._fields)
                raise StarlarkError(f"{self.name} has no field '{name}'{hint}")
        return Struct(fields, self)


class _RawConstructor(Value):
    """Makes a provider's instance without its `init`."""

    type_name = "RawConstructor"

    def __init__(self, of: Provider) -> None:
        self._provider = of

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        return self._provider.make(args, kwargs)


@FUNCTIONS.add
def struct(thread: Thread, /, **kwargs: Object) -> Struct:
    return Struct(kwargs)


@FUNCTIONS.add
def provider(
    thread: Thread,
    doc: str | None = None,
    *,
    fields: list[str] | tuple[str] | dict[str, str] | None = None,
    init: Object = None,
) -> Object:
    if not all(isinstance(name, str) for name in fields or ()):
        raise StarlarkError("provider(): the names of 'fields' must be strings")
    made = Provider(None if fields is None else list(fields), init, evaluation(thread).label)
    return made if init is None else (made, _RawConstructor(made))
