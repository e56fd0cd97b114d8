"""The dict of a `select()` as it is written, and the ways to carry out a verdict on it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.edit.attributes.field import Field
from buildgraph.edit.attributes.removing import dropping
from buildgraph.edit.planner.goals import Change, Way, removing, replacing, span_of
from buildgraph.edit.planner.places import places_of
from buildgraph.edit.selects.verdicts import Verdict
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.modules import spelled_label
from buildgraph.edit.starlark.sums import binds_loosely, is_sum
from buildgraph.edit.starlark.text import comments_above
from buildgraph.edit.starlark.tree import is_call_of
from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.loading.model.attributes import Branches
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node
from buildgraph.starlark.values import to_unicode
from buildgraph.text.lines import line_start

_NOTHING = ("[]", "{}", '""', "''", "None")


class Key(NamedTuple):
    node: Node
    entry: syntax.Entry
    """Skylib's `with_or` gives several keys one entry."""


class Table(NamedTuple):
    editor: Editor
    brackets: syntax.Dict
    keys: dict[str, Key]

    @classmethod
    def traced(cls, editors: Editors, select: Branches) -> Table | None:
        """None unless one pair of braces in the main repository has all the keys."""
        tables: dict[Span, Table] = {}
        for label in select.choices:
            for path, node, _ in places_of(editors, label, parts=False):
                *_, brackets, entry = _around_key(editors[path], node)
                if not (isinstance(brackets, syntax.Dict) and isinstance(entry, syntax.Entry)):
                    continue
                if node.end <= entry.key.end:
                    empty = cls(editors[path], brackets, {})
                    tables.setdefault(span_of(path, brackets), empty).keys[label] = Key(node, entry)
        return next((t for t in tables.values() if len(t.keys) == len(select.choices)), None)

    @classmethod
    def written(cls, editors: Editors, path: str) -> Iterator[Table]:
        """Every `select()` of a file. A key that is computed stands for an unknown setting."""
        for call in syntax.walk(editors[path].tree.file):
            if isinstance(call, syntax.Call) and is_call_of(call, "select", "with_or"):
                brackets = call.arguments[0].value if call.arguments else None
                if isinstance(brackets, syntax.Dict):
                    keys = {}
                    for entry in brackets.entries:
                        for node in _alternatives(entry.key):
                            label = spelled_label(editors.workspace, path, node)
                            keys[label or f"@unknown//:{node.start}"] = Key(node, entry)
                    yield cls(editors[path], brackets, keys)

    @property
    def span(self) -> Span:
        return span_of(self.editor.path, self.brackets)

    def as_code(self) -> Branches:
        return Branches({k: self.editor.code(key.entry.value) for k, key in self.keys.items()})

    def ways(self, verdict: Verdict, field: Field | None) -> list[Way]:
        """The tidiest first. `field` is one that has the `select()`, if any has."""
        call = self.editor.tree.ancestors(self.brackets)[-2]
        only = verdict.only(self.keys)
        if only and is_call_of(call, "select", "with_or"):
            ways = list(_collapses(self.editor, call, self.keys[only].entry, field))
        else:
            ways = [list(self._pruned(verdict))]
        # A key is what tells which targets have this select().
        anchor = span_of(self.editor.path, self._first_changed(verdict))
        return [[Change(anchor, (c.span, c.what), c.make) for c in way] for way in ways]

    def _first_changed(self, verdict: Verdict) -> Node:
        labels = sorted(self.keys, key=lambda label: label == DEFAULT_CONDITION)
        return next(self.keys[k].node for k in labels if k in verdict.dead or k == verdict.default)

    def _pruned(self, verdict: Verdict) -> Iterator[Change]:
        editor, path = self.editor, self.editor.path
        live = [key.entry for label, key in self.keys.items() if label not in verdict.dead]
        for label, (node, entry) in self.keys.items():
            if label in verdict.dead:
                yield removing(path, node if entry in live else entry)
        if verdict.default:
            entry = self.keys[verdict.default].entry
            key = editor.literal(DEFAULT_CONDITION, entry)
            if entry.start == max(each.start for each in live):
                yield replacing(path, entry.key, key)
            else:
                code = key + editor.code(entry).removeprefix(editor.code(entry.key))
                yield removing(path, entry)
                yield Change(self.span, code, lambda e: e.add_entry(self.brackets, code))


def _alternatives(key: Node) -> list[Node]:
    inner = key.inner if isinstance(key, syntax.Parenthesized) else key
    return [*inner.items] if isinstance(inner, syntax.Tuple) else [key]


def _around_key(editor: Editor, node: Node) -> list[Node]:
    around: list[Node] = [editor.tree.file, *editor.tree.ancestors(node)]
    while isinstance(around[-1], syntax.Tuple | syntax.Parenthesized):
        around.pop()
    return around


def _collapses(
    editor: Editor, call: Node, entry: syntax.Entry, field: Field | None
) -> Iterator[Way]:
    """Ways to put one branch's value in place of the whole call."""
    comments = [] if _is_nothing(editor.code(entry.value)) else _comments(editor, call, entry)
    if merging := _merging(editor, call, entry.value, bool(field and field.is_sortable)):
        yield [removing(editor.path, call), merging, *comments]
    for way in replacements(editor, call, entry.value, field):
        yield [*way, *comments, *_empty_terms(editor, call)]


def _empty_terms(editor: Editor, call: Node) -> list[Change]:
    """Removes each `[]` that is added to a call."""
    parent = editor.tree.parent(call)
    others = parent.operands if is_sum(parent) else []
    return [removing(editor.path, term) for term in others if editor.code(term) == "[]"]


def _is_nothing(code: str) -> bool:
    return "".join(code.split()) in _NOTHING


def replacements(
    editor: Editor, call: Node, value: Node | None, field: Field | None
) -> Iterator[Way]:
    """Ways to write a value, or `[]`, for a call. Nothing is written where that says the same."""
    code = editor.code(value) if value else "[]"
    if _is_nothing(code) and (dropped := dropping(editor, call, field.arguments if field else ())):
        yield [dropped]
    parent = editor.tree.parent(call)
    if value and isinstance(parent, syntax.Operation | syntax.Conditional) and binds_loosely(value):
        code = f"({code})"
    yield [replacing(editor.path, call, code)]


def _merging(editor: Editor, call: Node, value: Node, sort: bool) -> Change | None:
    """Moves the strings of a branch into the list that is added to its `select()`."""
    parent = editor.tree.parent(call)
    if not is_sum(parent) or not isinstance(value, syntax.List) or "#" in editor.code(value):
        return None
    strings = [to_unicode(item.value) for item in value.items if isinstance(item, syntax.String)]
    number = editor.tree.position(call)
    beside = parent.operands[max(number - 1, 0) : number + 2]
    into = next((each for each in beside if isinstance(each, syntax.List)), None)
    if into is None or not strings or len(strings) < len(value.items):
        return None

    def make(editor: Editor) -> None:
        after = -1 if into.start > call.start else None
        for rank, (item, string) in enumerate(zip(value.items, strings, strict=True)):
            if sort:
                editor.add_string(into, string)
            else:
                editor.add_entry(into, editor.code(item), after, rank)

    return Change(span_of(editor.path, call), ("merge", sort), make)


def _comments(editor: Editor, call: Node, entry: syntax.Entry) -> list[Change]:
    """The comment lines on the branch that stays go above the line of the call."""
    text = editor.text
    lines = text[comments_above(text, entry.start, call.start) : line_start(text, entry.start)]
    if not lines:
        return []
    comments = [line.strip() for line in lines.splitlines()]
    return [Change(span_of(editor.path, call), "comments", lambda e: e.comment(call, comments))]
