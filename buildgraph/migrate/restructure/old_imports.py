"""The imports that a move may affect, as they resolve before it.

They rest on the old state alone, so a second process can find them while the labels are edited. It
goes by the stems that the old state gives, and its answer is used if the new state adds none.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.languages.index import Index, ResolvedImport, Stems
from buildgraph.languages.rule_files import execution_path

if TYPE_CHECKING:
    from buildgraph.languages.language import Import, Language, Resolution
    from buildgraph.loading.workspace import Workspace
    from buildgraph.migrate.restructure.moves import Moves


class FoundAhead(NamedTuple):
    stems: Stems
    importers: set[str]
    uses: list[tuple[type[Language], str | None, tuple[str, Import, Resolution]]]
    """With its language and its rule's label in place of each view."""


class OldImports:
    def __init__(self, before: Workspace, moves: Moves) -> None:
        self.stems, self._moves = Stems(), moves
        self.index = Index(before, self.stems)
        self._labels = set(moves.targets)
        for package in before.packages(
            before.seen_package_ids() if moves.trees or moves.repositories else []
        ):
            if moves(package.id) != package.id:
                self._labels.update(package.targets)
        self.rules = list(filter(None, map(self.index.files.rule, sorted(self._labels))))
        """Those that move."""
        self.importers = set(map(self.index.files.path_at, moves.files))

    def paths(self) -> list[str]:
        """The old and the new names of all that moves."""
        moves, outputs = self._moves, self.index.files.named_outputs
        paths = {execution_path(x) for old in self._labels for x in (old, moves(old))}
        paths.update(x for rule in self.rules for x in outputs(rule))
        return [*paths, *map(self.index.files.path_at, (*moves.files, *moves.files.values()))]

    def uses(self, ahead: FoundAhead | None = None) -> Iterable[ResolvedImport]:
        """Those of the `stems`, and all those of the moved files."""
        index, moved = self.index, self.importers
        if not (ahead and (ahead.stems, ahead.importers) == (self.stems, moved)):
            return index.uses_anywhere(self.stems, moved, embedded=True) if self.stems else ()
        return (
            ResolvedImport(index.views_in(kind).of(index.files.rule(x) if x else None), *rest)
            for kind, x, rest in ahead.uses
        )


def finding_ahead(
    before: Workspace, moves: Moves
) -> AbstractContextManager[Callable[[], FoundAhead | None]]:
    if not (moves and before.may_use_second_process(len(before.all_files()))):
        return nullcontext(lambda: None)
    before.seen_package_ids()  # Or both processes would evaluate them.
    return before.in_second_process(partial(_find, before, moves))


def _find(before: Workspace, moves: Moves) -> FoundAhead:
    old = OldImports(before, moves)
    old.stems.add_files(old.index, old.paths())
    uses = [(type(x.view.language), x.view.rule and x.view.rule.label, x[1:]) for x in old.uses()]
    return FoundAhead(old.stems, old.importers, uses)
