"""Ways to add to a list or a dict.

What is new goes into the target's own call if it can, and else into a macro's body. A variable is
followed by `+ [...]` and keeps its value, since its name says what it is for; the lists that hold
the target's other entries are the last resort.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from buildgraph.loading.attributes import Value
from buildgraph.loading.labels import DEFAULT_CONDITION, PRIVATE
from buildgraph.loading.model import Package
from buildgraph.rewrite.attributes.expressions import BUILT_IN, Expression
from buildgraph.rewrite.attributes.facts import facts_of, selects_in
from buildgraph.rewrite.attributes.field import Field
from buildgraph.rewrite.attributes.goals import Change, Way, span_of
from buildgraph.rewrite.attributes.places import entries_keyed, places_of
from buildgraph.rewrite.attributes.slots import Slot
from buildgraph.rewrite.attributes.types import spelled
from buildgraph.rewrite.starlark.editor import Editor
from buildgraph.rewrite.starlark.literals import Code, literal_code
from buildgraph.rewrite.starlark.loads import loads_of
from buildgraph.rewrite.starlark.modules import is_own, label_in
from buildgraph.rewrite.starlark.order import label_order
from buildgraph.rewrite.starlark.scopes import global_uses
from buildgraph.rewrite.starlark.sums import binds_loosely, terms
from buildgraph.rewrite.starlark.text import reindent
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node
from buildgraph.starlark.values import to_unicode


@dataclass(frozen=True)
class Writing:
    """A plain value or an expression, on its way into a field."""

    field: Field
    value: Value | Expression
    branch: str | None = None
    """If given, the value is written as that branch of a `select()` of its own."""
    head: Expression | None = None
    """What it is added to."""

    def change(self, path: str, anchor: Node, node: Node, how: str) -> Change:
        """`how` is the method that writes it at `node`."""
        what = (how, node.start, node.end, self.branch, repr(self._spelled(path)))
        return Change(span_of(path, anchor), what, partial(getattr(self, how), node))

    def as_argument(self, slot: Slot) -> Change:
        """Gives the slot this value, in place of any that it has."""
        if slot.argument:
            return self.change(slot.path, slot.call, slot.argument.value, "replace")

        def make(editor: Editor) -> None:
            editor.add_argument(slot.call, slot.keyword, self._code(editor, slot.call))

        what = (slot.keyword, self.branch, repr((self.head, self._spelled(slot.path))))
        return Change(span_of(slot.path, slot.call), what, make)

    def as_package_call(self) -> list[Way]:
        """For a package that has no `package()` call yet."""
        field = self.field
        if not isinstance(field.subject, Package) or field.slots:
            return []

        def make(editor: Editor) -> None:
            editor.insert_statement(f"package({field.attribute} = {self._code(editor, None)})")

        return [[Change(field.span, "package", make)]]

    def replace(self, node: Node, editor: Editor) -> None:
        editor.replace(node, self._code(editor, editor.tree.parent(editor.tree.parent(node))))

    def extend(self, node: Node, editor: Editor) -> None:
        operator = "|" if self.field.is_dict else "+"
        candidates = terms(node) if self.field.is_sortable else terms(node)[-1:]
        brackets = [term for term in candidates if isinstance(term, syntax.List | syntax.Dict)]
        if isinstance(node, syntax.Name) and node.name == "None":
            self.replace(node, editor)
        elif brackets and not self.branch and self._is_brackets():
            self._insert(max(brackets, key=lambda each: len(syntax.children(each))), editor)
        else:
            code = self._code(editor, editor.tree.parent(editor.tree.parent(node)))
            is_loose = isinstance(self.value, Expression) and not self.branch
            is_loose = is_loose and binds_loosely(self.value.node, operator)
            editor.add_operand(node, f"({code})" if is_loose else code, operator)

    def _is_brackets(self) -> bool:
        return not isinstance(self.value, Expression) or self.value.items is not None

    def _insert(self, brackets: syntax.List | syntax.Dict, editor: Editor) -> None:
        value = self._spelled(editor.path)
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

    def _spelled(self, path: str, value: Value = None, kind: str = "") -> Value:
        field = self.field
        if value is None and isinstance(self.value, Expression):
            return self.value
        package = None if path.endswith(".bzl") else field.package
        value = self.value if value is None else value
        value = spelled(field.workspace, package, value, kind or field.type)
        is_set = isinstance(value, list) and field.is_sortable
        return sorted(value, key=label_order) if is_set else value

    def _code(self, editor: Editor, near: Node | None) -> str:
        value = self._spelled(editor.path)
        if isinstance(value, Expression):
            value.load(self.field.workspace, editor)
            value = Code(reindent(value.code, "", ""))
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


def adding_ways(field: Field, value: Value | Expression, branch: str | None = None) -> list[Way]:
    if branch is None:
        return list(_anywhere(Writing(field, value)))
    near, far = _branch_ways(Writing(field, value), branch)
    own = [] if branch == DEFAULT_CONDITION else _at_slots(Writing(field, value, branch))
    return [*near, *own, *far]


def _anywhere(new: Writing) -> Iterator[Way]:
    yield from _at_slots(new)
    yield from new.as_package_call()
    seen = set()
    for fact in facts_of(new.field.traced_value):
        if fact.condition is None and isinstance(fact.key, str):
            for path, node, parent in places_of(new.field.editors, fact.key, parts=False):
                if isinstance(parent, syntax.Entry):
                    parent = new.field.editors[path].tree.parent(parent)
                is_new = (path, parent.start) not in seen
                if is_new and new.field.is_stated and isinstance(parent, syntax.List | syntax.Dict):
                    seen.add((path, parent.start))
                    yield [new.change(path, node, parent, "extend")]


def _at_slots(new: Writing) -> Iterator[Way]:
    field = new.field
    for slot in field.slots:
        if slot.argument:
            yield [new.change(slot.path, slot.call, slot.argument.value, "extend")]
            continue
        listed = (
            slot.default[1].items if slot.default and type(slot.default[1]) is syntax.List else []
        )
        strings = [to_unicode(item.value) for item in listed if isinstance(item, syntax.String)]
        if strings and isinstance(new.value, list) and not new.branch:
            yield [Writing(field, strings + new.value).as_argument(slot)]
        if default := _macro_default(field, slot):
            yield [Writing(field, new.value, new.branch, default).as_argument(slot)]
        yield [new.as_argument(slot)]
        # The new argument may hide another default, such as the package's: restate that.
        if isinstance(field.value, list) and isinstance(new.value, list) and not new.branch:
            kept = [e for e in field.value if e != PRIVATE]
            if kept:
                yield [Writing(field, kept + new.value).as_argument(slot)]


def _macro_default(field: Field, slot: Slot) -> Expression | None:
    """A parameter's default, with the loads that a caller needs in order to restate it."""
    if slot.default is None or not isinstance(slot.default[1], syntax.Name | syntax.Call):
        return None
    (path, node), workspace = slot.default, field.workspace
    editor, module = field.editors[path], workspace.label_at(path)
    loads = {
        name.local: label_in(workspace, path, load.module.value)
        for load in loads_of(editor.tree.file)
        for name in load.names
        if name.local == name.original.value
    }
    needed = {name: loads.get(name, module) or "" for name in global_uses(node).keys() - BUILT_IN}
    is_public = is_own(workspace, path) and not any(name[0] == "_" for name in needed)
    default = Expression(editor.code(node), node, needed)
    is_free = default.clash(workspace, field.editors[slot.path]) is None
    return default if needed and is_public and is_free else None


def _branch_ways(new: Writing, branch: str) -> tuple[list[Way], list[Way]]:
    """Into the branches that are written in a slot's argument, and into those elsewhere."""
    field = new.field
    arguments = [span_of(slot.path, slot.argument) for slot in field.slots if slot.argument]
    near: list[Way] = []
    far: list[Way] = []
    for select in selects_in(field.traced_value):
        for key in (key for key in select.choices if key == branch):
            for path, entry in entries_keyed(field.editors, key):
                is_near = any(span.contains(span_of(path, entry)) for span in arguments)
                (near if is_near else far).append(
                    [new.change(path, entry.key, entry.value, "extend")]
                )
    return near, far
