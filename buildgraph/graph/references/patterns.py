"""A reference's target may be a pattern. It is kept in the form of a label, so that it renames
like one: `//a:all`, `//a:...` for `//a/...`, and `//a:__pkg__` for a package by itself."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from buildgraph.loading.labels import LabelError, is_within, name_of, package_of, tree_pattern

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

TREE, PACKAGE = "...", "__pkg__"
_WILDCARDS = ("all", "*", "all-targets", TREE)
_tree = re.compile(r"(.*//|.*?)/?\.\.\.(?::[\w*-]+)?|(.*[^/])/\.?").fullmatch


def read_target(
    workspace: Workspace, text: str, package: str = "//", *, bare: str = ""
) -> str | None:
    """The label or pattern that some text spells; None if it spells neither.

    `bare` is the name that `//a/b` has here, where that is not `b`. `//a/`, as a regular
    expression has it, counts as a tree.
    """
    if ":" not in text.partition("...")[0] and (tree := _tree(text)):
        text, name = tree[1] or tree[2] or "//", TREE
    else:
        name = "" if ":" in text else bare
    try:
        label = workspace.parse_label(f"{text}:all" if name else text, package)
    except LabelError:
        return None
    return f"{package_of(label)}:{name}" if name else label


def is_pattern(target: str) -> bool:
    return name_of(target) in _WILDCARDS


def matches(target: str, label: str) -> bool:
    if name_of(target) == TREE:
        return is_within(package_of(label), package_of(target))
    return package_of(label) == package_of(target) if is_pattern(target) else label == target


def shown(target: str) -> str:
    """As people write it."""
    package, _, name = target.partition(":")
    if name == TREE:
        return tree_pattern(package)
    return package if name == PACKAGE else target
