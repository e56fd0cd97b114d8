"""The origins of lists, numbers and booleans: the cells of a table that an expression reads.

These values have no identity to trace, so the syntax is followed instead: from a loop's variable
to what the loop runs over, from a name to its definition or argument, and into the tuples, dicts
and structs there. That gives a whole column. A target's own cell is in the row that has its name.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.loads import loads_of
from buildgraph.edit.starlark.modules import label_in
from buildgraph.edit.starlark.scopes import global_uses
from buildgraph.edit.starlark.tree import called_name
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node

_DEEPEST = 12


class Cell(NamedTuple):
    path: str
    node: Node | None
    """None for what a function such as `zip` makes of `members`."""
    row: frozenset[str] | None = None
    """The strings of its row, if it is in a table."""
    members: Sequence[Cell] = ()
    lacking: str = ""
    """If given, the node is a row that is asked for this key, and does not have it."""


def keyed_members(node: Node | None) -> dict[str, syntax.Argument | syntax.Entry] | None:
    """Those of `{"a": 1}`, `struct(a = 1)` or a helper's `row(a = 1)`; None for anything else."""
    if isinstance(node, syntax.Dict):
        return {each.key.value: each for each in node.entries if type(each.key) is syntax.String}
    if isinstance(node, syntax.Call):
        keyed = {each.keyword: each for each in node.arguments}
        if called_name(node) in ("dict", "struct") or (keyed and "" not in keyed):
            return {**keyed}
    return None


class Tables:
    def __init__(self, editors: Editors, calls: Sequence[Span]) -> None:
        """`calls` lead from the BUILD file to the macro in which expressions are looked at."""
        self._editors, self._calls = editors, calls

    def cells(self, path: str, node: Node, depth: int = _DEEPEST) -> list[Cell]:
        """The expressions whose value this one may have, or may have as a term."""

        def of(inner: Node) -> list[Cell]:
            return self.cells(path, inner, depth - 1) if depth else []

        match node:
            case syntax.Name(name=name) if name not in ("True", "False", "None"):
                return list(self._bound(path, node, depth - 1)) if depth else []
            case syntax.Parenthesized(inner=inner):
                return of(inner)
            case syntax.Operation():
                return [cell for part in node.operands for cell in of(part)]
            case syntax.Conditional():
                return of(node.then) + of(node.otherwise)
            case syntax.Index(receiver=receiver, key=key):
                return _looked_up(of(receiver), getattr(key, "value", None))
            case syntax.Dot(receiver=receiver, name=name):
                return _looked_up(of(receiver), name)
            case syntax.Call(
                function=syntax.Dot(receiver=receiver, name="get"), arguments=[key, *_]
            ):
                return _looked_up(of(receiver), getattr(key.value, "value", None))
            case syntax.Call(
                function=syntax.Dot(receiver=receiver, name="items" | "values" as name)
            ):
                pairs = [pair for table in of(receiver) for pair in _pairs(table)]
                return [
                    Cell(path, None, None, [p if name == "items" else p.members[1] for p in pairs])
                ]
            case syntax.Call(function=syntax.Name(name="zip" | "enumerate" as name)):
                columns = [[m for c in of(a.value) for m in _members(c)] for a in node.arguments]
                if name == "enumerate":
                    columns.insert(0, [])
                rows = zip_longest(*columns, fillvalue=Cell(path, None))
                return [Cell(path, None, None, [Cell(path, None, None, row) for row in rows])]
            case syntax.Call(function=syntax.Name(name="sorted" | "list"), arguments=[first, *_]):
                return of(first.value)
        return [Cell(path, node)]

    def _bound(self, path: str, name: syntax.Name, depth: int) -> Iterator[Cell]:
        for scope in reversed(self._editors[path].tree.ancestors(name)):
            loops = scope.clauses if isinstance(scope, syntax.Comprehension) else [scope]
            for loop in (each for each in loops if isinstance(each, syntax.ForClause | syntax.For)):
                route = _route(loop.target, name.name)
                if route is not None and not loop.iterable.start <= name.start < loop.iterable.end:
                    cells = [
                        row for t in self.cells(path, loop.iterable, depth) for row in _rows(t)
                    ]
                    for index in route:
                        cells = _looked_up(cells, index)
                    yield from cells
                    return
            is_scope = isinstance(scope, syntax.Def | syntax.File)
            if is_scope and (found := list(self._defined(path, scope, name.name, depth))):
                yield from found
                return

    def _defined(self, path: str, scope: Node, name: str, depth: int) -> Iterator[Cell]:
        workspace = self._editors.workspace
        for statement in getattr(scope, "body", ()):
            is_assigned = (
                type(statement) is syntax.Assignment and _route(statement.target, name) == []
            )
            if is_assigned and name not in global_uses(statement.value):
                yield from self.cells(path, statement.value, depth)
        if isinstance(scope, syntax.File):
            for load in loads_of(scope):
                for each in (each for each in load.names if each.local == name):
                    source = workspace.path_of(
                        label_in(workspace, path, load.module.value) or "//:"
                    )
                    if source and workspace.may_edit_file(source) and workspace.read_text(source):
                        file = self._editors[source].tree.file
                        yield from self._defined(source, file, each.original.value, depth - 1)
        elif self._calls and name in (names := [p.name for p in getattr(scope, "parameters", ())]):
            *outer, span = self._calls
            call = self._editors.node(span)
            for number, argument in enumerate(getattr(call, "arguments", ())):
                if (argument.keyword or "".join(names[number : number + 1])) == name:
                    yield from Tables(self._editors, outer).cells(span.path, argument.value, depth)


def _looked_up(tables: list[Cell], key: object) -> list[Cell]:
    """A key that is not written out may be that of any row."""
    found: list[Cell] = []
    for table in tables:
        keyed = keyed_members(table.node) or {}
        if isinstance(key, str):
            if key in keyed:
                found.append(table._replace(node=keyed[key].value))
            elif keyed:
                found.append(table._replace(lacking=key))
        elif isinstance(key, int):
            found += _members(table)[key : key + 1]
        else:
            found += [pair.members[1] for pair in _pairs(table)] or _rows(table)
    return found


def _route(target: Node, name: str) -> list[int] | None:
    """The indices at which the target of a loop or an assignment has a name."""
    if isinstance(target, syntax.Name):
        return [] if target.name == name else None
    if isinstance(target, syntax.Parenthesized):
        return _route(target.inner, name)
    for index, item in enumerate(getattr(target, "items", ())):
        if (route := _route(item, name)) is not None:
            return [index, *route]
    return None


def _members(cell: Cell) -> list[Cell]:
    node = cell.node.inner if isinstance(cell.node, syntax.Parenthesized) else cell.node
    if isinstance(node, syntax.List | syntax.Tuple):
        return [cell._replace(node=item) for item in node.items]
    return [each._replace(row=each.row or cell.row) for each in cell.members]


def _rows(table: Cell) -> list[Cell]:
    return [
        each._replace(row=each.row or _strings(each)) for each in _members(table._replace(row=None))
    ]


def _pairs(table: Cell) -> list[Cell]:
    pairs = []
    for entry in table.node.entries if isinstance(table.node, syntax.Dict) else ():
        key, value = (Cell(table.path, each) for each in (entry.key, entry.value))
        row = _strings(key) | (_strings(value) if keyed_members(entry.value) else set())
        pairs.append(Cell(table.path, None, row, [key._replace(row=row), value._replace(row=row)]))
    return pairs


def _strings(cell: Cell) -> frozenset[str]:
    """Those that a row has itself, and not in a list of its own."""
    keyed = keyed_members(cell.node) or {}
    nodes = [cell.node, *(each.node for each in _members(cell)), *(k.value for k in keyed.values())]
    return frozenset(node.value for node in nodes if isinstance(node, syntax.String))
