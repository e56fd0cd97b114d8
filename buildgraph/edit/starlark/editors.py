"""The editors of a workspace's Starlark files, each opened when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.scopes import global_uses, unused_loads
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.excerpts import parse_statements_at
from buildgraph.starlark.syntax import Node
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Editors:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._open: dict[str, Editor] = {}
        self._excerpts: set[str] = set()

    def __getitem__(self, path: str) -> Editor:
        """Raises `StarlarkError` for a file that does not parse."""
        if path not in self._open:
            text = self.workspace.read_text(path) or ""
            self._open[path] = Editor(path, text, self.workspace.syntax(path))
        return self._open[path]

    def open_at(self, path: str, offsets: Iterable[int]) -> None:
        """Open a sound BUILD file quickly, for edits within the statements at these offsets."""
        if path not in self._open:
            text = self.workspace.read_text(path) or ""
            self._open[path] = Editor(path, text, parse_statements_at(text, path, offsets))
            self._excerpts.add(path)

    def open_whole(self, path: str) -> None:
        """Undoes `open_at`, and drops the file's edits."""
        if path in self._excerpts:
            self._excerpts.remove(path)
            del self._open[path]

    def node(self, span: Span) -> Node:
        return self[span.path].tree.at(span)

    def edits(self) -> list[Edit]:
        return [edit for editor in self._open.values() for edit in editor.edits()]


def tidy_loads(before: Workspace, paths: Iterable[str]) -> Callable[[Workspace], Iterator[Edit]]:
    """For `Proposal.afterwards`: removes the loads that edits to these files have left unused."""
    edited = sorted(set(paths))

    def removals(after: Workspace) -> Iterator[Edit]:
        editors = Editors(after)
        for path in edited:
            if "load" not in (after.read_text(path) or ""):
                continue
            try:
                editor = editors[path]
            except StarlarkError:  # The proof reports it.
                continue
            if unused := unused_loads(editor.tree.file):
                were_used = global_uses(before.syntax(path))
                for name in unused:
                    if name.local in were_used:
                        editor.remove(name)
        yield from editors.edits()

    return removals
