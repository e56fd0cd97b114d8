"""A difference between two graphs as a reviewer reads it: by target, in edges and values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from buildgraph.graph.diff import (
    KIND,
    GraphDiff,
    Subject,
    ValueChange,
    same_value,
    stated_values,
    type_of,
    value_changes,
    value_of,
)
from buildgraph.graph.moves import DetectedMoves
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import (
    DEPENDENCY_TYPES,
    Branches,
    Select,
    Unknown,
    Value,
    labels_in,
)
from buildgraph.loading.model.targets import GeneratedFile, Rule


class Entry(NamedTuple):
    """A dependency, an entry of a list or dict, or a whole value of another type."""

    attribute: str
    value: Value
    condition: str | None = None
    """The key of the `select()` branch that holds it."""
    is_edge: bool = False


class TargetChange(NamedTuple):
    name: str
    """A label, or a package's id for the arguments of `package()`."""
    kind: str
    status: str
    """`added`, `removed`, `changed` or `moved`; or `follows`, if it only names what has moved."""
    removed: list[Entry]
    added: list[Entry]
    rearranged: list[str]
    """The attributes whose entries stay, in another order or under other `select()`s."""
    old_name: str = ""
    """Of one that has moved."""
    leaves_alias: bool = False

    @property
    def has_details(self) -> bool:
        return bool(self.removed or self.added or self.rearranged)


def review(
    diff: GraphDiff, subjects: dict[str, Subject], moves: DetectedMoves | None = None
) -> list[TargetChange]:
    """`subjects` holds the new state of everything that changed."""
    renamed = moves.renamed if moves else {}
    changes, moved = {}, {*renamed, *renamed.values()}
    for status, found in (("added", diff.added), ("removed", diff.removed)):
        for name, subject in found.items():
            if not isinstance(subject, GeneratedFile) and name not in moved:
                stated = stated_values(subject).items()
                entries = [e for key, value in stated for e in _entries(subject, key, value)]
                old, new = ([], entries) if status == "added" else (entries, [])
                changes[name] = TargetChange(name, value_of(subject, KIND), status, old, new, [])
    values = list(diff.changed)
    for was, name in renamed.items():
        if isinstance(subject := subjects[name], GeneratedFile):
            continue
        kind, leaves_alias = value_of(subject, KIND), bool(moves and was in moves.aliased)
        changes[name] = TargetChange(name, kind, "moved", [], [], [], was, leaves_alias)
        inherits_alike = renamed.get(package_of(was), package_of(was)) == package_of(name)
        values += _moved_values(name, diff.removed[was], subject, inherits_alike)
    for name, attribute, before, after in values:
        subject = subjects[name]
        empty = TargetChange(name, value_of(subject, KIND), "changed", [], [], [])
        change = changes.setdefault(name, empty)
        old, new = (list(_entries(subject, attribute, value)) for value in (before, after))
        gone, come = _without(old, new), _without(new, old)
        if not gone and not come:
            change.rearranged.append(attribute)
        elif moves and renamed:
            gone, come = _unexplained(gone, come, partial(moves.spellings, change.old_name or name))
        change.removed.extend(gone)
        change.added.extend(come)
    return [
        x._replace(status="follows") if x.status == "changed" and not x.has_details else x
        for x in sorted(changes.values(), key=lambda change: change.name.split(":"))
    ]


def _moved_values(
    name: str, before: Subject, after: Subject, inherits_alike: bool
) -> Iterable[ValueChange]:
    """With what a rule inherits, unless that is reported for its package."""
    found = {change.attribute: change for change in value_changes(name, before, after)}
    if isinstance(before, Rule) and isinstance(after, Rule) and not inherits_alike:
        for attribute in (*before.with_own_defaults(), *after.with_own_defaults()):
            if not same_value(old := before.value(attribute), new := after.value(attribute)):
                found.setdefault(attribute, ValueChange(name, attribute, old, new))
    return found.values()


def _unexplained(
    gone: list[Entry], come: list[Entry], spellings: Callable[[str], Iterable[str]]
) -> tuple[list[Entry], list[Entry]]:
    """Without the pairs that differ only by a move."""

    def forms(value: Value) -> list[Value]:
        if isinstance(value, dict):
            items = (product(forms(key), forms(item)) for key, item in value.items())
            return [dict(each) for each in product(*items)]
        if isinstance(value, list):
            return [value, [forms(each)[:2][-1] for each in value]]
        if not isinstance(value, str):
            return [value]
        return list(dict.fromkeys([value, *spellings(value)]))

    spare, left, followed = Counter(map(repr, come)), [], []
    for entry in gone:
        pairs = product(forms(entry.value), forms(entry.condition))
        candidates = (entry._replace(value=value, condition=key) for value, key in pairs)
        if found := next((each for each in candidates if spare[repr(each)]), None):
            spare[repr(found)] -= 1
            followed.append(found)
        else:
            left.append(entry)
    return left, _without(come, followed)


def _without(entries: list[Entry], others: list[Entry]) -> list[Entry]:
    """Compared by their text, since a value need not be hashable. Repeats count."""
    spare, left = Counter(map(repr, others)), []
    for entry in entries:
        spare[repr(entry)] -= 1
        if spare[repr(entry)] < 0:
            left.append(entry)
    return left


def _entries(
    subject: Subject, attribute: str, value: Value, condition: str | None = None
) -> Iterator[Entry]:
    attribute_type = type_of(subject, attribute)
    is_edge = isinstance(subject, Rule) and attribute_type in DEPENDENCY_TYPES
    name = "kind" if attribute == KIND else attribute
    for part in value.parts if type(value) is Select else (value,):
        if type(part) is Branches:
            for key, branch in part.choices.items():
                yield from _entries(subject, attribute, branch, key)
        elif type(part) is Unknown:
            yield Entry(name, {"opaque": part.symbol, "given": list(part.labels)}, condition)
        elif isinstance(part, dict):
            yield from (Entry(name, {key: item}, condition) for key, item in part.items())
            for label in labels_in(part, attribute_type) if is_edge else ():
                yield Entry(name, label, condition, is_edge)
        elif isinstance(part, list):
            yield from (Entry(name, item, condition, is_edge) for item in part)
        elif part is not None:
            yield Entry(name, part, condition, is_edge)
