"""What a validator is shown: some rules of one state of a workspace."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from buildgraph.graph.references.packages import references_of
from buildgraph.graph.visibility import names_group
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import Attribute, RuleClass
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Package, Rule
from buildgraph.validate.fault import Fault
from buildgraph.validate.faults import Faults, group_references


class Change(NamedTuple):
    """How a state came from an earlier one."""

    before: Faults
    renamed: Callable[[str], str]
    old_rules: Mapping[str, Rule]
    """What each rule of the region was, by its new label."""
    moves: bool
    """Whether anything was renamed."""


@dataclass
class Region:
    faults: Faults
    rules: Sequence[Rule]
    packages: Sequence[Package] = ()
    """Those whose defaults, package groups and exported files are looked at too."""
    new_edges: Sequence[Edge] | None = None
    """If it is known, the only edges that can have closed a cycle."""
    settled: Mapping[str, Set[str]] = field(default_factory=dict)
    """For a rule, labels that cannot have gone wrong, whose packages need not be loaded."""
    within: Callable[[], Container[str] | None] = lambda: None
    """The packages that a cycle through `packages` keeps to, if that is known."""
    users: Sequence[Package] = ()
    """Further ones of that sort, in which no cycle is looked for."""
    has_setting_files: bool = False
    """Whether the labels of WORKSPACE, MODULE.bazel and .bazelrc are looked at too."""
    change: Change | None = None
    results: dict[str, list[Fault]] = field(default_factory=dict)

    @classmethod
    def of(cls, faults: Faults, packages: Sequence[Package], users: Sequence[Rule] = ()) -> Region:
        rules = [rule for package in packages for rule in package.rules.values()]
        return cls(faults, [*rules, *users], packages)

    @cached_property
    def classes(self) -> list[tuple[RuleClass, list[Rule]]]:
        """The rules by their class, but for opaque ones. Few classes have many rules."""
        groups = defaultdict(list)
        for rule in self.rules:
            groups[id(rule.rule_class)].append(rule)
        return [(each[0].rule_class, each) for each in groups.values() if not _is_opaque(each[0])]

    def stating(self, wanted: Callable[[Attribute], object]) -> Iterator[tuple[Rule, Attribute]]:
        """Each rule with each attribute of the wanted sort that its call gives."""
        for rule_class, rules in self.classes:
            for attribute in filter(wanted, rule_class.attributes.values()):
                name = attribute.name
                yield from ((rule, attribute) for rule in rules if name in rule.attrs)

    @cached_property
    def suspect_edges(self) -> list[tuple[Rule, Edge]]:
        """At least the references of the rules for which `Faults.of_edge` finds a fault."""
        found = []
        for rule in self.rules:
            if suspects := self._suspects(rule):
                edges = (edge for edge in references_of(rule) if edge.target in suspects)
                found += [(rule, e) for e in edges if self.faults.likely.is_dependency(rule, e)]
        return found

    def _suspects(self, rule: Rule) -> list[str]:
        faults, package_id = self.faults, package_of(rule.label)
        labels = set(faults.likely.labels(rule))
        if rule.rule_class.references:
            labels.update(edge.target for edge in rule.rule_class.references)
        labels = labels - faults.unlimited - self.settled.get(rule.label, frozenset())
        # Half of all labels are files of the rule's package, and need only be there.
        package, prefix = faults.workspace.package(package_id), package_id + ":"
        files = faults.workspace.files.listing(package.build_file.rpartition("/")[0])
        strict, start = not rule.value("testonly"), len(prefix)
        return [
            label
            for label in labels
            if not (label[start:] in files and label.startswith(prefix) and prefix[0] == "/")
            or label in package.rules
            or label in package.declared
            if faults.is_suspect(label, package_id, strict)
        ]

    @cached_property
    def group_edges(self) -> list[Edge]:
        """The references that ought to name package groups."""
        lists = [
            each for package in (*self.packages, *self.users) for each in group_references(package)
        ]
        rules = (rule for rule in self.rules if "visibility" in rule.attrs and not _is_opaque(rule))
        lists += ((rule.label, "visibility", rule.attrs["visibility"]) for rule in rules)
        return [
            Edge(source, entry, attribute, EdgeKind.REFERENCE)
            for source, attribute, entries in lists
            if isinstance(entries, list)
            for entry in filter(names_group, entries)
        ]


def _is_opaque(rule: Rule) -> bool:
    return rule.rule_class.opaque
