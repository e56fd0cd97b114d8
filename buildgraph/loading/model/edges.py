"""The labels that a rule's attributes name, each with its attribute and condition."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.loading.model.attributes import (
    DEPENDENCY_TYPES,
    REFERENCE_TYPES,
    Attribute,
    Branches,
    Select,
    Unknown,
    Value,
    labels_in,
)
from buildgraph.starlark.origins import Origin, origin_of


class EdgeKind(Enum):
    VALUE = "value"
    """A dependency that the rule's call gives."""
    DEFAULT = "default"
    """The default of an attribute that the call leaves out: an implicit dependency."""
    SELECT_KEY = "select key"
    POSSIBLE = "possible"
    """A label that was passed to an opaque function whose result the attribute holds."""
    REFERENCE = "reference"
    """A label that is no dependency, as in `visibility`."""


class Edge(NamedTuple):
    source: str
    target: str
    attribute: str
    kind: EdgeKind
    condition: str | None = None
    """The key of the `select()` branch that holds the label."""
    branches: Branches | None = None
    """The `select()` of that branch, or of which the label is a key."""

    @property
    def origin(self) -> Origin | None:
        """Where the label was written; known in a traced package only."""
        return origin_of(self.target)


def edges_of(
    source: str,
    attribute: Attribute,
    value: Value,
    kind: EdgeKind = EdgeKind.VALUE,
    condition: str | None = None,
    branches: Branches | None = None,
) -> Iterator[Edge]:
    if attribute.type in REFERENCE_TYPES:
        kind = EdgeKind.REFERENCE
    holds_labels = kind is EdgeKind.REFERENCE or attribute.type in DEPENDENCY_TYPES
    for part in value.parts if type(value) is Select else (value,):
        if type(part) is Branches:
            for key, branch in part.choices.items():
                if key != DEFAULT_CONDITION:
                    yield Edge(source, key, attribute.name, EdgeKind.SELECT_KEY, None, part)
                if branch is None:
                    yield from edges_of(
                        source, attribute, attribute.default, EdgeKind.DEFAULT, key, part
                    )
                else:
                    yield from edges_of(source, attribute, branch, kind, key, part)
        elif type(part) is Unknown:
            guess = kind if kind is EdgeKind.REFERENCE else EdgeKind.POSSIBLE
            for label in part.labels:
                yield Edge(source, label, attribute.name, guess, condition, branches)
        elif holds_labels:
            for label in labels_in(part, attribute.type):
                yield Edge(source, label, attribute.name, kind, condition, branches)
