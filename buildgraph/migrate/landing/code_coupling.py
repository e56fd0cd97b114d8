"""The arcs of `Coupling` that edits of code make, which the graph does not show.

Nothing here knows which names a source uses. So one whose code changes lands with every edit that
may change the names in its sight.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.graph.walk import reachable
from buildgraph.languages.index import Index
from buildgraph.migrate.function_step import FunctionStep
from buildgraph.migrate.source_step import SourceStep

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace
    from buildgraph.migrate.engine import StepReport
    from buildgraph.migrate.landing.coupling import Coupling


def add_code(coupling: Coupling, steps: Sequence[StepReport]) -> None:
    old, new = coupling.delta.draft.original, coupling.delta.draft.workspace
    code, declaring, importing = set[str](), set[str](), set[str]()
    for report in (each for each in steps if isinstance(each.step, SourceStep)):
        paths = coupling.paths & {edit.span.path for each in report.rounds for edit in each.edits}
        (importing if report.step.rewrites_imports else code).update(paths)
        if isinstance(report.step, FunctionStep):
            continue
        if changed := {path for path in paths if not _keeps_interface(old, new, path)}:
            coupling.join(paths)
            declaring |= changed
    if not (code and (declaring or importing)):
        return
    before, after = _Imports(old), _Imports(new)
    for path in sorted(code):
        for own, other in (before, after), (after, before):
            seen = reachable([path], own.files)
            # A source that has an include itself does not need it from a header.
            passing_on = (
                x for x in seen & importing if own.names(x) - other.names(x) - own.names(path)
            )
            coupling.join([path, *(seen & declaring), *passing_on])


def _keeps_interface(old: Workspace, new: Workspace, path: str) -> bool:
    texts = (old.read_text(path) or "", new.read_text(path) or "")
    return any(x.reads(path) and x.keeps_interface(*texts) for x in old.shared(Index).languages)


class _Imports:
    """Those of each source in one state, by paths on disk."""

    def __init__(self, workspace: Workspace) -> None:
        self._index = workspace.shared(Index)
        self.files = cache(lambda disk: list(self._files(disk)))

    def names(self, disk: str) -> set[str]:
        index, path = self._index, self._index.files.path_at(disk)
        return {
            x.name
            for each in index.languages
            if each.reads(path)
            for x in index.imports(each, path)
        }

    def _files(self, disk: str) -> Iterator[str]:
        index, path = self._index, self._index.files.path_at(disk)
        for views in (each for each in index.views if each.language.reads(path)):
            view = views.of(next(iter(index.owners(path)), None))
            for wanted in index.imports(views.language, path):
                yield from map(index.files.disk_path, index.meaning(view, path, wanted).files)
