"""Goals that set, remove or rename a whole attribute."""

from __future__ import annotations

from collections import Counter

from buildgraph.diagnostics import Diagnostic
from buildgraph.edit.attributes.expressions import Expression
from buildgraph.edit.attributes.facts import facts_of
from buildgraph.edit.attributes.field import Field
from buildgraph.edit.attributes.removing import argument_or_call, ways_without
from buildgraph.edit.attributes.replacing import rewriting_ways
from buildgraph.edit.attributes.writing import Writing
from buildgraph.edit.intent import Exactly
from buildgraph.edit.planner.goals import Change, Goal, Way, removing, replacing, span_of
from buildgraph.edit.planner.places import is_variable
from buildgraph.edit.planner.slots import Slot
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.sums import terms
from buildgraph.graph.diff import value_of
from buildgraph.loading.model.attributes import Value
from buildgraph.loading.model.targets import Package, Rule
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node


def set_goal(field: Field, written: Value | Expression, value: Value) -> Goal | None:
    """`value` is what `written` evaluates to. A default that equals it is stated all the same."""
    expected = Exactly(value, ordered=not field.is_sortable, stated=True)
    if field.is_stated and expected.holds(field.value):
        is_plain = not isinstance(written, Expression)
        if is_plain or any(_is_spelled(field, slot, written) for slot in field.slots):
            return None
    new = Writing(field, written)
    slots = [
        slot
        for slot in field.slots
        if not (slot.value and is_variable(field.editors, span_of(slot.path, slot.value)))
    ]
    ways = [*([new.as_argument(slot)] for slot in slots), *new.as_package_call()]
    if isinstance(written, str) and field.is_stated and isinstance(field.value, str):
        ways += rewriting_ways(field, field.traced_value, written, field.type)
    goal = field.goal(expected, "set", ways)
    if not ways and field.slots:
        message = (
            f"'{field.attribute}' is computed from a variable here, which a constant would hide"
        )
        goal.failure = Diagnostic(message, span_of(field.slots[-1].path, field.slots[-1].call))
    return goal


def _is_spelled(field: Field, slot: Slot, expression: Expression) -> bool:
    return bool(slot.value and _same_code(field, slot, slot.value, expression.code))


def _same_code(field: Field, slot: Slot, node: Node, code: str) -> bool:
    return "".join(field.editors[slot.path].code(node).split()) == "".join(code.split())


def spellings(field: Field, expression: Expression) -> list[tuple[str, Node, Node]]:
    """The terms, or the entries of lists, that spell an expression, each with its call."""
    found: list[tuple[str, Node, Node]] = []
    for slot in field.slots:
        for term in terms(slot.value) if slot.value else ():
            is_brackets = isinstance(term, syntax.List | syntax.Dict) and expression.items
            nodes = syntax.children(term) if is_brackets else [term]
            codes = (is_brackets and expression.items) or expression.terms
            same = (n for n in nodes if any(_same_code(field, slot, n, code) for code in codes))
            found += [(slot.path, node, slot.call) for node in same]
    return found


def remove_expression_goal(field: Field, expression: Expression, value: Value) -> Goal | None:
    """Takes out the terms that spell the expression, and leaves equal values that others give."""
    if not (found := spellings(field, expression)):
        return None
    ways: list[Way] = []
    for slot in field.slots:
        if slot.argument and any(node is slot.value for _, node, _ in found):
            empty = Writing(field, {} if field.is_dict else []).as_argument(slot)
            ways += [] if field.is_opaque else [[_without(field.editors[slot.path], slot)]]
            ways.append([empty])
    if removals := [each for each in found if field.editors[each[0]].can_remove(each[1])]:
        ways += ways_without(field, removals)
    left = Counter(field.facts) - Counter(facts_of(value))
    expected = field.entries(left.elements())._replace(ordered=False)
    return field.goal(expected, "remove this from", ways)


def remove_goal(field: Field) -> Goal | None:
    if not field.is_stated:
        return None
    subject = field.subject
    default = None
    if isinstance(subject, Rule):
        others = {name: v for name, v in subject.attrs.items() if name != field.attribute}
        default = subject._replace(attrs=others).value(field.attribute)

    is_default = Exactly(default).holds
    given = [slot for slot in field.slots if slot.argument]
    if is_default(field.value):
        # A macro that passes on its own empty default has nothing to remove.
        given = [slot for slot in given if not slot.forwards]
    changes = [_without(field.editors[slot.path], slot) for slot in given]
    if not changes and (is_default(field.value) or isinstance(subject, Package)):
        return None
    ways = [changes[:count] for count in range(1, len(changes) + 1)]
    ways += ([change] for change in changes[1:])
    # A table's column cannot go for one row, but None is as good as no argument.
    cells = ((slot.path, slot.value) for slot in field.slots if slot.value and not slot.argument)
    ways += ([replacing(path, cell, "None")] for path, cell in cells)
    return field.goal(Exactly(default), "remove", ways)


def _without(editor: Editor, slot: Slot) -> Change:
    assert slot.argument
    return removing(slot.path, argument_or_call(editor, slot.argument), slot.call)


def rename_goal(old: Field, new: Field) -> Goal | None:
    """The value moves to the other attribute, which must have none of its own."""
    if (removal := remove_goal(old)) is None:
        return None
    keyed = (slot for slot in old.slots if slot.argument and slot.keyword == old.attribute)
    ways = [[_renaming(slot, new.attribute)] for slot in keyed if _has_keyword(slot)]
    goal = old.goal(removal.expected[old.attribute] or Exactly(None), "rename", ways)
    moved = Exactly(value_of(old.subject, old.attribute), stated=True, untyped=old.is_opaque)
    goal.expected = {**goal.expected, new.attribute: moved}
    return goal


def _has_keyword(slot: Slot) -> bool:
    return isinstance(slot.argument, syntax.Entry) or bool(getattr(slot.argument, "keyword", ""))


def _renaming(slot: Slot, keyword: str) -> Change:
    def make(editor: Editor) -> None:
        if isinstance(slot.argument, syntax.Entry):
            editor.replace_string(slot.argument.key, keyword)
        elif slot.argument:
            editor.rename_argument(slot.argument, keyword)

    return Change(span_of(slot.path, slot.call), ("rename", slot.keyword, keyword), make)
