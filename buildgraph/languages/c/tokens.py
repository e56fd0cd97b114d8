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
    INCLUDES = "includes"
    """Lines of `PLAIN_INCLUDE` and blank ones, when skimming."""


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
_PREFIX = r"(?:u8|[uUL])?"
_TOKEN = re.compile(
    rf"""[ \t\f\v]*+(?:
      (?P<end>\r\n?|\n|\Z)
    | (?P<comment>//[^\r\n]*+|/\*.*?(?:\*/|\Z))
    | (?P<string>
          {_PREFIX}R"(?P<delimiter>[^\s()\\]{{0,16}})\(.*?(?:\)(?P=delimiter)"|\Z)
        | {_PREFIX}"(?>[^"\\\r\n]++|\\[^\r\n]?)*+"?
        | {_PREFIX}'(?>[^'\\\r\n]++|\\[^\r\n]?)*+'?)
    | (?P<number>\.?[0-9](?>[eEpP][+-]|'?{_NAME_PART}|\.)*+)
    | (?P<name>{_NAME_PART}++)
    | (?P<punctuation>\.\.\.|<=>|<<=?|->\*?|\.\*|::|\#\#|\+\+|--|&&|\|\||[-+*/%&|^!=<>]=|.)
    )""",
    re.VERBOSE | re.DOTALL,
)
_HEADER = re.compile(r'[ \t]*+(?P<header><[^<>\r\n]++>|"[^"\r\n]++")')
_BANNER = re.compile(r"(?>(?://[^\r\n]*+)?\r?\n)++")
PLAIN_INCLUDE = re.compile(r'#include (<[^<>\r\n]++>|"[^"\r\n]++")(?: *+//[^\r\n]*+)?\n')
_PLAIN_INCLUDES = re.compile(rf"(?>\n*+{PLAIN_INCLUDE.pattern})++")
_KINDS = {kind.value: kind for kind in Kind}


def tokenize(text: str, *, skim: bool = False) -> Iterator[Token]:
    """`skim` passes over the comment lines that open the text, and takes plain includes in bulk."""
    joined, cuts, removed = _join_continued_lines(text)
    position = directives = directive = 0
    if skim and (found := _BANNER.match(joined)):
        position = found.end()
    line: list[str] = []
    uncut = cuts[0] if cuts else len(joined)
    while True:
        is_line_start = skim and not line and joined[position - 1 : position] in "\n"
        if is_line_start and (plain := _PLAIN_INCLUDES.match(joined, position, uncut)):
            directives, position = directives + 1, plain.end()
            yield Token(Kind.INCLUDES, plain[0], plain.start(), position, directives)
            continue
        match = (directive and _wants_header(line) and _HEADER.match(joined, position)) or (
            _TOKEN.match(joined, position)
        )
        assert match
        group = match.lastgroup or ""
        kind, word = _KINDS[group], match[group]
        start, position = match.span(group)
        if word == "#" and not line:
            directive = directives = directives + 1
        if kind is not Kind.END or directive:
            end = position
            if cuts:
                start += removed[bisect_right(cuts, start)]
                end = max(start, end + removed[bisect_left(cuts, end)])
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


def _join_continued_lines(text: str) -> tuple[str, list[int], list[int]]:
    """The joined text, the offsets in it where lines were joined, and running totals of the cut."""
    cuts: list[int] = []
    removed = [0]
    for match in CONTINUATION.finditer(text):
        cuts.append(match.start() - removed[-1])
        removed.append(removed[-1] + len(match[0]))
    return CONTINUATION.sub("", text) if cuts else text, cuts, removed
