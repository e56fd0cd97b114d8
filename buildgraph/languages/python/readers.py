"""Which sources read a global name of another module. Few are parsed, and each only once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError
from buildgraph.languages.python.reading import read_outline

if TYPE_CHECKING:
    from buildgraph.languages.python.language import Python

_STARRED = re.compile(r"\b(\w+)[\s\\]+import[\s\\]*\*")


class Readers:
    """A module goes by the last part of its name, so one of the same name may be taken for it."""

    def __init__(self, language: Python) -> None:
        self._language = language
        self._suspects = cache(self._suspects_for)
        self._pairs = cache(self._pairs_in)

    def of(self, module: str, name: str) -> Iterator[str]:
        return (x for x in self._suspects(name)[module] if (module, name) in self._pairs(x))

    @cached_property
    def starred(self) -> set[str]:
        """The modules that some source imports with `*`."""
        texts = (text for _, text in self._language.sources_on_disk() if "*" in text)
        return {module for text in texts for module in _STARRED.findall(text)}

    def _suspects_for(self, name: str) -> dict[str, list[str]]:
        """By module: it stands before the name, or is imported from, or has an alias."""
        near = re.compile(rf"\b\w+(?=\W+(?:{name}|as|import)\b)")
        found = defaultdict(list)
        for path, text in self._language.sources_on_disk():
            for module in set(near.findall(text)) if name in text else ():
                found[module].append(path)
        return found

    def _pairs_in(self, path: str) -> set[tuple[str, str]]:
        try:
            outline = read_outline(path, self._language.index.workspace.read_text(path) or "")
        except BuildgraphError:
            return set()
        return {pair for parts in outline.reaches() for pair in pairwise(parts)}
