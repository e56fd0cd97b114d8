"""Which of the libraries under a split one each rule needs, by its imports and by the linker.

Everything is read from the old graph. A *provider* is a part of the split, or a library that the
split one links.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from buildgraph.graph.walk import reachable
from buildgraph.languages.index import ResolvedImport
from buildgraph.languages.language import Language, Linkage
from buildgraph.languages.rule_files import execution_path, is_unseen
from buildgraph.languages.views import View
from buildgraph.migrate.restructure.file_graph import FileGraph


class Needs(NamedTuple):
    """Any one provider of each set will do."""

    imported: list[frozenset[str]]
    further: list[frozenset[str]]
    """For the imports of the imported files, and for names that are only declared."""
    has_foreign: bool
    """Whether an import means nothing that is known, and so may come from what is not on disk."""


class ProviderUsage:
    def __init__(
        self, graph: FileGraph, language: Language, parts: Mapping[str, Sequence[str]]
    ) -> None:
        self._graph, self._language, self._libraries = graph, language, graph.libraries
        self._index, files = graph.libraries.index, graph.libraries.files
        self.below = self._libraries.closure([graph.rule.label]) - {graph.rule.label}
        views = language.views
        self._providers: dict[str, set[str]] = defaultdict(set)
        self._linkages: dict[str, Linkage] = {}
        self.unseen = {x for x in self.below if any(map(is_unseen, views.provision(x).files))}
        for label in self.below:
            for path in views.provision(label).files:
                self._providers[path].add(label)
            if label not in self.unseen and (rule := files.rule(label)):
                self._linkages[label] = language.linkage(rule)
        shared = language.linkage(graph.rule).effects
        self.acting = {x for x, y in self._linkages.items() if y.essential or y.effects - shared}
        """The providers that may matter to a user which imports nothing of them."""
        self._symbols: dict[str, list[tuple[frozenset[str], str, bool]]] = defaultdict(list)
        for label, linkage in self._linkages.items():
            rule = files.rule(label)
            paths = views.provision(label).files if rule and linkage.hooks else ()
            offered = self._words(paths) if linkage.hooks else None
            self._add_symbols(label, linkage.symbols, offered)
        for label, entries in parts.items():
            linkages = list(map(graph.linkage, entries))
            self.acting.update(label for each in linkages if each.essential or each.effects)
            for path in (path for entry in entries for path in graph.files[entry]):
                self._providers[path].add(label)
        headers = (x for x in graph.files if not graph.linkage(x).implements)
        offered = frozenset().union(*map(graph.words, headers))
        for label, entries in parts.items():
            self._add_symbols(
                label, (x for e in entries for x in graph.linkage(e).symbols), offered
            )
        self._imported: dict[str, list[str]] = {}
        self._declared = cache(self._declared_in)

    @property
    def has_symbols(self) -> bool:
        return bool(self._symbols)

    def _add_symbols(
        self, label: str, symbols: Iterable[frozenset[str]], offered: frozenset[str] | None
    ) -> None:
        for words in symbols:
            is_offered = offered is None or words <= offered
            self._symbols[max(words, key=len)].append((words, label, is_offered))

    def _words(self, paths: Iterable[str]) -> frozenset[str]:
        language = self._language
        return frozenset().union(*(language.words(self._index.text(language, x)) for x in paths))

    def needs(self, uses: Sequence[ResolvedImport], paths: Sequence[str], own: set[str]) -> Needs:
        """Of these sources. `own` holds the providers that they have in any case."""
        imported, has_foreign = [], False
        for use in uses:
            named = [{*x.libraries, *x.others} for x in self._index.needs(use)]
            found = [self._providing(file) for file in use.found.files]
            imported += list(filter(None, found)) or [frozenset(x & self.below) for x in named]
            is_known = found or named or self._language.is_standard(use.wanted)
            has_foreign |= not is_known
        further = [frozenset([label]) for label in self.linked(paths, own)]
        if self._language.is_textual and uses:
            first = (file for use in uses for file in use.found.files)
            files = reachable(first, partial(self._imported_by, uses[0].view))
            further += map(self._providing, sorted(files))
        return Needs(_unique(imported), _unique(further), has_foreign)

    def _providing(self, file: str) -> frozenset[str]:
        origin = "" if file in self._providers else self._libraries.files.origin(file)
        keys = (origin, execution_path(origin)) if origin else (file,)
        return frozenset().union(*(self._providers.get(key, ()) for key in keys))

    def _imported_by(self, view: View, path: str) -> list[str]:
        """The first user's view serves all. The proof looks at each."""
        if path not in self._imported:
            wanted = self._index.imports(self._language, path)
            found = (self._language.resolve(view, path, each) for each in wanted)
            self._imported[path] = [file for each in found for file in each.files]
        return self._imported[path]

    def linked(self, paths: Sequence[str], own: set[str]) -> list[str]:
        """The providers of the names that these sources declare themselves. A type of the same
        name as one that a provider offers is only a namesake."""
        found: set[str] = set()
        for path in paths if self._symbols else ():
            words = self._words([path])
            for word in self._symbols.keys() & words:
                for symbol, label, is_offered in self._symbols[word]:
                    is_used = label not in own and label not in found and symbol <= words
                    if is_used and self._declared(path, not is_offered) & symbol:
                        found.add(label)
        return sorted(found)

    def _declared_in(self, path: str, types: bool) -> frozenset[str]:
        return self._language.declared(self._index.text(self._language, path), types=types)


def _unique(sets: Iterable[frozenset[str]]) -> list[frozenset[str]]:
    return list(dict.fromkeys(filter(None, sets)))
