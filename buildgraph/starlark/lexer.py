"""Text into the tokens of grammar.lark, with Starlark's rules for lines and indentation."""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.starlark import syntax
from buildgraph.starlark.errors import LimitError, StarlarkError
from buildgraph.starlark.keywords import KEYWORDS, SYMBOLS
from buildgraph.starlark.literals import number_value, string_value
from buildgraph.starlark.plain import plain_arguments, plain_list, plain_statements
from buildgraph.tuples import new_tuple


class Token(NamedTuple):
    start: int
    end: int
    type: str
    value: Any
    """Its text, or the finished nodes of an `ATOM`, `PLAIN_ARGUMENTS` or `PLAIN_STATEMENTS`."""


_CLOSERS = frozenset({"RPAR", "RSQB", "RBRACE"})
OPERAND_ENDS = _CLOSERS | {"NAME", "ATOM"}

STRING = "|".join(
    rf"r?{q * 3}(?>[^{q}\\]++|\\[\s\S]|{q}(?!{q}{q}))*+{q * 3}"
    rf"|r?(?!{q * 3}){q}(?>[^{q}\\\n]++|\\\r\n|\\[\s\S])*+{q}"
    for q in "\"'"
)
_TOKEN = "|".join(
    f"({pattern})"
    for pattern in (
        STRING,
        r"[A-Za-z_]\w*+",
        r"0[xX][0-9a-fA-F]*+|0[oObB]\d*+|(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?",
        r"\*\*|->|(?://|<<|>>|[-+*/%&|^<>=])=?|!=|[()\[\]{},:;.~]",
        r"\n|\Z",
        r"[\s\S]",
    )
)
_IS_STRING, _IS_NAME, _IS_NUMBER, _IS_SYMBOL, _IS_LINE_END = range(1, 6)
_SPACE = r"[ \t\r]++|\\\r?\n|\#[^\n]*+"
_match_on_line = re.compile(rf"(?>{_SPACE})*+(?:{_TOKEN})", re.ASCII).match
_match_in_brackets = re.compile(rf"(?>{_SPACE}|\n)*+(?:{_TOKEN})", re.ASCII).match
_match_indent = re.compile(r"(?>[ \t\r]*+(?:\#[^\n]*+)?(?:\n|\Z))*+([ \t]*+)").match


def comments(text: str) -> list[tuple[int, int]]:
    """The offsets of every comment."""
    pieces = re.finditer(rf"{STRING}|(\#[^\r\n]*)", text)
    return [piece.span() for piece in pieces if piece[1]]


class Lexer:
    def __init__(self, text: str, path: str, nesting: int, *, coarse: bool, plain: bool) -> None:
        self.text = text
        self.path = path
        self.open_brackets: list[Token] = []
        self._nesting = nesting
        self._coarse, self._plain = coarse, plain
        self._indents = [0]

    def tokens(self, position: int = 0) -> Iterator[Token]:
        text, brackets, coarse, plain = self.text, self.open_brackets, self._coarse, self._plain
        previous = before = ""
        in_call = [False]
        while True:
            if not previous:
                position = yield from self._indentation(position)
                if plain and len(self._indents) == 1:
                    calls, end = plain_statements(text, position, coarse)
                    if calls:
                        yield new_tuple(Token, (position, end, "PLAIN_STATEMENTS", calls))
                        position = end
                        continue
            found: Any = (_match_in_brackets if brackets else _match_on_line)(text, position)
            group = found.lastindex
            start, position = found.span(group)
            value = found[group]
            if group == _IS_SYMBOL:
                kind = SYMBOLS[value]
                is_list = plain and kind == "LSQB" and previous not in OPERAND_ENDS
                if is_list and (strings := plain_list(text, start, coarse)):
                    kind, value, position = "ATOM", strings, strings.end
                elif value in "([{":
                    in_call.append(kind == "LPAR" and previous in OPERAND_ENDS and before != "DEF")
                    self._open(new_tuple(Token, (start, position, kind, value)))
            elif group == _IS_NAME:
                kind = KEYWORDS.get(value, "NAME")
            elif group == _IS_LINE_END:
                if previous and not brackets:
                    yield new_tuple(Token, (start, start, "NEWLINE", ""))
                if not value:
                    yield from [Token(start, start, "DEDENT", "")] * (len(self._indents) - 1)
                    return
                previous = ""
                continue
            elif group in (_IS_STRING, _IS_NUMBER):
                kind, value = "ATOM", self._literal(group, value, start, position)
            else:
                kind = "STRAY"
            yield new_tuple(Token, (start, position, kind, value))
            before, previous = previous, kind
            if kind in _CLOSERS:
                brackets.pop()
                in_call.pop()
            elif plain and in_call[-1] and (kind == "LPAR" or kind == "COMMA"):
                arguments, end = plain_arguments(text, position, coarse)
                if arguments:
                    position = end - 1 if text[end - 1] == "," else end
                    yield new_tuple(Token, (start, position, "PLAIN_ARGUMENTS", arguments))

    def _literal(self, group: int, literal: str, start: int, end: int) -> syntax.Expression:
        try:
            if group == _IS_STRING:
                return new_tuple(syntax.String, (start, end, string_value(literal)))
            return syntax.Number(start, end, number_value(literal))
        except StarlarkError as error:
            raise error.at(Span(self.path, start, end)) from None

    def _open(self, bracket: Token) -> None:
        self.open_brackets.append(bracket)
        if len(self.open_brackets) > self._nesting:
            error = LimitError.of("brackets are nested too deeply", "nesting", self._nesting)
            raise error.at(Span(self.path, bracket.start, bracket.end))

    def _indentation(self, position: int) -> Generator[Token, None, int]:
        """Skip blank lines, and open or close blocks. Returns where the next line's text starts."""
        found: Any = _match_indent(self.text, position)
        start: int = found.start(1)
        end: int = found.end(1)
        width = end - start
        if "\t" in found[1]:
            message = "a tab may not indent a line; use spaces"
            raise StarlarkError(message, Span(self.path, start, end))
        if width > self._indents[-1]:
            self._indents.append(width)
            yield Token(end, end, "INDENT", "")
        while width < self._indents[-1]:
            self._indents.pop()
            yield Token(end, end, "DEDENT", "")
        if width != self._indents[-1]:
            message = "this indentation matches no outer block"
            raise StarlarkError(message, Span(self.path, start, end))
        return end
