"""What a literal that spells a label is, going by the syntax around it alone.

This decides for code that evaluation did not reach, and makes the first guess for the rest.
"""

from __future__ import annotations

from collections.abc import Callable

from buildgraph.edit.starlark.scopes import global_uses
from buildgraph.edit.starlark.tree import Tree, called_name
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node

NO_LABEL = "in a string that is no label"
PIECE = "as a part of another string"

INERT_ARGUMENTS = frozenset(
    {"default_deprecation", "deprecation", "doc", "message", "msg", "no_match_error", "tags"}
)
_TEXT_ARGUMENTS = INERT_ARGUMENTS | {
    "args", "cmd", "cmd_bash", "copts", "define_values", "defines", "env", "features", "javacopts",
    "linkopts", "local_defines", "name", "packages", "substitutions", "values",
}  # fmt: skip
_LABEL_ARGUMENTS = ("actual", "data", "deps", "exports", "hdrs", "srcs", "tests", "tools")
_TEXT_FUNCTIONS = frozenset(
    {"endswith", "fail", "find", "print", "removeprefix", "removesuffix", "startswith"}
)


def why_no_label(chain: list[Node], whole_file: Callable[[], syntax.File]) -> str:
    """Empty if it is a label. The chain runs from the file down to the literal."""
    literal, parent = chain[-1], chain[-2]
    if isinstance(parent, syntax.ExpressionStatement):
        return "in a docstring"
    if _is_joined(literal, parent) or _is_prefix_constant(parent, whole_file):
        return PIECE
    if _is_select_key(chain):
        return ""
    if any(called_name(node) in _TEXT_FUNCTIONS for node in chain):
        return NO_LABEL
    keyword = keyword_around(chain)
    return f"in '{keyword}'" if keyword in _TEXT_ARGUMENTS else ""


def keyword_around(chain: list[Node]) -> str:
    arguments = (node for node in reversed(chain) if isinstance(node, syntax.Argument))
    return next((node.keyword for node in arguments if node.keyword.isidentifier()), "")


def is_dependency(chain: list[Node]) -> bool:
    """Whether a literal that looks like any word stands where only a label can."""
    if type(chain[-1]) is not syntax.String or type(chain[-2]) not in (
        syntax.List,
        syntax.Argument,
    ):
        return False
    calls = [called_name(node) for node in chain if isinstance(node, syntax.Call)]
    is_direct = all(name == "select" for name in calls[1:])
    return is_direct and keyword_around(chain).endswith(_LABEL_ARGUMENTS)


def is_anchored(chain: list[Node]) -> bool:
    """Whether a relative label in a .bzl file is in that file's package, and not its caller's."""
    if isinstance(chain[-2], syntax.Load):
        return True
    call = next((node for node in reversed(chain) if isinstance(node, syntax.Call)), None)
    return call is not None and called_name(call) in ("Label", "label", "label_list")


def _is_joined(node: Node, parent: Node) -> bool:
    if isinstance(parent, syntax.Operation):
        return parent.operators[0] in ("+", "%")
    return isinstance(parent, syntax.Dot | syntax.Slice) and parent.receiver is node


def _is_prefix_constant(parent: Node, whole_file: Callable[[], syntax.File]) -> bool:
    """`ROOT = "//a/b"` spells `//a/b:b`, but is a package where the file has `ROOT + ":c"`."""
    if not isinstance(parent, syntax.Assignment) or not isinstance(parent.target, syntax.Name):
        return False
    tree = Tree(whole_file())
    uses = global_uses(tree.file).get(parent.target.name, ())
    return any(_is_joined(use, tree.parent(use)) for use in uses)


def _is_select_key(chain: list[Node]) -> bool:
    for index in range(len(chain) - 2, 2, -1):
        node = chain[index]
        if isinstance(node, syntax.Entry):
            return node.key is chain[index + 1] and bool(called_name(chain[index - 3]))
    return False
