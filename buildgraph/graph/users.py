"""Who names a label: the one walk from targets back to their users.

The workspace's index tells which packages may name a label, and only those are read, each once.
So a walk costs as much as the part of the workspace that it reaches.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache, cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Generic, TypeVar

from buildgraph.graph.references.packages import references_in
from buildgraph.graph.references.settings import string_references
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Package, Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

T = TypeVar("T")
ALL_KINDS = frozenset(EdgeKind)
_ATTRIBUTE_KINDS = frozenset(
    {EdgeKind.VALUE, EdgeKind.DEFAULT, EdgeKind.SELECT_KEY, EdgeKind.POSSIBLE, EdgeKind.REFERENCE}
)


class ReverseIndex(Generic[T]):
    """For each label, what the packages that name it have to say about it."""

    def __init__(
        self,
        workspace: Workspace,
        read: Callable[[list[str]], Iterable[Iterable[tuple[str, T]]]],
        *,
        main_only: bool = False,
    ) -> None:
        """`read` gives, for each of some packages, every label that it names with an entry."""
        self._workspace, self._read, self._main_only = workspace, read, main_only
        self.entries: defaultdict[str, list[T]] = defaultdict(list)
        """Complete for the labels that have been asked for."""
        self._packages_read: set[str] = set()
        self._asked: set[str] = set()

    @cached_property
    def _unread(self) -> set[str]:
        workspace = self._workspace
        return set(workspace.package_ids() if self._main_only else workspace.seen_package_ids())

    def of(self, labels: Iterable[str]) -> list[T]:
        labels = list(labels)
        if self._unread and (new := [label for label in labels if label not in self._asked]):
            self._asked.update(new)
            if len(self._unread) < len(self._packages_read):
                self.read(self._unread)  # Reading the rest costs less than more look-ups.
            else:
                self.read(self._workspace.packages_using(new, main_only=self._main_only))
        return [entry for label in labels for entry in self.entries.get(label, ())]

    def read(self, package_ids: Iterable[str]) -> None:
        unread = set(package_ids) - self._packages_read
        self._packages_read |= unread
        self._unread -= unread
        for pairs in self._read(sorted(unread)) if unread else ():
            self.add(pairs)

    def add(self, pairs: Iterable[tuple[str, T]]) -> None:
        entries = self.entries
        for label, entry in pairs:
            entries[label].append(entry)


class Users:
    """The references that packages make. `references.files` has those of the other files."""

    def __init__(self, workspace: Workspace, *, main_only: bool = False) -> None:
        self._workspace = workspace
        self.index = ReverseIndex(workspace, self._read, main_only=main_only)

    def _read(self, package_ids: list[str]) -> Iterator[Iterator[tuple[str, Edge]]]:
        for edges in map(self._references, self._workspace.packages(package_ids)):
            yield zip(map(attrgetter("target"), edges), edges, strict=True)

    def _references(self, package: Package) -> list[Edge]:
        in_strings = string_references(self._workspace, package)
        return references_in(package) + [edge for _, edge in in_strings]

    def of(self, labels: Iterable[str], kinds: Container[EdgeKind] = ALL_KINDS) -> list[Edge]:
        """The references to these labels."""
        edges = self.index.of(sorted(set(labels)))
        return [edge for edge in edges if edge.kind in kinds]

    def in_attributes(self, labels: Iterable[str]) -> Iterator[tuple[Rule, Edge]]:
        """The references to these labels that rules' own attributes hold, each with its rule."""
        for edge in self.of(labels, _ATTRIBUTE_KINDS):
            if rule := self._workspace.package(package_of(edge.source)).rules.get(edge.source):
                yield rule, edge

    def walk(
        self, labels: Iterable[str], through: Callable[[Edge], object] = lambda edge: True
    ) -> Iterator[Edge]:
        """The references to these labels, then to the source of each one that `through` accepts,
        and so on: nearest first. A package as a source stands for the targets that take its
        default."""
        level = list(dict.fromkeys(labels))
        seen = set(level)
        while level:
            edges, level = (
                [each for edge in self.index.of(level) for each in self._per_target(edge)],
                [],
            )
            yield from edges
            for edge in filter(through, edges):
                if edge.source not in seen:
                    seen.add(edge.source)
                    level.append(edge.source)

    def above(self, labels: Iterable[str], links: Callable[[str], Iterable[str]]) -> set[str]:
        """The labels, and the targets from which `links` lead to any of them."""
        labels, linked = list(labels), cache(lambda source: set(links(source)))

        def is_link(edge: Edge) -> bool:
            return edge.target in linked(edge.source)

        return {*labels, *(edge.source for edge in self.walk(labels, is_link) if is_link(edge))}

    def _per_target(self, edge: Edge) -> Iterable[Edge]:
        if ":" in edge.source:
            return [edge]
        package = self._workspace.package(edge.source)
        default = package.defaults["default_visibility"]
        targets = package.targets.items()
        return [edge._replace(source=x) for x, t in targets if package.visibility(t) is default]

    def traced(self, edges: Iterable[Edge]) -> list[Edge]:
        """The same references with their origins, which takes evaluating their packages again."""
        wanted = {edge[:4] for edge in edges}
        packages = map(self._workspace.traced, sorted({package_of(key[0]) for key in wanted}))
        return [edge for each in packages for edge in self._references(each) if edge[:4] in wanted]
