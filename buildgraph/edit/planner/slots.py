"""The arguments through which a value may reach an attribute.

Starting at the call of the rule, it follows the attribute's expression back to the parameters of
the macro around it, and those to the macro's own call, up to the BUILD file. This only reads the
text, and errs towards too many: the chooser finds out which of them work.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.edit.planner.tables import Tables, keyed_members
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.tree import is_call_of
from buildgraph.loading.labels import name_of
from buildgraph.starlark import syntax
from buildgraph.starlark.origins import ancestry
from buildgraph.starlark.syntax import Node

Macro = syntax.Def | syntax.Lambda
_MOST_KEYWORDS = 3
_MOST_UNNAMED_ROWS = 4


class Slot(NamedTuple):
    path: str
    call: Node
    """A call, or the row of a table that stands in for one."""
    keyword: str
    argument: syntax.Argument | syntax.Entry | None
    """None where the call does not give it yet, and for a cell that has no keyword."""
    value: Node | None
    forwards: bool = False
    """Whether the argument passes on what the macro around it was given."""
    default: tuple[str, syntax.Expression] | None = None
    """What the called macro's parameter has without an argument, and the macro's file."""


class Slots:
    """Thousands of targets come through one call in a macro, so each call is read once."""

    def __init__(self, editors: Editors) -> None:
        self._editors = editors
        self._at = cache(self._read)
        self._columns = cache(self._column)

    def of(self, calls: Sequence[Span], attribute: str, name: Callable[[], str]) -> list[Slot]:
        """Those in files that may be edited: from the BUILD file inwards, and then in tables.

        `name` gives the traced name of the target, which picks its rows.
        """
        found: list[Slot] = []
        cells: list[Slot] = []
        keywords, inner = [attribute], None
        for depth, span in reversed(list(enumerate(calls))):
            if not isinstance(self._covering(span)[-1], syntax.Call):
                continue
            level, outer = [], []
            for keyword in keywords:
                slot, sources = self._at(span, keyword, inner)
                outer += sources
                # A keyword beside `**kwargs` would break the callers that give it.
                if slot.argument or not sources:
                    level.append(slot)
                if self._may_read_table(span, slot):
                    rows = self._columns(tuple(calls[:depth]), span, keyword, inner)
                    pieces = {name_of(name()), *ancestry(name())} if len(rows) > 1 else set()
                    own = [cell for piece in sorted(pieces) for cell in rows.get(piece, ())]
                    cells += own or (rows[""] if len(rows[""]) <= _MOST_UNNAMED_ROWS else [])
            found[:0] = level
            # Beside a parameter of the attribute's own name, others such as `gpu_deps` are no use.
            keywords = [attribute] if attribute in outer else list(dict.fromkeys(outer))
            keywords, inner = keywords[:_MOST_KEYWORDS], span
        return [each for each in found + cells if self._editors.workspace.may_edit_file(each.path)]

    def _may_read_table(self, span: Span, slot: Slot) -> bool:
        if slot.value is None:
            return not slot.forwards and bool(_spread(slot.call))
        around = self._covering(span)
        is_in_loop = any(isinstance(node, syntax.For | syntax.Comprehension) for node in around)
        return is_in_loop or isinstance(slot.value, syntax.Index | syntax.Dot | syntax.Call)

    def _column(
        self, calls: tuple[Span, ...], span: Span, keyword: str, inner: Span | None
    ) -> dict[str, list[Slot]]:
        """The cells that feed a slot, by each string of their rows. The empty string has all."""
        slot, tables = self._at(span, keyword, inner)[0], Tables(self._editors, calls)
        found: dict[str, list[Slot]] = {"": []}
        for source in [slot.value] if slot.value else _spread(slot.call):
            for path, node, row, _, lacking in tables.cells(span.path, source):
                cell = None
                if node and lacking:
                    cell = Slot(path, node, lacking, None, None) if row is not None else None
                elif slot.value and node and row is not None:
                    parent = self._editors[path].tree.parent(node)
                    cell = Slot(path, parent, keyword, None, node)
                elif not slot.value and node and (members := keyed_members(node)) is not None:
                    given = members.get(keyword)
                    cell = Slot(path, node, keyword, given, given.value if given else None)
                for string in ("", *(row or ())) if cell else ():
                    found.setdefault(string, []).append(cell or slot)
        return found

    def _read(self, span: Span, keyword: str, inner: Span | None) -> tuple[Slot, list[str]]:
        """A call's slot, and the keywords that feed it. `inner` is a call in the called macro."""
        call = self._covering(span)[-1]
        assert isinstance(call, syntax.Call)
        macro, called = self._macro_around(span), inner and self._macro_around(inner)
        parameters = {each.name: each.default for each in called.parameters} if called else {}
        argument = _argument(call, keyword, list(parameters))
        sources = _Flow(macro).into(call, keyword, argument) if macro else []
        default = (inner.path, node) if inner and (node := parameters.get(keyword)) else None
        value = argument.value if argument else None
        return Slot(span.path, call, keyword, argument, value, bool(sources), default), sources

    def _covering(self, span: Span) -> list[Node]:
        return self._editors[span.path].tree.covering(span)

    def _macro_around(self, span: Span) -> Macro | None:
        around = reversed(self._covering(span))
        return next((node for node in around if isinstance(node, Macro)), None)


def _spread(call: Node) -> list[Node]:
    return [each.value for each in getattr(call, "arguments", ()) if each.keyword == "**"]


def _argument(call: syntax.Call, keyword: str, names: list[str]) -> syntax.Argument | None:
    if is_call_of(call, "exports_files"):
        names = ["srcs", "visibility"]
    for number, argument in enumerate(call.arguments):
        if (argument.keyword or "".join(names[number : number + 1])) == keyword:
            return argument
        if argument.keyword == "**" and isinstance(argument.value, syntax.Call):
            # As in `**dict(deps = ...)`, or a helper that drops what is None.
            return _argument(argument.value, keyword, [])
    return None


class _Flow:
    """Finds the keywords of a macro's call from which an expression in it takes its value."""

    def __init__(self, macro: Macro) -> None:
        self._macro = macro
        self._parameters = {p.name for p in macro.parameters if not p.stars}
        self._has_kwargs = any(parameter.stars == "**" for parameter in macro.parameters)
        self._followed: set[str] = set()

    def into(self, call: syntax.Call, keyword: str, argument: syntax.Argument | None) -> list[str]:
        if argument:
            return list(self._sources(argument.value))
        if not any(each.keyword == "**" for each in call.arguments):
            return []
        given = [keyword] if self._has_kwargs or keyword in self._parameters else []
        return [*given, *self._stored(keyword)]

    def _sources(self, node: Node) -> Iterator[str]:
        if isinstance(node, syntax.Name):
            if node.name in self._parameters:
                yield node.name
            yield from self._stored(node.name)
        elif key := _key_read(node):
            yield key
            yield from self._stored(key)
        elif isinstance(node, syntax.Conditional):
            yield from self._sources(node.then)
            yield from self._sources(node.otherwise)
        elif isinstance(node, syntax.Entry):
            yield from self._sources(node.value)
        elif not isinstance(node, syntax.List | syntax.IfClause):
            for child in syntax.children(node):
                yield from self._sources(child)

    def _stored(self, name: str) -> Iterator[str]:
        """The sources of what the macro puts into a variable, or under a key, of this name."""
        if name in self._followed:
            return
        self._followed.add(name)
        for node in syntax.walk(self._macro):
            if isinstance(node, syntax.Assignment) and _name_of(node.target) == name:
                yield from self._sources(node.value)
            elif isinstance(node, syntax.Call) and _extended_by(node) == name:
                for argument in node.arguments:
                    yield from self._sources(argument.value)


def _extended_by(call: syntax.Call) -> str:
    is_extension = is_call_of(call, "extend", "update")
    return _name_of(getattr(call.function, "receiver", call)) if is_extension else ""


def _name_of(node: Node) -> str:
    return node.name if isinstance(node, syntax.Name) else _key_read(node)


def _key_read(node: Node) -> str:
    """The `deps` of `kwargs["deps"]`, `kwargs.get("deps")` or `kwargs.pop("deps", [])`."""
    key: Node | None = node.key if isinstance(node, syntax.Index) else None
    if isinstance(node, syntax.Call) and is_call_of(node, "get", "pop") and node.arguments:
        key = node.arguments[0].value
    return key.value if isinstance(key, syntax.String) else ""
