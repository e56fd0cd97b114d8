"""Where the strings and the calls of a traced package are written.

A string knows the expression that made it, the entries and arguments that it then went through,
and the strings that it was made from. These are the places at which any step may edit it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.scopes import global_uses, local_names
from buildgraph.edit.starlark.tree import is_call_of
from buildgraph.graph.diff import Subject
from buildgraph.graph.references.text import holding, search
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.model.targets import Package, PackageGroup, Rule
from buildgraph.loading.repositories.root import ROOT_MARKERS
from buildgraph.starlark import syntax
from buildgraph.starlark.origins import ancestry, origin_of
from buildgraph.starlark.resolver import bindings
from buildgraph.starlark.syntax import Node


class Place(NamedTuple):
    path: str
    node: Node
    parent: Node

    @property
    def span(self) -> Span:
        return Span(self.path, self.node.start, self.node.end)


def spans_of(string: str, *, parts: bool = True) -> Iterator[Span]:
    """The expressions that gave a string, earliest first, then those that gave its parts."""
    for each in ancestry(string) if parts else [string]:
        if origin := origin_of(each):
            yield from (origin.span, *origin.uses)


def places_of(editors: Editors, string: str, *, parts: bool = True) -> Iterator[Place]:
    """The same as nodes, in the files that may be edited."""
    for span in dict.fromkeys(spans_of(string, parts=parts)):
        if editors.workspace.may_edit_file(span.path):
            yield place_at(editors, span)


def place_at(editors: Editors, span: Span) -> Place:
    *_, parent, node = editors[span.path].tree.covering(span)
    return Place(span.path, node, parent)


def is_variable(editors: Editors, span: Span) -> bool:
    """Whether an expression reads a macro's parameter or a loop's variable from outside itself.

    Such an expression is never replaced by a constant: the next caller or row would be ignored.
    """
    tree = editors[span.path].tree
    node = tree.at(span)
    names = global_uses(node).keys() & local_names(tree, node)
    around = tree.ancestors(node) if names else []
    if len(around) < 3 or not isinstance(macro := around[1], syntax.Def):
        return bool(names)
    # A macro's own variable is a constant if the other statements that name it read no others.
    others = [each for each in macro.body if each is not around[2]]
    own = {name.name for name in bindings(others)}.difference(p.name for p in macro.parameters)
    read = (
        global_uses(statement).keys() | {n.name for n in bindings([statement])}
        for statement in others
    )
    local = local_names(tree, node)
    is_direct = isinstance(around[2], syntax.ExpressionStatement) and local == local_names(
        tree, around[2]
    )
    return not (is_direct and names <= own) or any(r & names and r & local - names for r in read)


def is_read_in_analysis(editors: Editors, place: Place) -> bool:
    """Whether a literal is a constant that the implementation of a rule, or of a repository, reads.

    Loading does not run those, so no experiment would show what an edit does to them.
    """
    is_constant = isinstance(place.parent, syntax.Assignment) and is_bzl_file(place.path)
    name = getattr(getattr(place.parent, "target", None), "name", "")
    return is_constant and bool(name) and _is_read_unseen(editors, name)


@lru_cache(16)
def _is_read_unseen(editors: Editors, name: str) -> bool:
    workspace, word = editors.workspace, re.compile(rf"\b{name}\b")
    paths = holding(workspace, filter(is_bzl_file, workspace.starlark_files()), [name])
    bodies = search(workspace, paths, r"(?s)^def \w+\([^)]*ctx\b.*?(?=^[^\s)#]|\Z)")
    return any(word.search(x) for _, x in bodies) or any(holding(workspace, ROOT_MARKERS, [name]))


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
