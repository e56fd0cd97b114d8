"""For a hotspot, the one change that would spare most.

Removing an edge spares the rules whose every path to the hotspot takes it: a subtree of the
dominator tree. An edge that no import needs competes with a split, since a command can make either.
Only if there is neither is it an edge that sources need, which takes a person to remove.
"""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from buildgraph.edit.keeping import Keeping
from buildgraph.graph.walk import reachable
from buildgraph.hotspots.ranking import Commits
from buildgraph.hotspots.reach import Reach, RuleGraph
from buildgraph.hotspots.splits import spared_by_split
from buildgraph.languages.libraries import Libraries
from buildgraph.languages.rule_files import DEPS, edges_in
from buildgraph.loading.labels import package_of

_MOST_EDGES = 12
"""For each hotspot, those whose imports are read."""


def _as_query(label: str) -> str:
    quote = "'" if '"' in label else '"'
    return label if re.fullmatch(r"[\w/:.-]+", label, re.ASCII) else f"{quote}{label}{quote}"


class Advice(NamedTuple):
    kind: str
    """`unused-edge`, `split` or `edge`."""
    words: list[str]
    spared: Reach

    @property
    def command(self) -> str:
        return shlex.join(["buildgraph", *self.words])


class Adviser:
    def __init__(self, graph: RuleGraph, commits: Commits | None) -> None:
        self._graph, self._commits = graph, commits
        self._libraries = Libraries(graph.workspace)

    def advise(self, label: str) -> Advice | None:
        graph, above = self._graph, self._graph.above(label)
        bridges, options = list(self._bridges(label, above)), []
        for user, used in (edge for edge in bridges[:_MOST_EDGES] if self._is_idle(*edge)):
            spared = self._spared(label, above, user)
            if not self._imports_any(spared, above - spared):
                words = ["edit", "remove_dep", f"label={used}", f"where={_as_query(user)}"]
                options.append(Advice("unused-edge", words, graph.count(spared)))
                break
        if by_split := spared_by_split(graph, self._libraries, label, above, self._commits):
            options.append(Advice("split", ["edit", "split", f"target={label}"], by_split))
        others = [
            (x, y) for x, y in bridges if x not in graph.tests or package_of(x) != package_of(y)
        ]
        if options or not others:
            return max(options, key=lambda advice: advice.spared.weight, default=None)
        user, used = next((edge for edge in others if self._is_a_choice(*edge)), others[0])
        reach = graph.count(self._spared(label, above, user))
        return Advice("edge", ["why", "--cut", user, used], reach)

    def _is_a_choice(self, user: str, used: str) -> bool:
        """An alias or a wrapper, like a library's own test, exists for the sake of its edge."""
        edges = edges_in(self._graph.rules[user], DEPS) if self._graph.files[user] else ()
        return any(edge.target == used for edge in edges)

    def _bridges(self, label: str, above: set[str]) -> Iterator[tuple[str, str]]:
        """The edges that are a rule's only way to the hotspot, those first that spare most."""
        graph = self._graph
        order = [label, *sorted(above - {label}, key=lambda x: (-graph.position[x], x))]
        number = {each: n for n, each in enumerate(order)}
        dominators, only_ways = [0] * len(order), {}
        for n, user in enumerate(order[1:], 1):
            ways = [number[x] for x in graph.dependencies[user] if x in number]
            if len(ways) == 1 and user[0] != "@":
                only_ways[n] = ways[0]
            common = ways[0] if max(ways) < n else 0  # In a cycle, only the hotspot is sure.
            for other in ways:
                while common and other != common:
                    common, other = min(common, other), dominators[max(common, other)]
            dominators[n] = common
        weights = Counter({n: 1 + (each in graph.tests) for n, each in enumerate(order)})
        for n in range(len(order) - 1, 0, -1):
            weights[dominators[n]] += weights[n]
        for n in sorted(only_ways, key=lambda n: (-weights[n], order[n])):
            yield order[n], order[only_ways[n]]

    def _spared(self, label: str, above: set[str], user: str) -> set[str]:
        users = self._graph.users
        return above - reachable([label], lambda each: () if each == user else users[each]) | {user}

    def _is_idle(self, user: str, used: str) -> bool:
        """Whether the user's sources can be read, and need nothing that the edge brings in."""
        libraries, rule = self._libraries, self._graph.rules[user]
        edges = [edge for edge in rule.edges() if edge.target == used]
        paths, all_views = libraries.files.of(rule), libraries.index.views_of(rule)
        if not (edges and paths and all_views) or any(x.attribute not in DEPS for x in edges):
            return False
        language = all_views[0].language
        if not (language.is_judged(rule) and all(map(libraries.files.is_readable, paths))):
            return False
        uses = libraries.uses(user)
        if not all(use.wanted.name for use in uses):
            return False
        if not language.is_idle(all_views[0].of(rule), used, uses):
            return False
        others = {edge.target for edge in libraries.dependencies(user)} - {used}
        lost = map(libraries.files.rule, libraries.closure([used]) - libraries.closure(others))
        if any(x and (language.linkage(x).essential or language.linkage(x).hooks) for x in lost):
            return False
        if libraries.imports_through(user, used):
            return False
        return not any(map(Keeping(self._graph.workspace).holds_dependency, edges))

    def _imports_any(self, users: set[str], labels: set[str]) -> bool:
        libraries, rules = self._libraries, self._graph.rules
        files = {path for label in labels for path in libraries.files.of(rules[label])}
        own = {path for label in users for path in libraries.files.of(rules[label])}
        found = (
            x for user in sorted(users) for use in libraries.uses(user) for x in use.found.files
        )
        return any(path in files and path not in own for path in found)
