"""Rewrites a source for the new names of the modules that it imports."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from buildgraph.languages.language import Import
from buildgraph.languages.python.modules import INIT, last_name
from buildgraph.languages.python.names import IMPORT, Name, kind_of
from buildgraph.languages.python.reading import read_outline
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
        return any(self.language.readers.of(last_name(self.path), name))

    def is_offered(self) -> bool:
        """What a package imports is its interface, and `import *` can pass a name on unseen."""
        if self.path.endswith(INIT):
            return True
        has_list = "__all__" in self.language.index.text(self.language, self.path)
        return not has_list and last_name(self.path) in self.language.readers.starred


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
        file, rule = self.locate(name)[0], self.view.rule
        if not (file.endswith(INIT) and rule):
            return not self.language.files.is_on_disk(file or INIT)
        return file not in self.language.modules.provided(rule.label)


def respell(
    language: Python, disk: str, text: str, new: Mapping[tuple[str, str], Import]
) -> TextProposal:
    proposal = TextProposal()
    Rebinder(read_outline(disk, text), _Moved(language, disk, new), proposal).run()
    return proposal
