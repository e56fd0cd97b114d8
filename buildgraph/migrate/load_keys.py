"""The .bzl files that a migration file names."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from buildgraph.diagnostics import suggestion
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import repository_of
from buildgraph.migrate.step import BadKey, check_label

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def check_module(key: str, text: str) -> None:
    check_label(key, text)
    if not is_bzl_file(text):
        raise BadKey(key, f"'{text}' is not the label of a .bzl file")


def module_named(workspace: Workspace, text: str) -> str:
    """Its canonical label. A module's repository may go by another name in this workspace."""
    label = workspace.parse_label(text)
    repository = repository_of(label)
    if not repository or repository in workspace.repositories.declared:
        return label
    name = workspace.repositories.names.module_named(repository)
    return label.replace(f"@{repository}", f"@{name}" if name else "", 1)


def check_exists(workspace: Workspace, key: str, module: str, symbols: Iterable[str]) -> None:
    """Evaluation would not notice a wrong load in a file that nothing uses."""
    defined = defined_in(workspace, key, module)
    for symbol in symbols:
        if defined is not None and (symbol not in defined or symbol.startswith("_")):
            raise BadKey(key, f"{module} exports no '{symbol}'{suggestion(symbol, defined)}")


def defined_in(workspace: Workspace, key: str, module: str) -> set[str] | None:
    """The names that a .bzl file defines; None if its repository is not on disk."""
    from buildgraph.edit.starlark.loads import loads_of
    from buildgraph.edit.starlark.scopes import global_names

    path = workspace.path_of(module)
    if path is None or not workspace.has_repository(repository_of(module)):
        return None
    if workspace.read_text(path) is None:
        labels = (workspace.label_at(each) or "" for each in workspace.starlark_files())
        raise BadKey(key, f"there is no file {module}{suggestion(module, labels)}")
    file = workspace.syntax(path)
    return global_names(file) - {name.local for load in loads_of(file) for name in load.names}
