"""The dependencies of the parts of a split: on each other, and on what the library had.

A part keeps a dependency if it needs a library that comes with it, or if that may act without
being imported: it defines a macro, registers something, or is not on disk. So a user loses nothing
but libraries which only their importers need.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import pairwise

import networkx as nx

from buildgraph.diagnostics import Note
from buildgraph.edit.keeping import Keeping
from buildgraph.graph.walk import reachable
from buildgraph.languages.rule_files import DEPS, edges_in, has_unknown
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Edge
from buildgraph.migrate.restructure.arguments import Arguments
from buildgraph.migrate.restructure.file_graph import FileGraph, FileLink
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.usage import ProviderUsage
from buildgraph.validate.unchecked import Unchecked


class Cycle(Refused):
    parts: Sequence[str] = ()


class Parts:
    def __init__(self, files: FileGraph, entries: Mapping[str, Sequence[str]]) -> None:
        """`entries` has those of each part, and under its own label what the library keeps."""
        self.files, self.entries, self.label = files, entries, files.rule.label
        self.libraries, self.unchecked = files.libraries, list[Unchecked]()
        self.usage = ProviderUsage(files, files.language, entries) if files.language else None
        self.graph: nx.DiGraph[str] = nx.DiGraph()
        self.graph.add_nodes_from(entries)
        self.companions: dict[str, set[str]] = {label: set() for label in entries}
        """For a part of headers alone, those that implement it, and so depend on it."""
        self.offered: set[str] = set()
        """The entries that another part imports."""
        self.kept: dict[str, set[str]] = {label: set() for label in entries}
        arguments = Arguments(self.libraries.index.workspace, files.rule)
        self.fixed = set[str]().union(*arguments.fixed.values())
        """What its macro gives to every part."""
        self._globbed = arguments.globbed
        self.on_trial: list[tuple[str, str]] = []
        """See `Restructuring.on_trial`."""
        self._edges = edges_in(files.rule, DEPS)
        self._closure = cache(lambda x, always=False: self.libraries.closure([x], always=always))
        self._link()

    def fixed_for(self, part: str) -> set[str]:
        """A glob of the macro finds only the files that end up in the part's package."""
        others = (own for x, own in self.entries.items() if package_of(x) != package_of(part))
        return self.fixed - {x for own in others for x in own if x in self._globbed}

    @cached_property
    def embedders(self) -> dict[str, set[str]]:
        """For each file that sources embed, by its label, the parts of those sources."""
        language, label_at = self.files.language, self.libraries.files.label_at
        found = defaultdict(set)
        for part, own in self.entries.items():
            paths = (path for entry in own for path in self.files.files[entry])
            for file in (x for path in paths if language for x in language.embedded(path)):
                found[label_at(file) or ""].add(part)
        return found

    def _link(self) -> None:
        part = {entry: label for label, own in self.entries.items() for entry in own}
        links = [x for x in self.files.links if part[x.source] != part[x.target]]
        self.offered.update(link.target for link in links if link.is_import)
        pending = [(part[x.source], part[x.target], x) for x in links]
        for source, target, link in pending:
            is_bare = not any(self.files.linkage(x).implements for x in self.entries[source])
            if link.is_import or not (is_bare and nx.has_path(self.graph, target, source)):
                self.connect(source, target, link)
            elif target not in self.companions[source]:
                self.companions[source].add(target)
                users = set(self.graph.predecessors(source)) - {target}
                pending += ((x, target, link) for x in sorted(users) if self._may_call(x, link))
        for source, own in self.entries.items():
            if doubtful := next(filter(self.files.is_doubtful, own), None):
                self.unchecked.append(Unchecked(doubtful, "not all that it imports can be read"))
                for target in self.entries:
                    if self.entries[target] and not nx.has_path(self.graph, target, source):
                        self.graph.add_edge(source, target, link=None)

    def _may_call(self, part: str, link: FileLink) -> bool:
        words = frozenset().union(*map(self.files.words, self.entries[part]))
        return any(symbol <= words for symbol in self.files.linkage(link.target).symbols)

    def connect(self, source: str, target: str, link: FileLink) -> None:
        """Refuses a cycle, with what makes each of its edges."""
        if self.graph.has_edge(source, target):
            return
        if nx.has_path(self.graph, target, source):
            path = nx.shortest_path(self.graph, target, source)
            links = [link, *(self.graph.edges[pair]["link"] for pair in pairwise(path))]
            steps = zip([source, *path[:-1]], path, links, strict=True)
            notes = (Note(f"{a} needs {b}, as this {x.reason}", x.span) for a, b, x in steps if x)
            message = f"cannot split {self.label}: {' -> '.join([source, *path])} would be a cycle"
            cycle = Cycle("", message, self.files.rule.span, *notes)
            cycle.parts = path
            raise cycle
        self.graph.add_edge(source, target, link=link)

    def choose_dependencies(self) -> None:
        """What no part needs stays where it was, or with all parts if the library has no files."""
        everything = {edge.target for edge in self._edges}
        for label in reversed(list(nx.topological_sort(self.graph))):
            own = self.entries[label]
            is_doubtful = has_unknown(self.files.rule, DEPS) or any(
                map(self.files.is_doubtful, own)
            )
            if own:
                self.kept[label] = set(everything if is_doubtful else self._needed(label))
        idle = everything.difference(*self.kept.values())
        for label in (
            [self.label] if self.entries[self.label] else self.entries.keys() - {self.label}
        ):
            self.kept[label] |= idle
        for label in filter(self.entries.get, self.entries):
            if (
                self.usage
                and self.usage.unseen - self.below(label)
                and self.kept[label] != everything
            ):
                self._note_unseen(label)

    def _note_unseen(self, label: str) -> None:
        if self.files.language and not self.files.language.is_strict:
            self.unchecked.append(Unchecked(label, "loses libraries that are not on disk"))

    def _needed(self, label: str) -> Iterator[str]:
        files, usage, language = self.files, self.usage, self.files.language
        labels = [edge.target for edge in self._edges]
        if not (usage and language):
            yield from labels
            return
        own = self.entries[label]
        uses = [use for entry in ("", *own) for use in files.uses[entry]]
        needs = usage.needs(uses, [x for entry in own for x in files.files[entry]], {*self.entries})
        view = language.views.of(files.rule)
        kept = {x for x in labels if x in self.fixed or self._is_marked(x)}
        for each in labels:
            is_unseen = each in usage.unseen or (needs.has_foreign and self._hides(each, labels))
            if is_unseen and not (language.is_strict or language.is_idle(view, each, uses)):
                kept.add(each)
        for providers in needs.imported:
            # A whole library can be imported only from a direct dependency.
            direct = providers.intersection(labels) if language.imports_libraries else None
            kept.update(direct or self.giving(providers))
        acting = sorted(usage.acting & usage.below, key=lambda x: (x not in labels, x))
        parts = nx.descendants(self.graph, label)
        passed = {
            e.target
            for e in self._edges
            for x in parts
            if e.target in self.kept[x] and e.attribute == "deps"
        }
        for providers in (*needs.further, *(frozenset([x]) for x in acting)):
            sure = {edge.target for edge in self._edges if not edge.condition} & (kept | passed)
            has = any(self._closure(each, True) & providers for each in sure)
            if not (has or label in providers or parts & providers):
                kept.update(x for x in self.giving(providers) if x not in passed)
        yield from kept
        for each in labels if language.is_strict else ():
            yield each
            if each not in kept and not (
                label == self.label and language.is_idle(view, each, uses)
            ):
                self.on_trial.append((label, each))

    def _hides(self, label: str, labels: list[str]) -> bool:
        """Whether it is the only way to libraries that are not on disk."""
        unseen = self.usage.unseen if self.usage else set()
        return unseen.isdisjoint(labels) and bool(self._closure(label) & unseen)

    def _is_marked(self, label: str) -> bool:
        return any(is_kept(self.files, x) for x in self._edges if x.target == label)

    def giving(self, providers: frozenset[str]) -> Iterator[str]:
        """The library's dependencies that bring one of these, until one always does."""

        def distance(edge: Edge) -> int:
            stands_for = self.libraries.stands_for([edge.target])
            return (edge.target not in providers) + providers.isdisjoint(stands_for)

        for edge in sorted(
            (e for e in self._edges if self._closure(e.target) & providers), key=distance
        ):
            yield edge.target
            if edge.condition is None and self._closure(edge.target, True) & providers:
                return

    def dependencies(self, label: str, *, always: bool = False) -> list[str]:
        edges = (e for e in self._edges if not (always and e.condition))
        return [*self.graph[label], *(e.target for e in edges if e.target in self.kept[label])]

    def below(self, label: str) -> set[str]:
        """The part, with all that it links."""
        parts = reachable([label], self.graph.__getitem__)
        return parts.union(*(self._closure(x) for part in parts for x in self.kept[part]))

    def with_companions(self, labels: Iterable[str]) -> set[str]:
        found = set(labels)
        parts = reachable(found, lambda x: [*self.graph[x], *self.companions[x]])
        return found.union(*(self.companions[each] for each in parts))


def is_kept(files: FileGraph, edge: Edge) -> bool:
    """Whether a dependency has the comment `# keep`, in its call, a macro or a loaded list."""
    workspace = files.libraries.index.workspace
    package = workspace.package(package_of(edge.source))
    modules = filter(workspace.may_edit, package.loads)
    paths = (package.build_file, *map(workspace.own_path, modules))
    may_keep = any("keep" in (workspace.read_text(path) or "") for path in paths)
    return may_keep and Keeping(workspace).holds_dependency(edge)
