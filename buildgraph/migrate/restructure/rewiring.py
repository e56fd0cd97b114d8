"""Points the users of a target that is split, merged or inlined at what takes its place.

`replace` and `rewire` give each rule with the labels that are new to it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter

from buildgraph.edit.attributes.lists import ListChange, change_lists
from buildgraph.edit.labels.relabel import relabel
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.users import Users
from buildgraph.languages.index import Index
from buildgraph.loading.labels import package_of
from buildgraph.migrate.context import Context
from buildgraph.migrate.restructure.restructuring import Rewired
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.migrate.swap import Replacement


class Unwired(Exception):
    """No edit gives these users their new dependencies."""

    def __init__(self, users: set[str]) -> None:
        super().__init__(users)
        self.users = users


def replace(stages: Stages, table: Mapping[str, Sequence[str]]) -> list[tuple[str, str]]:
    """For all users alike, in attributes and elsewhere."""
    if not table:
        return []
    edges = [edge for _, edge in Users(stages.now).in_attributes(table)]
    swap, intent = Replacement(Context(stages.now), table).edits(), stages.proposal.intent
    mentions = list(map(stages.at_start, swap.mentions))
    stages.adopt(swap)
    stages.proposal.mentions += mentions
    stages.proposal.unchecked += swap.unchecked
    intent.replaced, intent.texts = swap.intent.replaced, swap.intent.texts | intent.texts
    intent.needs |= swap.intent.needs
    return [(edge.source, new) for edge in edges for new in table[edge.target]]


class _ForEach(Relabeling):
    guesses = False

    def __init__(self, changes: Iterable[Rewired]) -> None:
        self._new = {each[:3]: each.new for each in changes if each.old}

    def replacements_in(self, subject: str, attribute: str, label: str) -> Sequence[str] | None:
        return self._new.get((subject, attribute, label))

    def replacements(self, label: str) -> None:
        return None

    def package_ids(self) -> Iterable[str]:
        return {package_of(user) for user, _, _ in self._new}


def rewire(stages: Stages, changes: list[Rewired]) -> list[tuple[str, str]]:
    """Where users with different needs share the old label, it stays, and the new ones are added.
    Where one call makes them from one list, all get what any of them needs."""
    if not changes:
        return []
    made = _adopted(stages, relabel(stages.now, _ForEach(changes))[0])
    left = [each for each in changes if not (each.old and each[:2] in made)]
    shared = [each for each in left if each.old and each.old not in each.new]
    if any(each.old in stages.proposal.intent.removed for each in shared):
        raise Unwired(set())
    if left := _added(stages, left):
        failed = {each[:2] for each in _added(stages, _for_whole_calls(stages, left))}
        if users := {each.user for each in left if each[:2] in failed}:
            raise Unwired(users)
    stages.proposal.notes += (
        f"{x.user} keeps {x.old}, which it shares with others" for x in shared
    )
    return [(each.user, new) for each in changes for new in each.new if new != each.old]


def drop_idle(stages: Stages, pairs: list[tuple[str, str]]) -> None:
    """One that cannot be taken out stays."""
    index, idle = Index(stages.now), []
    for label, own in groupby(sorted(pairs), key=itemgetter(0)):
        rule = index.files.rule(label)
        for views in index.views_of(rule)[:1] if rule else ():
            uses = list(index.uses(view := views.of(rule)))
            labels = [x for _, x in own if views.language.is_idle(view, x, uses)]
            idle += [ListChange(label, "deps", remove=labels)] if labels else []
    if idle:
        _adopted(stages, change_lists(stages.now, idle))


def _adopted(stages: Stages, proposal: Proposal) -> set[tuple[str, str]]:
    proposal.refusals.clear()
    stages.adopt(proposal)
    return set(proposal.intent.values)


def _added(stages: Stages, changes: list[Rewired]) -> list[Rewired]:
    """Under each condition that the old label has. Gives those that fail."""
    by_branch: dict[str | None, list[Rewired]] = defaultdict(list)
    for each in changes:
        rule = stages.now.package(package_of(each.user)).rules[each.user]
        edges = [edge for edge in rule.edges() if edge.attribute == each.attribute]
        has = {(edge.target, edge.condition) for edge in edges}
        for branch in {x.condition for x in edges if x.target == each.old} or {None}:
            if new := [x for x in each.new if has.isdisjoint([(x, branch), (x, None)])]:
                by_branch[branch].append(each._replace(new=tuple(new)))
    failed: list[Rewired] = []
    for branch, own in sorted(by_branch.items(), key=lambda item: item[0] or ""):
        lists = [ListChange(each.user, each.attribute, add=each.new) for each in own]
        made = _adopted(stages, change_lists(stages.now, lists, branch))
        failed += (each for each in own if each[:2] not in made)
    return failed


def _for_whole_calls(stages: Stages, changes: list[Rewired]) -> list[Rewired]:
    wider: dict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
    for user, attribute, old, new in changes:
        rules = stages.now.package(package_of(user)).rules
        for other in (x for x in rules.values() if x.span == rules[user].span):
            is_alike = other.attrs.get(attribute) == rules[user].attrs.get(attribute)
            if is_alike or any(edge[1:3] == (old, attribute) for edge in other.edges()):
                wider[other.label, attribute, old] |= dict.fromkeys(new)
    return [Rewired(*key, tuple(new)) for key, new in wider.items()]
