"""Ways to add to a list or a dict.

What is new goes into the target's own call if it can, and else into a macro's body. A variable is
followed by `+ [...]` and keeps its value, since its name says what it is for; the lists that hold
the target's other entries are the last resort.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from buildgraph.edit.attributes.expressions import BUILT_IN, Expression
from buildgraph.edit.attributes.facts import facts_of
from buildgraph.edit.attributes.field import Field
from buildgraph.edit.attributes.writing import Writing
from buildgraph.edit.planner.goals import Choice, Way, span_of
from buildgraph.edit.planner.places import entries_keyed, places_of
from buildgraph.edit.planner.slots import Slot
from buildgraph.edit.starlark.loads import loads_of
from buildgraph.edit.starlark.modules import label_in
from buildgraph.edit.starlark.scopes import global_uses
from buildgraph.loading.labels import DEFAULT_CONDITION, PRIVATE
from buildgraph.loading.model.attributes import Value, selects_in
from buildgraph.starlark import syntax
from buildgraph.starlark.values import to_unicode


def adding_ways(field: Field, value: Value | Expression, branch: str | None = None) -> Choice:
    if branch is None:
        new = Writing(field, value)
        return Choice([*_at_slots(new), *new.as_package_call()], further=partial(_in_lists, new))
    near, far = _branch_ways(Writing(field, value), branch)
    own = [] if branch == DEFAULT_CONDITION else _at_slots(Writing(field, value, branch))
    return Choice([*near, *own, *far])


def _in_lists(new: Writing) -> Iterator[Way]:
    seen = set()
    for fact in facts_of(new.field.traced_value):
        if fact.condition is None and isinstance(fact.key, str):
            for path, node, parent in places_of(new.field.editors, fact.key, parts=False):
                if isinstance(parent, syntax.Entry):
                    parent = new.field.editors[path].tree.parent(parent)
                is_new = (path, parent.start) not in seen
                if is_new and new.field.is_stated and isinstance(parent, syntax.List | syntax.Dict):
                    seen.add((path, parent.start))
                    yield [new.onto(path, node, parent)]


def _at_slots(new: Writing) -> Iterator[Way]:
    field = new.field
    for slot in field.slots:
        if slot.value:
            yield [new.onto(slot.path, slot.call, slot.value)]
            continue
        # A new argument hides a default, of the macro, the rule or the package: restate that.
        if default := _macro_default(field, slot):
            yield [replace(new, head=default).as_argument(slot)]
        yield from _after(_listed_default(slot), new, slot)
        yield [new.as_argument(slot)]
        if isinstance(field.value, list):
            yield from _after([entry for entry in field.value if entry != PRIVATE], new, slot)


def _after(entries: list[Value], new: Writing, slot: Slot) -> Iterator[Way]:
    if entries and isinstance(new.value, list) and not new.branch:
        yield [replace(new, value=entries + new.value).as_argument(slot)]


def _listed_default(slot: Slot) -> list[str]:
    node = slot.default and slot.default[1]
    items = node.items if isinstance(node, syntax.List) else []
    return [to_unicode(item.value) for item in items if isinstance(item, syntax.String)]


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
    is_public = workspace.may_edit_file(path) and not any(name[0] == "_" for name in needed)
    default = Expression(editor.code(node), node, needed)
    is_free = default.clash(workspace, field.editors[slot.path]) is None
    return default if needed and is_public and is_free else None


def _branch_ways(new: Writing, branch: str) -> tuple[list[Way], list[Way]]:
    """Into the branches that are written in a slot's argument, and into those elsewhere."""
    field = new.field
    arguments = [span_of(slot.path, slot.value) for slot in field.slots if slot.value]
    near: list[Way] = []
    far: list[Way] = []
    for select in selects_in(field.traced_value):
        for key in (key for key in select.choices if key == branch):
            for path, entry in entries_keyed(field.editors, key):
                is_near = any(span.contains(span_of(path, entry)) for span in arguments)
                (near if is_near else far).append([new.onto(path, entry.key, entry.value)])
    return near, far
