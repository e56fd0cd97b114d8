"""Whether an edit to a Starlark file changed more than its looks."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError
from buildgraph.loading.model.attributes import plain_strings
from buildgraph.loading.repositories.declarations import parse_once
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
    """The strings and numbers in a file that sets up repositories, but for its loads."""
    try:
        text = workspace.read_text(path) or ""
        tree = parse_once(text, path, coarse=True, nesting=workspace.repositories.limits.nesting)
    except BuildgraphError:
        return []
    found = []
    for statement in [x for x in tree.body if type(x) is not syntax.Load]:
        nodes = list(syntax.walk(statement))
        docstrings = {node.start for node in nodes if is_docstring(node)}
        for node in nodes:
            if isinstance(node, syntax.String | syntax.Number) and node.start not in docstrings:
                found.append(str(node.value))
            elif isinstance(node, syntax.PlainList):
                found += node.values
            elif isinstance(node, syntax.PlainCall):
                computed = {argument.keyword for argument in node.arguments}
                found += plain_strings([x for key, x in node.named.items() if key not in computed])
    return found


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
            kept = [entry for entry in item if not is_docstring(entry)]
            yield len(kept)
            pending += kept
        else:
            yield type(item), item


def is_docstring(node: object) -> bool:
    return isinstance(node, syntax.ExpressionStatement) and type(node.expression) is syntax.String
