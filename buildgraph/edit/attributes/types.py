"""The types of attributes, and the plain values of a migration file as values of those types."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from buildgraph.edit.labels.occurrences import LABEL_LISTS, PACKAGE_LIST
from buildgraph.graph.diff import Subject, type_of
from buildgraph.loading.model.attributes import PACKAGE_ARGUMENTS, Value
from buildgraph.loading.model.targets import Package, PackageGroup, Rule, SourceFile

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_GROUP_ARGUMENTS = {"includes": "label_list", "packages": PACKAGE_LIST}
_SETS_OF_STRINGS = ("constraints", "features", "imports", "tags")

LABELS = ("label", "nodep_label", "output")
_ELEMENTS: dict[str, tuple[str, ...]] = {
    "int_list": ("int",),
    "label_list": ("label",),
    "license": ("string",),
    "nodep_label_list": ("label",),
    "output_list": ("output",),
    "string_list": ("string",),
    PACKAGE_LIST: ("package",),
    "label_keyed_string_dict": ("label", "string"),
    "label_list_dict": ("string", "label_list"),
    "string_dict": ("string", "string"),
    "string_keyed_label_dict": ("string", "label"),
    "string_list_dict": ("string", "string_list"),
}
"""The type of a list's entries, or those of a dict's keys and values."""


class WrongType(Exception):
    """A value of a migration file does not fit the attribute."""

    def __init__(self, message: str, key: str = "") -> None:
        """`key` says which value, for a step that has several."""
        super().__init__(message)
        self.key = key


def attribute_names(subject: Subject) -> list[str]:
    """What its call may give it, apart from `name`."""
    if isinstance(subject, Rule):
        names = subject.rule_class.attributes
        return [name for name in names if name[0].isalpha() and name != "name"]
    if isinstance(subject, SourceFile):
        return ["visibility"]
    if isinstance(subject, Package | PackageGroup):
        return list(PACKAGE_ARGUMENTS if isinstance(subject, Package) else _GROUP_ARGUMENTS)
    return []


def schema_type(subject: Subject, attribute: str) -> str:
    """Empty if the subject has no such attribute."""
    if isinstance(subject, PackageGroup):
        return _GROUP_ARGUMENTS.get(attribute, "")
    is_taken = isinstance(subject, Rule) or attribute in attribute_names(subject)
    return type_of(subject, attribute) if is_taken else ""


def guessed_type(attribute: str, value: object) -> str:
    """For an argument that an opaque macro is about to get."""
    if isinstance(value, int | dict):
        return {bool: "bool", int: "int"}.get(type(value), "string_dict")
    texts = value if isinstance(value, list) else [value]
    are_labels = attribute.endswith(("data", "deps", "hdrs", "srcs")) or any(
        str(text).startswith(("//", ":", "@")) for text in texts
    )
    return ("label" if are_labels else "string") + ("" if isinstance(value, str) else "_list")


def element_types(kind: str) -> tuple[str, ...]:
    """One type for a list, two for a dict, and none for anything else."""
    return _ELEMENTS.get(kind, ())


def is_sortable(attribute: str, kind: str) -> bool:
    """Whether the order of its entries means nothing, unlike that of `copts` or `args`."""
    return kind in (*LABEL_LISTS, PACKAGE_LIST) or attribute in _SETS_OF_STRINGS


def evaluated(workspace: Workspace, package: str, value: object, kind: str) -> Value:
    """What the value would be in a loaded package. Raises `WrongType` or `LabelError`."""

    def meaning(text: str, kind: str) -> str:
        if kind in LABELS:
            return workspace.parse_label(text, "//" if text.startswith(("//", "@")) else package)
        if kind == "package" and text.startswith(("@", "-@")):
            repository, _, rest = text.removeprefix("-").partition("//")
            root = workspace.parse_label(f"{repository}//:x").partition(":")[0]
            return "-" * text.startswith("-") + root + rest
        return text

    return _converted(value, kind, meaning)


def spelled(
    workspace: Workspace,
    path: str,
    package: str,
    value: object,
    kind: str,
    short: bool = True,
    near: str = "",
) -> Value:
    """The value as a file writes it for a package. Relative labels stay as they were given."""

    def spelling(text: str, kind: str) -> str:
        if kind not in LABELS or not text.startswith(("//", "@")) or text.startswith("@@"):
            return text
        label = workspace.parse_label(text)
        return workspace.spell_new(label, path, package, near=near, relative=short) or text

    return _converted(value, kind, spelling)


def _converted(value: object, kind: str, string: Callable[[str, str], str]) -> Value:
    match element_types(kind), value:
        case (entry,), list():
            return [_converted(each, entry, string) for each in value]
        case (key, entry), dict():
            return {string(k, key): _converted(v, entry, string) for k, v in value.items()}
        case (), int() if kind in ("bool", "int", "tristate"):
            return value
        case (), str() if kind not in ("bool", "int", "tristate"):
            return string(value, kind)
    raise WrongType(f"the attribute takes {_described(kind)}, not {value!r}")


def _described(kind: str) -> str:
    if elements := element_types(kind):
        return "a list" if len(elements) == 1 else "a table"
    return {"bool": "true or false", "int": "a number", "tristate": "a number"}.get(
        kind, "a string"
    )
