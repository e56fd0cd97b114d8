"""Who may depend on a target, as Bazel judges it under the flags of the workspace's .bazelrc.

What cannot be known counts as visible: a target or group that is missing, opaque or not on disk.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.graph.known import KnownTargets
from buildgraph.graph.walk import reachable
from buildgraph.loading.labels import PRIVATE, PUBLIC, is_within, package_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import (
    MACRO_PACKAGE,
    GeneratedFile,
    PackageGroup,
    Rule,
    SourceFile,
    Target,
)

if TYPE_CHECKING:
    from buildgraph.loading.flags.workspace_rc import FlagValues
    from buildgraph.loading.workspace import Workspace

_PRIVATE_SETTINGS = "incompatible_config_setting_private_default_visibility"
_ONLY_LISTED = {("test_suite", "tests"), ("genquery", "scope")}


def names_group(entry: str) -> bool:
    """Whether an entry of `visibility` is the label of a package group."""
    return entry not in (PUBLIC, PRIVATE) and not entry.endswith((":__pkg__", ":__subpackages__"))


class Visibility:
    def __init__(self, workspace: Workspace, known: KnownTargets | None = None) -> None:
        self._workspace = workspace
        self._known = known or KnownTargets(workspace)
        self.allows = cache(self._allows)
        self.judged_keys = cache(self._judged_keys)
        self._members: dict[tuple[str, str], bool] = {}

    @cached_property
    def flags(self) -> FlagValues:
        return self._workspace.bazelrc.flags("build")

    def _allows(self, label: str, package: str) -> bool:
        """Whether rules of the package may depend on the target. An alias has its own list."""
        target = self._known.target(label)
        # A symbolic macro's targets are its own, unless it passes its `visibility` on.
        rule = self._known.target(target.rule) if isinstance(target, GeneratedFile) else target
        is_in_macro = isinstance(rule, Rule) and MACRO_PACKAGE in rule.defaults
        if package_of(label) == package and not is_in_macro:
            return True
        return target is None or self.grants(self.declared(target), package)

    def lacking(self, rule: Rule, edge: Edge) -> list[tuple[str, str]]:
        """What a reference of a rule needs and does not have: each target, with the package to
        which it would have to be visible."""
        own = rule.users_of(edge.target)[0]
        if edge.kind is EdgeKind.VALUE and self.allows(edge.target, own):
            return []
        is_key = edge.kind is EdgeKind.SELECT_KEY
        labels = self.judged_keys(edge.target) if is_key else [edge.target]
        hidden = [x for x in labels if is_analysed(rule, edge) and not self._sees(rule, edge, x)]
        if not hidden or not self.flags.enabled("check_visibility", default=True):
            return []
        keys_flag = "incompatible_enforce_config_setting_visibility"
        if is_key and not self.flags.enabled(keys_flag):
            return []
        return [(label, self._definer(rule, edge) or own) for label in hidden]

    def _sees(self, rule: Rule, edge: Edge, label: str) -> bool:
        own = [] if edge.kind is EdgeKind.ASPECT else rule.users_of(edge.target)
        return any(self.allows(label, each) for each in (*own, self._definer(rule, edge)) if each)

    def _definer(self, rule: Rule, edge: Edge) -> str:
        """The tool of a private attribute may be visible to the .bzl file that declares it."""
        definition = edge.definition or rule.rule_class.definition
        is_private = edge.attribute.startswith("_") and edge.kind is not EdgeKind.SELECT_KEY
        flag = "incompatible_visibility_private_attributes_at_definition"
        if definition and is_private and self.flags.enabled(flag):
            return package_of(definition)
        return package_of(rule.label) if edge.kind is EdgeKind.ASPECT else ""

    def _judged_keys(self, key: str) -> list[str]:
        """Bazel looks through an alias in a `select()` key, if it leads to a config_setting."""
        actuals = self._known.actuals(key)
        if all(is_setting(actual) for actual in actuals):
            return [actual.label for actual in actuals]
        return [key]

    def declared(self, target: Target) -> list[str]:
        """The entries that decide who sees a target, whether its own or a default."""
        is_open = (
            isinstance(target, Rule) and is_setting(target) and "visibility" not in target.attrs
        )
        if is_open and not self.flags.enabled(_PRIVATE_SETTINGS):
            return [PUBLIC]
        is_implicit = isinstance(target, SourceFile) and not target.exported
        if is_implicit and self.flags.enabled("incompatible_no_implicit_file_export"):
            return []
        entries = self._workspace.package(package_of(target.label)).visibility(target)
        return entries if isinstance(entries, list) else [PUBLIC]

    def grants(self, entries: Iterable[str], package: str) -> bool:
        """Whether the entries of a `visibility` take in a package."""
        for entry in entries:
            place, _, name = entry.partition(":")
            if names_group(entry):
                granted = self._is_member(package, entry)
            elif name == "__subpackages__":
                granted = is_within(package, place)
            else:
                granted = entry == PUBLIC or (name == "__pkg__" and package == place)
            if granted:
                return True
        return False

    def _is_member(self, package: str, group: str) -> bool:
        """A group's exclusions apply to its own `packages`, and not to what it includes."""
        if (package, group) not in self._members:
            groups = map(self._known.target, reachable([group], self._included))
            self._members[package, group] = any(_lists(each, package) for each in groups)
        return self._members[package, group]

    def _included(self, label: str) -> list[str]:
        group = self._known.target(label)
        return group.includes if isinstance(group, PackageGroup) else []


def is_analysed(rule: Rule, edge: Edge) -> bool:
    """Whether Bazel takes the target as a prerequisite of the rule, and so judges its use.

    It expands a test suite before it analyses anything, and only loads a query's scope.
    """
    if edge.kind in (EdgeKind.TOOLCHAIN, EdgeKind.TRANSITION, EdgeKind.REFERENCE, EdgeKind.SETTING):
        return False
    place = rule.rule_class.kind, edge.attribute
    return bool(rule.rule_class.definition) or place not in _ONLY_LISTED


def is_setting(target: Target) -> bool:
    return isinstance(target, Rule) and target.rule_class.kind == "config_setting"


def _lists(group: Target | None, package: str) -> bool:
    if not isinstance(group, PackageGroup):
        return True
    matching = [each for each in group.packages if _matches(each.removeprefix("-"), package)]
    return bool(matching) and not any(each[0] == "-" for each in matching)


def _matches(specification: str, package: str) -> bool:
    if specification.endswith("//..."):
        return is_within(package, specification.removesuffix("..."))
    if specification.endswith("/..."):
        return is_within(package, specification.removesuffix("/..."))
    return specification in ("public", package)
