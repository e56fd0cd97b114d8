"""Rewrites a source for the new names of the modules that it imports."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError
from buildgraph.languages.language import Import
from buildgraph.languages.python.modules import INIT, module_path
from buildgraph.languages.python.names import IMPORT, Name, kind_of
from buildgraph.languages.python.outline import Outline
from buildgraph.languages.python.rebinding import Rebinder
from buildgraph.text.text_proposal import TextProposal

if TYPE_CHECKING:
    from buildgraph.languages.python.language import Python


class Importer:
    """A source in its workspace: all that `Rebinder` asks, but for the new names."""

    def __init__(self, language: Python, disk: str) -> None:
        self.language, self.path = language, language.files.path_at(disk)
        index, views = language.index, language.views
        owners = list(filter(language.builds, index.owners(self.path)))
        self.view = views.of(owners[0] if owners else None)
        self.roots = [*language.modules.roots(self.view, self.path), *index.offered_roots(views)]

    def locate(self, name: Name) -> tuple[str, int]:
        """The file of its module, if the workspace has it, and how many parts lead there."""
        modules = self.language.modules
        found = modules.resolve(self.view, self.path, name, self.roots)
        return found.file, modules.depth_of(self.path, name, found) if found.files else 0

    def exact(self, name: Name) -> Name:
        return Name.cut(name.parts, self.locate(name)[1] or len(name.module))

    def is_read_outside(self, name: str) -> bool:
        """What a package imports is its interface. For a module, the other sources tell."""
        module = posixpath.basename(module_path(self.path))
        return self.path.endswith(INIT) or any(
            pair in ((module, name), (module, "*"))
            for outline in outlines_with(self.language, name, near=module)
            for parts in outline.reaches()
            for pair in pairwise(parts)
        )


def outlines_with(language: Python, name: str, near: str) -> Iterator[Outline]:
    """Of the workspace's sources that may take a name from a module, and that parse."""
    workspace = language.index.workspace
    # Parsing is the cost. Without an alias, the two words stand close together or in one import.
    is_taken = re.compile(rf"""\b{re.escape(near)}(?:\W+{name}\b|\s+as\b|[\s\\]+import\b)""").search
    for path in filter(language.reads, workspace.all_files()):
        text = workspace.read_text(path) or ""
        if name in text and is_taken(text):
            with suppress(BuildgraphError):
                yield Outline(path, text)


class _Moved(Importer):
    def __init__(self, language: Python, disk: str, new: Mapping[tuple[str, str], Import]) -> None:
        super().__init__(language, disk)
        self._new: dict[Name, Name] = {}
        for (name, style), each in new.items():
            old = Name.of(each._replace(name=name, style=style))
            is_member = kind_of(each) == IMPORT
            self._new[old] = self.exact(Name.of(each)) if is_member else Name.of(each)

    def new_name(self, old: Name) -> Name | None:
        return self._new.get(old)

    def may_drop(self, name: Name) -> bool:
        """A bare folder has no code to run."""
        return not self.language.files.is_on_disk(self.locate(name)[0] or INIT)


def respell(
    language: Python, disk: str, text: str, new: Mapping[tuple[str, str], Import]
) -> TextProposal:
    proposal = TextProposal()
    Rebinder(Outline(disk, text), _Moved(language, disk, new), proposal).run()
    return proposal
