"""`rule()`, and what calling its result does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from buildgraph.diagnostics import suggestion
from buildgraph.loading.bazel.analysis import declare, tools_in
from buildgraph.loading.bazel.builder import PackageBuilder, diagnostic_at_call
from buildgraph.loading.bazel.constraints import provider_names
from buildgraph.loading.bazel.context import builder_of, evaluation, require_bzl_file
from buildgraph.loading.bazel.conversion import to_starlark
from buildgraph.loading.bazel.guessing import guess_attribute
from buildgraph.loading.bazel.opaque import Opaque
from buildgraph.loading.bazel.outputs import called_with_attributes, implicit_outputs
from buildgraph.loading.bazel.schema import BuildSetting, Schema, named_schemas, transition_file
from buildgraph.loading.labels import PRIVATE, PUBLIC, name_of, package_of
from buildgraph.loading.model import attributes
from buildgraph.loading.model.attributes import (
    OUTPUT_TYPES,
    Attribute,
    RuleClass,
    Select,
    plain_values,
)
from buildgraph.loading.model.edges import edges_of
from buildgraph.loading.model.targets import Rule
from buildgraph.starlark.builtin import Builtins
from buildgraph.starlark.errors import LimitError, StarlarkError
from buildgraph.starlark.functions import call
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Indeterminate, Object, Value
from buildgraph.tuples import new_tuple

FUNCTIONS = Builtins()
_REDEFINABLE = {
    "aspect_hints", "distribs", "exec_group_compatible_with", "licenses", "package_metadata",
}  # fmt: skip
"""Attributes that only the native rules have, or not every release of Bazel."""


class RuleFunction(Value):
    type_name = "rule"

    def __init__(
        self,
        rule_class: RuleClass,
        schemas: dict[str, Schema],
        outputs: Object,
        initializers: list[tuple[Object, set[str]]],
        *,
        partial: bool,
    ) -> None:
        self.name = ""
        self.rule_class = rule_class
        self.schemas = schemas
        self.outputs = outputs
        self.initializers = initializers
        """Its own and then its parents', each with the attributes that it is given."""
        self.partial = partial
        """Whether it may have attributes that are not listed, as a stand-in's rule may."""

    def bound_to(self, name: str) -> None:
        if self.name:
            return
        if self.rule_class.definition and self.rule_class.test != name.endswith("_test"):
            raise StarlarkError("the name of a rule ends in _test exactly when it has test = True")
        self.name = name
        self.rule_class = self.rule_class._replace(kind=name)

    def show(self, inner: Callable[[Object], str]) -> str:
        return f"<rule {self.name}>"

    @cached_property
    def _public(self) -> dict[str, Attribute]:
        return {k: v for k, v in self.rule_class.attributes.items() if k[0] not in "_$"}

    @cached_property
    def _default_labels(self) -> set[str]:
        described = self.rule_class.attributes.values()
        defaults = (edge for a in described for edge in edges_of("", a, a.default))
        return {edge.target for edge in (*defaults, *self.rule_class.references)}

    @cached_property
    def _special(self) -> list[Schema]:
        """The few attributes that take more than converting their value."""
        return [
            schema
            for schema in self.schemas.values()
            if schema.attribute.mandatory or schema.attribute.type in OUTPUT_TYPES
            or schema.choices or schema.computed
        ]  # fmt: skip

    def call(self, thread: Thread, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        builder = builder_of(thread, self.name or "a rule")
        if not self.name:
            raise StarlarkError("a rule must be assigned to a global of a .bzl file to be called")
        if args:
            raise StarlarkError(f"{self.name}() takes keyword arguments only")
        if "name" not in kwargs:
            raise StarlarkError(f"{self.name}() is missing its 'name'")
        if isinstance(kwargs["name"], Indeterminate):
            builder.package.opaque = True
            return None
        thread.spend(120 + 10 * len(kwargs))
        for initializer, given in self.initializers:
            kwargs |= self._initialized(thread, builder, initializer, given, kwargs)
        label = builder.label(kwargs.pop("name"))
        rule_class, attrs = self._converted(thread, builder, label, kwargs)
        rule = builder.new_rule(thread, label, rule_class, attrs)
        if self._special or self.outputs:
            rule = self._completed(thread, builder, rule, kwargs)
        builder.default_labels |= self._default_labels
        builder.add_rule(rule)
        return None

    def _initialized(
        self,
        thread: Thread,
        builder: PackageBuilder,
        initializer: Object,
        given: set[str],
        kwargs: dict[str, Object],
    ) -> dict[str, Object]:
        arguments = {"name": kwargs["name"]}
        for name, value in kwargs.items():
            if name in given and value is not None:
                attribute = self.rule_class.attributes[name]
                if self.rule_class.definition:
                    value = to_starlark(attribute.type, builder.converter.value(attribute, value))
                arguments[name] = value
        result = call(thread, initializer, (), arguments)
        if result is None or isinstance(result, Indeterminate):
            return {}
        if type(result) is not dict or not all(isinstance(name, str) for name in result):
            raise StarlarkError("an initializer must return a dict of attributes")
        return result

    def _converted(
        self, thread: Thread, builder: PackageBuilder, label: str, kwargs: dict[str, Object]
    ) -> tuple[RuleClass, dict[str, attributes.Value]]:
        rule_class, public, converter, attrs = self.rule_class, self._public, builder.converter, {}
        for name, given in kwargs.items():
            attribute = public.get(name)
            if attribute is None and self.initializers:
                attribute = rule_class.attributes.get(name)
            if attribute is None and not self.partial:
                hint = suggestion(name, public)
                builder.report(thread, f"{label}: {self.name} has no attribute '{name}'{hint}")
            elif given is None:
                continue
            elif attribute is None:
                attribute, attrs[name] = guess_attribute(builder, name, given)
                rule_class = rule_class._replace(
                    attributes=rule_class.attributes | {name: attribute}
                )
            else:
                try:
                    value = attrs[name] = converter.value(attribute, given)
                    if attribute.type == "label_list":
                        if type(value) is not list or len(set(value)) < len(value):
                            _note_repeats(thread, builder, value, name)
                    elif name == "visibility":
                        check_visibility(value)
                except LimitError:
                    raise
                except StarlarkError as error:
                    builder.report(thread, f"{label}: '{name}' of {self.name}: {error}")
        return rule_class, attrs

    def _completed(
        self, thread: Thread, builder: PackageBuilder, rule: Rule, kwargs: dict[str, Object]
    ) -> Rule:
        outputs: list[str] = []
        for schema in self._special:
            attribute = schema.attribute
            if attribute.name in rule.attrs:
                values = [v for v in plain_values(rule.attrs[attribute.name]) if v is not None]
                if attribute.type in OUTPUT_TYPES:
                    outputs += [x for v in values for x in (v if type(v) is list else [v])]
                    builder.package.opaque |= type(rule.attrs[attribute.name]) is Select
                elif schema.choices and (wrong := [v for v in values if v not in schema.choices]):
                    choices = ", ".join(map(repr, schema.choices))
                    message = f"'{attribute.name}' must be one of {choices}, not {wrong[0]!r}"
                    builder.report(thread, f"{rule.label}: {message}")
            elif attribute.mandatory and kwargs.get(attribute.name) is None and not thread.guesses:
                builder.report(thread, f"{rule.label}: {self.name} needs '{attribute.name}'")
            elif schema.computed:
                value = called_with_attributes(thread, schema.computed, rule)
                if value is not None:
                    computed = builder.computed_defaults.setdefault(rule.label, {})
                    computed[attribute.name] = builder.converter.value(attribute, value)
        for output in outputs:
            if package_of(output) != builder.package.id:
                raise StarlarkError(f"the output '{output}' is not in this package")
        if outputs and (both := set(outputs).intersection(rule.dependencies())):
            raise StarlarkError(f"'{name_of(min(both))}' is both an input and an output")
        if self.outputs:
            prefix = builder.package.id + ":"
            outputs += [prefix + name for name in implicit_outputs(thread, self.outputs, rule)]
        return new_tuple(Rule, (*rule[:4], tuple(outputs), *rule[5:])) if outputs else rule


def _note_repeats(
    thread: Thread, builder: PackageBuilder, value: attributes.Value, name: str
) -> None:
    for labels in plain_values(value):
        if labels and len(set(labels)) < len(labels):
            repeated = Counter[str](labels).most_common(1)[0][0]
            message = f"the label '{repeated}' is duplicated in '{name}'"
            builder.package.repeats.append(diagnostic_at_call(thread, message))


def check_visibility(labels: attributes.Value) -> None:
    for label in labels if type(labels) is list else ():
        is_special = label.startswith("//visibility:") and name_of(label)[:2] != "__"
        if is_special and label not in (PUBLIC, PRIVATE):
            raise StarlarkError(f"'{label}' is no visibility{suggestion(label, [PUBLIC, PRIVATE])}")


@FUNCTIONS.add
def rule(
    thread: Thread,
    implementation: Object = None,
    *,
    test: Object = False,
    attrs: Object = None,
    outputs: Object = None,
    executable: Object = False,
    build_setting: Object = None,
    cfg: Object = None,
    analysis_test: Object = False,
    initializer: Object = None,
    parent: Object = None,
    without: Object = (),
    **for_analysis: Object,
) -> RuleFunction:
    if not analysis_test:
        require_bzl_file(thread, "rule")
    host = evaluation(thread)
    definition = "" if host.evaluator.catalogue.holds(host.label) else host.label
    base = parent if type(parent) is RuleFunction else None
    test = bool(test or analysis_test or (base and base.rule_class.test))
    executable = bool(executable or test or (base and base.rule_class.executable))
    shared = host.evaluator.catalogue.shared_attributes(test=test, executable=executable)
    own = named_schemas(attrs, "rule")
    is_stand_in = host.evaluator.is_stand_in(host.label)
    if definition and not is_stand_in:
        for name in own.keys() & {"name", *shared} - _REDEFINABLE:
            raise StarlarkError(f"rule(): every rule has the attribute '{name}' already")
    schemas = {name: s for name, s in shared.items() if name not in without}
    schemas |= (base.schemas if base else {}) | own
    inherited = base.rule_class if base else RuleClass("", {})
    parts = {**for_analysis, "attrs": attrs}
    rule_class = RuleClass(
        "", {}, definition, test, executable,
        transition=transition_file(cfg),
        references=(*inherited.references, *declare(thread, {**parts, "cfg": cfg})),
        tools=(*inherited.tools, *tools_in(parts)),
    )  # fmt: skip
    if "provides" in for_analysis and (is_stand_in or not definition):
        rule_class = rule_class._replace(provides=provider_names(for_analysis["provides"]))
    if type(build_setting) is BuildSetting:
        default = Attribute("build_setting_default", build_setting.kind, None, True, False)
        texts = (Attribute(name, "string", "") for name in ("help", "scope"))
        for attribute in (default, *texts):
            schemas.setdefault(attribute.name, Schema(attribute))
        rule_class = rule_class._replace(
            build_setting=build_setting.kind,
            flag=build_setting.flag,
            repeatable=build_setting.repeatable,
        )
    rule_class.attributes.update((name, schema.attribute) for name, schema in schemas.items())
    initializers = base.initializers if base else []
    if initializer is not None:
        initializers = [(initializer, schemas.keys() - shared.keys()), *initializers]
    unknown = [attrs, parent, build_setting, *(attrs.values() if type(attrs) is dict else ())]
    partial = is_stand_in or thread.guesses > 0 or Opaque in map(type, unknown)
    partial |= parent is not None and (base is None or base.partial)
    outputs = outputs if outputs is not None or base is None else base.outputs
    return RuleFunction(rule_class, schemas, outputs, initializers, partial=partial)


@FUNCTIONS.add
def materializer_rule(
    thread: Thread,
    *,
    implementation: Object,
    attrs: Object = None,
    doc: Object = None,
    allow_real_deps: Object = False,
) -> RuleFunction:
    """Which of its dependencies it hands on is known only in analysis, so all of them count."""
    return rule(thread, implementation, attrs=attrs)
