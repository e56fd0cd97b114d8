"""What Bazel would refuse in a rule's labels.

A fault names labels and no places, so it needs no tracing, and the faults of a workspace before
and after an edit can be compared as sets.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.graph.known import KnownTargets, forwarding_attribute
from buildgraph.graph.visibility import Visibility, is_setting, names_group
from buildgraph.loading.labels import PUBLIC, name_of, package_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Package, PackageGroup, Rule, SourceFile, Target

if TYPE_CHECKING:
    from buildgraph.graph.config.conditions import Conditions
    from buildgraph.loading.workspace import Workspace

Wanted = Callable[[str], bool]


class FaultKind(StrEnum):
    MISSING_PACKAGE = "missing-package"
    MISSING_TARGET = "missing-target"
    MISSING_FILE = "missing-file"
    DUPLICATE = "duplicate"
    VISIBILITY = "visibility"
    NOT_A_GROUP = "not-a-group"
    TESTONLY = "testonly"


_MESSAGES = {
    FaultKind.MISSING_PACKAGE: "{source} names {target}, but there is no package {package}",
    FaultKind.MISSING_TARGET: "{source} names {target}, but {package} has no target '{name}'",
    FaultKind.MISSING_FILE: "{source} names {target}, but there is no such file",
    FaultKind.DUPLICATE: "{source} has {target} twice in '{attribute}'",
    FaultKind.VISIBILITY: "{source} depends on {target}, which is not visible to it",
    FaultKind.NOT_A_GROUP: "{source} has {target} in '{attribute}', but it is no package group",
    FaultKind.TESTONLY: "{source} is not testonly, but depends on {target}, which is",
}


class Fault(NamedTuple):
    kind: FaultKind
    source: str
    """The target that names the label, or the package if its `default_visibility` does."""
    attribute: str
    target: str

    @property
    def message(self) -> str:
        package, name = package_of(self.target), name_of(self.target)
        return _MESSAGES[self.kind].format(**self._asdict(), package=package, name=name)


class _Limits(NamedTuple):
    is_absent: bool
    is_testonly: bool
    guarded: list[str]
    """The targets whose visibility decides on a use, but for public ones."""


class Faults:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.known = KnownTargets(workspace)
        self.visibility = Visibility(workspace, self.known)
        self._limits: dict[str, _Limits] = {}
        self._unlimited: set[str] = set()
        """The labels that any rule may name, of those seen so far."""

    @cached_property
    def conditions(self) -> Conditions:
        from buildgraph.graph.config.conditions import Conditions

        return Conditions(self._workspace)

    def of_package(self, package: Package, only: Wanted | None = None) -> list[Fault]:
        """The faults of its rules, and of the package groups that anything in it names.

        With `only`, just those of the labels that it accepts, which spares loading the others.
        """
        faults = [fault for rule in package.rules.values() for fault in self.of_rule(rule, only)]
        for source, attribute, entries in group_references(package):
            faults += self._of_groups(source, attribute, entries, only)
        return faults

    def of_rule(self, rule: Rule, only: Wanted | None = None) -> list[Fault]:
        if rule.rule_class.opaque:
            return []
        labels = list(filter(only, self.known.labels(rule)))
        package, strict = package_of(rule.label), not _may_use_testonly(rule)
        distinct = set(labels)
        others = self._without_own_sources(distinct - self._unlimited, package)
        suspects = {label for label in others if self.is_suspect(label, package, strict)}
        may_repeat = not only and len(distinct) < len(labels)
        edges = self.known.edges(rule) if suspects or may_repeat else []
        faults = [f for edge in edges if edge.target in suspects for f in self.of_edge(rule, edge)]
        for _, edge in self.duplicates(rule, edges) if may_repeat else ():
            faults.append(Fault(FaultKind.DUPLICATE, rule.label, edge.attribute, edge.target))
        if "visibility" in rule.attrs:
            faults += self._of_groups(rule.label, "visibility", rule.attrs["visibility"], only)
        return list(dict.fromkeys(faults))

    def _without_own_sources(self, labels: set[str], package_id: str) -> Iterator[str]:
        """Half of all labels are files of the rule's package, and need only be there."""
        package, prefix = self._workspace.package(package_id), package_id + ":"
        files = self._workspace.files.listing(package.build_file.rpartition("/")[0])
        for label in labels:
            is_file = label.startswith(prefix) and label[len(prefix) :] in files
            if not is_file or label in package.rules or label in package.declared:
                yield label

    def is_suspect(self, label: str, package: str, strict: bool = True) -> bool:
        """Whether a rule of the package could be at fault for naming the label; nearly none is.

        Unless `strict`, the rule may use what is testonly.
        """
        if label in self._unlimited:
            return False
        limits = self._limits.get(label) or self._limits_of(label)
        if not any(limits):
            self._unlimited.add(label)
            return False
        self._limits[label] = limits
        return (
            limits.is_absent
            or (strict and limits.is_testonly)
            or any(not self.visibility.allows(each, package) for each in limits.guarded)
        )

    def _limits_of(self, label: str) -> _Limits:
        target = self.known.target(label)
        judged: list[Target]
        if isinstance(target, Rule) and not forwarding_attribute(target):  # The usual case.
            is_absent, is_testonly, judged = False, _is_testonly(target), [target]
        else:
            is_absent, is_testonly = bool(self.absence(label)), self.is_testonly(label)
            judged = [*filter(None, [target]), *filter(is_setting, self.known.actuals(label))]
        guarded = [each.label for each in judged if PUBLIC not in self.visibility.declared(each)]
        return _Limits(is_absent, is_testonly, guarded)

    def of_edge(self, rule: Rule, edge: Edge) -> list[Fault]:
        """The faults of a dependency that a rule has or might be given; duplicates aside."""
        kinds = []
        if absence := self.absence(edge.target):
            kinds.append(absence)
        elif edge.kind is not EdgeKind.REFERENCE and not _is_only_listed(rule, edge):
            if not self.visibility.allows_edge(rule, edge):
                kinds.append(FaultKind.VISIBILITY)
            if self.is_testonly(edge.target) and not _may_use_testonly(rule):
                kinds.append(FaultKind.TESTONLY)
        return [Fault(kind, rule.label, edge.attribute, edge.target) for kind in kinds]

    def duplicates(self, rule: Rule, edges: list[Edge]) -> Iterator[tuple[Edge, Edge]]:
        """Pairs of a rule's edges that put one label twice in a list, in some configuration."""
        if len({edge.target for edge in edges}) == len(edges):
            return
        same: dict[tuple[str, str], list[Edge]] = defaultdict(list)
        for edge in edges:
            is_list = rule.rule_class.attributes[edge.attribute].type == "label_list"
            if is_list and edge.kind is EdgeKind.VALUE:
                same[edge.attribute, edge.target].append(edge)
        for group in same.values():
            yield from (pair for pair in combinations(group, 2) if self._meet(*pair))

    def duplicates_of(self, rule: Rule, attribute: str, label: str) -> Iterator[tuple[Edge, Edge]]:
        edges = [e for e in rule.edges() if e.attribute == attribute and e.target == label]
        return self.duplicates(rule, edges)

    def _meet(self, first: Edge, second: Edge) -> bool:
        if first.branches is second.branches:
            return first.condition == second.condition
        return self.conditions.can_hold_together([first, second])

    def absence(self, label: str) -> FaultKind | None:
        """What is surely missing, if anything, for the label to name something."""
        package = self.known.package(package_of(label))
        if package is None:
            return FaultKind.MISSING_PACKAGE if self.known.is_on_disk(label) else None
        target = self.known.target(label)
        if isinstance(target, SourceFile) and not self.exists(label):
            is_file = target.exported or "." in name_of(label) or "/" in name_of(label)
            return FaultKind.MISSING_FILE if is_file else FaultKind.MISSING_TARGET
        if target is None and not package.errors and package.target(label) is None:
            return FaultKind.MISSING_TARGET
        return None

    def exists(self, label: str) -> bool:
        """Whether there is a file or folder of that name."""
        path = self._workspace.path_of(label)
        if path is None or name_of(label) == ".":
            return True
        folder, _, name = path.rpartition("/")
        return name in self._workspace.files.listing(folder)

    def is_testonly(self, label: str) -> bool:
        """Bazel looks through aliases, and does not mind the outputs of a testonly rule."""
        actuals = self.known.actuals(label)
        return bool(actuals) and all(map(_is_testonly, actuals))

    def _of_groups(
        self, source: str, attribute: str, entries: object, only: Wanted | None
    ) -> Iterator[Fault]:
        groups = filter(names_group, entries if isinstance(entries, list) else ())
        for entry in filter(only, groups):
            target = self.known.target(entry)
            if absence := self.absence(entry):
                yield Fault(absence, source, attribute, entry)
            elif target is not None and not isinstance(target, PackageGroup):
                yield Fault(FaultKind.NOT_A_GROUP, source, attribute, entry)


def group_references(package: Package) -> Iterator[tuple[str, str, object]]:
    """The lists that may name package groups, but for rules' own: owner, attribute and value."""
    yield package.id, "default_visibility", package.defaults.get("default_visibility")
    for target in package.declared.values():
        if isinstance(target, PackageGroup):
            yield target.label, "includes", target.includes
        elif isinstance(target, SourceFile):
            yield target.label, "visibility", target.visibility


def _is_only_listed(rule: Rule, edge: Edge) -> bool:
    """Bazel expands a test suite before it analyses anything, and only loads a query's scope."""
    is_native = not rule.rule_class.definition
    place = rule.rule_class.kind, edge.attribute
    return is_native and place in {("test_suite", "tests"), ("genquery", "scope")}


def _is_testonly(target: Target) -> bool:
    return isinstance(target, Rule) and target.value("testonly") in (True, 1)


def _may_use_testonly(rule: Rule) -> bool:
    return bool(rule.value("testonly")) or forwarding_attribute(rule) is not None
