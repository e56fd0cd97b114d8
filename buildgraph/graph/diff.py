"""How two states of a workspace differ: targets that came or went, and attributes that changed.

Everything that a package declares is a `Subject`, with a kind and named values. That covers
rules, package groups, exported and generated files, and the package itself, whose values are the
arguments of `package()` and whose name is its id. A source file that is a target only because a
rule names it is no subject.

Values are compared by meaning. An attribute that is left out equals its default, and the way in
which a sum of lists is split makes no difference. A changed default of a package is reported once,
for the package, and not for each rule that inherits it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.loading.model.attributes import (
    PACKAGE_ARGUMENTS,
    Branches,
    RuleClass,
    Select,
    Unknown,
    Value,
)
from buildgraph.loading.model.targets import GeneratedFile, Package, PackageGroup, Rule, SourceFile

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

Subject = Package | Rule | PackageGroup | SourceFile | GeneratedFile

KIND = "$kind"
"""The name under which a subject's kind, such as `cc_library rule`, counts among its values."""

_OTHER_TYPES = {"includes": "label_list", "visibility": "nodep_label_list", "rule": "label"}
_PACKAGE_ONLY = ("features", "licenses")
_MOST_COMPARED = 1000
_compared_classes: dict[tuple[int, int], tuple[bool, RuleClass, RuleClass]] = {}
"""An entry holds its two classes, so that no other can take their ids."""


class ValueChange(NamedTuple):
    subject: str
    """A label, or the id of a package for an argument of `package()`."""
    attribute: str
    before: Value
    after: Value


class GraphDiff(NamedTuple):
    added: dict[str, Subject]
    removed: dict[str, Subject]
    changed: list[ValueChange]

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.changed)


def diff_workspaces(before: Workspace, after: Workspace, package_ids: Iterable[str]) -> GraphDiff:
    """The differences in these packages, each of which may be missing from either side."""
    ids = list(package_ids)
    return diff_subjects(subjects_of(existing(before, ids)), subjects_of(existing(after, ids)))


def diff_subjects(before: Mapping[str, Subject], after: Mapping[str, Subject]) -> GraphDiff:
    changed = [
        change
        for name, subject in before.items()
        if name in after
        for change in value_changes(name, subject, after[name])
    ]
    added = {name: subject for name, subject in after.items() if name not in before}
    removed = {name: subject for name, subject in before.items() if name not in after}
    return GraphDiff(added, removed, changed)


def existing(workspace: Workspace, package_ids: Iterable[str]) -> list[Package]:
    packages = workspace.packages(filter(workspace.has_package, package_ids))
    return [package for package in packages if package.build_file]


def subjects_of(packages: Iterable[Package]) -> dict[str, Subject]:
    subjects: dict[str, Subject] = {}
    for package in packages:
        subjects[package.id] = package
        subjects.update(package.rules)
        subjects.update(package.declared)
    return subjects


def same_class(old: RuleClass, new: RuleClass) -> bool:
    """Thousands of rules share a pair of classes, each with dozens of attributes to compare."""
    key = id(old), id(new)
    if not (known := _compared_classes.get(key)):
        if len(_compared_classes) > _MOST_COMPARED:
            _compared_classes.clear()
        known = _compared_classes[key] = old == new, old, new
    return known[0]


def same_call(old: Rule, new: Rule) -> bool:
    """Whether two rules have the same class, attributes and defaults."""
    return old[2:4] == new[2:4] and same_class(old.rule_class, new.rule_class)


def differs_only_in_visibility(old: Rule, new: Rule) -> bool:
    def split(rule: Rule) -> tuple[Value, Value]:
        attrs, defaults = dict(rule.attrs), dict(rule.defaults)
        visibility = attrs.pop("visibility", None), defaults.pop("default_visibility", None)
        return visibility, (rule.label, attrs, defaults, rule.outputs)

    (had, was), (has, now) = split(old), split(new)
    return had != has and was == now and same_class(old.rule_class, new.rule_class)


def value_changes(name: str, before: Subject, after: Subject) -> Iterator[ValueChange]:
    if isinstance(before, Rule) and isinstance(after, Rule) and same_call(before, after):
        return
    for attribute in names_to_compare(before, after):
        old, new = value_of(before, attribute), value_of(after, attribute)
        if not same_value(old, new):
            yield ValueChange(name, attribute, old, new)


def names_to_compare(before: Subject, after: Subject) -> Iterable[str]:
    names = {KIND: None, **stated_values(before), **stated_values(after)}
    if isinstance(before, Rule) and isinstance(after, Rule):
        old, new = before.rule_class.attributes, after.rule_class.attributes
        if not same_class(before.rule_class, after.rule_class):
            names |= {name: None for name in old if name in new and old[name] != new[name]}
        for name in (*before.defaults, *after.defaults):
            if name in old and name in new and name not in _PACKAGE_ONLY:
                names[name] = None
    return names.keys()


def stated_values(subject: Subject) -> Mapping[str, Value]:
    """The values that a subject's call gives it."""
    if isinstance(subject, Rule):
        return subject.attrs
    if isinstance(subject, Package):
        return subject.defaults
    if isinstance(subject, PackageGroup):
        return {"packages": subject.packages, "includes": subject.includes}
    if isinstance(subject, SourceFile):
        return {"visibility": subject.visibility}
    return {"rule": subject.rule}


def value_of(subject: Subject, attribute: str) -> Value:
    """A value as stated, or else the default that is in effect."""
    if attribute == KIND:
        return "package" if isinstance(subject, Package) else subject.kind
    if isinstance(subject, Rule):
        return subject.value(attribute)
    return stated_values(subject).get(attribute)


def is_implied(attribute: str, before: Subject, after: Subject) -> bool:
    """Whether a rule has this value from its class or from Bazel, and not from its call."""
    if not isinstance(after, Rule) or attribute == KIND:
        return False
    is_stated = attribute in stated_values(before) or attribute in after.attrs
    return attribute.startswith("$") or not is_stated


def type_of(subject: Subject, attribute: str) -> str:
    """The type of an attribute, as in `Attribute.type`; empty if it holds no labels or strings."""
    if isinstance(subject, Rule):
        found = subject.rule_class.attributes.get(attribute)
        return found.type if found else ""
    return (PACKAGE_ARGUMENTS if isinstance(subject, Package) else _OTHER_TYPES).get(attribute, "")


def same_value(first: Value, second: Value, *, ordered: bool = True) -> bool:
    """Whether two values are equal in every branch. Unless `ordered`, lists are multisets."""
    return bool(first == second or _normal(first, ordered) == _normal(second, ordered))


def _normal(value: Value, ordered: bool) -> Value:
    if type(value) is Select:
        return _normal_sum(value, ordered)
    if isinstance(value, dict):
        return {key: _normal(entry, ordered) for key, entry in value.items()}
    if isinstance(value, list) and not ordered:
        return sorted(value, key=str)
    return value


def _normal_sum(value: Select, ordered: bool) -> Value:
    """A sum with its plain parts joined: neighbours only, unless the order does not count."""
    parts: list[Value] = []
    plain_at: int | None = None
    for part in _flat_parts(value):
        if type(part) is Branches:
            choices = {key: _normal(branch, ordered) for key, branch in part.choices.items()}
            parts.append(Branches(choices, part.no_match_error))
        elif type(part) is Unknown:
            parts.append(part if ordered else Unknown(part.symbol, tuple(sorted(part.labels))))
        elif plain_at is not None and (plain_at == len(parts) - 1 or _commutes(part, ordered)):
            joined = parts[plain_at]
            parts[plain_at] = joined | part if isinstance(part, dict) else joined + part
        else:
            plain_at = 0 if _commutes(part, ordered) else len(parts)
            parts.insert(plain_at, part)
    if len(parts) == 1 and plain_at is not None:
        return _normal(parts[0], ordered)
    return Select(tuple(_normal(part, ordered) for part in parts if part not in ([], "", {})))


def _commutes(part: Value, ordered: bool) -> bool:
    return not ordered and isinstance(part, list)


def _flat_parts(value: Select) -> Iterator[Value]:
    """The parts of a sum, with each `select()` that has only a default replaced by that."""
    for part in value.parts:
        if type(part) is Branches and list(part.choices) == [DEFAULT_CONDITION]:
            only = part.choices[DEFAULT_CONDITION]
            part = part if only is None else only
        if type(part) is Select:
            yield from _flat_parts(part)
        else:
            yield part
