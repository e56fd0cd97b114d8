"""Finding labels by the text alone, for code that no target reaches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.edit.starlark.modules import label_in
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import folder_of, name_of
from buildgraph.starlark import syntax
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.syntax import Node

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def files_spelling(workspace: Workspace, label: str) -> Iterator[str]:
    """At least the BUILD and .bzl files that parse, and have a literal for a label."""
    folder, name = re.escape(folder_of(label)), re.escape(name_of(label))
    absolute = re.compile(rf"(//{folder}(:{name})?|@{name})[\"']").search
    for path in workspace.starlark_files():
        text = workspace.read_text(path) or ""
        is_beside = path.rpartition("/")[0] == folder_of(label)
        if absolute(text) or (is_beside and f":{name_of(label)}" in text):
            try:
                workspace.syntax(path)
            except StarlarkError:
                continue
            yield path


def spelled_label(workspace: Workspace, path: str, node: Node) -> str | None:
    """The label of a literal, bare or in `Label()` and the like, if all users read it alike."""
    while isinstance(node, syntax.Call) and len(node.arguments) == 1:
        node = node.arguments[0].value
    starts = ("//", "@") if is_bzl_file(path) else ("//", "@", ":")
    if isinstance(node, syntax.String) and node.value.startswith(starts):
        return label_in(workspace, path, node.value)
    return None
