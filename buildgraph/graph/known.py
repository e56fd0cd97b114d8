"""The part of the graph that is certain, on which alone a fault may rest.

An opaque macro may do anything with its arguments, and a stand-in shows only part of a repository,
so neither is evidence against a workspace.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.loading.labels import package_of, repository_of
from buildgraph.loading.model.attributes import Attribute, RuleClass, plain_values
from buildgraph.loading.model.edges import Edge, EdgeKind, edges_of
from buildgraph.loading.model.targets import (
    LABEL_SETTINGS,
    GeneratedFile,
    Package,
    PackageGroup,
    Rule,
    SourceFile,
    Target,
    UnseenTarget,
)

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_FROM_PACKAGE = ("applicable_licenses", "package_metadata")
_METADATA = {"default_package_metadata": Attribute("package_metadata", "label_list")}
_PLAIN_DEFAULTS = {"default_testonly", "default_visibility", "features", "licenses"}
"""The usual defaults of a package, which give a rule no dependency."""
_FORWARDING = {
    "alias": "actual",
    "label_flag": "build_setting_default",
    "label_setting": "build_setting_default",
}


def forwarding_attribute(rule: Rule) -> str | None:
    """For an alias or a label flag, the attribute that names what it stands for."""
    return None if rule.rule_class.definition else _FORWARDING.get(rule.rule_class.kind)


class KnownTargets:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._packages: dict[str, Package | None] = {}
        self._targets: dict[str, Target | None] = {}
        self._implicit: dict[int, tuple[RuleClass, list[str]]] = {}

    def is_on_disk(self, label_or_package: str) -> bool:
        repository = repository_of(label_or_package)
        return not repository or self._workspace.has_repository(repository)

    def package(self, package_id: str) -> Package | None:
        """None if there is no such package, or its repository is not on disk."""
        if package_id not in self._packages:
            exists = self.is_on_disk(package_id) and self._workspace.has_package(package_id)
            self._packages[package_id] = self._workspace.package(package_id) if exists else None
        return self._packages[package_id]

    def target(self, label: str) -> Target | None:
        """None if the target is missing, opaque or not on disk."""
        if label not in self._targets:
            self._targets[label] = self._find(label)
        return self._targets[label]

    def _find(self, label: str) -> Target | None:
        package = self.package(package_of(label))
        target = package.target(label) if package else None
        if package is None or isinstance(target, UnseenTarget):
            return None
        if isinstance(target, SourceFile) and not target.exported:
            # It is a file for want of a declaration, which may be hidden.
            return None if package.opaque or package.errors else target
        rule = package.rules[target.rule] if isinstance(target, GeneratedFile) else target
        return None if isinstance(rule, Rule) and rule.rule_class.opaque else target

    def actuals(self, label: str) -> list[Target]:
        """The known targets that a label stands for, through aliases in any of their branches."""
        found, pending, seen = [], [label], {label}
        while pending:
            target = self.target(pending.pop())
            if isinstance(target, Rule) and (attribute := forwarding_attribute(target)):
                for actual in plain_values(target.value(attribute)):
                    if actual and actual not in seen:
                        seen.add(actual)
                        pending.append(actual)
            elif target is not None:
                found.append(target)
        return found

    def edges(self, rule: Rule) -> list[Edge]:
        """The dependencies that a rule surely has, each under its condition."""
        if rule.rule_class.opaque:
            return []
        return [edge for edge in rule.edges() if self.is_dependency(rule, edge)]

    def labels(self, rule: Rule) -> list[str]:
        """At least the targets of `edges`. Much quicker, as it makes no `Edge` and visits no
        attribute that is left out, so it comes first wherever most rules need no closer look."""
        rule_class = rule.rule_class
        if rule_class.opaque:
            return []
        if id(rule_class) not in self._implicit:
            self._implicit[id(rule_class)] = rule_class, self._implicit_labels(rule)
        found = rule.dependencies() + self._implicit[id(rule_class)][1]
        for name in rule.defaults.keys() - _PLAIN_DEFAULTS:
            attribute = rule_class.attributes.get(name) or _METADATA.get(name)
            if attribute:
                found += (edge.target for edge in edges_of("", attribute, rule.defaults[name]))
        if rule_class.kind in LABEL_SETTINGS:
            found += (edge.target for edge in self.edges(rule))
        return found

    def _implicit_labels(self, rule: Rule) -> list[str]:
        definition = rule.rule_class.definition
        if not (definition and self.is_on_disk(definition)):
            return []
        attributes = (each for each in rule.rule_class.attributes.values() if each.default)
        return [edge.target for each in attributes for edge in edges_of("", each, each.default)]

    def edges_from(self, label: str) -> list[Edge]:
        """The same for a target of any kind."""
        target = self.target(label)
        if isinstance(target, Rule):
            # Bazel does not give a package's default metadata to the metadata rules themselves.
            return [
                edge
                for edge in self.edges(target)
                if edge.kind is not EdgeKind.DEFAULT or edge.attribute not in _FROM_PACKAGE
            ]
        if isinstance(target, GeneratedFile):
            return [Edge(label, target.rule, "generated by", EdgeKind.VALUE)]
        if isinstance(target, PackageGroup):
            return [Edge(label, group, "includes", EdgeKind.VALUE) for group in target.includes]
        return []

    def is_dependency(self, rule: Rule, edge: Edge) -> bool:
        if edge.kind is EdgeKind.REFERENCE:
            return edge.attribute == forwarding_attribute(rule)
        if edge.kind is EdgeKind.DEFAULT:
            definition = rule.rule_class.definition
            from_package = edge.attribute in _FROM_PACKAGE
            return from_package or (bool(definition) and self.is_on_disk(definition))
        return edge.kind is not EdgeKind.POSSIBLE
