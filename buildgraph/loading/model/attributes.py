"""The attributes of a kind of rule, and the values that they take.

A value is plain data: None, a bool, an int, a string, a list or a dict, with every label in its
canonical form. Where it depends on the configuration, or on an opaque symbol, it is a `Select`.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from buildgraph.diagnostics import Span

if TYPE_CHECKING:
    from buildgraph.loading.model.edges import Edge

Value: TypeAlias = Any

DEPENDENCY_TYPES = frozenset(
    {"label", "label_list", "label_keyed_string_dict", "string_keyed_label_dict", "label_list_dict"}
)
REFERENCE_TYPES = frozenset({"nodep_label", "nodep_label_list"})
OUTPUT_TYPES = frozenset({"output", "output_list"})
LABEL_TYPES = DEPENDENCY_TYPES | REFERENCE_TYPES | OUTPUT_TYPES
ENTRY_TYPES = {
    "int_list": "int", "label_list": "label", "license": "string", "output_list": "output",
    "nodep_label_list": "nodep_label", "string_list": "string",
}  # fmt: skip
KEY_AND_VALUE_TYPES = {
    "label_keyed_string_dict": ("label", "string"),
    "label_list_dict": ("string", "label_list"),
    "string_dict": ("string", "string"),
    "string_keyed_label_dict": ("string", "label"),
    "string_list_dict": ("string", "string_list"),
}
PACKAGE_ARGUMENTS = {
    "default_applicable_licenses": "label_list",
    "default_compatible_with": "label_list",
    "default_deprecation": "string",
    "default_hdrs_check": "string",
    "default_package_metadata": "label_list",
    "default_restricted_to": "label_list",
    "default_testonly": "bool",
    "default_visibility": "nodep_label_list",
    "features": "string_list",
    "licenses": "license",
    "transitive_visibility": "nodep_label",
}
"""The type of each argument of `package()`."""


class Constraint(StrEnum):
    """What an attribute asks of its targets, besides their kinds and their files' types."""

    AT_MOST_ONE = "AT_MOST_ONE"
    BUILD_SETTINGS = "BUILD_SETTINGS"
    DISTINCT_SETTINGS = "DISTINCT_SETTINGS"
    """No two of its constraint values have the same setting."""
    DISTINCT_SOURCES = "DISTINCT_SOURCES"
    """No two of its labels stand for the same file to compile."""
    EXECUTABLE = "EXECUTABLE"
    NEEDS_SRCS = "NEEDS_SRCS"
    """It is empty unless the rule has `srcs`."""
    NON_EMPTY = "NON_EMPTY"
    ONE_NEEDED = "ONE_NEEDED"
    """Of a rule's attributes with this flag, one at least is not empty."""
    SAME_PACKAGE = "SAME_PACKAGE"
    SINGLE_FILE = "SINGLE_FILE"
    """All its labels together stand for one file."""
    TESTS = "TESTS"


class Attribute(NamedTuple):
    name: str
    type: str
    """The name of its function in `attr`, such as `label_list`."""
    default: Value = None
    mandatory: bool = False
    configurable: bool = True
    tool: bool = False
    """Whether its dependencies are built for the machine that runs the build."""
    transition: str = ""
    """The label of the .bzl file of its Starlark transition, if it has one."""
    modelled: bool = False
    """Whether our catalogue or a stand-in describes it, so that its real default may differ."""
    files: tuple[str, ...] | None = None
    """How the names of the files that it takes may end; None if that is not known."""
    rules: tuple[str, ...] = ()
    """Kinds of rules that it takes whatever they provide."""
    providers: tuple[tuple[str, ...], ...] = ()
    """Any other rule must have all the providers of one of these."""
    flags: tuple[str, ...] = ()
    """Values of `Constraint`."""
    locations: tuple[str, ...] = ()
    """If its text expands `$(location)`, the attributes whose labels that may name."""


class RuleClass(NamedTuple):
    kind: str
    attributes: dict[str, Attribute]
    definition: str = ""
    """The label of the .bzl file that defines it; empty for a native rule."""
    test: bool = False
    executable: bool = False
    build_setting: str = ""
    """The name of its function in `config`, such as `string`, if it is a build setting."""
    flag: bool = False
    repeatable: bool = False
    """For a build setting: `repeatable` or `allow_multiple`."""
    transition: str = ""
    opaque: bool = False
    """Whether it stands for an opaque symbol, so that its attributes' types are guesses."""
    references: tuple[Edge, ...] = ()
    """What its definition names apart from defaults: toolchain types, aspects' tools, settings."""
    tools: tuple[Attribute, ...] = ()
    """The attributes of its aspects and subrules that have labels for defaults."""
    provides: tuple[str, ...] | None = None
    """The providers of a native rule or a stand-in, if its description gives them."""


class Branches(NamedTuple):
    """One call of `select()`. Its keys are labels, and None in a branch stands for the default."""

    choices: dict[str, Value]
    no_match_error: str = ""
    span: Span | None = None
    """The call; known in a traced package only."""


class Unknown(NamedTuple):
    """What an opaque symbol gave."""

    symbol: str
    """As in `@repository//:defs.bzl%name`."""
    labels: tuple[str, ...] = ()
    """The labels that were passed to it, which it may give back."""


class Select(NamedTuple):
    """A sum of parts, each a plain value, a `Branches` or an `Unknown`.

    A branch holds a plain value, or a `Select` of its own where it involves an `Unknown`.
    """

    parts: tuple[Value, ...]


def labels_in(value: Value, attribute_type: str) -> list[str]:
    """The labels of a plain value, for an attribute of a type that holds labels."""
    if value is None:
        return []
    if isinstance(value, str):
        return [value]
    if attribute_type == "string_keyed_label_dict":
        return list(value.values())
    if attribute_type == "label_list_dict":
        return [label for labels in value.values() for label in labels]
    return list(value)


def plain_values(value: Value) -> Iterator[Value]:
    """The value itself, or every plain part and branch of a `Select`."""
    if type(value) is not Select:
        yield value
        return
    for part in value.parts:
        if type(part) is Branches:
            for branch in part.choices.values():
                yield from plain_values(branch)
        elif type(part) is not Unknown:
            yield part


def selects_in(value: Value) -> list[Branches]:
    return [part for part in value.parts if type(part) is Branches] if type(value) is Select else []


def known_items(value: Value) -> list[Value]:
    """The items of a list in all its branches, without what an opaque symbol may add."""
    return [item for part in plain_values(value) if part for item in part]


def is_partly_unknown(value: Value) -> bool:
    """Whether an opaque symbol gives any part of a value, in any branch."""
    if type(value) is Select:
        return any(map(is_partly_unknown, value.parts))
    if type(value) is Branches:
        return any(map(is_partly_unknown, value.choices.values()))
    return type(value) is Unknown


def plain_strings(value: Value) -> Iterator[str]:
    """The strings of a value in every branch, dicts' keys included, but no `select()`'s keys."""
    if isinstance(value, str):
        yield value
    elif type(value) is Select:
        yield from plain_strings(list(plain_values(value)))
    elif isinstance(value, list | dict):
        for entry in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from plain_strings(entry)
