"""Finding labels by the text alone, for code that no target reaches."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.rewrite.starlark.modules import label_in
from buildgraph.starlark import syntax
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.syntax import Node

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def files_with(workspace: Workspace, *words: str) -> Iterator[str]:
    """The BUILD and .bzl files that parse, and hold all these words."""
    for path in workspace.starlark_files():
        text = workspace.read_text(path) or ""
        if all(word in text for word in words):
            try:
                workspace.syntax(path)
            except StarlarkError:
                continue
            yield path


def spelled_label(workspace: Workspace, path: str, node: Node) -> str | None:
    """The label of a literal, bare or in `Label()` and the like, if all users read it alike."""
    while isinstance(node, syntax.Call) and len(node.arguments) == 1:
        node = node.arguments[0].value
    starts = ("//", "@") if path.endswith(".bzl") else ("//", "@", ":")
    if isinstance(node, syntax.String) and node.value.startswith(starts):
        return label_in(workspace, path, node.value)
    return None
