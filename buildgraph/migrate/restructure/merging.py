"""Plans the `merge` step: the attributes that the rules have together, then the pipeline."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations
from typing import TYPE_CHECKING

from buildgraph.edit.attributes.facts import Fact, always_has, facts_of
from buildgraph.edit.attributes.types import is_sortable, schema_type
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.diff import same_value
from buildgraph.graph.known import past_aliases
from buildgraph.graph.users import Users
from buildgraph.languages.libraries import Libraries
from buildgraph.languages.rule_files import SOURCES, edges_in
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.attributes import Select, Value
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.context import Context
from buildgraph.migrate.mistakes import check_absent_rules
from buildgraph.migrate.restructure.mergeability import Mergeability, is_joined
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.moving import companions_of
from buildgraph.migrate.restructure.requests import label_exists
from buildgraph.migrate.restructure.reshaping import entries_of, filtered, summed
from buildgraph.migrate.restructure.restructuring import Restructuring
from buildgraph.migrate.restructure.rules import (
    check_free,
    check_scope,
    finish,
    has_existed,
    move_files,
    remove_rules,
    reshape,
    rule_at,
)
from buildgraph.proof.new_faults import absence

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace
    from buildgraph.migrate.steps.merge import Merge

_PRIVATE = {"implementation_deps": "deps", "srcs": "hdrs"}
"""An entry that one rule has in the first and another in the second is only in the second."""


def plan_merge(step: Merge, context: Context) -> Proposal:
    workspace = context.workspace
    into = workspace.parse_label(step.into)
    labels = [x for x in dict.fromkeys(map(workspace.parse_label, step.retired())) if x != into]
    exists = label_exists(workspace, into)
    check_absent_rules(context, "from", step.retired(), kept=into)
    if has_existed(context, into) and not any(label_exists(workspace, label) for label in labels):
        return Proposal(
            notes=[absence(workspace, label) or f"there is no {label}" for label in labels]
        )
    if not exists:
        check_free(workspace, [into], "cannot merge")
    base, *others = (rule_at(workspace, x, "merge") for x in [into] * exists + labels)
    check_scope(context, [rule.label for rule in others])
    mergeability = Mergeability(Libraries(workspace))
    rules = [base, *others]
    if clashes := [x for pair in combinations(rules, 2) for x in mergeability.clashes(*pair)]:
        raise Refused.of("", clashes)
    change = Restructuring(Editors(workspace), adjust_globs=step.adjust_globs)
    change.moves.guards = step.guards
    remove_rules(change, others, "merge")
    sources = {edge.target: into for rule in others for edge in edges_in(rule, SOURCES)}
    twins = {x for x in sources if _is_twin(workspace, x, rules)}
    change.deleted.update(map(workspace.own_path, twins))
    sources = {x: into for x in sources if x not in twins}
    companions = companions_of(workspace, {rule.label: into for rule in rules})
    companions = {old: new for old, new in companions.items() if old not in labels}
    move_files(change, sources, others, companions | ({} if exists else {base.label: into}))
    change.heirs = {rule.label: [into] for rule in others}
    change.replaced = dict(change.heirs)
    values = dict(_joined(change, rules, {into, *twins}))
    reshape(change, into, base, values)
    new = base._replace(attrs=values).dependencies()
    change.gains = [(into, x) for x in new if x not in set(map(change.moves, base.dependencies()))]
    proposal = finish(change)
    proposal.count = len(labels)
    proposal.notes += (f"with it: {old} -> {new}" for old, new in companions.items())
    proposal.unchecked += (x for pair in permutations(rules, 2) for x in mergeability.doubts(*pair))
    return proposal


def _is_twin(workspace: Workspace, label: str, rules: list[Rule]) -> bool:
    """Whether only these rules have a file, and the first has its equal, as with `__init__.py`."""
    twin = f"{package_of(rules[0].label)}:{name_of(label)}"
    if twin == label or twin not in (edge.target for edge in edges_in(rules[0], SOURCES)):
        return False
    ours, theirs = (workspace.files.read(workspace.own_path(x)) for x in (label, twin))
    users = {edge.source for edge in Users(workspace).of([label])}
    return ours is not None and ours == theirs and users <= {rule.label for rule in rules[1:]}


def _joined(
    change: Restructuring, rules: list[Rule], gone: set[str]
) -> Iterator[tuple[str, Value]]:
    """The lists of the first rule that change. They have none of the rules, nor what is `gone`."""
    base, gone = rules[0], gone | {rule.label for rule in rules}
    workspace = change.editors.workspace
    named = (x for rule in rules for x in rule.dependencies())
    gone |= {x for x in named if workspace.may_edit(x) and past_aliases(workspace, x) in gone}
    public = {
        private: {change.moves(x) for rule in rules for x in entries_of(rule.attrs.get(name))}
        for private, name in _PRIVATE.items()
    }
    for name in dict.fromkeys(name for rule in rules for name in rule.attrs):
        having = [rule for rule in rules if name in rule.attrs]
        if not is_joined(having[0], name):
            continue
        keeps = partial(_is_outside, gone | public.get(name, set()))
        own = change.moved(base, name, base.attrs.get(name, []))
        value = filtered(own, keeps)
        for rule in (x for x in having if x is not base):
            more = filtered(change.moved(rule, name, rule.attrs[name]), keeps)
            value = _union(value, more, is_set=is_sortable(name, schema_type(rule, name)))
        if not same_value(own, value):
            yield name, value


def _is_outside(labels: set[str], entry: str) -> bool:
    return entry not in labels


def _union(value: Value, more: Value, *, is_set: bool) -> Value:
    had = facts_of(value)
    if not is_set:  # Options such as ["-framework", "Metal"] make sense only together.
        parts = more.parts if type(more) is Select else [more]
        new = [x for x in parts if not set(facts_of(x)) <= set(had)]
        if all(isinstance(x, list) and set(x) >= set(entries_of(value)) for x in new):
            new = [filtered(x, lambda entry: Fact(entry) not in had) for x in new]
        return summed(value, *new, keep_empty=True)
    sure = {x.entry for x in facts_of(more) if x.condition is None}
    same = {x.entry for x in facts_of(more) if always_has(had, x.entry)}
    same |= {x for x in entries_of(more) if {f for f in facts_of(more) if f.entry == x} <= set(had)}
    more = summed(filtered(more, lambda entry: entry not in same))
    return summed(filtered(value, lambda x: x in same or x not in sure), more, keep_empty=True)
