"""What a rule's definition computes from its other attributes: implicit outputs and defaults."""

from __future__ import annotations

import itertools
import math
import posixpath
import re

from buildgraph.loading.bazel.conversion import to_starlark
from buildgraph.loading.labels import name_of
from buildgraph.loading.model.attributes import LABEL_TYPES, Select, Value, plain_values
from buildgraph.loading.model.targets import Rule
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.functions import Function
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Indeterminate, Object, to_unicode

_PLACEHOLDER = re.compile(r"%\{([^}]*)\}")


def called_with_attributes(thread: Thread, function: Function, rule: Rule) -> Object:
    """Call a function whose parameters name attributes. A `select()` gives its first branch."""
    arguments = {}
    for name in function.code.names:
        attribute = rule.rule_class.attributes.get(name)
        if attribute is None and name != "name":
            raise StarlarkError(f"{function.name}() names '{name}', which is no attribute")
        value = next((v for v in plain_values(rule.value(name)) if v is not None), None)
        arguments[name] = to_starlark(attribute.type if attribute else "string", value)
    return function.call(thread, (), arguments)


def implicit_outputs(thread: Thread, templates: Object, rule: Rule) -> list[str]:
    """The names that the `outputs` of a rule's definition give this rule."""
    if type(templates) is Function:
        templates = called_with_attributes(thread, templates, rule)
    if isinstance(templates, Indeterminate):
        thread.guesses += 1
        return []
    if type(templates) is not dict or not all(isinstance(t, str) for t in templates.values()):
        raise StarlarkError("the 'outputs' of a rule must be a dict of strings")
    names: list[str] = []
    for template in templates.values():
        if "%" not in (rest := template.replace("%{name}", "")) and rest.isascii():  # As most are.
            names.append(template.replace("%{name}", name_of(rule.label)))
            continue
        pieces = _PLACEHOLDER.split(to_unicode(template))
        options = [_fillings(rule, piece) if i % 2 else [piece] for i, piece in enumerate(pieces)]
        thread.spend(math.prod(map(len, options)))
        names += map("".join, itertools.product(*options))
    return names


def _fillings(rule: Rule, placeholder: str) -> list[str]:
    name = rule.value("name")
    if placeholder == "name":
        return [name]
    if placeholder == "basename":
        return [posixpath.basename(name)]
    if placeholder == "dirname":
        return [name[: name.rfind("/") + 1]]
    attribute = rule.rule_class.attributes.get(placeholder)
    value: Value = rule.value(placeholder)
    if attribute is None or type(value) is Select:
        raise StarlarkError(f"an output's name cannot be made from '%{{{placeholder}}}'")
    entries = value if type(value) is list else [] if value is None else [value]
    if attribute.type in LABEL_TYPES and not attribute.type.startswith("output"):
        return [posixpath.splitext(name_of(label))[0] for label in entries]
    return [name_of(x) if attribute.type.startswith("output") else str(x) for x in entries]
