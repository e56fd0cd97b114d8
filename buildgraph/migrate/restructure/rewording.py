"""The new text of a word that spells an old label, path or module. Empty where there is none."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from functools import cached_property

from buildgraph.graph.references.patterns import TREE, is_pattern
from buildgraph.graph.references.text import Word
from buildgraph.languages.index import Index
from buildgraph.loading.files import folders_above
from buildgraph.loading.labels import folder_of, name_of, package_of
from buildgraph.migrate.mentions import label_like
from buildgraph.migrate.restructure.stages import Stages


class Rewording:
    def __init__(self, stages: Stages) -> None:
        self._before, self._after, self._moves = stages.before, stages.now, stages.moves

    @cached_property
    def _paths(self) -> dict[str, str]:
        """Of files and programs, and of the folders whose files all went one way."""
        own_path, moves, folders = self._before.own_path, self._moves, defaultdict(set)
        for old, new in moves.files.items():
            while posixpath.basename(old) == posixpath.basename(new) and "/" in old and "/" in new:
                old, new = posixpath.dirname(old), posixpath.dirname(new)
                folders[old].add(new)
        whole = {old: min(new) for old, new in folders.items() if len(new) == 1}
        programs = {own_path(old): own_path(new) for old, new in moves.targets.items()}
        found = programs | whole | moves.files
        return {old: new for old, new in found.items() if not self._after.files.listing(old)}

    @cached_property
    def _modules(self) -> dict[str, str]:
        """With slashes for their dots."""
        found = {posixpath.splitext(x)[0]: posixpath.splitext(y)[0] for x, y in self._paths.items()}
        languages = zip(Index(self._before).languages, Index(self._after).languages, strict=True)
        for was, now in languages:
            for old, new in self._moves.files.items():
                names = [[*was.qualified_names(old)], [*now.qualified_names(new)]]
                if len(names[0]) == len(names[1]):
                    slashed = ([name.replace(".", "/") for name in each] for each in names)
                    found.update(zip(next(slashed), next(slashed), strict=True))
        return found

    def label(self, word: Word) -> str:
        old, (start, slashes, rest) = word.label, word.text.partition("//")
        new, folder = self._moves(old), folder_of(old)
        if old in self._moves.targets:
            return label_like(self._after, word, new)
        if ":" not in rest and name_of(old) != TREE and not self._before.has_package(f"//{folder}"):
            return (path := self.path(folder)) and f"{start}//{path}"
        if new == old or not (slashes and folder and rest.startswith(folder)):
            return ""
        if not is_pattern(old) and self._before.target(old):
            return label_like(self._after, word, new)
        start = start if old[0] != "@" != new[0] else ""
        tail = rest.removeprefix(folder)
        return start + package_of(new) + (tail if folder_of(new) else tail.removeprefix("/"))

    def path(self, old: str) -> str:
        return _under(self._paths, old)

    def module(self, text: str) -> str:
        name, colon, rest = text.partition(":")
        new = _under(self._modules, name.replace(".", "/"))
        return new and new.replace("/", ".") + colon + rest


def _under(table: dict[str, str], name: str) -> str:
    start = max((x for x in (name, *folders_above([name])) if x in table), key=len, default=None)
    return "" if start is None else table[start] + name.removeprefix(start)
