"""The goal that puts one string in place of another, in a list, in a dict or on its own."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.edit.attributes.facts import SELECT, Fact, always_has, facts_of
from buildgraph.edit.attributes.field import Field
from buildgraph.edit.attributes.removing import removal_ways
from buildgraph.edit.attributes.types import LABELS, WrongType, element_types, spelled
from buildgraph.edit.labels.occurrences import LABEL_LISTS
from buildgraph.edit.planner.goals import Goal, Way
from buildgraph.edit.planner.rewriting import Rewriting
from buildgraph.loading.labels import LabelError
from buildgraph.loading.model.attributes import Value


def replace_goal(
    field: Field, old: str, new: str, key: str | None = None, branch: str | None = None
) -> Goal | None:
    """In a dict, `key` chooses the entry whose value changes; without it, keys change too."""
    if key is not None and not field.is_dict:
        raise WrongType(f"'{field.attribute}' of {field.name} is no dict, and has no keys", "key")
    replacement = _Replacement(field, old, new, key, branch)
    after = [changed for fact in field.facts for changed in replacement.of(fact)]
    if not field.is_stated or after == field.facts:
        return None
    parts = [ways for fact in facts_of(field.traced_value) for ways in replacement.parts(fact)]
    goal = field.goal(field.entries(after), "replace this in", *parts)
    if field.type in LABEL_LISTS:
        goal.replaces = {field.meaning(old, "label"): [field.meaning(new, "label")]}
    return goal


def rewriting_ways(field: Field, string: str, new: str, kind: str) -> list[Way]:
    """`new` is as a migration file gives it, and takes the place of a traced string."""

    def spell(_: str, path: str, old: str, short: bool) -> str:
        return str(spelled(field.workspace, path, field.package, new, kind, short, f'"{old}"'))

    package = field.package if kind in LABELS else None
    rewriting = Rewriting(field.editors, string, string, [field.meaning(new, kind)], spell, package)
    rewriting.sort = field.is_sortable
    return rewriting.ways()


class _Replacement:
    def __init__(self, field: Field, old: str, new: str, key: str | None, branch: str | None):
        self._field, self._old, self._new, self._key, self._branch = field, old, new, key, branch
        self._types = [kind.removesuffix("_list") for kind in element_types(field.type)]
        self._types = self._types or [field.type]
        self._narrower = self._narrower_twins()

    def _narrower_twins(self) -> list[Fact]:
        """The new label's entries in branches, where it is about to be in every configuration."""
        field = self._field
        replaced = (fact for fact in field.facts if any(self._matches(fact)))
        if field.type not in LABEL_LISTS or all(fact.condition for fact in replaced):
            return []
        new = self._new_as(self._types[0])
        return [] if always_has(field.facts, new) else [f for f in field.facts if f.entry == new]

    def of(self, fact: Fact) -> list[Fact]:
        """What a fact becomes: nothing, where it would repeat an entry of a set."""
        if not any(self._matches(fact)):
            return [] if fact in self._narrower else [fact]
        if type(fact.entry) is tuple:
            key, value = fact.entry
            key = key if self._key else self._changed(key, self._types[0])
            return [fact._replace(entry=(key, self._changed(value, self._types[1])))]
        entry = self._changed(fact.entry, self._types[0])
        repeats = self._field.is_sortable and always_has(self._field.facts, entry, fact.condition)
        return [] if repeats else [fact._replace(entry=entry)]

    def _changed(self, value: Value, kind: str) -> Value:
        if type(value) is tuple:
            return tuple(self._changed(each, kind) for each in value)
        return self._new_as(kind) if value == self._field.meaning(self._old, kind) else value

    def _new_as(self, kind: str) -> Value:
        try:
            return self._field.meaning(self._new, kind)
        except (WrongType, LabelError) as error:
            raise WrongType(str(error), "to") from None

    def parts(self, fact: Fact) -> Iterator[list[Way]]:
        if fact in self._narrower:
            yield removal_ways(self._field, [fact.entry])
        for string, kind in self._matches(fact):
            if self.of(fact):
                yield rewriting_ways(self._field, string, self._new, kind)
            else:
                yield removal_ways(self._field, [string])

    def _matches(self, fact: Fact) -> Iterator[tuple[str, str]]:
        """The strings of a fact that are to change, with their types."""
        if fact.entry == SELECT or self._branch not in (None, fact.condition):
            return
        strings = [(fact.entry, self._types[0])]
        if type(fact.entry) is tuple:
            key, value = fact.entry
            strings = [(v, self._types[1]) for v in (value if type(value) is tuple else [value])]
            if self._key is None:
                strings.append((key, self._types[0]))
            elif key != self._field.meaning(self._key, self._types[0]):
                return
        for string, kind in strings:
            if isinstance(string, str) and string == self._field.meaning(self._old, kind):
                yield string, kind
