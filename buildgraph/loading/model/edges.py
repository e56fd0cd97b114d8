"""A reference: one place in the workspace that names a target, a file or a pattern.

Every reference is an `Edge`, whether an attribute holds it or a file such as .bazelrc does.
`graph.references` lists them, and `graph.users` finds those that name a label.
"""

from __future__ import annotations

from enum import Enum, IntEnum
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
from buildgraph.tuples import new_tuple

METADATA = ("applicable_licenses", "package_metadata")
"""The attributes that a rule of any kind takes from its package."""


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

    ASPECT = "aspect"
    """The default of an attribute of an aspect or a subrule."""
    TOOLCHAIN = "toolchain"
    """A toolchain type or an execution constraint of a rule, an aspect or an execution group."""
    TRANSITION = "transition"
    """A build setting that a transition reads or writes."""
    SETTING = "setting"
    """A label within a string that sets or tests a flag, as in `flag_values`."""
    LOAD = "load"
    REGISTERED = "registered"
    """A toolchain or an execution platform that every build may use. It may be a pattern."""
    REPOSITORY = "repository"
    """An argument of `bind`, of a repository rule or of a module extension's tag."""
    FLAG = "flag"
    """In .bazelrc or `platform_mappings`. It may be a pattern."""
    PATH = "path"
    """A file or a folder, by its path from the root. The target is that path."""
    POLICY = "policy"
    """In buildgraph.toml or the baseline. It may be a pattern."""


class Certainty(IntEnum):
    POSSIBLE = 0
    """It may be no use at all. Queries and migrations follow it, and nothing else does."""
    LIKELY = 1
    """Given to a macro or rule whose definition is not on disk, which nearly always uses it."""
    CERTAIN = 2


class Edge(NamedTuple):
    source: str
    """Its owner: a target's label, a package's id, or the path of a file that is no package."""
    target: str
    attribute: str
    """Or the argument, function or flag that holds it."""
    kind: EdgeKind
    condition: str | None = None
    """The key of the `select()` branch that holds the label."""
    branches: Branches | None = None
    """The `select()` of that branch, or of which the label is a key."""
    certainty: Certainty = Certainty.CERTAIN
    definition: str = ""
    """The label of the .bzl file that declares the aspect, rule or transition that names it."""

    @property
    def origin(self) -> Origin | None:
        """Where the label was written. Of a package's edges, only the traced ones know."""
        return origin_of(self.target)


def edges_of(
    source: str,
    attribute: Attribute,
    value: Value,
    kind: EdgeKind = EdgeKind.VALUE,
    condition: str | None = None,
    branches: Branches | None = None,
    certainty: Certainty = Certainty.CERTAIN,
) -> list[Edge]:
    name = attribute.name
    if attribute.modelled and kind is EdgeKind.DEFAULT and name not in METADATA:
        certainty = Certainty.POSSIBLE
    if attribute.type in REFERENCE_TYPES:
        kind = EdgeKind.REFERENCE
    holds_labels = attribute.type in DEPENDENCY_TYPES or kind is EdgeKind.REFERENCE
    edges: list[Edge] = []
    for part in value.parts if type(value) is Select else (value,):
        if type(part) is Branches:
            for key, branch in part.choices.items():
                if key != DEFAULT_CONDITION:
                    edges.append(
                        Edge(source, key, name, EdgeKind.SELECT_KEY, None, part, certainty)
                    )
                given = (attribute.default, EdgeKind.DEFAULT) if branch is None else (branch, kind)
                edges += edges_of(source, attribute, *given, key, part, certainty)
        elif type(part) is Unknown:
            guess = kind if kind is EdgeKind.REFERENCE else EdgeKind.POSSIBLE
            for label in part.labels:
                edges.append(
                    Edge(source, label, name, guess, condition, branches, Certainty.POSSIBLE)
                )
        elif holds_labels:
            for label in part if type(part) is list else labels_in(part, attribute.type):
                fields = source, label, name, kind, condition, branches, certainty, ""
                edges.append(new_tuple(Edge, fields))
    return edges
