"""Reads declarations out of the nodes of tree-sitter's C++ grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

BLOCKS = frozenset(
    """compound_statement for_statement for_range_loop if_statement while_statement catch_clause
    switch_statement lambda_expression requires_expression""".split()  # noqa: SIM905
)
CLASS_BODY = "field_declaration_list"
NAMESPACE_BODIES = ("translation_unit", "declaration_list")

_CLASSES = frozenset({"class_specifier", "struct_specifier", "union_specifier"})
_WITH_BODIES = _CLASSES | {"enum_specifier", "namespace_definition"}
_WITH_NAMES = frozenset(
    """enumerator alias_declaration concept_definition namespace_alias_definition
    optional_type_parameter_declaration""".split()  # noqa: SIM905
)
_OPERATOR = re.compile(r"\boperator\b(\s*\(\s*\)|[^(]*)")


def text_of(node: Node) -> str:
    return (node.text or b"").decode()


def upwards(node: Node | None) -> Iterator[Node]:
    """The node, and all that are around it."""
    while node is not None:
        yield node
        node = node.parent


def is_in_block(node: Node) -> bool:
    return node.parent is not None and node.parent.type in BLOCKS


def parts_of(name: str) -> list[str]:
    """Those of a qualified name, without template arguments."""
    operator = _OPERATOR.search(name)
    name = name[: operator.start()] if operator else name
    while (plain := re.sub(r"<[^<>]*>", "", name)) != name:
        name = plain
    parts = "".join(name.split()).removeprefix("::").split("::")
    return [*parts[:-1], " ".join(operator[0].split())] if operator else parts


def class_name(specifier: Node) -> list[str]:
    name = specifier.child_by_field_name("name")
    return parts_of(text_of(name)) if name else []


def classes_around(declaration: Node) -> list[str]:
    """A friend is in none."""
    names: list[str] = []
    for node in upwards(declaration.parent):
        if node.type == "friend_declaration":
            break
        if node.type in _CLASSES:
            names[:0] = class_name(node)
    return names


def name_and_parameters(declarator: Node | None) -> tuple[Node | None, Node | None]:
    """What a declarator names, and its parameters if that is a function and no pointer to one."""
    parameters = None
    while declarator is not None and declarator.type.endswith("_declarator"):
        if declarator.type == "function_declarator":
            # The second list of `PASTE(a, b)(int n)` is the function's.
            parameters = parameters or declarator.child_by_field_name("parameters")
        elif declarator.type != "parenthesized_declarator":
            parameters = None
        declarator = _inner(declarator)
    last = declarator
    while last is not None and last.type == "qualified_identifier":
        last = last.child_by_field_name("name")
    return declarator, last if last is not None and last.type == "operator_cast" else parameters


def _inner(declarator: Node) -> Node | None:
    inner = declarator.child_by_field_name("declarator")
    return inner or (declarator.named_children[0] if declarator.named_children else None)


def parameter_names(parameters: Node) -> list[Node]:
    declarators = (each.child_by_field_name("declarator") for each in parameters.named_children)
    return [name for each in declarators if (name := name_and_parameters(each)[0])]


def body_of(function: Node) -> Node | None:
    """Also if the whole of the function is a `try` block."""
    last = function.named_children[-1] if function.type == "function_definition" else None
    if last is not None and last.type == "try_statement":
        return last.child_by_field_name("body")
    return last if last is not None and last.type == "compound_statement" else None


def declaration_of(name: Node) -> tuple[Node, Node] | None:
    """If the name is being declared: its whole declarator, and the declaration."""
    node, parent = name, name.parent
    while parent is not None and _wraps(parent, node):
        node, parent = parent, parent.parent
    return (node, parent) if parent is not None and _declares(parent, node) else None


def _wraps(parent: Node, node: Node) -> bool:
    """Whether the parent is still a form of the name in `node`: `*name`, `name[2]`, `a::name`."""
    if parent.type in ("structured_binding_declarator", "nested_namespace_specifier"):
        return True
    if parent.type.endswith("_declarator"):
        return _inner(parent) == node and parent.type != "new_declarator"
    is_name = parent.type in ("qualified_identifier", "template_type", "template_function")
    return is_name and parent.child_by_field_name("name") == node


def _declares(parent: Node, node: Node) -> bool:
    kind = parent.type
    if kind == "using_declaration":
        return parent.children[1].type not in ("namespace", "enum")
    if kind in ("type_parameter_declaration", "variadic_type_parameter_declaration"):
        return True
    if kind == "lambda_capture_initializer":
        return parent.child_by_field_name("left") == node
    if kind in _WITH_BODIES:
        is_forward = parent.next_sibling is not None and parent.next_sibling.type == ";"
        is_whole = is_forward or parent.child_by_field_name("body") is not None
        return is_whole and parent.child_by_field_name("name") == node
    if kind in _WITH_NAMES:
        return parent.child_by_field_name("name") == node
    return node in parent.children_by_field_name("declarator")


def reach_of(declaration: Node) -> Node | None:
    """The node to whose end a declaration holds. None for what only looks like a declaration."""
    for node in upwards(declaration):
        parent = node.parent
        if parent is None or node.type in (*BLOCKS, CLASS_BODY, *NAMESPACE_BODIES):
            return node
        if node.type == "friend_declaration":
            break
        if node.type == "template_parameter_list":
            return parent
        if node.type == "parameter_list" and parent.type not in BLOCKS:
            function = next(n for n in upwards(parent) if not n.type.endswith("_declarator"))
            if function.type in ("function_definition", "lambda_expression"):
                return function
            # In a block, `Matrix m(a * b);` makes an object, though it looks like a prototype.
            return None if is_in_block(function) and parent.parent == function else parent
    return None
