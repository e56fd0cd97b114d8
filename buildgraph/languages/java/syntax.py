"""The shapes of tree-sitter's Java nodes."""

from __future__ import annotations

import re
from functools import cache, partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_TYPES = ("scoped_type_identifier", "generic_type", "annotated_type")
_DOTTED = (*_TYPES, "scoped_identifier", "field_access")
NAMED_TYPES = ("type_identifier", *_TYPES)
_CLAUSES = ("superclass", "super_interfaces", "extends_interfaces", "permits")
_GAPS = [
    (r"(?<=\w)\s*\.\.\.", "...", "[] "),  # String @Nullable ... rest
    (r"\b[\w.]+\.[A-Z]\w*\s*\(", ".", "_"),  # case Shape.Circle(int radius)
    # case Circle _, Square _, Line _
    (r"(?<=_,)\s*[\w.]+ _(?=\s*(?:->|:|when))", " _", ">x"),
    (r"\bcase\s+[\w.]+\s+_,", "_,", " <"),
    (r"\s_,(?=[\w.\s,]*>x)", "_,", " ,"),
    (r"\bimport\s+module\b(?!\.)", "module", "static"),
]
"""Java that the grammar lacks, and how to put it in as many characters."""


@cache
def _parser() -> Parser:
    import tree_sitter_java
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_java.language()))


def parse(text: str) -> Node:
    """Each character is given as one byte, so that the nodes' offsets count in the text."""
    plain = re.sub(r"[^\x01-\x7f]", "x", text).replace("\r", "\n")
    root = _parser().parse(plain.encode()).root_node
    if root.has_error:
        for pattern, old, new in _GAPS:
            plain = re.sub(pattern, partial(_replaced, old, new), plain)
        root = _parser().parse(plain.encode()).root_node
    return root


def _replaced(old: str, new: str, found: re.Match[str]) -> str:
    return found[0].replace(old, new)


def field(node: Node, name: str) -> Node:
    """One that the grammar requires."""
    found = node.child_by_field_name(name)
    assert found
    return found


def first_error(node: Node) -> int | None:
    if not node.has_error:
        return None
    while inner := next((x for x in node.children if x.has_error), None):
        node = inner
    return node.start_byte


def child_of(node: Node, *kinds: str) -> Node | None:
    return next((x for x in node.children if x.type in kinds), None)


def dotted(node: Node) -> tuple[list[Node], list[Node]]:
    """The words of a name, and the type arguments and annotations among them."""
    words: list[Node] = []
    others: list[Node] = []
    pending = [node]
    while pending:
        if (node := pending.pop()).type in _DOTTED:
            pending += node.named_children[::-1]
        else:
            (words if node.type.endswith("identifier") else others).append(node)
    return words, others


def modifiers(node: Node) -> list[str]:
    first = node.child(0)
    return [x.type for x in first.children] if first and first.type == "modifiers" else []


def listed_types(clause: Node) -> list[Node]:
    """Those after `extends`, `implements` or `permits`."""
    if clause.type not in _CLAUSES:
        return []
    return (child_of(clause, "type_list") or clause).named_children


def type_node(node: Node) -> Node | None:
    """The type that a declaration states, if it is one."""
    found = node.child_by_field_name("type") or node.child_by_field_name("right")
    if caught := child_of(node, "catch_type"):
        return caught.named_children[0] if caught.named_child_count == 1 else None
    return found or child_of(node, *NAMED_TYPES)


def variables(node: Node) -> list[tuple[Node, Node]]:
    """The name of each that a node declares, after the node that has its value."""
    holders = [x for x in node.named_children if x.type == "variable_declarator"] or [node]
    if node.type in ("type_pattern", "record_pattern_component"):
        return [(node, node.named_children[-1])]
    return [(x, name) for x in holders if (name := x.child_by_field_name("name"))]
