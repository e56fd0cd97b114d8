"""Gives the rules that are split or merged their new lists, where they stand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations

from buildgraph.edit.attributes.arguments import set_goal
from buildgraph.edit.attributes.expressions import Expression
from buildgraph.edit.attributes.facts import SELECT, Fact, facts_of
from buildgraph.edit.attributes.field import Field, Fields
from buildgraph.edit.attributes.lists import expression_goal, list_goal
from buildgraph.edit.attributes.types import guessed_type, schema_type
from buildgraph.edit.intent import Entries
from buildgraph.edit.planner.chooser import find_edits
from buildgraph.edit.planner.goals import Goal
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.loading.model.attributes import Branches, Select, Value, selects_in
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.restructure.code import entry_text, evaluated_code
from buildgraph.migrate.restructure.globs import glob_of
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.starlark import syntax
from buildgraph.starlark.parser import parse


def filtered(value: Value, keeps: Callable[[str], bool]) -> Value:
    """A list, in all its branches, without some entries."""
    if type(value) is Select:
        return Select(tuple(filtered(part, keeps) for part in value.parts))
    if type(value) is Branches:
        return value._replace(choices={k: filtered(v, keeps) for k, v in value.choices.items()})
    return list(filter(keeps, value)) if isinstance(value, list) else value


def summed(*values: Value, keep_empty: bool = False) -> Value:
    """Lists as one, in which the plain entries come first, without a `select()` of nothing."""
    parts = [x for value in values for x in (value.parts if type(value) is Select else [value])]
    plain = [entry for part in parts if isinstance(part, list) for entry in part]
    others = [x for x in parts if isinstance(x, tuple) and (keep_empty or not _is_empty(x))]
    return Select((plain, *others)) if others else plain


def _is_empty(part: Value) -> bool:
    """One without a default still rules out the other configurations."""
    has_default = type(part) is Branches and DEFAULT_CONDITION in part.choices
    return has_default and not any(part.choices.values())


def entries_of(value: Value) -> list[str]:
    return [fact.entry for fact in facts_of(value) if isinstance(fact.entry, str)]


def edit_lists(stages: Stages) -> None:
    """What a glob of the BUILD file gives is left to `follow_globs`."""
    for goal_for in (_plain_goal, _own_list_goal, _select_goal) if stages.reshaped else ():
        fields = Fields(stages.now)
        goals = [goal for each in _fields(stages, fields) if (goal := goal_for(*each))]
        proposal = find_edits(fields.editors, goals, Proposal()) if goals else Proposal()
        if goal_for is _plain_goal:
            proposal.refusals.clear()
        stages.adopt(proposal)


def expect_lists(stages: Stages) -> None:
    for field, wanted in _fields(stages, Fields(stages.now), copies=True):
        expected = _with_or_without(facts_of(wanted), _empty_selects(wanted))
        stages.proposal.intent.values[field.name, field.attribute] = expected


def _fields(stages: Stages, fields: Fields, copies: bool = False) -> Iterator[tuple[Field, Value]]:
    for label, model, values in stages.reshaped.values():
        rule = stages.now.target(label)
        if isinstance(rule, Rule) and (copies or label == stages.moves(model.label)):
            for name, value in values.items():
                kind = schema_type(rule, name) or guessed_type(name, entries_of(value))
                yield fields.of(rule, name, kind), value


def _globbed(field: Field) -> set[str]:
    if not field.workspace.package(field.package).globs:
        return set()
    package = field.workspace.traced(field.package)
    globs = ((x.target, glob_of(x, package)) for x in package.rules[field.name].edges())
    return {label for label, span in globs if span and span.path == package.build_file}


def _plain_goal(field: Field, wanted: Value) -> Goal | None:
    globbed = _globbed(field)
    kept, facts = set(entries_of(wanted)), facts_of(wanted)
    plain = [x.entry for x in facts if x.condition is None and isinstance(x.entry, str)]
    had = [x.entry for x in field.facts if x.condition is None]
    # Options count by their order, and may repeat.
    new = [x for x in plain if x not in had] if field.is_sortable else plain[len(had) :]

    def leaves(fact: Fact) -> bool:
        return isinstance(fact.entry, str) and fact.entry not in kept and fact.entry not in globbed

    if field.type == "label_list":
        new = [entry_text(field.workspace, label, field.package) for label in new]
    return list_goal(field, new, leaves)


def _own_list_goal(field: Field, wanted: Value) -> Goal | None:
    """The last resort for a variable that others read too."""
    if field.type != "label_list" or not isinstance(wanted, list) or _globbed(field):
        return _plain_goal(field, wanted)
    written = [entry_text(field.workspace, label, field.package) for label in wanted]
    return set_goal(field, written, wanted) if _plain_goal(field, wanted) else None


def _select_goal(field: Field, wanted: Value) -> Goal | None:
    value = Select(tuple(selects_in(wanted)[len(selects_in(field.value)) :]))
    if not value.parts:
        return None
    code = evaluated_code(field.workspace, value, field.type, field.package)
    (statement,) = parse(code, "select").body
    assert isinstance(statement, syntax.ExpressionStatement)
    return expression_goal(field, Expression(code, statement.expression, {}), value)


def drop_empty_selects(stages: Stages) -> None:
    """Those of a rule's own call whose entries have all gone to other rules."""
    with stages.editing() as editors:
        for field, wanted in _fields(stages, Fields(stages.now)):
            if any(map(_is_empty, selects_in(wanted))):
                _drop_empty(editors, field)


def drop_idle_selects(stages: Stages) -> None:
    """The same for those of `deps` whose entries were found idle later."""
    intended = stages.proposal.intent.values
    with stages.editing() as editors:
        for field, wanted in _fields(stages, Fields(stages.now), copies=True):
            expected = intended.get((field.name, field.attribute))
            empty = _empty_selects(field.value) if field.attribute == "deps" else []
            is_new = empty and not _empty_selects(wanted)
            if is_new and isinstance(expected, Entries) and len(expected.gains) == 1:
                facts = [*expected.kept, *expected.gains[0]]
                intended[field.name, "deps"] = _with_or_without(facts, empty)
                _drop_empty(editors, field)


def _empty_selects(value: Value) -> list[Fact]:
    return [Fact(SELECT, None, tuple(x.choices)) for x in selects_in(value) if _is_empty(x)]


def _with_or_without(facts: list[Fact], empty: list[Fact]) -> Entries:
    some = [run for size in range(len(empty) + 1) for run in combinations(empty, size)]
    return Entries([*(Counter(facts) - Counter(empty)).elements()], some, ordered=False)


def _drop_empty(editors: Editors, field: Field) -> None:
    spans = [x.span for x in selects_in(field.traced_value) if _is_empty(x) and x.span]
    editor = editors[field.span.path]
    whole = field.arguments[:1] if len(spans) == len(field.facts) else []
    for span in filter(field.span.contains, whole or spans):
        if editor.can_remove(node := editors.node(span)):
            editor.remove(node)
