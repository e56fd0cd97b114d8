"""Parses a query with Lark's LALR parser. No other module of the package uses Lark."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

from buildgraph.parse_tables import parser_of
from buildgraph.query.lexer import OPERATORS, Token, tokens
from buildgraph.query.syntax import (
    SIGNATURES,
    Call,
    Chain,
    Expression,
    Let,
    Node,
    QuerySyntaxError,
    Signature,
    Word,
)
from buildgraph.query.validation import validate

__all__ = ["QuerySyntaxError", "parse"]


def parse(text: str, extra: Mapping[str, Signature] | None = None) -> Expression:
    """Finds every fault that shows without a workspace. `extra` are more functions to allow."""
    from lark.exceptions import UnexpectedToken

    feed = _parser().parse_interactive("").parser_state.feed_token
    read: list[Token] = []
    try:
        for token in tokens(text):
            read.append(token)
            feed(token)
        read.append(Token("$END", "", len(text.rstrip())))
        root = feed(read[-1], is_end=True)
    except UnexpectedToken:
        token = read[-1]
        raise QuerySyntaxError(_unexpected(read), text, token.offset, len(token.value)) from None
    expression = Expression(text, root, {**SIGNATURES, **(extra or {})})
    validate(expression)
    return expression


@cache
def _parser() -> Any:
    return parser_of("query", _TreeBuilder())


def _unexpected(read: list[Token]) -> str:
    """What is wrong with the last of the tokens."""
    *before, token = read
    types = [each.type for each in before]
    unclosed = types.count("_OPEN") > types.count("_CLOSE")
    after_operand = types[-1:] in (["WORD"], ["_CLOSE"])
    if token.type == "$END":
        if not before:
            return "the query is empty"
        if after_operand and types.count("_LET") > types.count("_IN"):
            return "a 'let' lacks its 'in', as in: let x = //a in deps($x)"
        return "a ')' is missing" if after_operand and unclosed else "the query ends too soon"
    found = f"unexpected '{token.value}'"
    opened = [each for each, then in zip(before, types[1:], strict=False) if then == "_OPEN"]
    if token.type == "_COMMA" and opened and opened[-1].type == "_SET":
        return f"{found}: spaces, not commas, divide the words of a set()"
    if token.type == "WORD" and after_operand:
        if token.value[:1].isalnum() or token.value.startswith(("/", "@", ":", "$", ".")):
            return f"{found}: an operator{', a comma or a )' if unclosed else ''} must come first"
        return f"{found}: a word that holds this character needs quotes"
    if token.value == "^" and types[-1:] in (["_OPEN"], ["_COMMA"]):
        return f"{found}: a regular expression that holds it needs quotes"
    return found


def _word(token: Token) -> Word:
    return Word(token.value, token.offset)


def _closed(operands: list[tuple[str, Node]]) -> Node:
    return operands[0][1] if len(operands) == 1 else Chain(operands)


class _TreeBuilder:
    """One method for each alternative of the grammar. An `expression` is a list of operands."""

    def query(self, children: list[Any]) -> Node:
        return _closed(children[0])

    group = query

    def first_operand(self, children: list[Any]) -> list[tuple[str, Node]]:
        return [("+", children[0])]

    def next_operand(self, children: list[Any]) -> Any:
        operands, operator, operand = children
        operands.append((OPERATORS[operator.value], operand))
        return operands

    def word(self, children: list[Any]) -> Word:
        return _word(children[0])

    def let(self, children: list[Any]) -> Let:
        name, value, body = children
        return Let(_word(name), _closed(value), _closed(body))

    def set(self, children: list[Any]) -> Chain:
        return Chain([("+", _word(token)) for token in children[0]])

    def call(self, children: list[Any]) -> Call:
        name, arguments = children
        return Call(_word(name), [_closed(argument) for argument in arguments])

    def no_items(self, children: list[Any]) -> list[Any]:
        return []

    def first_item(self, children: list[Any]) -> list[Any]:
        return [children[0]]

    def next_item(self, children: list[Any]) -> Any:
        children[0].append(children[1])
        return children[0]
