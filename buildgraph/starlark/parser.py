"""Parses Starlark with Lark's LALR parser, fed by our own lexer."""

from __future__ import annotations

from functools import cache
from typing import Any

from buildgraph.diagnostics import Span
from buildgraph.parse_tables import parser_of
from buildgraph.starlark import syntax
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.lexer import Lexer, Token, comments
from buildgraph.starlark.limits import Limits
from buildgraph.starlark.plain import plain_start
from buildgraph.starlark.syntax_errors import merge_conflict, unexpected
from buildgraph.starlark.tree_builder import MalformedError, TreeBuilder

__all__ = ["comments", "parse", "prepare"]


def parse(
    text: str,
    path: str,
    *,
    coarse: bool = False,
    plain: bool = True,
    nesting: int = Limits().nesting,
) -> syntax.File:
    """The tree of a file. A coarse one is quicker to make, and has `PlainList`s and `PlainCall`s.

    Without `plain`, every token goes through the grammar: see plain.py.
    """
    if "\n" not in text and "\r" in text.strip():  # A comment would hide the rest of the file.
        message = "the lines of this file end in a lone CR; save it with LF or CRLF"
        raise StarlarkError(message, Span(path, 0, 0))
    lexer = Lexer(text, path, nesting, coarse=coarse, plain=plain)
    try:
        tree = _parse(lexer, *plain_start(text, coarse)) if plain else _parse(lexer, [], 0)
    except StarlarkError as error:
        if plain:  # Single tokens place the error exactly.
            return parse(text, path, plain=False, nesting=nesting)
        raise merge_conflict(text, path) or error from None
    return tree._replace(end=len(text))


def _parse(lexer: Lexer, start: list[syntax.Statement], position: int) -> syntax.File:
    """`start` has the statements before `position`. Many files have no others, and need no Lark."""
    if position == len(lexer.text):
        return syntax.File(0, position, start)
    from lark.exceptions import UnexpectedToken

    feed: Any = prepare().parse_interactive("").parser_state.feed_token
    previous = None
    try:
        for token in lexer.tokens(position):
            feed(token)
            previous = token
        token = Token(len(lexer.text), len(lexer.text), "$END", "")
        tree: syntax.File = feed(token, is_end=True)
    except UnexpectedToken:
        raise unexpected(token, previous, lexer) from None
    except MalformedError as error:
        raise StarlarkError(str(error), Span(lexer.path, *error.node[:2])) from None
    return tree._replace(body=start + tree.body)


@cache
def prepare() -> Any:
    """Build the parser. A process that is about to fork calls this, to do it only once."""
    return parser_of("starlark", TreeBuilder())
