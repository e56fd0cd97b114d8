"""Whether an edit to a Starlark file changed more than its looks."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, zip_longest
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError
from buildgraph.starlark import syntax

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def same_code(before: Workspace, after: Workspace, path: str) -> bool:
    """Whether a Starlark file differs at most in its layout, quotes, comments and docstrings."""
    try:
        pairs = zip_longest(_outline(before.syntax(path)), _outline(after.syntax(path)))
    except BuildgraphError:
        return False
    return all(old == new for old, new in pairs)


def constants(workspace: Workspace, path: str) -> list[str]:
    """The strings and numbers in a Starlark file's code, but for its loads."""
    try:
        body = [x for x in workspace.syntax(path).body if type(x) is not syntax.Load]
    except BuildgraphError:
        return []
    pairs = pairwise(_outline(syntax.File(0, 0, body)))
    return [
        str(item[1])
        for kind, item in pairs
        if kind in (syntax.String, syntax.Number) and isinstance(item, tuple)
    ]


def _outline(tree: syntax.File) -> Iterator[object]:
    pending: list[object] = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, syntax.Parenthesized):
            pending.append(item.inner)
        elif isinstance(item, tuple):
            yield type(item)
            pending += item[2:]
        elif isinstance(item, list):
            kept = [entry for entry in item if not _is_docstring(entry)]
            yield len(kept)
            pending += kept
        else:
            yield type(item), item


def _is_docstring(node: object) -> bool:
    return isinstance(node, syntax.ExpressionStatement) and type(node.expression) is syntax.String
