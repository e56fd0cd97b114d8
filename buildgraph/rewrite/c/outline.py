"""What tree-sitter tells about a file: its functions, its scopes, and which names declare.

It is given masked text (see `masking`), in which a byte is a character. Uses of a name are always
found among the tokens, so code that does not parse can hide a declaration, but never a use.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum
from functools import cache
from typing import NamedTuple

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser, Range

from buildgraph.rewrite.c.pieces import Piece, Pieces, Scope

_CLASSES = frozenset({"class_specifier", "struct_specifier", "union_specifier"})
_NAMED = _CLASSES | {"enum_specifier", "namespace_definition"}
_DECLARED_AS_NAME = {"enumerator", "alias_declaration", "concept_definition"}
_DECLARED_AS_NAME |= {"namespace_alias_definition", "optional_type_parameter_declaration"}
_LOCAL_SCOPES = frozenset(
    """compound_statement for_statement for_range_loop if_statement while_statement catch_clause
    switch_statement lambda_expression requires_expression""".split()  # noqa: SIM905
)
_CLASS_KEY = re.compile(r"\b(?:class|struct|union)\b")


class Level(Enum):
    NAMESPACE = "namespace"
    CLASS = "class"
    LOCAL = "local"


class Declaration(NamedTuple):
    offset: int
    level: Level
    scope: Scope
    visible: range
    """The offsets at which the plain name means it, unless an inner declaration hides it."""
    is_function: bool = False


class Function(NamedTuple):
    """A definition or a prototype."""

    scope: Scope
    name: str
    offset: int
    class_name: str
    """Outside a class: the qualifier of its name, if it has one."""
    parameters: dict[str, int]
    """The offset of each parameter's name."""
    end: int
    body: int | None
    """The offset of its opening brace."""


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cpp.language()))


class Outline:
    def __init__(self, masked: str, start: int) -> None:
        self._text = masked
        self._bytes = masked.encode()
        self._start = start
        self._pieces = Pieces(masked)
        self._roots: dict[Piece, Node] = {}
        self._declarations: dict[int, Declaration | None] = {}

    def _root(self, piece: Piece) -> Node:
        if piece not in self._roots:
            parser = _parser()
            parser.included_ranges = [
                Range((0, a), (0, b), a, b) for a, b in piece.extents if a < b
            ]
            self._roots[piece] = parser.parse(self._bytes).root_node
        return self._roots[piece]

    def functions(self) -> Iterator[Function]:
        for whole in self._pieces.all:
            has_class = whole.body and _CLASS_KEY.search(self._text, *whole.body)
            piece = whole if has_class and not self._root(whole).has_error else whole.without_body()
            pending = [self._root(piece)]
            while pending:
                node = pending.pop()
                if node.type in ("function_definition", "declaration", "field_declaration"):
                    for declarator in node.children_by_field_name("declarator"):
                        yield from self._function(node, declarator, whole)
                pending += reversed(node.named_children)

    def _function(self, node: Node, declarator: Node, piece: Piece) -> Iterator[Function]:
        name, parameters = _name_and_parameters(declarator)
        is_local = node.parent is not None and node.parent.type in _LOCAL_SCOPES
        if name is None or parameters is None or (is_local and node.type == "declaration"):
            return
        *qualifier, last = self._components(name)
        classes = (*self._classes_around(node), *qualifier)
        class_name = classes[-1] if classes else ""
        block, end = _body(node), node.end_byte
        body = block.start_byte if block else None
        if (
            piece.body
            and name.start_byte < piece.body[0]
            and self._root(piece.without_body()).has_error
        ):
            body, end = piece.body[0] - 1, max(end, piece.body[1] + 1)
        needs_type = last.removeprefix("~") != class_name and not last.startswith("operator")
        if body is None and needs_type and node.child_by_field_name("type") is None:
            return  # The call of a macro.
        names = (_name_and_parameters(each)[0] for each in _declarators(parameters))
        yield Function(
            (*piece.namespaces, *classes),
            last,
            self._start + name.start_byte,
            class_name,
            {self._of(each): self._start + each.start_byte for each in names if each},
            self._start + end,
            None if body is None else self._start + body,
        )

    def is_initialised_member(self, offset: int) -> bool:
        """Whether this is the first `name` of a constructor's `: name(name)`."""
        node = self._node_at(offset)
        return (
            node is not None and node.parent is not None and node.parent.type == "field_initializer"
        )

    def scope_at(self, offset: int) -> Scope:
        """The namespaces and classes in which a name at this offset is looked up."""
        names: list[str] = []
        node = self._node_at(offset)
        piece = self._pieces.at(offset - self._start) if node else None
        if piece and piece.body and self._root(piece).has_error:
            position = min(offset - self._start, piece.body[0] - 1)
            node = self._root(piece.without_body()).descendant_for_byte_range(
                position, position + 1
            )
        while node is not None:
            if node.type == "function_definition":
                name, _ = _name_and_parameters(node.child_by_field_name("declarator"))
                names[:0] = self._components(name)[:-1] if name else []
            elif node.type == "field_declaration_list" and node.parent:
                names[:0] = self._name_of(node.parent)
            node = node.parent
        return (*self._namespaces_at(offset - self._start), *names)

    def declaration_at(self, offset: int) -> Declaration | None:
        """What the name at this offset declares, if it is not merely used there."""
        if offset not in self._declarations:
            name = self._node_at(offset)
            self._declarations[offset] = self._declaration(name) if name else None
        return self._declarations[offset]

    def _declaration(self, name: Node) -> Declaration | None:
        node, parent, is_function = name, name.parent, False
        while parent is not None and _wraps(parent, node):
            is_function |= parent.type == "function_declarator"
            node, parent = parent, parent.parent
        if parent is None or not _declares(parent, node):
            return None
        owner = _owner(parent)
        if owner is None or (owner.type in _LOCAL_SCOPES and not self._is_sound(parent)):
            return None
        level = Level.CLASS if owner.type == "field_declaration_list" else Level.LOCAL
        start = owner.start_byte if level is Level.CLASS else name.start_byte
        if owner.type in ("translation_unit", "declaration_list"):
            level = Level.NAMESPACE
        elif parent.type in ("for_range_loop", "lambda_capture_initializer"):
            start = (owner.child_by_field_name("body") or name).start_byte
        scope = (*self._namespaces_at(name.start_byte), *self._classes_around(parent))
        if parent.type != "using_declaration":
            path = _name_and_parameters(node)[0] or node
            is_namespace = parent.type == "namespace_definition"
            scope += tuple(self._components(path, name.end_byte if is_namespace else None)[:-1])
        if parent.type == "enumerator" and (enum := parent.parent and parent.parent.parent):
            scope += (
                self._name_of(enum) if re.match(r"enum\s+(class|struct)\b", self._of(enum)) else ()
            )
        visible = range(self._start + start, self._start + owner.end_byte)
        is_function &= owner.type not in _LOCAL_SCOPES and bool(parent.child_by_field_name("type"))
        return Declaration(self._start + name.start_byte, level, scope, visible, is_function)

    def _is_sound(self, declaration: Node) -> bool:
        """Around an error the parser finds declarations in mere expressions, as in `new T[n]`."""
        if declaration.type != "declaration":
            return True
        before = self._text[max(declaration.start_byte - 2000, 0) : declaration.start_byte]
        return not declaration.has_error and before.rstrip().endswith(
            (";", "{", "}", "(", ")", ":")
        )

    def _node_at(self, offset: int) -> Node | None:
        offset -= self._start
        if not self._text[offset : offset + 1].strip() or offset < 0:
            return None
        return self._root(self._pieces.at(offset)).descendant_for_byte_range(offset, offset + 1)

    def _of(self, node: Node) -> str:
        return self._text[node.start_byte : node.end_byte]

    def _components(self, name: Node, end: int | None = None) -> list[str]:
        """The parts of a qualified name, without template arguments."""
        text, keyword, rest = self._text[name.start_byte : end or name.end_byte].partition(
            "operator"
        )
        if keyword and (rest[:1].isalnum() or rest[:1] == "_" or text[-1:].isalnum()):
            text, keyword, rest = text + keyword + rest, "", ""
        while (plain := re.sub(r"<[^<>]*>", "", text)) != text:
            text = plain
        parts = "".join(text.split()).removeprefix("::").split("::")
        operator = rest.strip() if rest.lstrip().startswith("(") else rest.partition("(")[0]
        return [*parts[:-1], parts[-1] + keyword + " ".join(f".{operator}".split())[1:]]

    def _name_of(self, node: Node) -> Scope:
        name = node.child_by_field_name("name")
        return tuple(self._components(name)) if name else ()

    def _classes_around(self, node: Node) -> Scope:
        names: Scope = ()
        while node.parent is not None and node.type != "friend_declaration":
            node = node.parent
            if node.type in _CLASSES:
                names = self._name_of(node) + names
        return names

    def _namespaces_at(self, position: int) -> Scope:
        return self._pieces.at(position).namespaces if self._text else ()


def _inner(declarator: Node) -> Node | None:
    inner = declarator.child_by_field_name("declarator")
    return inner or (declarator.named_children[0] if declarator.named_children else None)


def _name_and_parameters(declarator: Node | None) -> tuple[Node | None, Node | None]:
    """What a declarator names, and its parameters if that is a function and no pointer to one."""
    parameters, is_pointer = None, True
    while declarator is not None and declarator.type.endswith("_declarator"):
        if declarator.type == "function_declarator":
            # The second list of `PASTE(a, b)(int n)` is the function's.
            parameters = declarator.child_by_field_name("parameters") if is_pointer else parameters
            is_pointer = False
        elif declarator.type != "parenthesized_declarator":
            parameters, is_pointer = None, True
        declarator = _inner(declarator)
    conversion = declarator
    while conversion is not None and conversion.type == "qualified_identifier":
        conversion = conversion.child_by_field_name("name")
    if conversion is not None and conversion.type == "operator_cast":
        parameters = conversion
    return declarator, parameters


def _declarators(parameters: Node) -> list[Node | None]:
    return [parameter.child_by_field_name("declarator") for parameter in parameters.named_children]


def _body(function: Node) -> Node | None:
    """Of a function, also if the whole of it is a `try` block."""
    last = function.named_children[-1] if function.type == "function_definition" else None
    if last is not None and last.type == "try_statement":
        return last.child_by_field_name("body")
    return last if last is not None and last.type == "compound_statement" else None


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
    if kind in _NAMED:
        is_forward = parent.next_sibling is not None and parent.next_sibling.type == ";"
        is_whole = is_forward or parent.child_by_field_name("body") is not None
        return is_whole and parent.child_by_field_name("name") == node
    if kind in _DECLARED_AS_NAME:
        return parent.child_by_field_name("name") == node
    return node in parent.children_by_field_name("declarator")


def _owner(declaration: Node) -> Node | None:
    """The node to whose end a declaration holds. None for what only looks like a declaration."""
    node: Node | None = declaration
    while node is not None and (parent := node.parent) is not None:
        if node.type in _LOCAL_SCOPES or node.type in (
            "field_declaration_list",
            "declaration_list",
        ):
            return node
        if node.type == "friend_declaration":
            return None
        if node.type == "template_parameter_list":
            return parent
        if node.type == "parameter_list" and parent.type not in _LOCAL_SCOPES:
            function = parent
            while function.type.endswith("_declarator") and function.parent is not None:
                function = function.parent
            if function.type in ("function_definition", "lambda_expression"):
                return function
            # In a block, `Matrix m(a * b);` makes an object, though it looks like a prototype.
            is_local = function.parent is not None and function.parent.type in _LOCAL_SCOPES
            return None if is_local and parent.parent == function else parent
        node = parent
    return node
