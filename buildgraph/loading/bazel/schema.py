"""The modules `attr` and `config`, with which a rule describes its attributes."""

from __future__ import annotations

from buildgraph.diagnostics import suggestion
from buildgraph.loading.bazel.analysis import Declaring, Inert, declare, tools_in
from buildgraph.loading.bazel.constraints import constrained
from buildgraph.loading.bazel.context import calling_package, evaluation
from buildgraph.loading.bazel.conversion import Converter
from buildgraph.loading.bazel.opaque import Opaque
from buildgraph.loading.bazel.structs import Namespace
from buildgraph.loading.model.attributes import ENTRY_TYPES, KEY_AND_VALUE_TYPES, Attribute, Value
from buildgraph.loading.model.edges import EdgeKind, edges_of
from buildgraph.starlark import values
from buildgraph.starlark.builtin import Builtin
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.functions import Function
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Object, type_name

_SCALAR_DEFAULTS = {
    "bool": False, "int": 0, "label": None, "nodep_label": None, "output": None, "string": "",
    "tristate": -1,
}  # fmt: skip
_CATALOGUE_ONLY = ("nodep_label", "nodep_label_list", "tristate")
_PARAMETERS = {
    "allow_empty", "allow_files", "allow_rules", "allow_single_file", "aspects", "cfg",
    "configurable", "default", "doc", "executable", "flags", "for_dependency_resolution",
    "mandatory", "materializer", "providers", "skip_validations", "values",
}  # fmt: skip


class Schema(Declaring):
    """What a function of `attr` gives."""

    type_name = "Attribute"

    def __init__(
        self, attribute: Attribute, choices: list[Value] | None = None, computed: Object = None
    ) -> None:
        self.attribute = attribute
        self.choices = choices
        self.computed = computed
        """A function that gives the default from other attributes."""

    def as_tool(self, name: str) -> list[Attribute]:
        return [self.attribute._replace(name=name)] if self.defaults else []


class BuildSetting(values.Value):
    type_name = "BuildSetting"

    def __init__(self, kind: str, *, flag: bool, repeatable: bool) -> None:
        self.kind = kind
        self.flag = flag
        self.repeatable = repeatable


def empty_value(kind: str) -> Value:
    return (
        [] if kind in ENTRY_TYPES else {} if kind in KEY_AND_VALUE_TYPES else _SCALAR_DEFAULTS[kind]
    )


def transition_file(cfg: Object) -> str:
    if isinstance(cfg, Opaque):
        return cfg.symbol.partition("%")[0]
    return cfg.definition if isinstance(cfg, Inert) else ""


def named_schemas(attrs: Object, function: str) -> dict[str, Schema]:
    """The `attrs` of a rule or a macro, without those that are opaque or None."""
    found = {}
    for name, schema in attrs.items() if type(attrs) is dict else ():
        if isinstance(name, str) and type(schema) is Schema:
            attribute = schema.attribute._replace(name=str(name))
            found[str(name)] = Schema(attribute, schema.choices, schema.computed)
        elif schema is not None and Opaque not in (type(name), type(schema)):
            raise StarlarkError(
                f"{function}(): 'attrs' holds attributes, not a {type_name(schema)}"
            )
    return found


def _attr_function(kind: str, *, modelled: bool) -> Builtin:
    def describe(thread: Thread, /, *args: Object, **given: Object) -> Schema:
        if len(args) > 2:
            raise StarlarkError(f"attr.{kind}(): too many positional arguments")
        for name in given.keys() - _PARAMETERS - ({"locations"} if modelled else set()):
            hint = suggestion(name, _PARAMETERS)
            raise StarlarkError(f"attr.{kind}() has no parameter '{name}'{hint}")
        default, cfg = given.get("default"), given.get("cfg")
        attribute = Attribute(
            "",
            kind,
            empty_value(kind),
            mandatory=bool(given.get("mandatory")),
            configurable=bool(given.get("configurable", not kind.startswith("output"))),
            tool=cfg in ("exec", "host") or (isinstance(cfg, Inert) and cfg.name == "exec"),
            transition=transition_file(cfg),
            modelled=modelled,
        )
        attribute = constrained(attribute, given)
        converter = evaluation(thread).evaluator.converter(calling_package(thread))
        if default is not None and not isinstance(default, Function | Inert):
            attribute = attribute._replace(default=converter.value(attribute, default))
        computed = default if type(default) is Function else None
        schema = Schema(attribute, _choices(converter, kind, given.get("values")), computed)
        if not modelled:
            host, named = evaluation(thread), attribute._replace(name="default")
            schema.defaults = [*edges_of(host.label, named, attribute.default, EdgeKind.DEFAULT)]
            schema.references, schema.tools = declare(thread, given), tools_in(given)
            host.references += schema.defaults
        return schema

    return Builtin(describe, kind)


def _choices(converter: Converter, kind: str, given: Object) -> list[Value] | None:
    known = isinstance(given, list | tuple | dict) and Opaque not in map(type, given)
    return [converter.plain(kind, choice) for choice in given] if known and given else None


def _setting_function(kind: str) -> Builtin:
    def describe(
        thread: Thread, *, flag: Object = 0, allow_multiple: Object = 0, repeatable: Object = 0
    ) -> BuildSetting:
        return BuildSetting(kind, flag=bool(flag), repeatable=bool(allow_multiple or repeatable))

    return Builtin(describe, kind)


def _cfg_function(name: str) -> Builtin:
    return Builtin(lambda thread, exec_group=None: Inert(name, "transition"), name)


_KINDS = (*_SCALAR_DEFAULTS, *ENTRY_TYPES, *KEY_AND_VALUE_TYPES)
CATALOGUE_ATTR = Namespace("attr", {k: _attr_function(k, modelled=True) for k in _KINDS})
MODULES = {
    "attr": Namespace(
        "attr",
        {k: _attr_function(k, modelled=False) for k in _KINDS if k not in _CATALOGUE_ONLY}
        | {f"dormant_{k}": _attr_function(k, modelled=False) for k in ("label", "label_list")},
    ),
    "config": Namespace(
        "config",
        {kind: _setting_function(kind) for kind in ("bool", "int", "string", "string_list")}
        | {"string_set": _setting_function("string_list")}
        | {name: _cfg_function(name) for name in ("exec", "none", "target")},
    ),
}
