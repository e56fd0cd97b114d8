"""Puts a statement at the start of a function's body."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.languages.c.layout import fitted, line_break
from buildgraph.languages.c.source import Source
from buildgraph.languages.c.tokens import Kind
from buildgraph.text.edits import Edit
from buildgraph.text.lines import indentation_at

if TYPE_CHECKING:
    from buildgraph.languages.c.outline import Function

_REST_OF_LINE = re.compile(r"(?>[ \t]*/\*(?>(?!\*/)[^\n])*+\*/)*+[ \t]*(?://[^\n]*|\\[ \t]*)?\r?\n")
_STEP = re.compile(r"^([ \t]*)\S[^\n]*\{[ \t]*\r?\n\1([ \t]+)\S[^\n]*;", re.MULTILINE)
_SPACES = re.compile(r"[ \t]*")


def holds_statement(source: Source, function: Function, statement: str) -> bool:
    """Whether the body has these tokens already, wherever later edits have pushed them."""
    assert function.body is not None
    body = source.tokens[source.index_at(function.body) : source.index_at(function.end)]
    have, wanted = (
        "\0".join(["", *(token.text for token in tokens if token.kind is not Kind.END), ""])
        for tokens in (body, Source("", statement).tokens)
    )
    return wanted in have


def insert_statement(source: Source, function: Function, statement: str) -> list[Edit]:
    """A statement that ends in a blank line keeps it, if other statements follow."""
    assert function.body is not None
    text, brace, opener = source.text, function.body, source.index_at(function.body)
    newline = line_break(text, brace, in_macro=bool(source.tokens[opener].directive))
    is_empty = source.word(opener + 1) == "}"
    blank_line = "\n" if statement.endswith("\n\n") and not is_empty else ""
    code = statement.strip("\n").rstrip()
    outer = indentation_at(text, function.offset)
    if rest := _REST_OF_LINE.match(text, brace + 1):
        inner = _indentation_inside(source, opener) or outer + _indentation_step(text)
        lines = fitted(f"{code}{blank_line}", inner, newline)
        return [Edit.insert(source.path, rest.end(), f"{inner}{lines}{newline}")]
    closer = source.tokens[source.partners.get(opener, opener)].start
    gap = _SPACES.match(text, brace + 1)
    after_brace = Span(source.path, brace + 1, gap.end() if gap else brace + 1)
    if "\n" not in code and "//" not in code and not code.startswith("#"):
        return [Edit(after_brace, f" {code} ")]
    inner = outer + _indentation_step(text)
    lines = f"{newline}{inner}{fitted(f'{code}{blank_line}', inner, newline)}{newline}"
    if after_brace.end == closer:
        return [Edit(after_brace, lines + outer)]
    edits = [Edit(after_brace, lines + inner)]
    if "\n" not in text[brace:closer] and closer > brace:
        before_closer = Span(source.path, brace + len(text[brace:closer].rstrip(" \t")), closer)
        edits.append(Edit(before_closer, newline + outer))
    return edits


def _indentation_inside(source: Source, opener: int) -> str:
    """That of the first statement, past any directives; empty if there is none."""
    directive = source.tokens[opener].directive
    for token in source.tokens[opener + 1 : source.partners.get(opener, opener)]:
        if token.directive == directive:
            return indentation_at(source.text, token.start)
    return ""


def _indentation_step(text: str) -> str:
    found = _STEP.search(text)
    return found[2] if found else "  "
