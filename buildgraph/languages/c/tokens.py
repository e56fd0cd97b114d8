"""Splits C and C++ into the tokens that the preprocessor sees, without running it.

As in a compiler, continued lines are joined first, so a backslash may end a line anywhere, even
within a name. One regular expression then cuts the joined text, and offsets are mapped back.

Any text gives tokens, in linear time: an open string ends with its line, and an open comment or
raw string with the file. `>>` is two tokens, because it as often closes two templates as shifts.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from buildgraph.tuples import new_tuple


class Kind(Enum):
    NAME = "name"
    NUMBER = "number"
    STRING = "string"
    """Also a character constant or a raw string."""
    HEADER = "header"
    PUNCTUATION = "punctuation"
    COMMENT = "comment"
    END = "end"
    """The line end that closes a directive; empty at the end of the file."""


class Token(NamedTuple):
    kind: Kind
    text: str
    """As the compiler reads it, without line continuations."""
    start: int
    end: int
    directive: int
    """Which `#` line holds the token, counted from 1. Zero in ordinary code."""


INCLUDE_DIRECTIVES = frozenset({"include", "include_next", "import"})
OPENERS = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(OPENERS.values())
CONTINUATION = re.compile(r"\\[ \t]*+\r?\n")

_NAME_PART = r"[^\x00-#%-/:-@\[-^`{-\x7f]"
"""Letters, digits, `_`, `$` and all but ASCII. Their own ranges take long to compile."""
NAME = rf"{_NAME_PART}++"
COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
STRING = (
    r"""(?:u8|[uUL])?(?:R"(?P<delimiter>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=delimiter)"|\Z)"""
    r"""|"(?>[^"\\\r\n]++|\\[^\r\n]?)*+"?|'(?>[^'\\\r\n]++|\\[^\r\n]?)*+'?)"""
)
NUMBER = rf"\.?[0-9](?>[eEpP][+-]|'?{_NAME_PART}|\.)*+"
HEADER = r'<[^<>\r\n]++>|"[^"\r\n]++"'
_TOKEN = re.compile(
    rf"""[ \t\f\v]*+(?:
      (?P<end>\r\n?|\n|\Z)
    | (?P<comment>{COMMENT})
    | (?P<string>{STRING})
    | (?P<number>{NUMBER})
    | (?P<name>{NAME})
    | (?P<punctuation>\.\.\.|<=>|<<=?|->\*?|\.\*|::|\#\#|\+\+|--|&&|\|\||[-+*/%&|^!=<>]=|.)
    )""",
    re.VERBOSE,
)
_HEADER = re.compile(rf"[ \t]*+(?P<header>{HEADER})")
_KINDS = {kind.value: kind for kind in Kind}


class Joined:
    """A text with its continued lines joined."""

    def __init__(self, text: str) -> None:
        self.cuts: list[int] = []
        """The offsets in the joined text where lines were joined."""
        self._removed = [0]
        for match in CONTINUATION.finditer(text) if "\\" in text else ():
            self.cuts.append(match.start() - self._removed[-1])
            self._removed.append(self._removed[-1] + len(match[0]))
        self.text = CONTINUATION.sub("", text) if self.cuts else text

    def original(self, start: int, end: int) -> tuple[int, int]:
        """Where a part of the joined text was written."""
        start += self._removed[bisect_right(self.cuts, start)]
        return start, max(start, end + self._removed[bisect_left(self.cuts, end)])


def tokenize(text: str) -> Iterator[Token]:
    joined = Joined(text)
    text, position = joined.text, 0
    directives = directive = 0
    line: list[str] = []
    while True:
        match = (directive and _wants_header(line) and _HEADER.match(text, position)) or (
            _TOKEN.match(text, position)
        )
        assert match
        group = match.lastgroup or ""
        kind, word = _KINDS[group], match[group]
        start, position = match.span(group)
        if word == "#" and not line:
            directive = directives = directives + 1
        if kind is not Kind.END or directive:
            start, end = joined.original(start, position) if joined.cuts else (start, position)
            yield new_tuple(Token, (kind, word, start, end, directive))
        if kind is Kind.END:
            if not word:
                return
            line, directive = [], 0
        elif kind is not Kind.COMMENT:
            line.append(word)


def _wants_header(line: list[str]) -> bool:
    if len(line) == 2:
        return line[1] in INCLUDE_DIRECTIVES
    return len(line) > 2 and line[-1] == "(" and line[-2].startswith("__has_include")
