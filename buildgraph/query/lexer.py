"""Splits a query into tokens, as Bazel does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from buildgraph.query.syntax import QuerySyntaxError

OPERATORS = {"+": "+", "union": "+", "-": "-", "except": "-", "^": "^", "intersect": "^"}

_TYPES = {
    **dict.fromkeys(OPERATORS, "OPERATOR"),
    "(": "_OPEN",
    ")": "_CLOSE",
    ",": "_COMMA",
    "=": "_EQUALS",
    "let": "_LET",
    "in": "_IN",
    "set": "_SET",
}

# A word starts with any character that is no token, and holds `+` only as a canonical label does.
_TOKEN = re.compile(
    r"""
      "[^"]*" | '[^']*'
    | [-+^(),=]
    | @@[-\w*/@.:$~\[\]+]*
    | [^ \t\r\n][-\w*/@.:$~\[\]]*
    """,
    re.VERBOSE,
)


class Token(NamedTuple):
    type: str
    value: str
    offset: int
    """Of the value, so after any quote."""


def tokens(text: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        spelling, offset = match[0], match.start()
        if spelling[0] not in "\"'":
            yield Token(_TYPES.get(spelling, "WORD"), spelling, offset)
        elif len(spelling) > 1 and spelling[-1] == spelling[0]:
            yield Token("WORD", spelling[1:-1], offset + 1)
        else:
            raise QuerySyntaxError("this quote is never closed", text, offset)
