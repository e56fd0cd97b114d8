"""Values that matter only to rule implementations and repository rules, which are never run."""

from __future__ import annotations

from collections.abc import Sequence

from buildgraph.loading.bazel.context import evaluation
from buildgraph.starlark.builtin import Builtin
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Object, Value

_RESULT_TYPES = {
    "analysis_test_transition": "transition",
    "aspect": "Aspect",
    "configuration_field": "LateBoundDefault",
    "exec_group": "exec_group",
    "exec_transition": "transition",
    "module_extension": "ModuleExtension",
    "repository_rule": "repository_rule",
    "subrule": "Subrule",
    "tag_class": "tag_class",
    "transition": "transition",
}


class Inert(Value):
    """It has any field, and can be called with anything."""

    def __init__(self, name: str, kind: str = "", definition: str = "") -> None:
        self.name = name
        self._kind = kind or ("Provider" if name.endswith("Info") else name)
        self.definition = definition
        """The label of the .bzl file that made it."""

    @property
    def type_name(self) -> str:
        return self._kind

    def field(self, thread: Thread, name: str) -> Object:
        return Inert(name)

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        return Inert(self.name, "struct")


def _maker(name: str, kind: str) -> Builtin:
    def make(thread: Thread, /, *args: Object, **kwargs: Object) -> Inert:
        return Inert(name, kind, evaluation(thread).label)

    return Builtin(make, name)


FUNCTIONS = {name: _maker(name, kind) for name, kind in _RESULT_TYPES.items()}
