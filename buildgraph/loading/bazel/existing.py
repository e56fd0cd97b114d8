"""`existing_rule()` and `existing_rules()`."""

from __future__ import annotations

from itertools import islice

from buildgraph.loading.bazel.context import builder_of
from buildgraph.loading.bazel.conversion import to_starlark
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.starlark.builtin import Builtins
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.origins import with_origin_of
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Object, from_unicode

FUNCTIONS = Builtins()


def _visible_rules(thread: Thread, function: str) -> dict[str, Rule]:
    builder = builder_of(thread, function)
    if builder.macros and builder.finalized is None:
        raise StarlarkError(f"of symbolic macros, only a finalizer can call {function}()")
    return builder.package.rules if builder.finalized is None else builder.finalized


def _described(rule: Rule) -> dict[str, Object]:
    def spelling(label: str) -> str:
        is_near = package_of(label) == package_of(rule.label)
        return with_origin_of(label, from_unicode(":" + name_of(label) if is_near else label))

    found: dict[str, Object] = {
        "name": with_origin_of(rule.label, from_unicode(name_of(rule.label))),
        "kind": rule.rule_class.kind,
    }
    for name, attribute in rule.rule_class.attributes.items():
        value = rule.value(name)
        if value is not None and name[0] not in "_$" and name not in found:
            value = sorted(value) if name == "tags" and type(value) is list else value
            found[name] = to_starlark(attribute.type, value, spelling, tuple)
    return found


@FUNCTIONS.add
def existing_rule(thread: Thread, name: str) -> Object:
    builder = builder_of(thread, "existing_rule")
    label = f"{builder.package.id}:{builder.converter.string(name)}"
    rule = _visible_rules(thread, "existing_rule").get(label)
    thread.spend(400)
    return _described(rule) if rule else None


@FUNCTIONS.add
def existing_rules(thread: Thread) -> Object:
    rules = _visible_rules(thread, "existing_rules")
    described = builder_of(thread, "existing_rules").described
    for rule in islice(rules.values(), len(described), None):
        thread.spend(400)
        described[with_origin_of(rule.label, from_unicode(name_of(rule.label)))] = _described(rule)
    thread.spend(len(described) // 16)  # A dict is slower to copy than a list.
    return dict(described)
