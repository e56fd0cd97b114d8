"""The half of the scanner that reads names and expressions.

Only what a block declares is bound here: local variables, local classes and type parameters. Any
other name may be inherited, so it is kept for lookup.py. Each method reads one kind of node, leaves
its children for later, and gives what tells the node's type.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from buildgraph.languages.java.javadoc import references
from buildgraph.languages.java.syntax import (
    NAMED_TYPES,
    child_of,
    dotted,
    field,
)
from buildgraph.languages.java.unit import (
    ANY_ARITY,
    CONSTRUCTOR,
    FIELD,
    Access,
    Context,
    Declaration,
    Name,
    Receiver,
    Unit,
    Use,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_PASSING = frozenset(
    [
        "type_arguments",
        "wildcard",
        "type_bound",
        "array_type",
        "formal_parameter",
        "spread_parameter",
    ]
)
_PART, _WORD = re.compile(r"[^.]+"), re.compile(r"\w+")
_is_class_name = re.compile(r"(?:[^\W\d][\w$]*\.)+[^\W\d][\w$]*").fullmatch
_STRING = Name(("java", "lang", "String"), (0, 0, 0), Context.IMPORT)


class Block:
    def __init__(
        self, outer: Block | None, scope: int, *, is_body: bool = False, is_open: bool = False
    ) -> None:
        self.outer, self.scope, self.is_body = outer, scope, is_body
        self.is_open = is_open
        """Whether members are public unless they say otherwise, as in an interface."""
        self.bound: dict[tuple[str, Context], Receiver] = {}

    def find(self, name: str, context: Context) -> Block | None:
        block: Block | None = self
        while block and (name, context) not in block.bound:
            block = block.outer
        return block


class Expressions:
    def __init__(self, text: str) -> None:
        self._text = text
        self.unit = Unit()
        self.uses: list[Use] = []
        self._pending: list[tuple[Node, Block, Use | None]] = []

    def _word(self, node: Node) -> str:
        return self._text[node.start_byte : node.end_byte]

    def _visit(self, nodes: Iterable[Node], block: Block, *but: Node | None) -> None:
        self._pending += ((x, block, None) for x in nodes if not (but and x in but))

    def _name(self, nodes: list[Node], context: Context, block: Block) -> Name:
        """One node may hold dots: see `syntax.parse`."""
        found = [x for n in nodes for x in _PART.finditer(self._text, n.start_byte, n.end_byte)]
        parts, starts = tuple(x[0] for x in found) or ("",), tuple(x.start() for x in found) or (0,)
        return Name(parts, starts, context, block.scope)

    def _type_of(self, node: Node | None, block: Block) -> Name | int | None:
        if node is None or node.type not in (*NAMED_TYPES, "identifier", "scoped_identifier"):
            return None
        name = self._name(dotted(node)[0], Context.TYPE, block)
        if local := block.find(name.parts[0], Context.TYPE):
            found = local.bound[name.parts[0], Context.TYPE]
            return found if isinstance(found, int) and not name.parts[1:] else None
        return None if name.parts == ("var",) else name

    def _type(self, node: Node, block: Block) -> Receiver:
        if isinstance(found := self._type_of(node, block), Name):
            self.unit.names.append(found)
            if node.parent and node.parent.type in _PASSING:
                self.unit.passed.add(found.parts)
        if node.child_count:
            self._visit(dotted(node)[1], block)
        return found

    def _headed(self, node: Node, block: Block) -> Receiver:
        """An annotation or a record pattern."""
        if name := child_of(node, "identifier", "scoped_identifier"):
            self._type(name, block)
        self._visit(node.named_children, block, name)
        return None

    def _value(self, node: Node, block: Block, alone: Context = Context.VARIABLE) -> Receiver:
        fields: list[Node] = []
        while node.type == "field_access":
            last, inner = field(node, "field"), field(node, "object")
            if last.type == "this" or child_of(node, "super") not in (None, inner):
                owner = self._value(inner, block, Context.VALUE)
                return self._selected(owner, [last, *fields[::-1]], block)
            fields.append(last)
            node = inner
        fields.reverse()
        if node.type != "identifier":
            return self._selected(self._result(node, block), fields, block)
        if local := block.find(word := self._word(node), Context.VALUE):
            return self._selected(local.bound[word, Context.VALUE], fields, block)
        self.unit.names.append(
            name := self._name([node, *fields], Context.VALUE if fields else alone, block)
        )
        return name

    def _selected(self, receiver: Receiver, fields: list[Node], block: Block) -> Receiver:
        for each in (x for x in fields if x.type != "this"):
            receiver = Use(self._word(each), each.start_byte, FIELD, block.scope, receiver)
            self.uses.append(receiver)
        return receiver

    def _result(self, node: Node, block: Block) -> Receiver:
        """Visits an expression later, and stands for its type."""
        if node.type in ("this", "super"):
            return block.scope
        if node.type == "identifier":
            return self._value(node, block, Context.VALUE)
        if node.type == "string_literal":
            self._string(node, block)
            return _STRING
        self._pending.append((node, block, use := Use("", node.start_byte, FIELD, block.scope)))
        return use

    def _first(self, node: Node, block: Block) -> Receiver:
        """A cast or an expression in parentheses."""
        first = next((x for x in node.named_children if not x.is_extra), None)
        found = self._result(first, block) if first else None
        self._visit(node.named_children, block, first)
        return found

    def _use(self, name: str, at: Node, arguments: Node | None, block: Block) -> Use:
        given = [x.type for x in arguments.named_children if not x.is_extra] if arguments else None
        use = Use(name, at.start_byte, ANY_ARITY if given is None else len(given), block.scope)
        use.has_lambda = not {"lambda_expression", "method_reference"}.isdisjoint(given or ())
        self.uses.append(use)
        return use

    def _call(self, node: Node, block: Block) -> Receiver:
        name, target, arguments = map(node.child_by_field_name, ("name", "object", "arguments"))
        assert name
        use = self._use(self._word(name), name, arguments, block)
        use.is_bare, use.is_inherited = not target, bool(child_of(node, "super"))
        use.receiver = self._result(target, block) if target else None
        loads = use.name in ("forName", "loadClass")
        if loaded := child_of(arguments, "string_literal") if loads and arguments else None:
            self._string(loaded, block, Context.REFLECTION)
        self._visit(node.named_children, block, name, target, arguments)
        self._visit(arguments.named_children if arguments else (), block, loaded)
        return use

    def _reference(self, node: Node, block: Block) -> Receiver:
        target, name = node.children[0], node.children[-1]
        word = CONSTRUCTOR if name.type == "new" else self._word(name)
        use = self._use(word, name, None, block)
        use.receiver = self._result(target, block)
        self._visit(node.named_children, block, target, name)
        return None

    def _creation(self, node: Node, block: Block) -> Receiver:
        kind, body = field(node, "type"), child_of(node, "class_body")
        use = self._use(CONSTRUCTOR, kind, node.child_by_field_name("arguments"), block)
        outer = node.children[0] if child_of(node, ".") else None
        if outer:  # In `outer.new Inner()`, the name is that of a member.
            use.receiver = self._selected(self._result(outer, block), dotted(kind)[0], block)
        else:
            use.receiver = self._type(kind, block)
        self._visit(node.named_children, block, kind, body, outer)
        if body:
            use.is_inherited = True
            self._anonymous(body, use.receiver, block)
        return use.receiver

    def _delegation(self, node: Node, block: Block) -> Receiver:
        use = self._use(CONSTRUCTOR, node, node.child_by_field_name("arguments"), block)
        use.receiver, use.is_inherited = block.scope, bool(child_of(node, "super"))
        self._visit(node.named_children, block)
        return None

    def _string(self, node: Node, block: Block, context: Context = Context.STRING) -> Receiver:
        start, end = node.start_byte + 1, node.end_byte - 1
        if _is_class_name(self._text, start, end):
            found = list(_WORD.finditer(self._text, start, end))
            parts, starts = tuple(x[0] for x in found), tuple(x.start() for x in found)
            self.unit.names.append(Name(parts, starts, context))
        return None

    def _comment(self, node: Node, block: Block) -> Receiver:
        self.unit.names += references(self._text, node.start_byte, node.end_byte, block.scope)
        return None

    def _anonymous(self, body: Node, base: Receiver, block: Block) -> None:
        own = Declaration("", body.start_byte, Access.PRIVATE, block.scope, is_local=True)
        own.supertypes += [base] if isinstance(base, Name | int) else []
        self._visit([body], Block(block, len(self.unit.classes), is_body=True))
        self.unit.classes.append(own)
