"""The .bzl files that a file loads, known by their labels however the loads spell them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.labels import LabelError, package_of, shorten
from buildgraph.rewrite.starlark.editor import Editor
from buildgraph.rewrite.starlark.loads import loads_of
from buildgraph.starlark import syntax
from buildgraph.starlark.values import to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def is_own(workspace: Workspace, path: str) -> bool:
    """Whether a file belongs to the main repository, and so may be edited."""
    foreign = workspace.repositories.foreign_folders
    return not os.path.isabs(path) and not any(path.startswith(f"{each}/") for each in foreign)


def package_at(workspace: Workspace, path: str) -> str:
    return package_of(workspace.label_at(path) or "//")


def label_in(workspace: Workspace, path: str, text: str) -> str | None:
    """What a label means in a file's loads; None if it is malformed."""
    try:
        return workspace.parse_label(to_unicode(text), package_at(workspace, path))
    except LabelError:
        return None


def loads_from(workspace: Workspace, editor: Editor, module: str) -> list[syntax.Load]:
    loads = loads_of(editor.tree.file)
    return [load for load in loads if label_in(workspace, editor.path, load.module.value) == module]


def loaded_names(workspace: Workspace, editor: Editor, module: str) -> Iterator[syntax.LoadedName]:
    for load in loads_from(workspace, editor, module):
        yield from load.names


def local_name(workspace: Workspace, editor: Editor, module: str, symbol: str) -> str | None:
    """What a file calls a module's symbol, if it loads it or is that module."""
    if workspace.label_at(editor.path) == module:
        return symbol
    names = loaded_names(workspace, editor, module)
    return next((name.local for name in names if name.original.value == symbol), None)


def module_spelling(workspace: Workspace, editor: Editor, module: str) -> str:
    """As the file spells it already, or else short, and with its package in a .bzl file."""
    if loads := loads_from(workspace, editor, module):
        return to_unicode(loads[0].module.value)
    in_build_file = not editor.path.endswith(".bzl")
    return shorten(module, package_at(workspace, editor.path) if in_build_file else None)


def load_symbol(
    workspace: Workspace, editor: Editor, module: str, symbol: str, local: str | None = None
) -> None:
    if workspace.label_at(editor.path) != module:
        editor.add_load(module_spelling(workspace, editor, module), symbol, local)
