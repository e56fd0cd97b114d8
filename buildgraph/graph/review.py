"""A difference between two graphs as a reviewer reads it: by target, in edges and values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from buildgraph.graph.diff import KIND, GraphDiff, Subject, stated_values, type_of, value_of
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
    """`added`, `removed` or `changed`."""
    removed: list[Entry]
    added: list[Entry]
    rearranged: list[str]
    """The attributes whose entries stay, in another order or under other `select()`s."""


def review(diff: GraphDiff, subjects: dict[str, Subject]) -> list[TargetChange]:
    """`subjects` holds the new state of everything that changed."""
    changes = {}
    for status, found in (("added", diff.added), ("removed", diff.removed)):
        for name, subject in found.items():
            if not isinstance(subject, GeneratedFile):
                stated = stated_values(subject).items()
                entries = [e for key, value in stated for e in _entries(subject, key, value)]
                old, new = ([], entries) if status == "added" else (entries, [])
                changes[name] = TargetChange(name, value_of(subject, KIND), status, old, new, [])
    for name, attribute, before, after in diff.changed:
        subject = subjects[name]
        empty = TargetChange(name, value_of(subject, KIND), "changed", [], [], [])
        change = changes.setdefault(name, empty)
        old, new = (list(_entries(subject, attribute, value)) for value in (before, after))
        gone, come = _without(old, new), _without(new, old)
        change.removed.extend(gone)
        change.added.extend(come)
        if not gone and not come:
            change.rearranged.append(attribute)
    return [changes[name] for name in sorted(changes, key=lambda name: name.split(":"))]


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
