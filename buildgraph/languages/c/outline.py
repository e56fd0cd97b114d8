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

from buildgraph.languages.c import nodes
from buildgraph.languages.c.nodes import parts_of, text_of
from buildgraph.languages.c.pieces import Piece, Pieces, Scope

_CLASS_KEY = re.compile(r"\b(?:class|struct|union)\b")
_SCOPED_ENUM = re.compile(r"enum\s+(?:class|struct)\b")


class Level(Enum):
    NAMESPACE = "namespace"
    CLASS = "class"
    LOCAL = "local"


class Declaration(NamedTuple):
    level: Level
    scope: Scope
    visible: range
    """The offsets at which the plain name means it, unless an inner declaration hides it."""
    is_function: bool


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
        """`start` is the offset of the text in its file, in which all other offsets count."""
        self._text = masked
        self._bytes = masked.encode()
        self._start = start
        self._pieces = Pieces(masked)
        self._roots: dict[Piece, Node] = {}

    def _root(self, piece: Piece) -> Node:
        if piece not in self._roots:
            ranges = [Range((0, a), (0, b), a, b) for a, b in piece.extents if a < b]
            _parser().included_ranges = ranges
            self._roots[piece] = _parser().parse(self._bytes).root_node
        return self._roots[piece]

    def _node_at(self, offset: int) -> Node | None:
        """None for a name that is masked."""
        position = offset - self._start
        if position < 0 or not self._text[position : position + 1].strip():
            return None
        root = self._root(self._pieces.at(position))
        return root.descendant_for_byte_range(position, position + 1)

    def functions(self) -> Iterator[Function]:
        """Where a head does not parse, several names may seem to have its body. The first does."""
        bodies = set()
        for piece in self._pieces.all:
            for function in self._functions_in(piece):
                if function.body is None or function.body not in bodies:
                    bodies.add(function.body)
                    yield function

    def _functions_in(self, piece: Piece) -> Iterator[Function]:
        has_class = piece.body and _CLASS_KEY.search(self._text, *piece.body)
        needs_body = has_class and not self._root(piece).has_error
        pending = [self._root(piece if needs_body else piece.without_body())]
        while pending:
            node = pending.pop()
            is_declaration = node.type in ("declaration", "field_declaration")
            is_prototype = is_declaration and not nodes.is_in_block(node)
            if node.type == "function_definition" or is_prototype:
                for declarator in node.children_by_field_name("declarator"):
                    yield from self._function(node, declarator, piece)
            pending += reversed(node.named_children)

    def _function(self, node: Node, declarator: Node, piece: Piece) -> Iterator[Function]:
        name, parameters = nodes.name_and_parameters(declarator)
        if name is None or parameters is None:
            return
        *classes, last = *nodes.classes_around(node), *parts_of(text_of(name))
        class_name = classes[-1] if classes else ""
        block, end = nodes.body_of(node), node.end_byte
        body = block.start_byte if block else None
        needs_type = last.removeprefix("~") != class_name and not last.startswith("operator")
        if body is None and needs_type and node.child_by_field_name("type") is None:
            return  # The call of a macro.
        # A macro after the parameters can cut the head from the body, which the brackets know.
        is_cut = self._root(piece.without_body()).has_error
        if is_cut and piece.body and name.start_byte < piece.body[0]:
            body, end = piece.body[0] - 1, max(end, piece.body[1] + 1)
        start = self._start
        yield Function(
            (*piece.namespaces, *classes),
            last,
            start + name.start_byte,
            class_name,
            {text_of(each): start + each.start_byte for each in nodes.parameter_names(parameters)},
            start + end,
            None if body is None else start + body,
        )

    def is_initialised_member(self, offset: int) -> bool:
        """Whether this is the first `name` of a constructor's `: name(name)`."""
        node = self._node_at(offset)
        return bool(node and node.parent and node.parent.type == "field_initializer")

    def scope_at(self, offset: int) -> Scope:
        """The namespaces and classes in which a name at this offset is looked up."""
        position = offset - self._start
        if position < 0 or not self._text:
            return ()
        piece = self._pieces.at(position)
        if piece.body and self._root(piece).has_error:
            position = min(position, piece.body[0] - 1)
            piece = piece.without_body()
        names: list[str] = []
        for node in nodes.upwards(
            self._root(piece).descendant_for_byte_range(position, position + 1)
        ):
            if node.type == "function_definition":
                name, _ = nodes.name_and_parameters(node.child_by_field_name("declarator"))
                names[:0] = parts_of(text_of(name))[:-1] if name else []
            elif node.type == nodes.CLASS_BODY and node.parent:
                names[:0] = nodes.class_name(node.parent)
        return (*piece.namespaces, *names)

    def declaration_at(self, offset: int) -> Declaration | None:
        """What the name at this offset declares, if it is not merely used there."""
        name = self._node_at(offset)
        if name is None or (found := nodes.declaration_of(name)) is None:
            return None
        declarator, declaration = found
        reach = nodes.reach_of(declaration)
        if reach is None or (reach.type in nodes.BLOCKS and not self._is_sound(declaration)):
            return None
        level, first = Level.LOCAL, name
        if reach.type in nodes.NAMESPACE_BODIES:
            level = Level.NAMESPACE
        elif reach.type == nodes.CLASS_BODY:
            level, first = Level.CLASS, reach
        elif declaration.type in ("for_range_loop", "lambda_capture_initializer"):
            first = reach.child_by_field_name("body") or name
        whole_name, parameters = nodes.name_and_parameters(declarator)
        has_type = declaration.child_by_field_name("type") is not None
        return Declaration(
            level,
            self._declared_scope(name, whole_name or name, declaration),
            range(self._start + first.start_byte, self._start + reach.end_byte),
            is_function=parameters is not None and has_type and level is not Level.LOCAL,
        )

    def _declared_scope(self, name: Node, whole_name: Node, declaration: Node) -> Scope:
        scope = [*self._pieces.at(name.start_byte).namespaces, *nodes.classes_around(declaration)]
        if declaration.type != "using_declaration":
            scope += parts_of(self._text[whole_name.start_byte : name.end_byte])[:-1]
        if declaration.type == "enumerator":
            enum = declaration.parent and declaration.parent.parent
            scope += nodes.class_name(enum) if enum and _SCOPED_ENUM.match(text_of(enum)) else []
        return tuple(scope)

    def _is_sound(self, declaration: Node) -> bool:
        """Around an error the parser finds declarations in mere expressions."""
        if declaration.type != "declaration":
            return True
        before = declaration.start_byte - 1
        while before > 0 and self._text[before] == " ":
            before -= 1
        return not declaration.has_error and self._text[before] in ";{}():"
