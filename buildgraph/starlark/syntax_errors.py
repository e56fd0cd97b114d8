"""Names the likely cause of a token that the parser cannot take."""

from __future__ import annotations

import re
import unicodedata

from buildgraph.diagnostics import Note, Span
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.lexer import OPERAND_ENDS, Lexer, Token

_merge_marker = re.compile(r"^(?:<{7}|>{7}) .*|^={7}\r?$", re.M).search
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_CURLY_QUOTES = frozenset("\u2018\u2019\u201c\u201d\u201e")
_ADVICE = {
    "while": "use a 'for' loop",
    "is": "use '=='",
    "import": "use load()",
    "from": "use load()",
    "raise": "use fail()",
    "assert": "use fail()",
}


def merge_conflict(text: str, path: str) -> StarlarkError | None:
    marker = _merge_marker(text)
    message = "this is an unresolved merge conflict"
    return StarlarkError(message, Span(path, *marker.span())) if marker else None


def unexpected(token: Token, previous: Token | None, lexer: Lexer) -> StarlarkError:
    bracket = next((b for b in reversed(lexer.open_brackets) if b.start < token.start), None)
    span = Span(lexer.path, token.start, token.end)
    if token.type == "STRAY":
        return StarlarkError(_stray(token, lexer.text), span)
    if token.type == "RESERVED":
        advice = f"; {_ADVICE[token.value]}" if token.value in _ADVICE else ""
        return StarlarkError(f"'{token.value}' is a reserved word in Starlark{advice}", span)
    if token.type == "INDENT":
        return StarlarkError("unexpected indentation", span)
    if (
        previous
        and previous.type == "NEWLINE"
        and lexer.text[: previous.start].rstrip().endswith(":")
    ):
        return StarlarkError("expected an indented block", span)
    shown = lexer.text[token.start : token.end].partition("\n")[0][:40]
    if bracket is None:
        found = f"'{shown}'" if shown else "the end of the line"
        return StarlarkError(f"syntax error at {found}", span)
    opened = Span(lexer.path, bracket.start, bracket.end)
    if not shown:
        return StarlarkError(f"this '{bracket.value}' is never closed", opened)
    notes = (Note(f"inside this '{bracket.value}'", opened),)
    if token.type in ("RPAR", "RSQB", "RBRACE") and shown != _CLOSERS[bracket.value]:
        return StarlarkError(f"expected '{_CLOSERS[bracket.value]}', not '{shown}'", span, notes)
    if previous and previous.type in OPERAND_ENDS and token.type in ("ATOM", "NAME"):
        if token.type == "NAME" and lexer.text[token.start - 1] == "\n":
            return StarlarkError(f"this '{bracket.value}' is not closed before '{shown}'", opened)
        after = Span(lexer.path, previous.end, previous.end)
        return StarlarkError(f"syntax error: a comma is missing before {shown}", after)
    return StarlarkError(f"syntax error at '{shown}'", span, notes)


def _stray(token: Token, text: str) -> str:
    character = token.value
    rest_of_line = text[token.start : token.start + 1000].partition("\n")[0]
    if "\0" in text[:4]:
        return "this file is in UTF-16; save it as UTF-8"
    if character in _CURLY_QUOTES or (character in "\"'" and _CURLY_QUOTES & {*rest_of_line}):
        return "curly quotes are not quotes in Starlark; use \" or '"
    if character in "\"'":
        return "this string is never closed"
    if character == "\u00a0":
        return "this is a no-break space; use a plain space"
    name = unicodedata.name(character, "").lower()
    return f"unexpected character {character!a}" + (f" ({name})" if name else "")
