"""A loaded package and its targets: plain data, which is never changed once it is loaded.

`Workspace.traced` gives the same data with more places in it: every string answers `origin_of`,
and every target knows its `calls`.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple, TypeAlias

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.loading.labels import PUBLIC, package_of
from buildgraph.loading.model.attributes import (
    DEPENDENCY_TYPES,
    REFERENCE_TYPES,
    Branches,
    RuleClass,
    Select,
    Unknown,
    Value,
    known_items,
    labels_in,
)
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind, edges_of

MACRO_PACKAGE = "$macro_package"
"""Among a rule's defaults: where the symbolic macro that declares it is defined."""
MACRO_USERS = "$macro_users"
"""Beside it: for each label that was handed to the macro, and under "" for any other, the packages
of which it must be visible to one."""
MACRO_CALLERS = "$macro_callers"
"""And the entries that Bazel has added to its `visibility`, for the places that call the macro.
They are kept out of the attribute, since they are written nowhere."""
NAMING_RULE = "a name must be the macro's own, or that followed by '_', '-' or '.' and more"

LABEL_SETTINGS = ("label_flag", "label_setting")

_LABEL_TYPES = DEPENDENCY_TYPES | REFERENCE_TYPES
_TIMEOUTS = {"small": "short", "medium": "moderate", "large": "long", "enormous": "eternal"}
_PACKAGE_DEFAULTS = {
    "applicable_licenses": "default_package_metadata",
    "compatible_with": "default_compatible_with",
    "deprecation": "default_deprecation",
    "licenses": "licenses",
    "package_metadata": "default_package_metadata",
    "restricted_to": "default_restricted_to",
    "testonly": "default_testonly",
    "visibility": "default_visibility",
}
_ATTRIBUTES_UNDER = {
    default: [name for name, each in _PACKAGE_DEFAULTS.items() if each == default]
    for default in _PACKAGE_DEFAULTS.values()
}
_MOST_CLASSES = 1000
_label_defaults: dict[tuple[object, ...], tuple[list[str], object]] = {}
"""An entry holds the attributes of its class, so that nothing else can take their id."""


class CallSite(NamedTuple):
    span: Span
    function: str
    """The name of what is called there."""


class Rule(NamedTuple):
    label: str
    rule_class: RuleClass
    attrs: Mapping[str, Value]
    """What its call gave, without `name`."""
    defaults: Mapping[str, Value]
    """Defaults that differ from the attributes' own: the package's, and computed ones."""
    outputs: tuple[str, ...]
    span: Span
    """The call in the BUILD file that led to it."""
    macro: str = ""
    """The name of the macro that is called there, if it is one."""
    macro_name: str = ""
    """The `name` that the macro is given."""
    calls: tuple[CallSite, ...] = ()
    """From the call in the BUILD file down to the call of the rule; in a traced package only."""
    inner_calls: tuple[tuple[str, int, int], ...] = ()
    """The spans of those but for the first, in any package. Read them by `Workspace.calls_of`."""

    @property
    def kind(self) -> str:
        return f"{self.rule_class.kind} rule"

    @property
    def stands_for_tests(self) -> bool:
        """By its kind, as in Bazel. An opaque suite counts, as its own tests cannot be seen."""
        kind, is_opaque = self.rule_class.kind, self.rule_class.opaque
        return kind.endswith(("_test", "_tests", "_test_suite") if is_opaque else "_test")

    def value(self, name: str) -> Value:
        """An attribute's value or default; None if the rule has no such attribute."""
        if name in self.attrs:
            return self.attrs[name]
        if name == "name":
            return self.label.partition(":")[2]
        attribute = self.rule_class.attributes.get(name)
        if attribute is None:
            return None
        if name in self.defaults:
            return self.defaults[name]
        if name == "generator_function":
            return self.macro
        if name == "generator_name":
            return self.macro and (self.macro_name or self.value("name"))
        if self.rule_class.test and name == "timeout":
            return _TIMEOUTS.get(self.value("size"))
        if name in _PACKAGE_DEFAULTS and not (self.rule_class.test and name == "testonly"):
            return self.defaults.get(_PACKAGE_DEFAULTS[name], attribute.default)
        return attribute.default

    def admits(self, test: Rule) -> bool:
        """For a `test_suite`: whether a test has the tags, or the size, that its own ask for."""
        traits = [*known_items(test.value("tags")), test.value("size")]
        return all(
            tag[1:] not in traits if tag.startswith("-") else tag.removeprefix("+") in traits
            for tag in known_items(self.value("tags"))
            if tag != "manual"
        )

    def users_of(self, label: str) -> list[str]:
        """The packages of which one must see a label for the rule to use it."""
        users = self.defaults.get(MACRO_USERS)
        return users.get(label) or users[""] if users else [package_of(self.label)]

    def with_own_defaults(self) -> list[str]:
        """At least the attributes whose default is not that of the rule's class."""
        return [name for key in self.defaults for name in _ATTRIBUTES_UNDER.get(key) or [key]]

    def edges(self) -> list[Edge]:
        """Every label in the rule's attributes, of every kind, in every branch."""
        label, attributes, found = self.label, self.rule_class.attributes, []
        sure = Certainty.LIKELY if self.rule_class.opaque else Certainty.CERTAIN
        kind = EdgeKind.VALUE
        for name, value in self.attrs.items():
            if attributes[name].type in _LABEL_TYPES or type(value) in (Select, Branches, Unknown):
                found += edges_of(label, attributes[name], value, kind, None, None, sure)
        kind = EdgeKind.DEFAULT
        for name in self._with_label_defaults():
            if name not in self.attrs and (default := self.value(name)):
                found += edges_of(label, attributes[name], default, kind, None, None, sure)
        return found

    def _with_label_defaults(self) -> list[str]:
        """A class has dozens of attributes, and thousands of rules have the same few of these."""
        attributes = self.rule_class.attributes
        key = id(attributes), *self.defaults
        if key not in _label_defaults:
            if len(_label_defaults) > _MOST_CLASSES:
                _label_defaults.clear()
            own = self.with_own_defaults()
            labels = (a for a in attributes.items() if a[1].type in DEPENDENCY_TYPES)
            _label_defaults[key] = [n for n, a in labels if a.default or n in own], attributes
        return _label_defaults[key][0]

    def dependencies(self, *, none_branches: bool = False) -> list[str]:
        """The targets of its edges, repeats included, but for defaults and references.

        With `none_branches`, a `select()` branch that is None counts as its attribute's default.
        Walks of a whole workspace come through here, so it makes no `Edge` where it need not.
        """
        found: list[str] = []
        attributes = self.rule_class.attributes
        for name, value in self.attrs.items():
            attribute = attributes[name]
            if type(value) is Select:
                found += [
                    edge.target
                    for edge in edges_of(self.label, attribute, value)
                    if edge.kind is not EdgeKind.REFERENCE
                    and (none_branches or edge.kind is not EdgeKind.DEFAULT)
                ]
            elif attribute.type == "label_list":
                found += value
            elif attribute.type in DEPENDENCY_TYPES:
                found += labels_in(value, attribute.type)
        return found


class SourceFile(NamedTuple):
    label: str
    span: Span
    exported: bool = False
    visibility: list[str] | None = None
    """What `exports_files` gave. Without it an exported file is public."""

    @property
    def kind(self) -> str:
        return "source file"


class GeneratedFile(NamedTuple):
    label: str
    span: Span
    rule: str

    @property
    def kind(self) -> str:
        return "generated file"


class PackageGroup(NamedTuple):
    label: str
    span: Span
    packages: list[str]
    """`//a`, `//a/...`, either after a `-`, `public` or `private`; repositories are canonical."""
    includes: list[str]
    calls: tuple[CallSite, ...] = ()
    inner_calls: tuple[tuple[str, int, int], ...] = ()
    """These two are as for a `Rule`."""

    @property
    def kind(self) -> str:
        return "package group"


class EnvironmentGroup(NamedTuple):
    label: str
    span: Span
    environments: list[str]
    defaults: list[str]

    @property
    def kind(self) -> str:
        return "environment group"


class UnseenTarget(NamedTuple):
    """A name that an opaque package does not show, and may hold all the same."""

    label: str
    span: Span | None = None

    @property
    def kind(self) -> str:
        return "unknown target"


Target: TypeAlias = (
    Rule | SourceFile | GeneratedFile | PackageGroup | EnvironmentGroup | UnseenTarget
)


class Glob(NamedTuple):
    include: list[str]
    exclude: list[str]
    matches: list[str]
    span: Span


class Package:
    def __init__(self, package_id: str, build_file: str) -> None:
        self.id = package_id
        self.build_file = build_file
        """Its path; empty for a package that is not on disk."""
        self.rules: dict[str, Rule] = {}
        """By label, in the order of their declaration."""
        self.declared: dict[str, SourceFile | GeneratedFile | PackageGroup] = {}
        """The other targets that a call declares, by label."""
        self.environment_groups: dict[str, EnvironmentGroup] = {}
        """Apart from `declared`, since they have no edges, and only queries show them."""
        self.macro_inputs: dict[str, Span] = {}
        """Its labels that its BUILD file hands to symbolic macros, whose rules make no files."""
        self.misnamed: dict[str, str] = {}
        """The targets that cannot be built, each with the symbolic macro whose name it lacks."""
        self.defaults: dict[str, Value] = {}
        """The arguments of `package()`, over those of REPO.bazel, and `licenses`."""
        self.globs: list[Glob] = []
        self.loads: tuple[str, ...] = ()
        """The labels of the .bzl files that it loads, directly or not."""
        self.errors: list[Diagnostic] = []
        """Why it is broken. A broken package holds the targets declared before the error."""
        self.repeats: list[Diagnostic] = []
        """Labels that a list holds twice. Bazel refuses them, but they hide nothing."""
        self.unsupported: list[Diagnostic] = []
        """What its release of Bazel refuses and another takes. It is evaluated as by that other, so
        that a migration can mend it."""
        self.guessed: frozenset[str] = frozenset()
        """The repositories whose symbols it took to be opaque."""
        self.opaque = False
        """Whether it may hold targets that cannot be seen."""

    @property
    def build_file_label(self) -> str:
        return f"{self.id}:{self.build_file.rpartition('/')[2]}"

    @property
    def rejections(self) -> list[Diagnostic]:
        """Why Bazel would not load it, besides its `errors`."""
        return self.repeats + self.unsupported

    @cached_property
    def targets(self) -> dict[str, Target]:
        """Every target by label, with the files that are targets because a rule names them."""
        targets: dict[str, Target] = {**self.rules, **self.declared, **self.environment_groups}
        if self.build_file:
            label = self.build_file_label
            targets.setdefault(label, SourceFile(label, Span(self.build_file, 0, 0)))
        prefix = self.id + ":"
        near: dict[int, bool] = {}
        for rule in self.rules.values():
            if MACRO_PACKAGE in rule.defaults:
                continue
            labels, key = rule.dependencies(), id(rule.rule_class)
            if key not in near:
                near[key] = _may_default_to(rule.rule_class, prefix)
            if near[key] or rule.defaults is not self.defaults:
                labels += _implied_files(rule)
            for label in labels:
                if label not in targets and label.startswith(prefix):
                    targets[label] = SourceFile(label, rule.span)
        for label, span in self.macro_inputs.items():
            targets.setdefault(label, SourceFile(label, span))
        return targets

    def declaration(self, label: str) -> Rule | SourceFile | GeneratedFile | PackageGroup | None:
        """The target, if a call declares it."""
        return self.rules.get(label) or self.declared.get(label)

    def span_of(self, label: str) -> Span:
        """Where a target is declared; failing that, the start of the BUILD file."""
        target = self.declaration(label)
        return target.span if target else Span(self.build_file, 0, 0)

    def target(self, label: str) -> Target | None:
        found = self.rules.get(label) or self.declared.get(label) or self.targets.get(label)
        return UnseenTarget(label) if found is None and self.opaque else found

    def visibility(self, target: Target) -> list[str] | Select:
        """A target's `visibility`, or the default that stands in for it."""
        if isinstance(target, GeneratedFile):
            target = self.rules[target.rule]
        if isinstance(target, Rule):
            own, home = target.value("visibility") or [], target.defaults.get(MACRO_PACKAGE)
            if not home or type(own) is not list or PUBLIC in own:
                return own
            return [*own, *target.defaults.get(MACRO_CALLERS, ()), f"{home}:__pkg__"]
        if isinstance(target, SourceFile) and target.visibility is not None:
            return target.visibility
        if isinstance(target, SourceFile) and not target.exported:
            return self.defaults.get("default_visibility") or []
        return [PUBLIC]


def _may_default_to(rule_class: RuleClass, prefix: str) -> bool:
    described = (a for a in rule_class.attributes.values() if a.default)
    labels = (edge.target for a in described for edge in edges_of("", a, a.default))
    return rule_class.kind in LABEL_SETTINGS or any(label.startswith(prefix) for label in labels)


def _implied_files(rule: Rule) -> list[str]:
    """The labels that a rule has by default, or stands for, of which Bazel also makes files."""
    return [
        edge.target
        for edge in rule.edges()
        if (edge.kind is EdgeKind.DEFAULT and edge.attribute not in _PACKAGE_DEFAULTS)
        or edge.attribute == "build_setting_default"
    ]
