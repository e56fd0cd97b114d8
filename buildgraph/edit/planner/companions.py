"""Predicts the labels that a macro makes of each dependency, such as `dep + ".docs"`.

Where a call gains, loses or replaces a dependency, so it does the companions. A label is
a companion if it is computed from the dependency's own text, by code that takes any text: a
macro's parameter or a loop's variable. It is in the same package, and has that name in its own.

A value is also followed by the helpers to which another repository's macro passes it, as
`java_binary` passes `visibility` to its deploy jar: no edit could part the two.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property

from buildgraph.diagnostics import Span
from buildgraph.edit.intent import Exactly, Expected
from buildgraph.edit.labels.occurrences import Occurrence, Role
from buildgraph.edit.labels.values import is_ordered, mapped_value
from buildgraph.edit.planner.goals import Goal
from buildgraph.edit.planner.places import is_variable
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.modules import label_or_none
from buildgraph.graph.known import KnownTargets
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.starlark.origins import ancestry, origin_of


class Companions:
    def __init__(self, editors: Editors, goals: Iterable[Goal]) -> None:
        self._editors, self._workspace = editors, editors.workspace
        self._goals = [goal for goal in goals if ":" in goal.subject]

    @cached_property
    def _by_call(self) -> dict[Span, list[Goal]]:
        found = defaultdict(list)
        for goal in self._goals:
            if isinstance(rule := self._workspace.target(goal.subject), Rule):
                found[rule.span].append(goal)
        return found

    def expected(self, key: tuple[str, str], standing: Container[Goal]) -> Expected | None:
        """The new value of an attribute, if it has a companion of a goal that still stands."""
        name, attribute = key
        rule = self._workspace.target(name) if self._goals and ":" in name else None
        if not isinstance(rule, Rule):
            return None
        goals = [goal for goal in self._by_call.get(rule.span, ()) if goal in standing]
        if passed := next(filter(None, (self._passed(x, rule, attribute) for x in goals)), None):
            return passed
        goals = [goal for goal in goals if goal.replaces]
        if not goals:
            return None
        replaced = {old: new for goal in goals for old, new in goal.replaces.items()}
        is_asked = any(goal.subject == name and attribute in goal.expected for goal in goals)
        followed: list[bool] = []
        gained: set[str] = set()
        self._editors.open_whole(rule.span.path)

        def change(found: Occurrence) -> Sequence[str]:
            is_entry = found.role is Role.ENTRY
            new = self._following(found.string, package_of(name), replaced) if is_entry else None
            followed.append(new is not None)
            usual = replaced.get(found.label) if is_asked and is_entry else None
            labels = next(each for each in (new, usual, [found.label]) if each is not None)
            labels = [x for x in labels if x not in gained or x == labels[0]]
            gained.update(labels)
            return labels

        traced = self._workspace.traced(package_of(name)).rules.get(name, rule)
        value = mapped_value(self._workspace, traced, attribute, traced.value(attribute), change)
        return Exactly(value, is_ordered(rule, attribute)) if any(followed) else None

    def _passed(self, goal: Goal, helper: Rule, attribute: str) -> Expected | None:
        owner = self._workspace.target(goal.subject)
        if not isinstance(owner, Rule) or owner.kind == helper.kind:
            return None
        ours = [
            [call for call in rule.inner_calls if self._workspace.may_edit_file(call[0])]
            for rule in (owner, helper)
        ]
        is_foreign = ours[0] == ours[1] and len(ours[1]) < len(helper.inner_calls)
        is_named_after = name_of(owner.label) in name_of(helper.label)
        is_same = owner.attrs.get(attribute) == helper.attrs.get(attribute)
        return goal.expected.get(attribute) if is_foreign and is_named_after and is_same else None

    def _following(
        self, label: str, package: str, replaced: Mapping[str, Sequence[str]]
    ) -> list[str] | None:
        origin = origin_of(label)
        if origin is None or origin.literal or not is_variable(self._editors, origin.span):
            return None
        for source in list(ancestry(label))[1:]:
            old = label_or_none(self._workspace, source, package) or ""
            is_named_after = package_of(old) == package_of(label) and name_of(old) in name_of(label)
            if old in replaced and old != label and is_named_after:
                before, _, after = name_of(label).partition(name_of(old))
                new = [f"{package_of(x)}:{before}{name_of(x)}{after}" for x in replaced[old]]
                known = KnownTargets(self._workspace)
                return new if all(known.target(x) or not known.is_on_disk(x) for x in new) else None
        return None
