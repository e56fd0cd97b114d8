"""The code for a plain value or an expression, and the changes that write it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from buildgraph.edit.attributes.expressions import Expression
from buildgraph.edit.attributes.field import Field
from buildgraph.edit.attributes.types import spelled
from buildgraph.edit.planner.goals import Change, Way, span_of
from buildgraph.edit.planner.slots import Slot
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.literals import Code, literal_code
from buildgraph.edit.starlark.order import label_order
from buildgraph.edit.starlark.sums import binds_loosely, terms
from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.loading.model.attributes import Value
from buildgraph.loading.model.targets import Package
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node


@dataclass(frozen=True)
class Writing:
    """A plain value or an expression, on its way into a field."""

    field: Field
    value: Value | Expression
    branch: str | None = None
    """If given, the value is written as that branch of a `select()` of its own."""
    head: Expression | None = None
    """What it is added to."""

    def onto(self, path: str, anchor: Node, node: Node) -> Change:
        """Adds it to an expression. The anchor is the change's span."""
        what = ("add", node.start, node.end, self.branch, repr(self._spelled(path)))
        return Change(span_of(path, anchor), what, partial(self._extend, node))

    def as_argument(self, slot: Slot) -> Change:
        """Gives the slot this value, in place of any that it has."""

        def make(editor: Editor) -> None:
            code = self._code(editor, slot.call)
            if slot.value:
                editor.replace(slot.value, code)
            elif isinstance(slot.call, syntax.Call):
                editor.add_argument(slot.call, slot.keyword, code)
            elif isinstance(slot.call, syntax.Dict):
                editor.add_entry(slot.call, f"{editor.literal(slot.keyword, slot.call)}: {code}")

        what = (slot.keyword, self.branch, repr((self.head, self._spelled(slot.path))))
        span = span_of(slot.path, slot.call)
        claim = span_of(slot.path, slot.value) if slot.value else (span, slot.keyword)
        return Change(span, (claim, what), make, claim)

    def as_package_call(self) -> list[Way]:
        """For a package that has no `package()` call yet."""
        field = self.field
        if not isinstance(field.subject, Package) or field.slots:
            return []

        def make(editor: Editor) -> None:
            editor.insert_statement(f"package({field.attribute} = {self._code(editor, None)})")

        return [[Change(field.span, "package", make)]]

    def _extend(self, node: Node, editor: Editor) -> None:
        around = editor.tree.parent(editor.tree.parent(node))
        operator = "|" if self.field.is_dict else "+"
        candidates = terms(node) if self.field.is_sortable else terms(node)[-1:]
        brackets = [term for term in candidates if isinstance(term, syntax.List | syntax.Dict)]
        if isinstance(node, syntax.Name) and node.name == "None":
            editor.replace(node, self._code(editor, around))
        elif brackets and not self.branch and self._is_brackets():
            self._insert(max(brackets, key=lambda each: len(syntax.children(each))), editor)
        else:
            code = self._code(editor, around)
            is_loose = isinstance(self.value, Expression) and not self.branch
            is_loose = is_loose and binds_loosely(self.value.node, operator)
            editor.add_operand(node, f"({code})" if is_loose else code, operator)

    def _is_brackets(self) -> bool:
        return not isinstance(self.value, Expression) or self.value.items is not None

    def _insert(self, brackets: syntax.List | syntax.Dict, editor: Editor) -> None:
        value = self._spelled(editor.path, near=editor.text[brackets.start : brackets.end])
        if isinstance(value, Expression):
            value.load(self.field.workspace, editor)
            for rank, code in enumerate(value.items or ()):
                editor.add_entry(brackets, code, rank=rank)
        elif isinstance(value, dict):
            for key, entry in value.items():
                code = f"{editor.literal(key, brackets)}: {editor.value_code(entry, brackets)}"
                editor.add_entry(brackets, code, _place_among_keys(brackets, key))
        else:
            for rank, entry in enumerate(value):
                if self.field.is_sortable and isinstance(brackets, syntax.List):
                    editor.add_string(brackets, entry)
                else:
                    editor.add_entry(brackets, editor.value_code(entry, brackets), rank=rank)

    def _spelled(self, path: str, value: Value = None, kind: str = "", near: str = "") -> Value:
        field = self.field
        if value is None and isinstance(self.value, Expression):
            return self.value
        value = self.value if value is None else value
        value = spelled(field.workspace, path, field.package, value, kind or field.type, near=near)
        is_set = isinstance(value, list) and field.is_sortable
        return sorted(value, key=label_order) if is_set else value

    def _code(self, editor: Editor, near: Node | None) -> str:
        value = self._spelled(editor.path)
        if isinstance(value, Expression):
            value.load(self.field.workspace, editor)
            value = Code(value.code)
        if self.branch:
            nothing: Value = {} if self.field.is_dict else []
            value = {self._spelled(editor.path, self.branch, "label"): value}
            value[DEFAULT_CONDITION] = nothing
        code = editor.value_code(value, near) if near else literal_code(value, tall=True)
        code = f"select({code})" if self.branch else code
        if self.head is None:
            return code
        self.head.load(self.field.workspace, editor)
        return f"{self.head.code} {'|' if self.field.is_dict else '+'} {code}"


def _place_among_keys(brackets: Node, key: str) -> int | None:
    """The entry after which a key goes in a sorted dict."""
    keys = [
        getattr(getattr(entry, "key", None), "value", "") for entry in syntax.children(brackets)
    ]
    is_sorted = all(isinstance(each, str) and each for each in keys) and keys == sorted(keys)
    return sum(each < key for each in keys) - 1 if is_sorted else None
