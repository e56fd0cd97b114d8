"""Every label in an attribute's value, and the value with other labels in their places.

One walk serves both purposes, so that an occurrence can be known by its number.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from buildgraph.loading.labels import (
    DEFAULT_CONDITION,
    LOCATION_FUNCTION,
    LabelError,
    name_of,
    package_of,
    top_of,
    tree_pattern,
)
from buildgraph.loading.model.attributes import Branches, Select, Unknown, Value
from buildgraph.tuples import new_tuple

LABEL_LISTS = ("label_list", "nodep_label_list")
PACKAGE_LIST = "package_list"
"""The type of a package group's `packages`."""
INERT = "inert"
"""The type of an attribute in which `$(location)` means nothing."""

_EXPANSION = re.compile(rf"\$\$|\$\({LOCATION_FUNCTION}[ \t]+([^\s()]+)[ \t]*\)")
_SINGLES = ("label", "nodep_label")


class Role(Enum):
    ENTRY = "an entry of a list"
    POSSIBLE = "an argument of an opaque function"
    KEY = "a key"
    SINGLE = "a single label"
    EXPANSION = "a $(location)"
    PACKAGES = "a package group's entry"
    OUTPUT = "an output"
    TEXT = "no label"


class Occurrence(NamedTuple):
    role: Role
    label: str
    """Empty for plain text. `//a` in a package group is `//a:__pkg__`."""
    string: str
    """The string that holds it, which has an origin in a traced package."""
    spelling: str = ""
    """What stands in the `$(location)`."""
    container: object = None
    """Two equal labels with equal containers are duplicates."""
    value: Value = None
    """What a key leads to."""
    condition: str | None = None
    branches: Branches | None = None


Substitution = Callable[[Occurrence], Sequence[str]]
"""Gives the labels that take an occurrence's place. Only an entry may have several, and only an
entry or a key none. What it gives for plain text is ignored."""


def expansions(text: str) -> Iterator[re.Match[str]]:
    """Each `$(location ...)` and its kin. The first group is the label."""
    return (found for found in _EXPANSION.finditer(text) if found[1])


def package_entry(label: str, model: str) -> str:
    """A package group's entry for `//a:__pkg__` or `//a:__subpackages__`, negated like `model`."""
    package = package_of(label)
    entry = package if name_of(label) == "__pkg__" else tree_pattern(package)
    return f"-{entry}" if model.startswith("-") else entry


def label_of_entry(entry: str) -> str:
    """The opposite of `package_entry`; empty for `public` and `private`."""
    package = entry.removeprefix("-")
    if "//" not in package:
        return ""
    top = top_of(package)
    return f"{top}:__subpackages__" if top else f"{package}:__pkg__"


class Mapper:
    """Labels in a `$(location)` come out in canonical form, so that values can be compared."""

    def __init__(
        self, parse: Callable[[str], str], change: Substitution, text: Callable[[str], str] = str
    ) -> None:
        """`text` gives the new form of each string that is no label."""
        self._text = text
        self._parse = parse
        self._change = change
        self._condition: str | None = None
        self._branches: Branches | None = None

    def mapped(self, value: Value, kind: str) -> Value:
        if type(value) is not Select:
            return self._plain(value, kind)
        return Select(tuple(self._part(part, kind) for part in value.parts))

    def _part(self, part: Value, kind: str) -> Value:
        if type(part) is Unknown:
            labels = [new for label in part.labels for new in self._label(Role.POSSIBLE, label)]
            return part._replace(labels=tuple(labels))
        if type(part) is not Branches:
            return self._plain(part, kind)
        outer = self._condition, self._branches
        choices, container = {}, object()
        for key, branch in part.choices.items():
            self._condition, self._branches = key, part
            keys = [key] if key == DEFAULT_CONDITION else self._key(key, container, branch)
            choices.update(dict.fromkeys(keys, self.mapped(branch, kind)))
        self._condition, self._branches = outer
        return part._replace(choices=choices)

    def _plain(self, value: Value, kind: str) -> Value:
        if isinstance(value, str):
            return self._string(value, kind)
        if isinstance(value, dict):
            return self._dict(value, kind)
        if not isinstance(value, list):
            return value
        if kind in LABEL_LISTS:
            return self._entries(value, Role.ENTRY)
        return [self._plain(entry, kind) for entry in value]

    def _dict(self, value: dict[str, Value], kind: str) -> dict[str, Value]:
        if kind == "label_keyed_string_dict":
            container = object()
            return {
                new: self._plain(entry, "string")
                for key, entry in value.items()
                for new in self._key(key, container, entry)
            }
        value = {self._string(key, INERT): entry for key, entry in value.items()}
        if kind == "label_list_dict":
            return {key: self._entries(labels, key) for key, labels in value.items()}
        kind = "label" if kind == "string_keyed_label_dict" else kind
        return {key: self._plain(entry, kind) for key, entry in value.items()}

    def _entries(self, labels: list[str], container: object) -> list[str]:
        return [new for label in labels for new in self._label(Role.ENTRY, label, container)]

    def _key(self, label: str, container: object, value: Value) -> Sequence[str]:
        return self._change(Occurrence(Role.KEY, label, label, "", container, value))

    def _label(self, role: Role, label: str, container: object = None) -> Sequence[str]:
        fields = role, label, label, "", container, None, self._condition, self._branches
        return self._change(new_tuple(Occurrence, fields))

    def _string(self, text: str, kind: str) -> str:
        if kind in _SINGLES:
            return self._label(Role.SINGLE, text)[0]
        if kind in ("output", "output_list") and text.startswith("//"):
            return self._label(Role.OUTPUT, text)[0]
        if kind == PACKAGE_LIST and (label := label_of_entry(text)):
            return package_entry(self._change(Occurrence(Role.PACKAGES, label, text))[0], text)
        if kind != INERT and "$(" in text and any(expansions(text)):
            new = iter([self._expansion(found, text) for found in _EXPANSION.finditer(text)])
            return _EXPANSION.sub(lambda found: next(new, found[0]), self._text(text))
        self._change(Occurrence(Role.TEXT, "", text))
        return self._text(text)

    def _expansion(self, found: re.Match[str], text: str) -> str:
        try:
            label = self._parse(found[1] or "")
        except LabelError:
            return found[0]
        (new,) = self._change(Occurrence(Role.EXPANSION, label, text, found[1]))
        return text[found.start() : found.start(1)] + new + text[found.end(1) : found.end()]
