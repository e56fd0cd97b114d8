"""The faults of a query that its grammar lets through: in calls, variables and patterns."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from buildgraph.diagnostics import suggestion
from buildgraph.loading.labels import LabelError
from buildgraph.query.patterns import check_pattern
from buildgraph.query.regexes import compile_regex
from buildgraph.query.syntax import (
    Call,
    Chain,
    Expression,
    Let,
    Node,
    QuerySyntaxError,
    Signature,
    Word,
)

MAX_NESTING = 200


class _Fault(Exception):
    def __init__(self, message: str, word: Word) -> None:
        self.message, self.word = message, word


def validate(expression: Expression) -> None:
    pending: list[tuple[Node, frozenset[str], int]] = [(expression.root, frozenset(), 0)]
    try:
        while pending:
            node, variables, depth = pending.pop()
            if depth > MAX_NESTING:
                raise _Fault(f"the query nests more than {MAX_NESTING} deep", _first_word(node))
            children = list(_checked_children(node, variables, expression.signatures))
            pending += ((child, known, depth + 1) for child, known in reversed(children))
    except _Fault as fault:
        text, offset = fault.word
        raise QuerySyntaxError(fault.message, expression.text, offset, len(text)) from None


def _checked_children(
    node: Node, variables: frozenset[str], signatures: Mapping[str, Signature]
) -> Iterator[tuple[Node, frozenset[str]]]:
    """Checks the node itself, and gives its subexpressions, each with the variables it sees."""
    match node:
        case Word():
            _check_operand(node, variables)
        case Chain():
            yield from ((operand, variables) for _, operand in node.operands)
        case Let():
            if not (node.name.text.isidentifier() and node.name.text.isascii()):
                raise _Fault(f"'{node.name.text}' cannot be the name of a variable", node.name)
            yield node.value, variables
            yield node.body, variables | {"$" + node.name.text}
        case Call():
            signature = _signature(node, signatures)
            for index, argument in enumerate(node.arguments):
                if (kind := signature.kind_at(index)) == "targets":
                    yield argument, variables
                else:
                    _check_word(argument, kind, f"argument {index + 1} of {node.function.text}()")


def _check_operand(word: Word, variables: frozenset[str]) -> None:
    if word.text.startswith("$"):
        if word.text not in variables:
            raise _Fault(f"no 'let' defines {word.text}{suggestion(word.text, variables)}", word)
        return
    try:
        check_pattern(word.text)
    except LabelError as error:
        raise _Fault(str(error), word) from None


def _signature(call: Call, signatures: Mapping[str, Signature]) -> Signature:
    name = call.function.text
    if name not in signatures:
        raise _Fault(f"unknown function '{name}'{suggestion(name, signatures)}", call.function)
    signature = required, optional, repeats = signatures[name]
    count = len(call.arguments)
    if count < len(required) or (count > len(required + optional) and not repeats):
        form = ", ".join(required) + "".join(f"[, {kind}]" for kind in optional)
        given = "1 argument" if count == 1 else f"{count} arguments"
        raise _Fault(f"{name}({form}) is given {given}", call.function)
    return signature


def _check_word(argument: Node, kind: str, role: str) -> None:
    if not isinstance(argument, Word):
        hint = "" if kind == "number" else ": put it in quotes"
        raise _Fault(f"{role} must be a {kind}, not an expression{hint}", _first_word(argument))
    if kind == "number" and not re.fullmatch("[0-9]{1,10}", argument.text):
        raise _Fault(f"{role} must be a whole number, not '{argument.text}'", argument)
    if kind == "regex":
        try:
            compile_regex(argument.text)
        except (re.error, OverflowError, RecursionError) as error:
            raise _Fault(f"invalid regular expression: {error}", argument) from None


def _first_word(node: Node) -> Word:
    while isinstance(node, Chain):
        node = node.operands[0][1] if node.operands else Word("", 0)
    return node if isinstance(node, Word) else node[0]
