"""From the couplings of files to parts: some in order, many in any order, then the rest."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import networkx

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Note, some_of
from buildgraph.graph.walk import reachable
from buildgraph.migrate.landing.coupling import Coupling
from buildgraph.migrate.landing.owners import Owners

Group = list[str]
"""Files that only work together."""


class Cut(NamedTuple):
    first: list[Group]
    middle: list[tuple[str, Group]]
    """Each with its owners or its folder."""
    last: list[Group]


class Cutter:
    def __init__(
        self, folder_of: Callable[[str], str], owners: Owners | None, most: int | None
    ) -> None:
        """`folder_of` gives that of a file's package. Without `owners`, folders are kept apart."""
        self._folder_of, self._owners, self._most = folder_of, owners, most

    def cut(self, coupling: Coupling) -> Cut:
        arcs = coupling.arcs
        group_of = networkx.condensation(arcs).graph["mapping"]
        between = [(a, b) for a, b in arcs.edges if group_of[a] != group_of[b]]
        giving = coupling.early.union(a for a, b in between if arcs[a][b]["gives"])
        taking = coupling.late.union(b for a, b in between if not arcs[a][b]["gives"])
        early, late = reachable(giving, arcs.predecessors), reachable(taking, arcs.successors)
        # What must both precede and follow others goes with them, in a part of their own.
        for linked in list(networkx.weakly_connected_components(arcs)) if early & late else ():
            if linked & early & late:
                coupling.join(linked)
                early, late = early - linked, late - linked
        order = networkx.condensation(arcs)
        members = {node: sorted(order.nodes[node]["members"]) for node in order}
        nodes = networkx.lexicographical_topological_sort(order, key=lambda x: members[x][0])
        groups = [members[node] for node in nodes]
        rest = [each for each in groups if each[0] not in early and each[0] not in late]
        return Cut(
            list(self._packed(each for each in groups if each[0] in early)),
            list(self._keyed(rest)),
            list(self._packed(each for each in groups if each[0] in late)),
        )

    def check(self, group: Sequence[str], why: str) -> None:
        if self._most and len(group) > self._most:
            message = f"{len(group):,} files cannot fit --max-files {self._most}, as {why}"
            advice = f"give --max-files {len(group)} or more, or make a smaller change first"
            raise BuildgraphError(Diagnostic(f"{message}: {some_of(group)}", None, (Note(advice),)))

    def _keyed(self, groups: list[Group]) -> Iterator[tuple[str, Group]]:
        folders = {self._folder_of(path) for group in groups for path in group}
        depth = len(posixpath.commonprefix([each.split("/") for each in folders]))
        keyed = defaultdict(list)
        for group in groups:
            if self._owners:
                names = {name for path in group for name in self._owners(path) or ["no owner"]}
            else:
                names = {
                    "/".join(self._folder_of(x).split("/")[: depth + 1]) or "root" for x in group
                }
            keyed[", ".join(sorted(names))].append(group)
        for key, own in sorted(keyed.items()):
            yield from ((key, each) for each in self._packed(self._by_package(own)))

    def _by_package(self, groups: list[Group]) -> Iterator[Group]:
        """A package's files are reviewed together if they fit one part."""
        groups = sorted(groups, key=lambda each: (self._folder_of(each[0]).split("/"), each))
        for _, same in groupby(groups, lambda each: self._folder_of(each[0])):
            own = list(same)
            whole = [path for each in own for path in each]
            yield from own if self._most and len(whole) > self._most else [whole]

    def _packed(self, groups: Iterable[Group]) -> Iterator[Group]:
        part: Group = []
        for group in groups:
            self.check(group, "they only work together")
            if self._most and len(part) + len(group) > self._most:
                yield sorted(part)
                part = []
            part += group
        if part:
            yield sorted(part)
