"""What a validator is shown: some rules of one state of a workspace."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.graph.references.packages import group_references, references_of
from buildgraph.graph.visibility import names_group
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import Attribute, RuleClass
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import MACRO_PACKAGE, Package, Rule
from buildgraph.validate.fault import Fault
from buildgraph.validate.faults import NOWHERE, Faults
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.delta import Delta


class Group(NamedTuple):
    rule_class: RuleClass
    rules: list[Rule]
    stated: set[str]
    """The attributes that any of them gives."""


class Suspects(NamedTuple):
    edges: list[tuple[Rule, Edge]]
    """At least the references for which `Faults.of_edge` finds a fault."""
    repeating: list[Rule]
    """At least the rules that name a label twice."""


class Region:
    def __init__(
        self, faults: Faults, rules: Sequence[Rule], packages: Sequence[Package] = ()
    ) -> None:
        self.faults, self.rules = faults, rules
        self.packages = packages
        """Those whose defaults, package groups and exported files are looked at too."""
        self.users: Sequence[Package] = ()
        """Further ones of that sort, in which no cycle is looked for."""
        self.has_setting_files = False
        """Whether the labels of WORKSPACE, MODULE.bazel and .bazelrc are looked at too."""
        self.starlark_files: Sequence[str] | None = None
        """If something went, the files in which to look at every reference, with those above."""
        self.delta: Delta | None = None
        """How this state came from an earlier one, if it did."""
        self.new_edges: Sequence[Edge] | None = None
        """If it is known, the only edges that can have closed a cycle."""
        self.within: Callable[[], Container[str] | None] = lambda: None
        """The packages that a cycle through `packages` keeps to, if that is known."""
        self.settled: Mapping[str, Set[str]] = {}
        """For a rule, labels that cannot have gone wrong, whose packages need not be loaded."""
        self.unchecked: list[Unchecked] = []
        """What a validator could not look at."""
        self.results: dict[str, list[Fault]] = {}

    @classmethod
    def of(cls, faults: Faults, packages: Sequence[Package], users: Sequence[Rule] = ()) -> Region:
        rules = [rule for package in packages for rule in package.rules.values()]
        return cls(faults, [*rules, *users], packages)

    @cached_property
    def groups(self) -> list[Group]:
        """The rules by their class, but for opaque ones. Few classes have many rules."""
        by_class = defaultdict(list)
        for rule in self.rules:
            by_class[id(rule.rule_class)].append(rule)
        return [
            Group(rules[0].rule_class, rules, set().union(*(rule.attrs for rule in rules)))
            for rules in by_class.values()
            if not rules[0].rule_class.opaque
        ]

    def stating(self, wanted: Callable[[Attribute], object]) -> Iterator[tuple[Rule, Attribute]]:
        """Each rule with each attribute of the wanted sort that its call gives."""
        for rule_class, rules, stated in self.groups:
            for attribute in filter(wanted, map(rule_class.attributes.__getitem__, sorted(stated))):
                name = attribute.name
                yield from ((rule, attribute) for rule in rules if name in rule.attrs)

    @cached_property
    def suspects(self) -> Suspects:
        """One pass over the labels of all rules, which leaves few that need a closer look."""
        found, likely = Suspects([], []), self.faults.likely
        for rule in self.rules:
            labels = likely.labels(rule)
            distinct = set(labels)
            if len(distinct) < len(labels) and not rule.rule_class.opaque:
                found.repeating.append(rule)
            suspects = self._suspects(rule, distinct)
            if rule.rule_class.references:  # Other packages than the rule's decide on these.
                named = (edge.target for edge in rule.rule_class.references)
                suspects += (label for label in named if self.faults.is_suspect(label, NOWHERE))
            if suspects:
                edges = (edge for edge in references_of(rule) if edge.target in suspects)
                found.edges.extend((rule, e) for e in edges if likely.is_dependency(rule, e))
        return found

    def _suspects(self, rule: Rule, labels: set[str]) -> list[str]:
        faults, package_id = self.faults, package_of(rule.label)
        labels = labels - faults.unlimited - self.settled.get(rule.label, frozenset())
        if MACRO_PACKAGE in rule.defaults:  # Other packages than the rule's decide on these.
            return [label for label in labels if faults.is_suspect(label, NOWHERE)]
        # Half of all labels are files of the rule's package, and need only be there.
        package, prefix = faults.workspace.package(package_id), package_id + ":"
        files = faults.workspace.files.listing(package.build_file.rpartition("/")[0])
        is_beside = package_id[0] == "/"  # Another repository's BUILD file may lie elsewhere.
        strict, start = not rule.value("testonly"), len(prefix)
        return [
            label
            for label in labels
            if not (label[start:] in files and label.startswith(prefix) and is_beside)
            or label in package.rules
            or label in package.declared
            if faults.is_suspect(label, package_id, strict)
        ]

    @cached_property
    def group_edges(self) -> list[Edge]:
        """The references that ought to name package groups."""
        edges = [e for package in (*self.packages, *self.users) for e in group_references(package)]
        for rule in self.rules:
            entries = rule.attrs.get("visibility")
            if isinstance(entries, list) and not rule.rule_class.opaque:
                groups = filter(names_group, entries)
                edges += (Edge(rule.label, x, "visibility", EdgeKind.REFERENCE) for x in groups)
        return [edge for edge in edges if names_group(edge.target)]
