"""Values that matter only to rule implementations and repository rules, which are never run.

All that is kept of one is the labels that it names: an aspect's tools, a transition's settings.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from buildgraph.loading.bazel.context import calling_package, evaluation
from buildgraph.loading.bazel.label import LABEL_VALUES
from buildgraph.loading.model.attributes import Attribute
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.starlark.builtin import Builtin
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import FALSE, Object, Value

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
_WITH_TOOLS = ("aspect", "subrule")
_LABEL_ARGUMENTS = {
    **dict.fromkeys(
        ["exec_compatible_with", "toolchains", "toolchains_aspects", "optional toolchains"],
        EdgeKind.TOOLCHAIN,
    ),
    **dict.fromkeys(["inputs", "outputs", "settings"], EdgeKind.TRANSITION),
}


class Declaring(Value):
    """A part of a rule's definition. Every rule that is defined with it has its references."""

    references: Sequence[Edge] = ()
    defaults: Sequence[Edge] = ()
    """For an attribute, the labels of its default."""
    tools: Sequence[Attribute] = ()
    """The attributes that give the references of its aspects and subrules."""

    def as_tool(self, name: str) -> list[Attribute]:
        """What it adds to `tools` as an attribute of an aspect or a subrule."""
        return []


class Inert(Declaring):
    """It has any field, and can be called with anything."""

    def __init__(
        self, name: str, kind: str = "", definition: str = "", references: Sequence[Edge] = ()
    ) -> None:
        self.name = name
        self._kind = kind or ("Provider" if name.endswith("Info") else name)
        self.definition = definition
        """The label of the .bzl file that made it."""
        self.references = references

    @property
    def type_name(self) -> str:
        return self._kind

    def field(self, thread: Thread, name: str) -> Object:
        return Inert(name, references=self.references)

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        """`config_common.toolchain_type(label)` and `first.and_then(second)` come through here."""
        need = "optional toolchains" if kwargs.get("mandatory") is FALSE else "toolchains"
        keyword = need if self.name == "toolchain_type" else ""
        given = declare(thread, {keyword: [*args, kwargs.get("name")]})
        return Inert(self.name, "struct", references=(*self.references, *given))


def declare(thread: Thread, arguments: Mapping[str, Object]) -> tuple[Edge, ...]:
    """The references in the arguments of `rule()`, `aspect()` and their kin.

    The file that is being evaluated keeps those that are written in this call.
    """
    host, found = evaluation(thread), list[Edge]()
    for keyword, value in arguments.items():
        entries = _entries(value)
        if kind := _LABEL_ARGUMENTS.get(keyword):
            converter = host.evaluator.converter(calling_package(thread))
            written = list(value) if type(value) is dict else entries
            labels = converter.valid_labels([x for x in written if isinstance(x, LABEL_VALUES)])
            own = [
                Edge(host.label, label, keyword, kind, definition=host.label)
                for label in labels
                if "//command_line_option:" not in label
            ]
            host.references += own
            found += own
        found += (edge for x in entries if isinstance(x, Declaring) for edge in x.references)
    thread.spend(len(found))
    return tuple({edge[1:4]: edge for edge in found}.values())


def tools_in(arguments: Mapping[str, Object]) -> tuple[Attribute, ...]:
    entries = (entry for value in arguments.values() for entry in _entries(value))
    tools = (tool for each in entries if isinstance(each, Declaring) for tool in each.tools)
    return tuple({id(tool): tool for tool in tools}.values())


def _entries(value: Object) -> list[Object]:
    if type(value) is dict:
        return list(value.values())
    return list(value) if isinstance(value, list | tuple) else [value]


def _maker(name: str, kind: str) -> Builtin:
    def make(thread: Thread, /, *args: Object, **kwargs: Object) -> Inert:
        host, attrs = evaluation(thread), kwargs.get("attrs")
        given = attrs.items() if type(attrs) is dict and name in _WITH_TOOLS else ()
        schemas = {str(key): each for key, each in given if isinstance(each, Declaring)}
        edges = [
            edge._replace(attribute=key, kind=EdgeKind.ASPECT, definition=host.label)
            for key, schema in schemas.items()
            for edge in schema.defaults
        ]
        host.references += edges
        made = Inert(name, kind, host.label, (*declare(thread, kwargs), *edges))
        own = (tool for key, schema in schemas.items() for tool in schema.as_tool(key))
        made.tools = (*tools_in(kwargs), *own)
        return made

    return Builtin(make, name)


FUNCTIONS = {name: _maker(name, kind) for name, kind in _RESULT_TYPES.items()}
