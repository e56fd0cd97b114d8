"""Goals that add, remove and replace the entries of a list or a dict."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic
from buildgraph.edit.attributes.adding import adding_ways
from buildgraph.edit.attributes.arguments import spellings
from buildgraph.edit.attributes.expressions import Expression
from buildgraph.edit.attributes.facts import SELECT, Fact, always_has, facts_of
from buildgraph.edit.attributes.field import Field, Fields
from buildgraph.edit.attributes.removing import removal_choice
from buildgraph.edit.attributes.types import WrongType, element_types
from buildgraph.edit.labels.occurrences import LABEL_LISTS
from buildgraph.edit.planner.chooser import find_edits
from buildgraph.edit.planner.goals import Goal, refused
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.diff import KIND, subjects_of, value_of
from buildgraph.loading.labels import DEFAULT_CONDITION, PRIVATE, PUBLIC, package_of
from buildgraph.loading.model.attributes import Value, selects_in

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

Leaves = Callable[[Fact], bool]


class ListChange(NamedTuple):
    subject: str
    """A rule, a package group, an exported file, or a package's id for `package()`."""
    attribute: str
    add: Sequence[str] = ()
    remove: Sequence[str] = ()
    """From every branch. Labels are in canonical form."""


def change_lists(
    workspace: Workspace, changes: Iterable[ListChange], branch: str | None = None
) -> Proposal:
    """`branch` is where the entries are added."""
    wanted: dict[tuple[str, str], tuple[list[str], set[str]]] = {}
    for change in changes:
        add, remove = wanted.setdefault(change[:2], ([], set()))
        add += change.add
        remove.update(change.remove)
    subjects = subjects_of(workspace.packages(sorted({package_of(name) for name, _ in wanted})))
    fields, goals = Fields(workspace), []
    for (name, attribute), (add, remove) in wanted.items():
        field = fields.of(subjects[name], attribute)
        goals.append(list_goal(field, add, entries_matching(field, None, [*remove], None), branch))
    return find_edits(fields.editors, [goal for goal in goals if goal], Proposal())


def entries_matching(field: Field, key: str | None, value: Value, branch: str | None) -> Leaves:
    """The entries of a list with one of these values, or those of a dict with this key or value."""
    *key_type, value_type = element_types(field.type)
    values = value if isinstance(value, list) and not value_type.endswith("_list") else [value]
    wanted = [] if value is None else [field.meaning(each, value_type) for each in values]
    if key is not None and not key_type:
        raise WrongType(f"'{field.attribute}' of {field.name} is a list, and has no keys")
    wanted_key = key and field.meaning(key, key_type[0])

    def matches(entry: Value) -> bool:
        if type(entry) is not tuple:
            return entry in wanted and not key_type
        its_value = list(entry[1]) if type(entry[1]) is tuple else entry[1]
        return wanted_key in (None, entry[0]) and (value is None or its_value in wanted)

    return lambda f: f.entry != SELECT and branch in (None, f.condition) and matches(f.entry)


def list_goal(
    field: Field,
    add: list[Value] | dict[str, Value],
    leaves: Leaves = lambda fact: False,
    branch: str | None = None,
) -> Goal | None:
    """Add what is missing, to a branch if one is given, and remove what `leaves`. None if done."""
    kept = [fact for fact in field.facts if not (field.is_stated and leaves(fact))]
    missing = _missing(field, kept, add, branch)
    new = [fact.entry for fact in facts_of(_meaning(field, missing))]

    def goes(fact: Fact) -> bool:
        return (field.is_stated and leaves(fact)) or _is_superseded(field, fact, new, branch)

    kept = [fact for fact in field.facts if not goes(fact)]
    if not missing and len(kept) == len(field.facts):
        return None
    if message := _refusal_reason(field, kept, new, branch):
        return refused(field.name, Diagnostic(message, field.span))
    parts = []
    if field.is_stated and len(kept) < len(field.facts):
        parts.append(removal_choice(field, goes, tidy=not missing))
    if missing:
        parts.append(adding_ways(field, missing, branch))
    gains = _gains(field, [Fact(entry) for entry in new], branch)
    action = "add this to" if missing else "remove this from"
    goal = field.goal(field.entries(kept, *gains), action, *parts)
    if field.type in LABEL_LISTS:
        goal.replaces = {
            f.entry: () if leaves(f) else (f.entry, *new) for f in field.facts if leaves(f) or new
        }
    return goal


def expression_goal(
    field: Field, expression: Expression, value: Value, branch: str | None = None
) -> Goal | None:
    """Add an expression that has this value in the field's package, unless it is there."""
    new = facts_of(value)
    if new and all(f in field.facts or always_has(field.facts, f.entry, branch) for f in new):
        return None
    if not new and spellings(field, expression):
        return None
    if field.is_visibility and always_has(field.facts, PUBLIC):
        return None
    ways = adding_ways(field, expression, branch)
    return field.goal(field.entries(field.facts, *_gains(field, new, branch)), "add this to", ways)


def _meaning(field: Field, value: Value) -> Value:
    return field.meaning(value) if value else []


def _missing(field: Field, kept: list[Fact], add: Value, branch: str | None) -> Value:
    """The part of what is asked for that would make a difference."""
    if not add or (field.is_visibility and always_has(kept, PUBLIC)):
        return []
    written = list(add.items()) if isinstance(add, dict) else add
    meanings = (fact.entry for fact in facts_of(_meaning(field, add)))
    pairs = list(zip(meanings, written, strict=True))
    if field.is_sortable:
        pairs = [pair for pair in dict(pairs).items() if pair[0] != PRIVATE]
    absent = [each for meaning, each in pairs if not always_has(kept, meaning, branch)]
    if isinstance(add, dict):
        return dict(absent)
    # Options such as ["-framework", "Metal"] make sense only together.
    return add if absent and not field.is_sortable else absent


def _is_superseded(field: Field, fact: Fact, new: list[Value], branch: str | None) -> bool:
    """Whether an entry may not stay beside the new ones: a narrower twin, or `private`."""
    if field.is_visibility and new:
        return fact.entry == PRIVATE or PUBLIC in new
    return branch is None and field.type in LABEL_LISTS and fact.entry in new


def _refusal_reason(
    field: Field, kept: list[Fact], new: list[Value], branch: str | None
) -> str | None:
    keys = {fact.key for fact in kept if branch in (None, fact.condition)}
    if field.is_dict and (taken := keys.intersection(key for key, _ in new)):
        return f"'{field.attribute}' has another value for '{min(taken)}': see replace_value"
    is_suite = value_of(field.subject, KIND) == "test_suite rule"
    if is_suite and field.attribute == "tests" and not kept and not new:
        return "a test_suite with no 'tests' left would hold every test of its package"
    return None


def _gains(field: Field, new: list[Fact], branch: str | None) -> list[list[Fact]]:
    """The facts that may be added: a branch may be in any `select()`, or in a new one."""
    if branch is None or not new:
        return [new]
    own = (branch, DEFAULT_CONDITION)
    others = [tuple(each.choices) for each in selects_in(field.value) if branch in each.choices]
    gains = [[Fact(fact.entry, branch, keys) for fact in new] for keys in (own, *others)]
    gains[0].insert(0, Fact(SELECT, None, own))
    return gains
