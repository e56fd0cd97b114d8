"""Fits new text to the place at which it goes: its indentation, its line ends, its macro."""

from __future__ import annotations

from buildgraph.languages.c.tokens import Kind, tokenize
from buildgraph.text.edits import line_ending


def line_break(text: str, offset: int, *, in_macro: bool) -> str:
    return " \\" * in_macro + line_ending(text, offset)


def fitted(code: str, indentation: str, newline: str) -> str:
    """Code whose first line starts at the indentation. Blank lines get none."""
    if newline.startswith(" \\"):
        code = _without_line_comments(code)
    first, *rest = code.split("\n")
    return newline.join([first, *(indentation + line if line else "" for line in rest)])


def _without_line_comments(code: str) -> str:
    """In a macro, `//` would swallow all the lines after it."""
    for token in reversed(list(tokenize(code))):
        if token.kind is Kind.COMMENT and token.text.startswith("//"):
            comment = f"/*{token.text[2:].replace('*/', '* /')} */"
            code = code[: token.start] + comment + code[token.end :]
    return code
