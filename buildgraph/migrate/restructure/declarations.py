"""The text that declares a target: its call, or the entry of a list that a loop makes calls of."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.editor import Editor
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node

_COLLECTIONS = (syntax.List, syntax.Tuple, syntax.Dict)


class Declaration(NamedTuple):
    span: Span
    """What must be taken out for the targets to go."""
    is_entry: bool
    calls: tuple[Span, ...]
    """The calls that make them: the target's own, a loop's, or one that reads `existing_rules`."""
    labels: tuple[str, ...]
    """The targets that come and go with it."""


def statement_at(editor: Editor, span: Span) -> int:
    """The number of the top-level statement in which a span starts."""
    return editor.tree.position(_chain(editor, span)[1])


def entry_at(editor: Editor, span: Span) -> Node | None:
    """The entry, of the outermost list, tuple or dict, in which a span starts."""
    chain = _chain(editor, span)
    return next(
        (entry for outer, entry in pairwise(chain) if isinstance(outer, _COLLECTIONS)), None
    )


def remove_entries(editor: Editor, entries: list[Node]) -> set[int]:
    """Gives the numbers of the statements that have nothing left to do: a loop over no entries,
    or a call such as `exports_files([])`."""
    idle, starts = set(), {entry.start for entry in entries}
    for entry in entries:
        editor.remove(entry)
        chain = editor.tree.ancestors(entry)
        statement, holder, collection = chain[1], chain[-2], chain[-1]
        is_input = isinstance(holder, syntax.ForClause) or (
            isinstance(holder, syntax.Argument) and not holder.keyword
        )
        is_empty = all(each.start in starts for each in syntax.children(collection))
        if is_input and is_empty and isinstance(statement, syntax.ExpressionStatement):
            idle.add(editor.tree.position(statement))
    return idle


def _chain(editor: Editor, span: Span) -> list[Node]:
    return editor.tree.covering(span._replace(end=span.start + 1))
