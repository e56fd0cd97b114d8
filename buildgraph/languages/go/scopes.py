"""What a Go file declares in its package, and which of its names mean something outside the file.

No types are worked out. That leaves one doubt: in `T{key: 1}` the key is a field if `T` is a
struct, and otherwise a value. `Use.literal` has what the file says of `T`.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.languages.go.header import NAME
from buildgraph.languages.go.source import Source

if TYPE_CHECKING:
    from tree_sitter import Node

INDEXED = ("map_type", "slice_type", "array_type", "implicit_length_array_type")
_WORD = re.compile(rf"(?<!\w){NAME}")
_MOST_SEARCHED = 30
"""With more names than this, it is faster to look every word up."""
_SPECS = ("const_spec", "var_spec", "type_spec", "type_alias")
_LISTS = ("const_declaration", "var_declaration", "var_spec_list", "type_declaration", "ERROR")
_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
_PARAMETERS = ("parameter_declaration", "variadic_parameter_declaration")
_ASSIGNING = ("short_var_declaration", "range_clause", "receive_statement")


class Declared(NamedTuple):
    name: str
    kind: str
    """`func`, `const` or `var`; for a type, the syntax that defines it, such as `struct_type`."""
    span: Span


class Method(NamedTuple):
    receiver: str
    name: str
    span: Span


class Use(NamedTuple):
    name: str
    node: Node
    member: Node | None = None
    """What follows it after a dot."""
    literal: str | None = None
    """If it is a key whose literal may be a struct: the type's name; empty if that is not ours."""


class Scopes:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._bound = cache(self._bound_in)

    @cached_property
    def declared(self) -> list[Declared]:
        """With `init`, which may be declared many times."""
        source, found = self.source, list[Declared]()
        for node in source.root.children:
            for spec in [node] if node.type == "function_declaration" else _specs(node):
                defined = spec.child_by_field_name("type") if spec.type[0] == "t" else None
                kind = defined.type if defined else spec.type.partition("_")[0].removesuffix("tion")
                found += (Declared(source.of(x), kind, source.span(x)) for x in _names(spec))
        return [each for each in found if each.name != "_"]

    @cached_property
    def methods(self) -> list[Method]:
        source, found = self.source, list[Method]()
        for node in source.root.children:
            if node.type == "method_declaration":
                receiver = next(_below(node.named_children[0], "type_identifier"), node)
                found += (
                    Method(source.of(receiver), source.of(x), source.span(x)) for x in _names(node)
                )
        return found

    @cached_property
    def members(self) -> set[str]:
        """The names of the fields and methods that it declares, embedded ones too."""
        found = {method.name for method in self.methods}
        for node in _below(self.source.root, "field_declaration", "method_elem"):
            names = _names(node) or [next(_below(node, "type_identifier"), node)]
            found.update(map(self.source.of, names))
        return found

    @cached_property
    def fields(self) -> set[tuple[str, str]]:
        """Each struct type, with a field that it names itself."""
        text = self.source.of
        specs = (x for node in self.source.root.children for x in _specs(node))
        structs = ((x, x.named_children[-1]) for x in specs if x.type == "type_spec")
        return {
            (text(spec.children[0]), text(name))
            for spec, struct in structs
            if struct.type == "struct_type"
            for field in struct.children[-1].named_children
            for name in _names(field)
        }

    def words(self, names: Collection[str]) -> Iterator[Node]:
        """The tokens that hold these words, comments and strings among them."""
        is_few = len(names) <= _MOST_SEARCHED
        pattern = re.compile(rf"(?:{'|'.join(map(re.escape, names))})\b") if is_few else _WORD
        text = self.source.text
        for word in pattern.finditer(text, self.source.header.end) if names else ():
            if word[0] in names and not f"a{text[word.start() - 1]}".isidentifier():
                yield self.source.node_at(*word.span())

    def uses(self, names: Collection[str]) -> Iterator[Use]:
        """Where these names mean something of the package, an import, or a built-in."""
        for node in self.words(names):
            parent, name = node.parent, self.source.of(node)
            assert parent
            is_first = parent.children[0] == node
            if not node.type.endswith("identifier") or node.type == "field_identifier":
                continue
            if _declares(node, parent) or self.is_shadowed(name, node):
                continue
            if parent.type in ("selector_expression", "qualified_type"):
                yield from [Use(name, node, parent.children[-1])] if is_first else ()
            elif (literal := _literal_keyed_by(node)) is None:
                yield Use(name, node)
            elif (kind := _type_of(literal)) is None or kind.type == "qualified_type":
                yield Use(name, node, literal="")
            elif kind.type != "struct_type":
                yield Use(
                    name, node, literal=None if kind.type in INDEXED else self.source.of(kind)
                )

    def selections(self, names: Collection[str]) -> Iterator[Node]:
        """Where these names follow a dot, or are the keys of a literal."""
        for node in self.words(names):
            is_selected = node.parent and node.parent.type == "selector_expression"
            if (is_selected and node.type == "field_identifier") or _literal_keyed_by(node):
                yield node

    def is_receiver(self, node: Node) -> bool:
        top = self.source.root.child_with_descendant(node)
        receiver = top and top.child_by_field_name("receiver")
        return receiver is not None and node.end_byte <= receiver.end_byte

    def owner_of(self, selected: Node) -> str:
        """The type whose member this is, if a literal, a receiver or a parameter spells it."""
        if literal := _literal_keyed_by(selected):
            return self.source.of(_type_of(literal) or literal)
        operand = selected.parent.children[0] if selected.parent else selected
        name, scope = self.source.of(operand), operand.parent
        while scope and name not in self._bound(scope):
            scope = scope.parent
        lists = scope.named_children if scope and scope.type in _FUNCTIONS else []
        for each in (
            x for part in lists if part.type == "parameter_list" for x in part.named_children
        ):
            if name in map(self.source.of, _names(each)):
                return self.source.of(each.named_children[-1]).lstrip("*").partition("[")[0]
        return ""

    def declared_around(self, node: Node) -> str:
        """The name whose declaration holds a node; for a method, its type."""
        top = self.source.root.child_with_descendant(node) or node
        top = next((x for x in _specs(top) if x.end_byte >= node.end_byte), top)
        receiver = top.child_by_field_name("receiver")
        names = _below(receiver, "type_identifier") if receiver else _names(top)
        return next(map(self.source.of, names), "")

    def is_shadowed(self, name: str, at: Node) -> bool:
        """Whether the name would mean something of a function's own in this place."""
        scope = at.parent
        while scope and scope.type != "source_file":
            if self._bound(scope).get(name, at.end_byte) <= at.start_byte:
                return True
            scope = scope.parent
        return False

    def _bound_in(self, scope: Node) -> dict[str, int]:
        """Each name that a node declares for what is in it, with the offset from which it holds."""
        found: dict[str, int] = {}
        for node, start in _bindings(scope):
            found.setdefault(self.source.of(node), start)
        return found


def _bindings(scope: Node) -> Iterator[tuple[Node, int]]:
    if scope.type == "statement_list":
        for statement in scope.named_children:
            while statement.type == "labeled_statement":
                statement = statement.named_children[-1]
            yield from _assigned(statement)
            for spec in _specs(statement):
                start = spec.start_byte if spec.type[0] == "t" else spec.end_byte
                yield from ((name, start) for name in _names(spec))
    elif scope.type.endswith(("_statement", "communication_case")):
        for part in scope.named_children[:2]:
            first = part.child_by_field_name("initializer") if part.type == "for_clause" else part
            yield from _assigned(first) if first else ()
        alias, value = scope.child_by_field_name("alias"), scope.child_by_field_name("value")
        yield from ((x, value.end_byte) for x in alias.named_children) if alias and value else ()
    elif scope.type in (*_FUNCTIONS, "type_spec", "type_alias"):
        body = scope.child_by_field_name("body")
        for part in scope.named_children:
            if part.type == "type_parameter_list":
                yield from ((x, 0) for each in part.named_children for x in _names(each))
            elif part.type == "parameter_list" and body:
                names = (x for each in part.named_children for x in _names(each))
                yield from ((name, body.start_byte) for name in names)
        if receiver := scope.child_by_field_name("receiver"):
            yield from ((name, 0) for name in list(_below(receiver, "type_identifier"))[1:])


def _assigned(node: Node) -> Iterator[tuple[Node, int]]:
    if node.type in _ASSIGNING and node.child_count > 1 and node.children[1].type == ":=":
        yield from ((name, node.end_byte) for name in node.children[0].named_children)


def _declares(node: Node, parent: Node) -> bool:
    if parent.type == "expression_list":
        return parent.next_sibling is not None and parent.next_sibling.type == ":="
    declaring = (*_SPECS, *_PARAMETERS, "type_parameter_declaration", "function_declaration")
    return parent.type in declaring and node in _names(parent)


def _literal_keyed_by(node: Node) -> Node | None:
    element = node.parent
    pair = element.parent if element and element.type == "literal_element" else None
    is_key = pair and pair.type == "keyed_element" and pair.children[0] == element
    return pair.parent if pair and is_key and node.type == "identifier" else None


def _type_of(literal: Node) -> Node | None:
    """That of the braces of a literal, which may be written only on a literal around them."""
    parent = literal.parent
    assert parent
    assert parent.parent
    kind = parent.child_by_field_name("type")
    if parent.type == "literal_element":
        is_keyed = parent.parent.type == "keyed_element"
        outer = _type_of((parent.parent.parent if is_keyed else None) or parent.parent)
        if outer is None or outer.type not in INDEXED:
            return None
        is_key = is_keyed and parent.parent.children[0] == parent
        kind = outer.child_by_field_name("key") if is_key else outer.named_children[-1]
    while kind and kind.type in ("pointer_type", "generic_type"):
        kind = kind.named_children[0]
    return kind


def _specs(node: Node) -> Iterator[Node]:
    for child in node.named_children if node.type in _LISTS else ():
        yield from [child] if child.type in _SPECS else _specs(child)


def _names(node: Node) -> list[Node]:
    return [child for child in node.children_by_field_name("name") if child.is_named]


def _below(top: Node, *types: str) -> Iterator[Node]:
    pending = [top]
    while pending:
        node = pending.pop()
        yield from [node] if node.type in types else ()
        pending += reversed(node.named_children)
