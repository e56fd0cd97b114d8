"""The graph of rules, and how many of them a change to each one reaches.

The counts are those of `rdeps(//..., x)`. Each rule hands a bit mask of the rules above it on to
its dependencies, users first, so one pass counts for all. A pass has bits for one block of rules,
which keeps the memory linear.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from buildgraph.graph.walk import reachable
from buildgraph.loading.model.targets import GeneratedFile, Rule
from buildgraph.query.graph import Graph
from buildgraph.query.patterns import parse_pattern

_BLOCK = 1 << 14


class Reach(NamedTuple):
    tests: int
    targets: int
    """The tests are among them."""

    @property
    def weight(self) -> int:
        """A test counts twice: it is built, and it runs."""
        return self.tests + self.targets


class RuleGraph:
    """A generated file stands for its rule. Only the main repository's rules are counted."""

    def __init__(self, graph: Graph) -> None:
        self.workspace = graph.workspace
        self.rules: dict[str, Rule] = {}
        self.dependencies: dict[str, list[str]] = {}
        self.users: dict[str, list[str]] = defaultdict(list)
        self.files: dict[str, list[str]] = {}
        """The labels of the source files that each rule names."""
        level = set(graph.expander.labels(parse_pattern("//...", graph.workspace)))
        while level:
            graph.load(level)
            met = {each for label in sorted(level) for each in self._add(graph, label)}
            level = met - self.rules.keys()
        self._groups = self._users_first()
        self.position = {x: n for n, group in enumerate(self._groups) for x in group}
        self.tests = {x for x, rule in self.rules.items() if rule.stands_for_tests and x[0] != "@"}

    def _add(self, graph: Graph, label: str) -> list[str]:
        rule, files = graph.target(label), []
        found: dict[str, None] = {}
        assert isinstance(rule, Rule)
        for named in graph.named(label):
            package = graph.lookup.is_on_disk(named) and graph.package(named)
            target = package.declaration(named) if package else None
            if isinstance(target, Rule | GeneratedFile):
                found[target.rule if isinstance(target, GeneratedFile) else named] = None
            elif package:
                files.append(named)
        self.rules[label], self.files[label], self.dependencies[label] = rule, files, list(found)
        for each in found:
            self.users[each].append(label)
        return list(found)

    def _users_first(self) -> list[list[str]]:
        """The rules of a cycle are one group."""
        try:
            order = TopologicalSorter({x: self.users[x] for x in self.rules}).static_order()
            return [[label] for label in order]
        except CycleError:
            import networkx

            groups = networkx.condensation(networkx.DiGraph(self.dependencies))
            return [sorted(groups.nodes[x]["members"]) for x in networkx.topological_sort(groups)]

    def above(self, label: str) -> set[str]:
        """With the rule itself."""
        return reachable([label], self.users.__getitem__)

    def count(self, labels: Iterable[str]) -> Reach:
        own = {label for label in labels if label[0] != "@"}
        return Reach(len(own & self.tests), len(own))

    def reaches(self) -> dict[str, Reach]:
        groups, position = self._groups, self.position
        below = [[position[x] for y in group for x in self.dependencies[y]] for group in groups]
        counted = [label for label in position if label[0] != "@"]
        tests, targets = [0] * len(groups), [0] * len(groups)
        for start in range(0, len(counted), _BLOCK):
            masks, of_tests = [0] * len(groups), 0
            for bit, label in enumerate(counted[start : start + _BLOCK]):
                masks[position[label]] |= 1 << bit
                of_tests |= (label in self.tests) << bit
            for number in range(position[counted[start]], len(groups)):
                if mask := masks[number]:
                    tests[number] += (mask & of_tests).bit_count()
                    targets[number] += mask.bit_count()
                    for each in below[number]:
                        masks[each] |= mask
                    masks[number] = 0
        return {label: Reach(tests[n], targets[n]) for label, n in position.items()}
