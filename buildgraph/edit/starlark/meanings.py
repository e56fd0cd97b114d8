"""What the global names and the keywords of a Starlark file mean, whatever it calls them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.loads import loads_of
from buildgraph.edit.starlark.modules import label_in
from buildgraph.edit.starlark.scopes import global_names, global_uses
from buildgraph.edit.starlark.tree import Tree
from buildgraph.starlark import syntax

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def symbol_meaning(module: str | None, symbol: str) -> str:
    """The module is None for what is built in."""
    return f"{module}%{symbol}" if module else symbol


def keyword_meaning(keyword: str) -> str:
    return f"{keyword}="


def bound_meanings(workspace: Workspace, path: str) -> dict[str, str]:
    """Of each name that a file loads or defines."""
    file = workspace.syntax(path)
    found = {name: symbol_meaning(workspace.label_at(path), name) for name in global_names(file)}
    for load in loads_of(file):
        module = label_in(workspace, path, load.module.value)
        found |= {name.local: symbol_meaning(module, name.original.value) for name in load.names}
    return found


def used_meanings(workspace: Workspace, path: str) -> dict[Span, str]:
    """Of each use of a global name, and each keyword argument. `native.glob` is `glob`."""
    tree, bound = Tree(workspace.syntax(path)), bound_meanings(workspace, path)
    found: list[tuple[syntax.Node, str]] = [
        (node, keyword_meaning(node.keyword))
        for node in syntax.walk(tree.file)
        if isinstance(node, syntax.Argument) and node.keyword
    ]
    for name, uses in global_uses(tree.file).items():
        for use in uses:
            dot = tree.parent(use) if name == "native" and name not in bound else None
            if isinstance(dot, syntax.Dot):
                found.append((dot, dot.name))
            else:
                found.append((use, bound.get(name, name)))
    return {Span(path, node.start, node.end): meaning for node, meaning in found}
