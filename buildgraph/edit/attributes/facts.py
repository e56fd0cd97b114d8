"""A list or a dict as a bag of entries, each under its condition.

In this form the effect of adding or removing entries is plain arithmetic, wherever in a sum of
lists and `select()`s the edit is made.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from buildgraph.loading.model.attributes import Branches, Select, Unknown, Value
from buildgraph.tuples import new_tuple


class Fact(NamedTuple):
    entry: Value
    """An entry of a list, a dict's key and value, a lone value, an `Unknown`, or `SELECT`."""
    condition: str | None = None
    """The key of its branch, or the opaque function that it was given to."""
    keys: tuple[str, ...] = ()
    """Those of the `select()` that has it under `condition`."""

    @property
    def key(self) -> Value:
        """The entry of a list, or the key of a dict: the string that has the entry's place."""
        return self.entry[0] if type(self.entry) is tuple else self.entry


SELECT = ("select",)
"""The entry that stands for a `select()` itself, which counts even if its branches are empty."""


def facts_of(value: Value, condition: str | None = None, keys: tuple[str, ...] = ()) -> list[Fact]:
    if type(value) is Select:
        return [fact for part in value.parts for fact in facts_of(part, condition, keys)]
    if type(value) is Branches:
        keys = tuple(value.choices)
        inner = (fact for k, branch in value.choices.items() for fact in facts_of(branch, k, keys))
        return [Fact(SELECT, None, keys), *inner]
    if type(value) is Unknown:
        given = (Fact(label, value.symbol, (value.symbol, "")) for label in value.labels)
        return [Fact(Unknown(value.symbol), condition, keys), *given]
    if isinstance(value, dict):
        value = [(k, tuple(v) if isinstance(v, list) else v) for k, v in value.items()]
    entries = value if isinstance(value, list) else [] if value is None else [value]
    return [new_tuple(Fact, (entry, condition, keys)) for entry in entries]


def always_has(facts: list[Fact], entry: Value, condition: str | None = None) -> bool:
    """Whether the entry is there in every configuration, or in the branches of a condition."""
    found = [fact for fact in facts if fact.entry == entry]
    return any(
        fact.condition in (None, condition)
        or all(Fact(entry, key, fact.keys) in found for key in fact.keys)
        for fact in found
    )


def strings_in(value: Value) -> Iterator[str]:
    """Every string of a value, keys included."""
    if isinstance(value, str):
        yield value
    elif type(value) is Unknown:
        yield from value.labels
    elif type(value) is Branches:
        yield from strings_in(value.choices)
    elif isinstance(value, dict | list | tuple):
        for part in value.items() if isinstance(value, dict) else value:
            yield from strings_in(part)
