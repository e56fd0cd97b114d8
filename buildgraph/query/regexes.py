"""Java's regular expressions, which Bazel's queries are written in, for Python's engine."""

from __future__ import annotations

import re
import warnings
from functools import cache

_CLASSES = {
    "Alnum": "a-zA-Z0-9",
    "Alpha": "a-zA-Z",
    "ASCII": r"\x00-\x7f",
    "Blank": r" \t",
    "Digit": "0-9",
    "Graph": "!-~",
    "Lower": "a-z",
    "Print": " -~",
    "Punct": r"!-/:-@\[-`{-~",
    "Space": r"\s",
    "Upper": "A-Z",
    "XDigit": "0-9a-fA-F",
}
_SPELLINGS = {r"\z": r"\Z", r"\Z": r"(?=\n?\Z)", r"\h": r"[ \t]", r"\R": r"(?:\r\n|[\r\n])"}
_PIECE = r"(?s)\\Q.*?(?:\\E|\Z)|\\p\{\w+\}|\\k<\w+>|\\.|\(\?<(?=[a-zA-Z])|\[\^?\]?|&&|."


@cache
def compile_regex(java: str) -> re.Pattern[str]:
    """Raises `re.error`, also for what Python would read otherwise than Java does."""
    pieces = []
    in_class = False
    for piece in re.findall(_PIECE, java):
        if in_class and (piece[0] == "[" or piece == "&&"):
            raise re.error("a class within a class, and '&&', are not supported")
        pieces.append(_translated(piece, in_class))
        in_class = piece[0] == "[" or (in_class and piece != "]")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of meanings that `||` and `--` may have one day.
        return re.compile("".join(pieces), re.ASCII)


def _translated(piece: str, in_class: bool) -> str:
    if piece.startswith(r"\Q"):
        return re.escape(piece[2:].removesuffix(r"\E"))
    if piece.startswith(r"\p{") and (members := _CLASSES.get(piece[3:-1])):
        return members if in_class else f"[{members}]"
    if in_class:
        return piece
    if piece.startswith(r"\k<"):
        return f"(?P={piece[3:-1]})"
    return "(?P<" if piece == "(?<" else _SPELLINGS.get(piece, piece)
