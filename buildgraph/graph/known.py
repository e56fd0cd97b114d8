"""The part of the graph that is at least so certain.

An opaque macro may do anything with its arguments, and a stand-in shows only part of a repository,
so neither is certain. But the labels that an opaque macro is given are nearly always its
dependencies, and its `name` nearly always a target: those are likely. So are the packages that a
lock file lists, and the edges among them.
"""

from __future__ import annotations

from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.graph.references.packages import references_of
from buildgraph.graph.references.patterns import read_target
from buildgraph.loading.files import is_file
from buildgraph.loading.flags.bazelrc import WORKSPACE_RC
from buildgraph.loading.labels import package_of, repository_of
from buildgraph.loading.model.attributes import Attribute, RuleClass, plain_values
from buildgraph.loading.model.edges import METADATA, Certainty, Edge, EdgeKind, edges_of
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

_METADATA = {"default_package_metadata": Attribute("package_metadata", "label_list")}
_PLAIN_DEFAULTS = {"default_testonly", "default_visibility", "features", "licenses"}
"""The usual defaults of a package, which give a rule no dependency."""
FORWARDING = {
    "alias": "actual",
    "label_flag": "build_setting_default",
    "label_setting": "build_setting_default",
}


class Unread(StrEnum):
    NOT_ON_DISK = "not on disk"
    MISSING = "missing packages"
    BROKEN = "packages with errors"


def forwarding_attribute(rule: Rule) -> str | None:
    """For an alias or a label flag, the attribute that names what it stands for."""
    return None if rule.rule_class.definition else FORWARDING.get(rule.rule_class.kind)


def past_aliases(workspace: Workspace, label: str) -> str:
    """What a label stands for in every configuration."""
    seen = set()
    while label not in seen and isinstance(rule := workspace.target(label), Rule):
        seen.add(label)
        if rule.rule_class.kind == "alias" and isinstance(actual := rule.value("actual"), str):
            label = actual
    return label


def why_unread(workspace: Workspace, label: str) -> Unread | None:
    """Why the package of a label cannot be read whole, if it cannot."""
    if (repository := repository_of(label)) and not workspace.has_repository(repository):
        return Unread.NOT_ON_DISK
    if not workspace.has_package(package_of(label)):
        return Unread.MISSING
    return Unread.BROKEN if workspace.package(package_of(label)).errors else None


class KnownTargets:
    def __init__(self, workspace: Workspace, at_least: Certainty = Certainty.CERTAIN) -> None:
        self.at_least = at_least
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
            is_seen = self.is_on_disk(package_id) or (
                self.at_least < Certainty.CERTAIN and self._workspace.locks.describes(package_id)
            )
            exists = is_seen and self._workspace.has_package(package_id)
            self._packages[package_id] = self._workspace.package(package_id) if exists else None
        return self._packages[package_id]

    def target(self, label: str) -> Target | None:
        """None if the target is missing, too uncertain or not on disk."""
        if label not in self._targets:
            self._targets[label] = self._find(label)
        return self._targets[label]

    def _find(self, label: str) -> Target | None:
        package = self.package(package_of(label))
        target = package.target(label) if package else None
        is_known = package and target and self._certainty(package, target) >= self.at_least
        return target if is_known else None

    def is_likely_source(self, label: str) -> bool:
        """Whether it is a file on disk, even if an opaque macro may declare the same name."""
        package = self.package(package_of(label))
        target = package.target(label) if package else None
        if not (package and isinstance(target, SourceFile)):
            return False
        return self._certainty(package, target) >= Certainty.LIKELY

    def _certainty(self, package: Package, target: Target) -> Certainty:
        if isinstance(target, UnseenTarget):
            return Certainty.POSSIBLE
        if isinstance(target, SourceFile) and not target.exported:
            if not (package.opaque or package.errors):
                return Certainty.CERTAIN
            # It is a file for want of a declaration, which may be hidden.
            path = self._workspace.path_of(target.label)
            is_there = path and is_file(self._workspace.files, path)
            return Certainty.LIKELY if is_there else Certainty.POSSIBLE
        rule = package.rules[target.rule] if isinstance(target, GeneratedFile) else target
        is_opaque = isinstance(rule, Rule) and rule.rule_class.opaque
        return Certainty.LIKELY if is_opaque else Certainty.CERTAIN

    @cached_property
    def flag_values(self) -> dict[str, str]:
        """The target that .bazelrc gives each label flag in place of its default."""
        workspace, found = self._workspace, {}
        flags = workspace.bazelrc.flags("build").flags if workspace.read_text(WORKSPACE_RC) else ()
        for flag in (each for each in flags if not each.is_native):
            name, value = (read_target(workspace, text) for text in flag[:2])
            rule = self.target(name) if name else None
            if value and isinstance(rule, Rule) and rule.rule_class.kind == "label_flag":
                found[rule.label] = value
        return found

    def _flag_value(self, rule: Rule) -> str | None:
        return self.flag_values.get(rule.label) if rule.rule_class.kind == "label_flag" else None

    def actuals(self, label: str) -> list[Target]:
        """The known targets that a label stands for, through aliases in any of their branches."""
        found, pending, seen = [], [label], {label}
        while pending:
            target = self.target(pending.pop())
            if isinstance(target, Rule) and (attribute := forwarding_attribute(target)):
                for actual in plain_values(self._flag_value(target) or target.value(attribute)):
                    if actual and actual not in seen:
                        seen.add(actual)
                        pending.append(actual)
            elif target is not None:
                found.append(target)
        return found

    def edges(self, rule: Rule) -> list[Edge]:
        """The dependencies in a rule's attributes, each under its condition."""
        return [edge for edge in rule.edges() if self.is_dependency(rule, edge)]

    def labels(self, rule: Rule) -> list[str]:
        """At least the targets of `edges`. Much quicker, as it makes no `Edge` and visits no
        attribute that is left out, so it comes first wherever most rules need no closer look."""
        rule_class = rule.rule_class
        if rule_class.opaque:
            return [] if self.at_least is Certainty.CERTAIN else rule.dependencies()
        if id(rule_class) not in self._implicit:
            self._implicit[id(rule_class)] = rule_class, self._implicit_labels(rule)
        found = rule.dependencies() + self._implicit[id(rule_class)][1]
        for name in rule.defaults.keys() - _PLAIN_DEFAULTS:
            attribute = rule_class.attributes.get(name) or _METADATA.get(name)
            if attribute:
                found += (edge.target for edge in edges_of("", attribute, rule.defaults[name]))
        if rule_class.kind in LABEL_SETTINGS:
            found += (edge.target for edge in self.edges(rule))
            found += filter(None, [self._flag_value(rule)])
        return found

    def _implicit_labels(self, rule: Rule) -> list[str]:
        attributes = (
            a for a in rule.rule_class.attributes.values() if a.default and not a.modelled
        )
        return [edge.target for each in attributes for edge in edges_of("", each, each.default)]

    def edges_from(self, label: str) -> list[Edge]:
        """The same for a target of any kind."""
        target = self.target(label)
        if isinstance(target, Rule):
            if value := self._flag_value(target):
                given = Edge(label, value, FORWARDING["label_flag"], EdgeKind.VALUE)
                return [*self.edges(target), given]
            # Bazel does not give a package's default metadata to the metadata rules themselves.
            return [
                edge
                for edge in self.edges(target)
                if edge.kind is not EdgeKind.DEFAULT or edge.attribute not in METADATA
            ]
        is_linked = isinstance(target, GeneratedFile | PackageGroup)
        return list(references_of(target)) if target and is_linked else []

    def is_dependency(self, rule: Rule, edge: Edge) -> bool:
        if edge.kind is EdgeKind.REFERENCE and edge.attribute != forwarding_attribute(rule):
            return False
        return edge.certainty >= self.at_least
