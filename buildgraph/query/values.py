"""Attributes as Bazel's query shows them: their names, their values, and the text of those."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, product
from math import prod

from buildgraph.loading.labels import DEFAULT_CONDITION, PRIVATE, PUBLIC, in_label_order
from buildgraph.loading.model.attributes import (
    LABEL_TYPES,
    Branches,
    Select,
    Unknown,
    Value,
    known_items,
    plain_values,
)
from buildgraph.loading.model.targets import MACRO_CALLERS, Rule

MOST_COMBINATIONS = 20_000

_STATIC_ON_WINDOWS = Select((Branches({"@platforms//os:windows": True, DEFAULT_CONDITION: False}),))
_UNORDERED = {
    *("features", "tags", "transitive_configs", "visibility", "$implicit_tests"),
    *[("cc_library", "hdrs"), ("cc_library", "textual_hdrs"), ("test_suite", "tests")],
}
"""The lists that Bazel sorts: those of any rule, and those of one built-in rule."""


def shown_name(name: str) -> str:
    """Bazel shows a private attribute with `$` for its underscore."""
    return "$" + name[1:] if name.startswith("_") else name


def stored_name(rule: Rule, shown: str) -> str | None:
    """The reverse of `shown_name`; None if the rule has no such attribute."""
    attributes = rule.rule_class.attributes
    if shown.startswith("$") and shown not in attributes:
        shown = "_" + shown[1:]
    elif shown.startswith("_"):
        return None
    return shown if shown in attributes or shown == "name" else None


def type_of(rule: Rule, name: str) -> str:
    return "string" if name == "name" else rule.rule_class.attributes[name].type


def shown_value(rule: Rule, name: str) -> Value:
    built_in = "" if rule.rule_class.definition else rule.rule_class.kind
    if name == "visibility" and (callers := rule.defaults.get(MACRO_CALLERS)):
        return in_label_order([*known_items(rule.value(name)), *callers])
    if name not in rule.attrs:
        return _shown_default(rule, name, built_in)
    value = rule.attrs[name]
    if name == "visibility" and not value:
        return [PRIVATE]
    if type(value) is list and (name in _UNORDERED or (built_in, name) in _UNORDERED):
        return in_label_order(value) if type_of(rule, name) in LABEL_TYPES else sorted(value)
    return value


def _shown_default(rule: Rule, name: str, built_in: str) -> Value:
    value = rule.value(name)
    match name:
        case "visibility":
            return [PUBLIC] if built_in == "config_setting" else value or [PRIVATE]
        case "deprecation":
            return value or None
        case "features":
            return []  # Those of the package are shown apart.
        case "linkstatic" if built_in == "cc_test":
            return _STATIC_ON_WINDOWS
    return value or (["none"] if type_of(rule, name) == "license" else value)


def is_manual(rule: Rule) -> bool:
    return "manual" in known_items(rule.value("tags"))


def passes_filters(filters: Sequence[str], traits: Collection[str]) -> bool:
    """Whether it has none of the traits after a `-`, and one of the others if there are any."""
    wanted = [each.removeprefix("+") for each in filters if not each.startswith("-")]
    if any(each[1:] in traits for each in filters if each.startswith("-")):
        return False
    return not wanted or any(each in traits for each in wanted)


def flattened(value: Value, attribute_type: str = "") -> Value:
    """All the branches of a list or a dict together; None for a scalar that has several."""
    if type(value) is not Select:
        return value
    parts = [part for part in plain_values(value) if part is not None]
    guessed = [label for part in value.parts if type(part) is Unknown for label in part.labels]
    if parts and all(isinstance(part, dict) for part in parts):
        return {key: item for part in parts for key, item in part.items()}
    if parts and all(isinstance(part, list) for part in parts):
        items = list(chain(*parts, guessed))
        return list(dict.fromkeys(items)) if attribute_type == "label_list" else items
    is_settled = not any(
        type(part) is Unknown or (type(part) is Branches and len(part.choices) > 1)
        for part in value.parts
    )
    return _sum(parts) if is_settled else None


class Alternatives:
    """The values that an attribute can take. Two `select()`s with the same keys take one branch."""

    def __init__(self, value: Value, default: Value) -> None:
        self._parts = value.parts if type(value) is Select else (value,)
        self._default = default
        selects = (part for part in self._parts if type(part) is Branches)
        self._key_sets = {frozenset(part.choices): list(part.choices) for part in selects}
        self.complete = prod(map(len, self._key_sets)) <= MOST_COMBINATIONS
        """Otherwise every branch is tried, but not in every combination with the others."""

    def __iter__(self) -> Iterator[Value]:
        key_lists = list(self._key_sets.values())
        for keys in product(*key_lists) if self.complete else _one_branch_at_a_time(key_lists):
            taken = dict(zip(self._key_sets, keys, strict=True))
            yield _sum([self._branch(part, taken) for part in self._parts])

    def _branch(self, part: Value, taken: dict[frozenset[str], str]) -> Value:
        if type(part) is Unknown:
            return list(part.labels) or None
        if type(part) is not Branches:
            return part
        branch = part.choices[taken[frozenset(part.choices)]]
        return self._default if branch is None else flattened(branch)


def _sum(parts: list[Value]) -> Value:
    parts = [part for part in parts if part is not None]
    total: Value = parts[0] if parts else None
    for part in parts[1:]:
        if isinstance(total, dict) and isinstance(part, dict):
            total = total | part
        elif isinstance(part, str if isinstance(total, str) else type(total)):
            total = total + part
    return total


def _one_branch_at_a_time(key_lists: list[list[str]]) -> Iterator[tuple[str, ...]]:
    for usual in [keys[0] for keys in key_lists], [keys[-1] for keys in key_lists]:
        for index, keys in enumerate(key_lists):
            yield from ((*usual[:index], key, *usual[index + 1 :]) for key in keys)


def java_text(value: Value) -> str:
    """What `attr()` matches against."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}={java_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(java_text, value)) + "]"
    return str(int(value) if isinstance(value, bool) else value)


def respelt(value: Value, attribute_type: str, spell: Callable[[str], str]) -> Value:
    """A value with each of its labels, and each key of a `select()`, spelt anew."""
    if type(value) is Select:
        return Select(tuple(respelt(part, attribute_type, spell) for part in value.parts))
    if type(value) is Branches:
        choices = {spell(k): respelt(v, attribute_type, spell) for k, v in value.choices.items()}
        return value._replace(choices=choices)
    if attribute_type not in LABEL_TYPES or not isinstance(value, str | list | dict):
        return value
    if isinstance(value, str):
        return spell(value)
    if isinstance(value, list):
        return list(map(spell, value))
    if attribute_type == "label_keyed_string_dict":
        return {spell(key): item for key, item in value.items()}
    return {key: respelt(item, "label_list", spell) for key, item in value.items()}
