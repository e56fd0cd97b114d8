"""Reads a Java file with tree-sitter.

The walk keeps its own stack, since chains of calls and operators nest deeper than Python recurses.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from buildgraph.languages.java.expressions import Block, Expressions
from buildgraph.languages.java.syntax import (
    NAMED_TYPES,
    child_of,
    dotted,
    field,
    first_error,
    listed_types,
    modifiers,
    parse,
    type_node,
    variables,
)
from buildgraph.languages.java.unit import (
    CONSTRUCTOR,
    Access,
    Context,
    Declaration,
    ImportLine,
    Member,
    Name,
    Receiver,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_BLOCKS = """block catch_clause constructor_body enhanced_for_statement for_statement
    lambda_expression switch_block switch_rule try_with_resources_statement"""
_VARIABLES = """catch_formal_parameter enhanced_for_statement formal_parameter instanceof_expression
    local_variable_declaration record_pattern_component resource spread_parameter type_pattern"""
_OPENS, _BINDS = frozenset(_BLOCKS.split()), frozenset(_VARIABLES.split())
_LABELLED = ("labeled_statement", "break_statement", "continue_statement", "element_value_pair")
_ACCESS = {"public": Access.PUBLIC, "protected": Access.PROTECTED, "private": Access.PRIVATE}


class Scanner(Expressions):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        root = parse(text)
        self.unit.error = first_error(root)
        self._visit([root], Block(None, -1))
        while self._pending:
            node, block, user = self._pending.pop()
            mark = len(self._pending)
            receiver = _HANDLERS.get(node.type, Scanner._other)(self, node, block)
            self._pending[mark:] = self._pending[mark:][::-1]
            if user:
                user.receiver = receiver

    def _other(self, node: Node, block: Block) -> Receiver:
        kind, children = node.type, node.named_children
        block = Block(block, block.scope) if kind in _OPENS else block
        if kind in _BINDS:
            self._bind(node, block)
        elif kind in _LABELLED and children and children[0].type == "identifier":
            self._visit(children[1:], block)
        elif kind == "lambda_expression" and children[0].type != "formal_parameters":
            for each in children[0].named_children or children[:1]:
                block.bound[self._word(each), Context.VALUE] = None
            self._visit(children[1:], block)
        else:
            self._visit(children, block)
        return None

    # The header

    def _package(self, node: Node, block: Block) -> Receiver:
        if name := child_of(node, "identifier", "scoped_identifier"):
            self.unit.package = self._name(dotted(name)[0], Context.IMPORT, block)
            self.unit.header_end = node.end_byte
        self._visit(node.named_children, block, name)
        return None

    def _import(self, node: Node, block: Block) -> Receiver:
        if found := child_of(node, "identifier", "scoped_identifier"):
            name = self._name(dotted(found)[0], Context.IMPORT, block)
            is_static, is_wildcard = (bool(child_of(node, x)) for x in ("static", "asterisk"))
            line = ImportLine(name, is_static, is_wildcard, node.start_byte, node.end_byte)
            self.unit.imports.append(line)
        return None

    # Declarations

    def _bind(self, node: Node, block: Block) -> None:
        kind = type_node(node)
        found: Receiver = None if node.type == "spread_parameter" else self._type_of(kind, block)
        done: list[Node | None] = []
        for holder, name in variables(node):
            value, own = holder.child_by_field_name("value"), found
            done += (name, holder)
            if holder != node and value:
                is_inferred = kind and self._word(kind) == "var"
                own = self._result(value, block) if is_inferred else own
                self._visit([] if is_inferred else [value], block)
            block.bound[self._word(name), Context.VALUE] = own
        self._visit(node.named_children, block, *done)

    def _generic(self, node: Node, block: Block) -> Block:
        inner = Block(block, block.scope)
        parameters = node.child_by_field_name("type_parameters")
        for each in parameters.named_children if parameters else ():
            if name := child_of(each, "type_identifier"):
                inner.bound[self._word(name), Context.TYPE] = None
        return inner

    def _class(self, node: Node, block: Block) -> Receiver:
        name, body = field(node, "name"), field(node, "body")
        word, index = self._word(name), len(self.unit.classes)
        own = Declaration(word, name.start_byte, _access(node, block), block.scope)
        self.unit.classes.append(own)
        if block.outer and not block.is_body:
            own.is_local, block.bound[word, Context.TYPE] = True, index
        header = self._generic(node, block)
        is_open = node.type in ("interface_declaration", "annotation_type_declaration")
        inner = Block(header, index, is_body=True, is_open=is_open)
        for clause in node.named_children:
            types = (self._type_of(x, header) for x in listed_types(clause))
            if clause.type == "permits":
                own.permitted += (x for x in types if isinstance(x, Name))
            else:
                own.supertypes += (x for x in types if x is not None)
        components = node.child_by_field_name("parameters")
        for each in components.named_children if components else ():
            for _, component in variables(each):
                member = self._member(component, each, inner, Access.PRIVATE)
                own.members += member, replace(member, access=Access.PUBLIC, parameters=())
        self._visit(node.named_children, header, name, body, components)
        self._visit([components] if components else [], Block(inner, index))
        self._visit([body], inner)
        return None

    def _spelt(self, kind: Node | None, block: Block) -> str:
        found = self._type_of(kind, block)
        return found.text if isinstance(found, Name) else ""

    def _member(self, name: Node, node: Node, block: Block, access: Access) -> Member:
        is_static = "static" in modifiers(node) or node.type == "constant_declaration"
        kind = self._spelt(type_node(node), block)
        return Member(self._word(name), name.start_byte, access, is_static, kind)

    def _declare(self, member: Member, block: Block) -> None:
        if block.scope >= 0:
            self.unit.classes[block.scope].members.append(member)

    def _field(self, node: Node, block: Block) -> Receiver:
        self._visit((x for x in node.named_children if x.type != "variable_declarator"), block)
        for holder, name in variables(node):
            self._declare(self._member(name, node, block, _access(node, block)), block)
            self._visit(holder.named_children, block, name)
        return None

    def _constant(self, node: Node, block: Block) -> Receiver:
        name, body = field(node, "name"), node.child_by_field_name("body")
        kind = self.unit.classes[block.scope].name if block.scope >= 0 else ""
        self._declare(Member(self._word(name), name.start_byte, Access.PUBLIC, True, kind), block)
        self._visit(node.named_children, block, name, body)
        if body:
            self._anonymous(body, block.scope, block)
        return None

    def _method(self, node: Node, block: Block) -> Receiver:
        name, listed = field(node, "name"), node.child_by_field_name("parameters")
        inner = self._generic(node, block)
        given = [x for x in listed.named_children if variables(x)] if listed else []
        member = replace(
            self._member(name, node, inner, _access(node, block)),
            name=CONSTRUCTOR if "constructor" in node.type else self._word(name),
            parameters=tuple(self._spelt(type_node(x), inner) for x in given),
            is_variadic=node.type.startswith("compact")
            or any("..." in self._word(x) for x in given),
        )
        self._declare(member, block)
        self._visit(node.named_children, inner, name)
        return None

    def _module(self, node: Node, block: Block) -> Receiver:
        """Its directives name packages and classes in full."""
        for directive in node.named_children[-1].named_children:
            kind, names = directive.type.partition("_")[0], directive.named_children
            for each in names if kind in ("uses", "provides") else ():
                self._type(each, block)
            if kind in ("exports", "opens"):
                self.unit.exports.append(self._name(dotted(names[0])[0], Context.IMPORT, block))
        return None


def _access(node: Node, block: Block) -> Access:
    stated = (_ACCESS[word] for word in modifiers(node) if word in _ACCESS)
    return next(stated, Access.PUBLIC if block.is_open else Access.PACKAGE)


_HANDLERS = {
    kind: handler
    for handler, kinds in {
        Scanner._package: "package_declaration",
        Scanner._import: "import_declaration",
        Scanner._module: "module_declaration",
        Scanner._type: " ".join(NAMED_TYPES),
        Scanner._headed: "annotation marker_annotation record_pattern",
        Scanner._value: "identifier field_access",
        Scanner._first: "cast_expression parenthesized_expression",
        Scanner._call: "method_invocation",
        Scanner._reference: "method_reference",
        Scanner._creation: "object_creation_expression",
        Scanner._delegation: "explicit_constructor_invocation",
        Scanner._string: "string_literal",
        Scanner._comment: "block_comment line_comment",
        Scanner._class: """class_declaration interface_declaration enum_declaration
            record_declaration annotation_type_declaration""",
        Scanner._field: "field_declaration constant_declaration",
        Scanner._constant: "enum_constant",
        Scanner._method: """method_declaration constructor_declaration
            compact_constructor_declaration annotation_type_element_declaration""",
    }.items()
    for kind in kinds.split()
}
