"""Where a state of the workspace is not what an intent makes of the state before.

This is the one comparison of two graphs. The planner uses it to choose among edits, and the proof
to judge the final ones. Every value of every subject is compared, in all branches.

A verdict rests on the two subjects, which never change, and on what the intent says of them. So one
that was found right is not compared again while all of those are the same.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.edit.attributes.facts import strings_in
from buildgraph.edit.derived import Derivation
from buildgraph.edit.intent import Exactly, Expected, Intent, Renaming
from buildgraph.edit.labels.occurrences import LABEL_LISTS, Occurrence
from buildgraph.edit.labels.values import (
    LABEL_TYPES,
    attribute_type,
    canonical_value,
    is_ordered,
    mapped_value,
    subject_name,
)
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.modules import label_or_none
from buildgraph.graph.diff import (
    KIND,
    Subject,
    existing,
    is_implied,
    names_to_compare,
    same_class,
    same_value,
    stated_values,
    subjects_of,
    value_changes,
    value_of,
)
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.attributes import Branches, Select, Unknown, Value
from buildgraph.loading.model.targets import GeneratedFile, Package, Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Kind(Enum):
    BROKEN = auto()
    DECLARED = auto()
    REMOVED = auto()
    CHANGED = auto()
    NOT_DECLARED = auto()
    NOT_REMOVED = auto()
    NOT_CHANGED = auto()


class Deviation(NamedTuple):
    subject: str
    """By its new name."""
    attribute: str
    kind: Kind
    expected: Value = None
    """For `CHANGED`, the old value under the new names; for `NOT_CHANGED`, what is intended."""
    found: Value = None


class _FoundRight(dict[str, tuple[Subject, Subject, object]]):
    """By name, the last pair of subjects that was as intended, and what was asked of it."""

    def __init__(self, before: Workspace) -> None:
        super().__init__()


class Comparison:
    def __init__(
        self, before: Workspace, after: Workspace, intent: Intent, ids: Iterable[str] | None = None
    ) -> None:
        """By default it covers every package that may differ, or ought to."""
        self._before, self._after, self._intent = before, after, intent
        ids = sorted(self._concerned() if ids is None else ids)
        old = subjects_of(existing(before, ids))
        self.old = {intent.rename(n): s for n, s in old.items()} if intent.rename else old
        if intent.rename:  # A package that another one joins keeps its own values.
            self.old |= {x: old[x] for x in ids if x in old and intent.rename(x) == x}
        for label in intent.heirs.keys() & old.keys():
            self.old |= {x: old[label] for x in intent.heirs[label] if x not in self.old}
        self.new = subjects_of(existing(after, ids))
        self.derived: list[tuple[str, str]] = []
        """The subjects and attributes whose text followed a name, as predicted."""
        self._new_name = cache(intent.name)
        self._derivation = cache(self._derive)
        self._expected: dict[str, dict[str, Expected]] = {}
        for (subject, attribute), expected in intent.values.items():
            self._expected.setdefault(subject, {})[attribute] = expected
        self._with_new_texts = {subject for subject, _ in intent.texts}
        self._found_right = before.shared(_FoundRight)
        self.deviations = list(self._deviations(set(ids)))

    def old_name(self, name: str) -> str:
        return subject_name(self.old[name]) if name in self.old else name

    def _concerned(self) -> set[str]:
        intent = self._intent
        named = [
            *intent.added,
            *intent.removed,
            *(subject for subject, _ in (*intent.values, *intent.texts)),
        ]
        ids = {package_of(name) for name in named}
        if self._after is not self._before:
            ids.update(self._after.differing(self._before))
        if intent.rename:  # A label that was missed leaves its package the same.
            ids.update(self._before.seen_package_ids())
        return ids

    def _deviations(self, ids: set[str]) -> Iterator[Deviation]:
        broken = set()
        for name, package in self.new.items():
            if isinstance(package, Package) and package.errors and not self._was_broken(name):
                broken.add(name)
                yield Deviation(name, "", Kind.BROKEN, found=package.errors[0])
        promised = [*sorted(self._intent.added), *self._expected]
        for name in dict.fromkeys([*self.old, *self.new, *promised]):
            old, new = self.old.get(name), self.new.get(name)
            if type(old) is GeneratedFile or type(new) is GeneratedFile:
                continue
            is_covered = old or new or package_of(name) in ids
            if is_covered and not (broken and package_of(name) in broken):
                yield from self._judged(name, old, new)

    def _judged(self, name: str, old: Subject | None, new: Subject | None) -> list[Deviation]:
        intent = self._intent
        comes_or_goes = name in intent.added or name in intent.removed
        if not (old and new) or comes_or_goes or subject_name(old) in self._with_new_texts:
            return list(self._of_subject(name, old, new))
        asked, last = (intent.rename, self._expected.get(name)), self._found_right.get(name)
        if last and last[0] is old and last[1] is new and last[2] == asked:
            return []
        derived = len(self.derived)
        if not (found := list(self._of_subject(name, old, new))) and derived == len(self.derived):
            self._found_right[name] = old, new, asked
        return found

    def _was_broken(self, package_id: str) -> bool:
        package = self.old.get(package_id)
        return isinstance(package, Package) and bool(package.errors)

    def _of_subject(
        self, name: str, old: Subject | None, new: Subject | None
    ) -> Iterator[Deviation]:
        intent = self._intent
        if new is None:
            if name in intent.added or name not in intent.removed:
                is_new = old is None or name in intent.added
                yield Deviation(name, "", Kind.NOT_DECLARED if is_new else Kind.REMOVED)
            return
        if name in intent.removed and name not in intent.added:
            yield Deviation(name, "", Kind.NOT_REMOVED)
        if old is None and name not in intent.added and not self._was_broken(package_of(name)):
            yield Deviation(name, "", Kind.DECLARED)
        expected = self._expected.get(name, {})
        for attribute, value in expected.items():
            if not self._holds(value, new, attribute):
                kept = value.value if isinstance(value, Exactly) else value.kept
                yield Deviation(name, attribute, Kind.NOT_CHANGED, kept, value_of(new, attribute))
        if old is not None and name not in intent.added:
            for attribute, was, now in self._changes(name, old, new):
                follows = _follows(attribute, old, new, bool(expected))
                if not (attribute in expected or follows or _follows_sources(attribute, old, new)):
                    yield Deviation(name, attribute, Kind.CHANGED, was, now)

    def _holds(self, expected: Expected, subject: Subject, attribute: str) -> bool:
        found, package = value_of(subject, attribute), package_of(subject_name(subject))
        if isinstance(expected, Exactly):
            if texts := self._intent.texts.get((self.old_name(subject_name(subject)), attribute)):
                expected = expected._replace(
                    value=self._with_texts(subject, attribute, expected.value, texts)
                )
            if expected.stated and attribute not in stated_values(subject):
                return False
            if expected.untyped and (wanted := self._as_labels(expected.value, package)):
                return wanted == self._as_labels(found, package)
        return expected.holds(found) or expected.holds(
            canonical_value(self._after, subject, attribute, found)
        )

    def _with_texts(
        self, subject: Subject, name: str, value: Value, texts: dict[str, str]
    ) -> Value:
        """A string is known by all but its `$(location)`s, whose labels are new already."""
        blank = partial(re.sub, r"\$\(\w+\s[^)]*\)", "")
        table = {blank(old): new for old, new in texts.items()}
        return mapped_value(
            self._after, subject, name, value, lambda x: [x.label], lambda x: table.get(blank(x), x)
        )

    def _as_labels(self, value: Value, package: str) -> list[str]:
        return [label_or_none(self._after, text, package) or text for text in strings_in(value)]

    def _changes(self, name: str, old: Subject, new: Subject) -> Iterator[tuple[str, Value, Value]]:
        rename = self._intent.rename
        if rename is None and not self._intent.texts:
            yield from (change[1:] for change in value_changes(name, old, new))
            return
        rename, old_name = self._new_name, subject_name(old)
        for attribute in self._in_doubt(old, new):
            was, now = value_of(old, attribute), value_of(new, attribute)
            is_text = attribute_type(new, attribute) not in LABEL_TYPES
            texts = self._intent.texts.get((old_name, attribute), {})
            if is_text and was == now and not texts and _is_plain_text(was, rename):
                continue
            was = self._renamed(old, attribute, rename, partial(_looked_up, texts))
            now = canonical_value(self._after, new, attribute, now)
            if same_value(was, now, ordered=is_ordered(new, attribute)):
                continue
            if is_text and same_value(self._predicted(old, attribute, rename, texts), now):
                self.derived.append((name, attribute))
            else:
                yield attribute, was, now

    def _in_doubt(self, old: Subject, new: Subject) -> Iterable[str]:
        """The names to compare, but for the lists of labels that are plainly right."""
        names = names_to_compare(old, new)
        if not (isinstance(old, Rule) and isinstance(new, Rule)):
            return names
        if not same_class(old.rule_class, new.rule_class):
            return names
        rename, attributes, has = self._new_name, old.rule_class.attributes, new.attrs
        right = {KIND}
        for name, was in old.attrs.items():
            if type(was) is list and attributes[name].type in LABEL_LISTS:
                wanted, now = [*map(rename, was)], has.get(name)
                if type(now) is list and same_value(wanted, now, ordered=name == "srcs"):
                    right.add(name)
            elif type(was) is str and attributes[name].type == "label":
                if rename(was) == has.get(name):
                    right.add(name)
            elif type(was) in (bool, int) and was is has.get(name):
                right.add(name)
        return [name for name in names if name not in right]

    def _renamed(
        self, subject: Subject, attribute: str, rename: Renaming, text: Renaming = str
    ) -> Value:
        def change(found: Occurrence) -> list[str]:
            return [found.label and rename(found.label)]

        value = value_of(subject, attribute)
        value = mapped_value(self._before, subject, attribute, value, change, text)
        return _with_renamed_symbols(value, rename)

    def _predicted(
        self, old: Subject, attribute: str, rename: Renaming, texts: dict[str, str]
    ) -> Value:
        """Takes tracing, so it waits until a text is seen to differ."""
        package = package_of(subject_name(old))
        traced = self._before.traced(package).rules.get(subject_name(old), old)
        if attribute == KIND or not isinstance(traced, Rule):
            return self._renamed(old, attribute, rename, partial(_looked_up, texts))
        derivation = self._derivation(package, package_of(rename(traced.label)))
        return self._renamed(
            traced, attribute, rename, lambda x: texts.get(x) or derivation.text(x)
        )

    def _derive(self, package: str, home: str) -> Derivation:
        rules, name = self._before.traced(package).rules.values(), self._intent.name
        labels = (x for r in rules for x in (r.label, *r.outputs, *(e.target for e in r.edges())))
        changes = ((label, name(label)) for label in labels if name(label) != label)
        return Derivation(Editors(self._before), changes, package, home)


def _looked_up(texts: dict[str, str], text: str) -> str:
    return texts.get(text, text)


def _follows(attribute: str, old: Subject, new: Subject, is_asked_to_change: bool) -> bool:
    """Whether Bazel works a value out from others, which are compared.

    That holds for the tests of a suite that lists none, and for a default that is computed from
    the other attributes of a rule.
    """
    if not (isinstance(old, Rule) and isinstance(new, Rule) and is_implied(attribute, old, new)):
        return False
    was, now = (rule.rule_class.attributes.get(attribute) for rule in (old, new))
    return attribute.startswith("$") or (is_asked_to_change and was == now)


def _follows_sources(attribute: str, old: Subject, new: Subject) -> bool:
    """Whether a list of outputs differs only in order, or by files named after the sources
    that come or go."""

    def differing(name: str) -> set[str]:
        had, has = ({*map(name_of, strings_in(value_of(x, name)))} for x in (old, new))
        return {each.rpartition("/")[2].partition(".")[0] for each in had ^ has}

    is_made = attribute != "outs" and attribute_type(new, attribute) == "output_list"
    return is_made and differing(attribute) <= differing("srcs") != set()


def _is_plain_text(value: Value, rename: Renaming) -> bool:
    """Whether a value of no label type surely has nothing to rename. Most are long `copts`."""
    for part in value.parts if type(value) is Select else ():
        if type(part) is Unknown:
            return False
        if type(part) is Branches and any(
            rename(key) != key or type(branch) is Select for key, branch in part.choices.items()
        ):
            return False
    return "$(" not in repr(value)


def _with_renamed_symbols(value: Value, rename: Renaming) -> Value:
    if type(value) is Select:
        return Select(tuple(_with_renamed_symbols(part, rename) for part in value.parts))
    if type(value) is Branches:
        choices = {key: _with_renamed_symbols(v, rename) for key, v in value.choices.items()}
        return value._replace(choices=choices)
    if type(value) is Unknown and "%" in value.symbol:
        file, _, symbol = value.symbol.rpartition("%")
        return value._replace(symbol=f"{rename(file)}%{symbol}")
    return value
