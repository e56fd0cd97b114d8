"""Symbolic macros and finalizers, which Bazel has from version 8 on."""

from __future__ import annotations

from collections.abc import Sequence

from buildgraph.diagnostics import suggestion
from buildgraph.loading.bazel.builder import PackageBuilder, call_span
from buildgraph.loading.bazel.catalogue import NativeRule
from buildgraph.loading.bazel.context import builder_of, evaluation, require_bzl_file
from buildgraph.loading.bazel.conversion import to_starlark
from buildgraph.loading.bazel.guessing import guess_attribute
from buildgraph.loading.bazel.label import Label
from buildgraph.loading.bazel.macro_calls import MacroCall
from buildgraph.loading.bazel.rules import RuleFunction
from buildgraph.loading.bazel.schema import Schema, named_schemas
from buildgraph.loading.bazel.selects import Choice, Selector
from buildgraph.loading.labels import DEFAULT_CONDITION, PRIVATE, PUBLIC, name_of, package_of
from buildgraph.loading.model.attributes import Attribute
from buildgraph.loading.model.edges import EdgeKind, edges_of
from buildgraph.loading.model.targets import NAMING_RULE
from buildgraph.starlark.builtin import Builtins
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.functions import call
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Indeterminate, Object, Value, type_name

FUNCTIONS = Builtins()
_VISIBILITY = Attribute("visibility", "nodep_label_list", [], configurable=False)


class Macro(Value):
    type_name = "macro"

    def __init__(
        self,
        implementation: Object,
        attributes: dict[str, Attribute],
        package: str,
        *,
        finalizer: bool,
        partial: bool,
    ) -> None:
        self.name = ""
        self.implementation = implementation
        self.attributes = attributes
        self.package = package
        """Where it is defined, which is where its targets are taken to be, for visibility."""
        self.finalizer = finalizer
        self.partial = partial
        """Whether it inherits attributes that are not known."""

    def bound_to(self, name: str) -> None:
        self.name = self.name or name

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        builder = builder_of(thread, self.name or "a macro")
        if args or "name" not in kwargs:
            raise StarlarkError(f"{self.name}() takes keyword arguments only, and needs a 'name'")
        if isinstance(kwargs["name"], Indeterminate):
            builder.package.opaque = True
            return None
        name = self._claim_name(builder, builder.label(kwargs["name"]))
        handed: set[str] = set()
        visibility, callers, inherited = _visibility(builder, kwargs.pop("visibility", None))
        arguments = self._arguments(builder, kwargs, handed)
        arguments["visibility"] = [Label(label) for label in visibility]
        thread.freeze(arguments.values())
        own = MacroCall(
            name, self.package, self._users(thread, builder, handed), callers, inherited
        )
        if self.finalizer and builder.finalized is None:
            if builder.macros:
                raise StarlarkError("only a BUILD file or another finalizer can call a finalizer")
            calls = thread.calls[:]
            builder.finalizers.append(lambda: self._run_later(thread, own, arguments, calls))
        else:
            self._run(thread, own, arguments)
        return None

    def _claim_name(self, builder: PackageBuilder, label: str) -> str:
        name, outer = str(name_of(label)), builder.macros[-1] if builder.macros else None
        if outer and not outer.may_declare(name):
            raise StarlarkError(f"the macro '{outer.name}' cannot call one '{name}': {NAMING_RULE}")
        if label in builder.macro_names and (outer is None or outer.name != name):
            raise StarlarkError(f"the name '{name}' is taken by another macro")
        rule = builder.package.rules.get(label)
        if (rule and not rule.rule_class.opaque) or label in builder.package.declared:
            raise StarlarkError(f"the name '{name}' is taken by a target")
        builder.macro_names.add(label)
        return name

    def _users(
        self, thread: Thread, builder: PackageBuilder, handed: set[str]
    ) -> dict[str, list[str]]:
        """Whoever hands a label to a macro is the one that uses it."""
        package = builder.package
        outer = builder.macros[-1].users if builder.macros else {"": [package.id]}
        for label in () if builder.macros else sorted(handed):
            if package_of(label) == package.id:
                package.macro_inputs.setdefault(label, call_span(thread))
        own = [self.package, package.id] if self.finalizer else [self.package]
        return {"": own} | {label: outer.get(label) or outer[""] for label in handed}

    def _arguments(
        self, builder: PackageBuilder, kwargs: dict[str, Object], handed: set[str]
    ) -> dict[str, Object]:
        """Adds the labels of its public attributes, defaults too, to `handed`."""
        arguments = {"name": kwargs.pop("name")}
        for name, value in kwargs.items():
            if name not in self.attributes and self.partial:
                arguments[name] = value
                handed.update(_labels(*guess_attribute(builder, name, value)))
            elif name not in self.attributes or name.startswith("_"):
                hint = suggestion(name, self.attributes)
                raise StarlarkError(f"{self.name} has no attribute '{name}'{hint}")
        for name, attribute in self.attributes.items():
            given = kwargs.get(name)
            if given is None and attribute.mandatory:
                raise StarlarkError(f"{self.name} needs '{name}'")
            plain = (
                attribute.default if given is None else builder.converter.value(attribute, given)
            )
            handed.update(() if name.startswith("_") else _labels(attribute, plain))
            value = to_starlark(attribute.type, plain)
            is_plain = value is not None and not isinstance(value, Selector | Indeterminate)
            if is_plain and attribute.configurable:
                value = Selector([Choice({DEFAULT_CONDITION: value})])
            arguments[name] = value
        return arguments

    def _run(self, thread: Thread, own: MacroCall, arguments: dict[str, Object]) -> None:
        builder = builder_of(thread, self.name)
        builder.macros.append(own)
        try:
            result = call(thread, self.implementation, (), arguments)
        finally:
            builder.macros.pop()
        if result is not None and not isinstance(result, Indeterminate):
            raise StarlarkError(f"a symbolic macro may not return a {type_name(result)}")

    def _run_later(
        self, thread: Thread, own: MacroCall, arguments: dict[str, Object], calls: Object
    ) -> None:
        thread.calls[:] = calls
        try:
            self._run(thread, own, arguments)
        except StarlarkError as error:
            raise error.through(calls[0][0], f"in this call of {self.name}()") from None


def _visibility(builder: PackageBuilder, given: Object) -> tuple[list[str], list[str], list[str]]:
    """The entries that a macro gets; and of those its `callers`, and what it has `inherited`."""
    outer = builder.macros[-1] if builder.macros else None
    if given is not None:
        labels = builder.converter.value(_VISIBILITY, given)
    else:
        labels = None if outer else builder.package.defaults.get("default_visibility")
    labels = [label for label in labels if label != PRIVATE] if type(labels) is list else []
    labels = [label for label in labels if label == PUBLIC][:1] or list(dict.fromkeys(labels))
    here = f"{outer.package if outer else builder.package.id}:__pkg__"
    added = [] if PUBLIC in labels or here in labels else [here]
    if outer:
        return labels + added, outer.callers + added, outer.inherited
    return labels + added, added, labels if given is None else []


def _labels(attribute: Attribute, value: Object) -> list[str]:
    edges = edges_of("", attribute, value)
    return [edge.target for edge in edges if edge.kind is not EdgeKind.REFERENCE]


def _inherited(thread: Thread, source: Object) -> dict[str, Attribute] | None:
    """None if they are not known."""
    if isinstance(source, NativeRule):
        source = source.definition()
    if type(source) is Macro:
        attributes = source.attributes
    elif type(source) is RuleFunction or source == "common":
        catalogue = evaluation(thread).evaluator.catalogue
        schemas: dict[str, Schema] = getattr(source, "schemas", catalogue.shared_attributes())
        attributes = {name: schema.attribute for name, schema in schemas.items()}
    else:
        return {} if source is None else None
    return {
        name: attribute._replace(default=None)
        for name, attribute in attributes.items()
        if name != "visibility" and not name.startswith(("_", "$", "generator_"))
    }


@FUNCTIONS.add
def macro(
    thread: Thread,
    implementation: Object,
    *,
    attrs: Object = None,
    inherit_attrs: Object = None,
    finalizer: Object = False,
    doc: Object = None,
) -> Macro:
    require_bzl_file(thread, "macro")
    inherited = _inherited(thread, inherit_attrs)
    redefined = attrs if type(attrs) is dict else {}
    attributes = {name: a for name, a in (inherited or {}).items() if name not in redefined}
    attributes |= {name: s.attribute for name, s in named_schemas(attrs, "macro").items()}
    partial = inherited is None or getattr(inherit_attrs, "partial", False)
    partial |= any(isinstance(value, Indeterminate) for value in (attrs, *redefined.values()))
    package = package_of(evaluation(thread).label)
    return Macro(implementation, attributes, package, finalizer=bool(finalizer), partial=partial)
