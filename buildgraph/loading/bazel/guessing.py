"""Guesses the attributes of a rule whose definition is not on disk, from what it is given."""

from __future__ import annotations

import re
from collections.abc import Sequence

from buildgraph.loading.bazel.builder import NameTakenError, PackageBuilder
from buildgraph.loading.bazel.context import evaluation
from buildgraph.loading.bazel.opaque import Opaque, is_label_like, possible_labels
from buildgraph.loading.bazel.schema import empty_value
from buildgraph.loading.model.attributes import Attribute, RuleClass, Select, Unknown, Value
from buildgraph.starlark.errors import LimitError, StarlarkError
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Object, to_unicode

_holds_labels = re.compile(
    r"(\w+_)?(srcs?|hdrs|deps?|data|tools|exports|embed|embedsrcs|protos|resources|plugins|actual)"
    r"|main|crate|crate_root|entry_point|tests|targets"
).fullmatch
_holds_text = re.compile(r"(\w+_)?(\w*opts|args|cmd|defines|doc|env|flags|outs?|tags)").fullmatch
_TYPES_WITH_LABELS = ("label_list", "label", "label_keyed_string_dict", "string_keyed_label_dict")
_OTHER_TYPES = ("string_list", "string", "int", "bool", "string_dict", "string_list_dict")


def guess_attribute(builder: PackageBuilder, name: str, value: Object) -> tuple[Attribute, Value]:
    """The first type that the value fits, and the value as that type."""
    converter = builder.converter
    candidates = [] if _holds_text(name) else possible_labels([value], converter.spend)
    labels = [candidate for candidate in candidates if is_label_like(candidate)]
    in_branches = possible_labels(_branches(value), converter.spend)
    are_labels = (
        _holds_labels(name)
        or (labels and any(map(is_label_like, in_branches)))
        or (not _holds_text(name) and _names_a_file(builder, [*_branches(value), *in_branches]))
    )
    dicts = [each for each in _branches(value) if type(each) is dict]
    for kind in (*_TYPES_WITH_LABELS, *_OTHER_TYPES) if are_labels else _OTHER_TYPES:
        attribute = Attribute(name, kind, empty_value(kind))
        if dicts and kind in _TYPES_WITH_LABELS:
            sides = {
                "label_keyed_string_dict": [key for each in dicts for key in each],
                "string_keyed_label_dict": [entry for each in dicts for entry in each.values()],
            }
            if not any(map(is_label_like, sides.get(kind, ()))):
                continue
        elif dicts and kind == "string_list":
            continue
        if are_labels and labels and kind in _OTHER_TYPES:
            break
        try:
            return attribute, converter.value(attribute, value)
        except LimitError:
            raise
        except StarlarkError:
            continue
    return Attribute(name, "string", ""), Select((Unknown(name, converter.valid_labels(labels)),))


def _names_a_file(builder: PackageBuilder, values: list[Object]) -> bool:
    names = (to_unicode(value) for value in values if isinstance(value, str))
    return any("." in name and builder.has_file(name) for name in names)


def _branches(value: Object) -> list[Object]:
    """What a value holds, without the keys of its `select()`s."""
    parts = getattr(value, "parts", [value])
    return [
        x
        for part in parts
        for x in (part.branches.values() if hasattr(part, "branches") else [part])
    ]


def declare_opaque(
    thread: Thread, builder: PackageBuilder, symbol: Opaque, kwargs: dict[str, Object]
) -> None:
    builder.package.opaque = True
    thread.spend(400 + 100 * len(kwargs))
    try:
        label = builder.label(kwargs["name"])
    except StarlarkError:
        return
    is_test = symbol.name.endswith("_test")
    shared = evaluation(thread).evaluator.catalogue.shared_attributes(test=is_test)
    attributes = {name: schema.attribute for name, schema in shared.items()}
    attrs = {}
    for name, value in kwargs.items():
        if name == "name" or value is None:
            continue
        try:
            attrs[name] = builder.converter.value(attributes[name], value)
        except LimitError:
            raise
        except (KeyError, StarlarkError):
            attributes[name], attrs[name] = guess_attribute(builder, name, value)
    definition = symbol.symbol.partition("%")[0]
    rule_class = RuleClass(symbol.name, attributes, definition, test=is_test, opaque=True)
    builder.add_opaque(builder.new_rule(thread, label, rule_class, attrs))


def take_as_opaque(
    thread: Thread,
    error: StarlarkError,
    module: str,
    name: str,
    args: Sequence[Object],
    kwargs: dict[str, Object],
) -> Object:
    """What fails after a guess may well work in Bazel, so it is opaque and no fault."""
    if isinstance(error, LimitError | NameTakenError):
        raise error
    return Opaque(f"{module}%{name}").call(thread, args, kwargs)
