"""Where the strings and the calls of a traced package are written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.modules import is_own
from buildgraph.edit.starlark.tree import is_call_of
from buildgraph.graph.diff import Subject
from buildgraph.loading.model.targets import Package, PackageGroup, Rule
from buildgraph.starlark import syntax
from buildgraph.starlark.origins import origin_of
from buildgraph.starlark.syntax import Node

_DEEPEST_PART = 3


class Place(NamedTuple):
    path: str
    node: Node
    parent: Node


def spans_of(string: str, depth: int = _DEEPEST_PART) -> Iterator[Span]:
    """The expressions that gave a string, earliest first, then those that gave its parts."""
    if origin := origin_of(string):
        yield from (origin.span, *origin.uses)
        for part in origin.parts if depth else ():
            yield from spans_of(part, depth - 1)


def places_of(editors: Editors, string: str, *, parts: bool = True) -> Iterator[Place]:
    """The same as nodes, in the files that may be edited."""
    for span in dict.fromkeys(spans_of(string, _DEEPEST_PART if parts else 0)):
        if is_own(editors.workspace, span.path):
            node = editors.node(span)
            yield Place(span.path, node, editors[span.path].tree.parent(node))


def entries_keyed(editors: Editors, key: str) -> Iterator[tuple[str, syntax.Entry]]:
    """The dict entries, with their files, of which a string is the key."""
    for path, node, parent in places_of(editors, key, parts=False):
        is_first = parent.start == node.start
        if isinstance(parent, syntax.Entry) and is_first and editors[path].can_remove(parent):
            yield path, parent


def call_spans(subject: Subject) -> list[Span]:
    """From the call in the BUILD file down to the one that declares a target."""
    if isinstance(subject, Package):
        return []
    calls = subject.calls if isinstance(subject, Rule | PackageGroup) else ()
    return [call.span for call in calls] or [subject.span]


def package_call(file: syntax.File) -> syntax.Call | None:
    calls = (getattr(statement, "expression", None) for statement in file.body)
    return next((call for call in calls if is_call_of(call, "package")), None)
