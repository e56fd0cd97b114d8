"""Proposes a split of a library from the graph of its files.

Files that need each other, as a header and its source do, form one group. A group that no user
imports joins the one group that needs it, if there is only one. Each other group is a part, so the
parts' own imports make no cycle. A user that cannot be edited may still close one, through the
library: its parts are then joined. The counts come from the plan that the step itself would make.
"""

from __future__ import annotations

import json
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import networkx as nx

from buildgraph.graph.users import Users
from buildgraph.loading.labels import name_of, package_of, shorten
from buildgraph.migrate.restructure.dependents import Dependents
from buildgraph.migrate.restructure.file_graph import FileGraph, file_graph
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.parts import Cycle
from buildgraph.migrate.restructure.requests import label_exists

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

Entries = dict[str, list[str]]
"""The sources of each part."""


class ProposedPart(NamedTuple):
    label: str
    files: list[str]
    """As the step's `into` names them."""
    spared_users: int
    """Of the rules that link the library, directly or not, those that would not link this part."""
    spared_tests: int


class ProposedSplit(NamedTuple):
    target: str
    parts: list[ProposedPart]
    """The first is what the library keeps."""
    users: int
    tests: int
    """They count among the users too."""

    def step(self) -> str:
        """As a migration file."""

        def spared(part: ProposedPart) -> str:
            tests = f"{part.spared_tests} of {self.tests} tests"
            return f"spares {part.spared_users} of {self.users} users and {tests}"

        rest, *others = self.parts
        names = _toml(rest.files)[1:-1].replace('"', "")
        lines = ["[[step]]", 'op = "split"', f"# What stays {spared(rest)}: {names}"]
        lines += [f"target = {_toml(shorten(self.target))}", "", "[step.into]"]
        for part in others:
            lines += [f"# This part {spared(part)}.", f"{_toml(part.label)} = {_toml(part.files)}"]
        return "\n".join(lines) + "\n"


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def propose_split(
    workspace: Workspace, label: str, rehearse: Callable[[FileGraph, Entries], Dependents]
) -> ProposedSplit | None:
    """None if its files cannot be parted. Raises `BuildgraphError` if it is no rule to split.

    `rehearse` plans the step, and gives the users as they would be.
    """
    files = file_graph(workspace, label)
    if files.language is None or files.rule.rule_class.executable or files.rule.rule_class.test:
        message = f"cannot propose a split of {label}: it is no library in a language that is read"
        raise Refused(label, message, files.rule.span)
    if files.language.imports_libraries:
        message = f"cannot propose a split of {label}: its files do not import each other"
        raise Refused(label, f"{message}; give 'into'", files.rule.span)
    imported = _imported(files)
    rest, *others = file_groups(files, imported)
    entries = {label: rest}
    for group in others:
        names = _names(files, group, imported)
        entries[next(x for x in names if x not in entries and not label_exists(workspace, x))] = (
            group
        )
    while len(entries) > 1:
        try:
            return _counted(label, entries, rehearse(files, entries))
        except Cycle as cycle:
            first, *joining = (x for x in entries if x in cycle.parts)
            entries[first] += (entry for part in joining for entry in entries.pop(part))
    return None


def _counted(label: str, entries: Entries, users: Dependents) -> ProposedSplit:
    linked = [(rule, users.linked(rule.label)) for rule in users.rules]
    parts = []
    for part, own in entries.items():
        spared = [rule for rule, labels in linked if part not in labels]
        names = (name_of(x) if package_of(x) == package_of(label) else x for x in own)
        tests = sum(rule.stands_for_tests for rule in spared)
        parts.append(ProposedPart(part, sorted(names), len(spared), tests))
    tests = sum(rule.stands_for_tests for rule in users.rules)
    return ProposedSplit(label, [parts[0], *sorted(parts[1:])], len(users.rules), tests)


def _imported(files: FileGraph) -> Counter[str]:
    """How often the library's users import each entry."""
    libraries = files.libraries
    edges = Users(libraries.index.workspace).walk([files.rule.label])
    rules = filter(None, map(libraries.files.rule, {x.source for x in edges if ":" in x.source}))
    libraries.index.scan_rules(users := list(rules))
    found = (x for rule in users for use in libraries.uses(rule.label) for x in use.found.files)
    return Counter(files.entry_of[file] for file in found if file in files.entry_of)


def file_groups(files: FileGraph, imported: Counter[str]) -> list[list[str]]:
    """The first stays: what nothing needs, or else the group that has the library's name."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(files.files)
    graph.add_edges_from(link[:2] for link in files.links)

    cycles = nx.condensation(graph)
    homes: dict[int, int] = {}
    groups: dict[int, list[str]] = {}
    for node in nx.topological_sort(cycles):
        members = cycles.nodes[node]["members"]
        needers = {homes[each] for each in cycles.predecessors(node)}
        is_own = len(needers) > 1 or any(map(imported.get, members))
        homes[node] = node if is_own else min(needers, default=-1)
        groups.setdefault(homes[node], []).extend(members)
    name = name_of(files.rule.label)
    ranks = {x: (x != -1, name not in map(_stem, y), -len(y), min(y)) for x, y in groups.items()}
    return [sorted(groups[each]) for each in sorted(groups, key=ranks.__getitem__)] or [[]]


def _stem(entry: str) -> str:
    return re.sub(r"[^\w+-]", "_", posixpath.basename(name_of(entry)).partition(".")[0]) or "part"


def _names(files: FileGraph, group: list[str], imported: Counter[str]) -> Iterator[str]:
    """After the file that is imported most."""
    label, stem = files.rule.label, _stem(min(group, key=lambda x: (-imported[x], len(x), x)))
    yield from [f"{package_of(label)}:{stem}"] * (stem != "all")
    yield from (f"{label}_{stem}{number or ''}" for number in count())
