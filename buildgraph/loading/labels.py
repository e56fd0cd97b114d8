"""Labels, as canonical strings: `//a/b:c` or `@repository//a/b:c`.

Two labels mean the same target exactly when their canonical strings are equal. A package is named
by the part before the colon: `//a/b`, `//` or `@repository//a/b`. A repository goes by its key
(repositories/keys.py), so one that the main repository has no name for gives `@@zlib+//a/b:c`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

DEFAULT_CONDITION = "//conditions:default"
PUBLIC = "//visibility:public"
PRIVATE = "//visibility:private"
LOCATION_FUNCTION = r"(?:location|execpath|rootpath|rlocationpath)s?"
"""A regular expression for the functions that take a label in a `$(...)`."""

RepositoryMapping = Callable[[str], str]
"""Gives the key of a repository from its spelling, with the leading `@` or `@@`."""

_PLAIN_PATH = r"[\w+-][\w.+-]*+(?>/[\w+-][\w.+-]*+)*+"
_is_plain_path = re.compile(_PLAIN_PATH).fullmatch
_match_usual = re.compile(
    rf"//{_PLAIN_PATH}(?::(?P<name>{_PLAIN_PATH}))?|:?(?P<relative>{_PLAIN_PATH})", re.ASCII
).fullmatch
"""A fast path: the spellings of nearly all labels, which need no further check."""
_is_repository = re.compile(r"@@?[\w.~+-]*", re.ASCII).fullmatch
_forbidden = re.compile(r"[\x00-\x1f\x7f:\\]").search


class LabelError(ValueError):
    pass


def parse_label(text: str, package: str = "//", mapping: RepositoryMapping | None = None) -> str:
    """The canonical form of a label that is written in a package."""
    if usual := usual_label(text, package):
        return str.__str__(usual)
    if text.startswith("@"):
        spelling, slashes, rest = text.partition("//")
        if not _is_repository(spelling):
            raise LabelError(f"invalid label '{text}': '{spelling}' is no repository name")
        name = spelling.lstrip("@")
        if not slashes:
            rest = ":" + name
        repository = mapping(spelling) if mapping else name
    elif text.startswith("//"):
        rest = text[2:]
        shared = rest.partition(":")[0] in ("conditions", "visibility")
        repository = "" if shared else repository_of(package)
    else:
        if ":" in text[1:] and text[0] != ":":
            raise LabelError(f"invalid label '{text}': an absolute label starts with '//' or '@'")
        return f"{package}:{_checked_name(text.removeprefix(':'), text)}"
    folder, colon, name = rest.partition(":")
    if folder and (fault := path_fault(folder) or _dots_fault(folder)):
        raise LabelError(f"invalid label '{text}': a package name {fault}")
    name = _checked_name(name if colon else folder.rpartition("/")[2], text)
    return f"{package_id(repository, folder)}:{name}"


def usual_label(text: str, package: str) -> str:
    """The same for the usual spellings, which need no mapping; empty for any other."""
    if not (usual := _match_usual(text)):
        return ""
    if (form := usual.lastgroup) == "relative":
        return f"{package}:{usual[form]}"
    return "" if package[0] == "@" else text if form else f"{text}:{text.rpartition('/')[2]}"


def _checked_name(name: str, label: str) -> str:
    if fault := name_fault(name):
        raise LabelError(f"invalid label '{label}': a target name {fault}")
    return name.removesuffix("/.")


def name_fault(name: str) -> str | None:
    """Why this cannot be the name of a target, to follow the words "a target name"."""
    return None if name == "." else path_fault(name.removesuffix("/."))


def path_fault(path: str) -> str | None:
    if _is_plain_path(path):
        return None
    if not path:
        return "may not be empty"
    if found := _forbidden(path):
        return f"may not contain {found[0]!r}"
    segments = path.split("/")
    if "" in segments:
        return "may not start or end with '/', or contain '//'"
    if "." in segments or ".." in segments:
        return "may not have '.' or '..' as a segment"
    return None


def _dots_fault(folder: str) -> str | None:
    if "..." in folder and any(not segment.strip(".") for segment in folder.split("/")):
        return "may not have a segment of dots only"
    return None


def package_id(repository: str, folder: str) -> str:
    return f"@{repository}//{folder}" if repository else f"//{folder}"


def package_of(label: str) -> str:
    return label.partition(":")[0]


def name_of(label: str) -> str:
    return label.partition(":")[2]


def repository_of(label_or_package: str) -> str:
    return label_or_package[1:].partition("//")[0] if label_or_package[0] == "@" else ""


def folder_of(label_or_package: str) -> str:
    """The package's folder within its repository."""
    return label_or_package.partition("//")[2].partition(":")[0]


def path_in_repository(label: str) -> str:
    """The path that a label spells, from the root of its repository."""
    return "/".join(filter(None, (folder_of(label), name_of(label))))


def tree_pattern(top: str) -> str:
    """`//a/...` for the package `//a`."""
    return top + ("..." if top.endswith("//") else "/...")


def top_of(pattern: str) -> str | None:
    """The opposite of `tree_pattern`; None for anything but a tree."""
    if not pattern.endswith("/..."):
        return None
    return pattern.removesuffix("..." if pattern.endswith("//...") else "/...")


def is_within(package: str, ancestor: str) -> bool:
    """Whether the pattern `ancestor/...` takes in the package."""
    prefix = ancestor if ancestor.endswith("//") else ancestor + "/"
    return package == ancestor or package.startswith(prefix)


def shorten(label: str, build_package: str | None = None) -> str:
    """The usual spelling of a label, in a package's BUILD file or, by default, anywhere."""
    package, _, name = label.partition(":")
    if package == build_package:
        return ":" + name
    if package == f"@{name}//":
        return "@" + name
    return package if folder_of(package).rpartition("/")[2] == name else label


def sort_key(label: str) -> str:
    """Bazel's order: by repository, then package, then name. Strings sort faster than tuples."""
    if label[0] == "@":
        label = label.replace("//", "\0", 1)
    return label.replace(":", "\0", 1)


def in_label_order(labels: Iterable[str]) -> list[str]:
    return sorted(labels, key=sort_key)
