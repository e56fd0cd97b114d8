"""Who may depend on a target, as Bazel judges it with its default flags.

What cannot be known counts as visible: a target or group that is missing, opaque or not on disk.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from buildgraph.graph.known import KnownTargets
from buildgraph.graph.walk import reachable
from buildgraph.loading.labels import PRIVATE, PUBLIC, is_within, package_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import MACRO_PACKAGE, PackageGroup, Rule, Target

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def names_group(entry: str) -> bool:
    """Whether an entry of `visibility` is the label of a package group."""
    return entry not in (PUBLIC, PRIVATE) and not entry.endswith((":__pkg__", ":__subpackages__"))


class Visibility:
    def __init__(self, workspace: Workspace, known: KnownTargets | None = None) -> None:
        self._workspace = workspace
        self._known = known or KnownTargets(workspace)
        self._keys: dict[tuple[str, str], bool] = {}
        self._members: dict[tuple[str, str], bool] = {}

    def allows(self, label: str, package: str) -> bool:
        """Whether rules of the package may depend on the target. An alias has its own list."""
        if package_of(label) == package:
            return True
        target = self._known.target(label)
        return target is None or self.grants(self.declared(target), package)

    def allows_edge(self, rule: Rule, edge: Edge) -> bool:
        package = package_of(rule.label)
        if edge.kind is EdgeKind.SELECT_KEY:
            return self._allows_key(edge.target, package)
        if self.allows(edge.target, package):
            return True
        home = rule.defaults.get(MACRO_PACKAGE)
        if home and self.allows(edge.target, home):
            return True
        # A private attribute's tool may be visible to the rule's definition instead.
        definition = rule.rule_class.definition
        private = edge.attribute.startswith("_") and bool(definition)
        return private and self.allows(edge.target, package_of(definition))

    def _allows_key(self, key: str, package: str) -> bool:
        if (key, package) not in self._keys:
            self._keys[key, package] = all(self.allows(k, package) for k in self.judged_keys(key))
        return self._keys[key, package]

    def judged_keys(self, key: str) -> list[str]:
        """Bazel looks through an alias in a `select()` key, if it leads to a config_setting."""
        actuals = self._known.actuals(key)
        if all(is_setting(actual) for actual in actuals):
            return [actual.label for actual in actuals]
        return [key]

    def declared(self, target: Target) -> list[str]:
        """The entries that decide who sees a target, whether its own or a default."""
        if isinstance(target, Rule) and is_setting(target) and "visibility" not in target.attrs:
            return [PUBLIC]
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
