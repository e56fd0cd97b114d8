"""Tells the views in which some imports mean the same, so that they are resolved once for all.

A header has thousands of users, and their views differ. But an import by path depends on only a
part of a view: the roots in which its name is a file, and which of the files with its stem are
seen. Views that agree in that part resolve it alike.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial

from buildgraph.graph.walk import reachable
from buildgraph.languages.index import Index
from buildgraph.languages.language import Import, Root, When
from buildgraph.languages.rule_files import is_unseen
from buildgraph.languages.search import PathLanguage
from buildgraph.languages.views import View, Views


class Likeness:
    def __init__(self, index: Index, views: Views, compared: Sequence[View]) -> None:
        """Only the `compared` views may be asked about."""
        self._index, self._language = index, views.language
        self._roots = {root for view in compared for root in view.roots}
        self._masks: dict[str, int] = defaultdict(int)
        self._unseen = 0
        for file, bit in views.bits.items():
            self._unseen |= bit if is_unseen(file) else 0
            for stem in self._language.file_stems(file):
                self._masks[stem] |= bit
        self._roots_with = cache(self._find_roots)
        imports = partial(index.imports, views.language)
        self._key_of_file = cache(lambda path: self.key([(path, imports(path))]))
        self._imported: dict[tuple[str, Hashable], list[str]] = {}

    def key(self, files: Iterable[tuple[str, Iterable[Import]]]) -> Callable[[View], Hashable]:
        """For the imports of some files, each given with its path."""
        mask, roots = self._unseen, set[Root]()
        for path, wanted in ((path, x) for path, imports in files for x in imports):
            roots |= self._roots_with(wanted.name)
            for stem in self._language.import_stems(path, wanted):
                mask |= self._masks.get(stem, 0)

        def of(view: View) -> Hashable:
            searched = tuple(filter(roots.__contains__, view.roots)) if roots else ()
            return view.sometimes & mask, view.always & mask, searched, view.has_unseen

        return of

    def imported_by(self, view: View) -> set[str]:
        """The files that a view's rule compiles, with all that they import."""
        index, language = self._index, self._language
        assert view.rule

        def files(path: str, imports: list[Import]) -> list[str]:
            compiled = (each for each in imports if each.when <= When.SOMETIMES)
            return [file for x in compiled for file in language.resolve(view, path, x).files]

        def imported(path: str) -> list[str]:
            if (key := (path, self._key_of_file(path)(view))) not in self._imported:
                self._imported[key] = files(path, index.imports(language, path))
            return self._imported[key]

        forced = files("", language.implied_imports(view.rule))
        return reachable([*forced, *index.sources(language, view.rule)], imported)

    def _find_roots(self, name: str) -> set[Root]:
        language = self._language
        if not isinstance(language, PathLanguage):
            return self._roots
        return {root for root in self._roots if name and language.file_in(root, name)}
