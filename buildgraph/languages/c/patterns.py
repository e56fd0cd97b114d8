"""Patterns of tokens with holes, and where they match.

`$NAME` takes one argument: any tokens whose brackets balance, up to a comma or a semicolon outside
them. `$NAME...` also takes commas and semicolons, or nothing, in which case the comma beside it is
not needed either. Nothing bounds a hole at either end of a pattern, so there it takes one operand,
such as `a.b[i]->c()`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from buildgraph.languages.c.names import (
    KEYWORDS_BEFORE_EXPRESSIONS,
    template_closer,
    template_opener,
)
from buildgraph.languages.c.source import Source
from buildgraph.languages.c.tokens import CLOSERS, OPENERS, Kind

ACCESS = frozenset({".", "->", "::"})

_is_hole = re.compile(r"\$[A-Za-z_]\w*").fullmatch
_PREFIXES = frozenset({"!", "~", "-", "+", "*", "&", "++", "--", "::"})
_OPERANDS = (Kind.NAME, Kind.NUMBER, Kind.STRING)
_LONGEST_PATTERN = 500


class Element(NamedTuple):
    text: str
    gap: str
    """The spaces and comments before it."""
    is_hole: bool = False
    is_list: bool = False


class Pattern(NamedTuple):
    elements: list[Element]
    tail: str
    """A comment after the last element."""

    @classmethod
    def parse(cls, text: str) -> Pattern:
        """Raises ValueError, with the cause."""
        source = Source("", text.strip().replace("\r\n", "\n"))
        elements: list[Element] = []
        end = 0
        for index, token in enumerate(source.tokens):
            _check_token(source, index)
            if token.text == "..." and token.start == end and elements and elements[-1].is_hole:
                elements[-1] = elements[-1]._replace(is_list=True)
            elif token.kind is not Kind.END:
                gap = source.text[end : token.start]
                elements.append(Element(token.text, gap, bool(_is_hole(token.text))))
            end = token.end if token.kind is not Kind.END else end
        if len(elements) > _LONGEST_PATTERN:
            raise ValueError(f"a pattern may have at most {_LONGEST_PATTERN} tokens")
        return cls(elements, source.text[end:])

    @classmethod
    def parse_search(cls, text: str) -> Pattern:
        """A pattern to look for, which must leave no doubt about where its holes end."""
        pattern = cls.parse(text)
        elements = pattern.elements
        if not pattern.literals:
            raise ValueError("a pattern needs at least one token that is no hole")
        for first, second in pairwise(elements):
            if first.is_hole and second.is_hole:
                raise ValueError(f"nothing shows where {first.text} ends and {second.text} starts")
        if elements[0].is_list or elements[-1].is_list:
            raise ValueError("a hole with '...' needs a token on either side")
        return pattern

    def with_lists_of(self, other: Pattern) -> Pattern:
        """A hole is a list if it is one there, whether or not it is written with `...` here."""
        lists = {element.text for element in other.elements if element.is_list}
        return self._replace(elements=[e._replace(is_list=e.text in lists) for e in self.elements])

    def as_code(self) -> str:
        """The most general match: each hole is a name of its own, and each list two."""
        return "".join(
            e.gap + (f"{e.text}, {e.text}" if e.is_list else e.text) for e in self.elements
        )

    @property
    def holes(self) -> dict[str, Element]:
        return {element.text: element for element in self.elements if element.is_hole}

    @property
    def literals(self) -> list[str]:
        return [element.text for element in self.elements if not element.is_hole]


def _check_token(source: Source, index: int) -> None:
    token = source.tokens[index]
    if (token.text in OPENERS or token.text in CLOSERS) and index not in source.partners:
        raise ValueError(f"the '{token.text}' has no bracket to match it")
    if token.kind is Kind.STRING and not re.fullmatch(r"""\w*(["']).*\1""", token.text, re.DOTALL):
        raise ValueError(f"the string {token.text} is not closed")
    if token.text.startswith("$") and not _is_hole(token.text):
        raise ValueError(f"'{token.text}' is no hole: write $NAME, or $NAME... for a list")
    if token.kind is Kind.NAME and re.search("[\u2018\u2019\u201c\u201d]", token.text):
        raise ValueError("curly quotes are not quotes in C; use \" or '")


Match = list[range]
"""For each element of the pattern, the indices of the tokens that it took."""


def extent(match: Match) -> range:
    return range(match[0].start, match[-1].stop)


def find(source: Source, pattern: Pattern) -> list[Match]:
    """All matches, overlapping too: in order, and the longer first of two that start alike."""
    elements = pattern.elements
    anchor = next((n for n, element in enumerate(elements) if not element.is_hole), None)
    needed = (word for word in pattern.literals if word != ",")
    if anchor is None or anchor > 1 or not source.may_hold(*needed):
        return []
    matches = []
    for index in source.occurrences(elements[anchor].text):
        start = _operand_start(source, index) if anchor else index
        if start is not None:
            taken = [range(start, index)] if anchor else []
            found = _Matcher(source, elements, index).complete(taken, index)
            matches += [found] if found else []
    return sorted(matches, key=lambda match: (match[0].start, -match[-1].stop))


class _Matcher:
    def __init__(self, source: Source, elements: list[Element], anchor: int) -> None:
        self._source = source
        self._elements = elements
        self._directive = source.tokens[anchor].directive

    def complete(self, taken: Match, index: int) -> Match | None:
        """Match the elements that are left, from the token at `index` on."""
        if len(taken) == len(self._elements):
            return taken
        for step in self._steps(taken, index):
            if found := self.complete([*taken, *step], step[-1].stop):
                return found
        return None

    def _steps(self, taken: Match, index: int) -> Iterator[Match]:
        """The ways in which to take the next element, or a list and its comma, shortest first."""
        element, *rest = self._elements[len(taken) : len(taken) + 2]
        pair = (element, *rest)
        if rest and any(e.is_list for e in pair) and any(e.text == "," for e in pair):
            yield [range(index, index)] * 2
        if not element.is_hole:
            if self._source.word(index) == element.text:
                yield [range(index, index + 1)]
            return
        words = self._source.words
        earlier = (t for e, t in zip(self._elements, taken, strict=False) if e.text == element.text)
        same = next(earlier, None)
        for end in self._hole_ends(index, element) if rest else _operand_end(self._source, index):
            if same is None or words[same.start : same.stop] == words[index:end]:
                yield [range(index, end)]

    def _hole_ends(self, index: int, hole: Element) -> Iterator[int]:
        source = self._source
        if hole.is_list:
            yield index
        while index < len(source.tokens):
            word, token = source.words[index], source.tokens[index]
            ends_macro = self._directive and token.kind is Kind.END
            if ends_macro or word in CLOSERS or (word in (",", ";") and not hole.is_list):
                return
            if word in OPENERS and index not in source.partners:
                return
            closer = template_closer(source, index) if word == "<" else source.partners.get(index)
            index = (closer or index) + 1
            yield index


def _operand_start(source: Source, end: int) -> int | None:
    """The first token of the operand that ends before `end`."""
    index = end
    while True:
        word, last = source.word(index - 1), index - 1
        if word in CLOSERS and last in source.partners:
            index = source.partners[last]
            if not _continues_leftwards(source, index):
                return index if word == ")" else None
        elif word == ">" and (opener := template_opener(source, last)) is not None:
            index = opener
        elif is_operand(source, last):
            if source.word(last - 1) not in ACCESS:
                return last
            if source.word(last - 1) == "::" and not _continues_leftwards(source, last - 1):
                return last - 1
            index = last - 1
        else:
            return None


def _continues_leftwards(source: Source, index: int) -> bool:
    """Whether a bracket has its function or array before it, and not the `(...)` of an `if`."""
    word = source.word(index - 1)
    if word == ")":
        return source.word(source.partners.get(index - 1, 0) - 1) not in ("if", "while", "for")
    is_template = word == ">" and template_opener(source, index - 1) is not None
    return word == "]" or is_template or is_operand(source, index - 1)


def _operand_end(source: Source, index: int) -> Iterator[int]:
    while source.word(index) in _PREFIXES:
        index += 1
    if source.word(index) == "(" and index in source.partners:
        index = source.partners[index]
    elif not is_operand(source, index):
        return
    while True:
        index += 1
        word = source.word(index)
        if word in ("(", "[") and index in source.partners:
            index = source.partners[index]
        elif word == "<" and (closer := template_closer(source, index)):
            index = closer
        elif word in ACCESS and source.is_name(index + 1):
            index += 1
        elif word not in ("++", "--"):
            yield index
            return


def is_operand(source: Source, index: int) -> bool:
    if not 0 <= index < len(source.tokens) or source.words[index] in KEYWORDS_BEFORE_EXPRESSIONS:
        return False
    return source.tokens[index].kind in _OPERANDS
