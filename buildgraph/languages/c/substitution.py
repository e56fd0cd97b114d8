"""Writes the text that takes the place of a match.

The two patterns are compared like two versions of a file. Between tokens that both have, the
source's own spaces, line breaks and comments stay; only around new tokens is the layout that of
the new pattern. No comment is lost, but for those inside an argument that is dropped.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.languages.c.layout import fitted, line_break
from buildgraph.languages.c.patterns import Element, Match, Pattern, extent
from buildgraph.languages.c.precedence import (
    ASSIGNMENT,
    POSTFIX,
    PREFIX,
    STRENGTHS,
    is_taken_apart,
    weakest_operator,
)
from buildgraph.languages.c.source import Source
from buildgraph.text.edits import Edit
from buildgraph.text.lines import indentation_at, line_start

_BLOCK_COMMENT = r"/\*(?>(?!\*/)[^\n])*+\*/"
_COMMENTS_BEFORE = re.compile(rf"(?:{_BLOCK_COMMENT}[ \t]*)+\Z")
_COMMENTS_AFTER = re.compile(rf"(?:[ \t]*{_BLOCK_COMMENT})+")
_REST_OF_LINE = re.compile(r"[ \t]*(\\?)\r?\n")
_SPACES = re.compile(r"[ \t]*")


class _Piece(NamedTuple):
    """An element of the old pattern, where it was found. A hole has the comments that touch it."""

    element: Element
    tokens: range
    start: int
    end: int


class Substitution:
    def __init__(self, source: Source, old: Pattern, new: Pattern, matches: list[Match]) -> None:
        self._source = source
        self._old, self._new = old, new
        self._matches = matches
        self._starts = [match[0].start for match in matches]
        self._texts: dict[range, str] = {}

    @property
    def count(self) -> int:
        return len(self._texts)

    def edits(self) -> Iterator[Edit]:
        taken = 0
        for match in self._outermost(range(len(self._source.tokens))):
            span = self._source.span(match[0].start, match[-1].stop - 1)
            if not (text := self._text(match)):
                span = _with_its_space(self._source.text, span, taken)
            taken = span.end
            yield Edit(span, text)

    def _outermost(self, tokens: range) -> Iterator[Match]:
        number = bisect_left(self._starts, tokens.start)
        while number < len(self._starts) and self._starts[number] < tokens.stop:
            match = self._matches[number]
            number += 1
            if match[-1].stop <= tokens.stop:
                yield match
                number = bisect_left(self._starts, match[-1].stop, number)

    def _text(self, match: Match) -> str:
        if extent(match) not in self._texts:
            self._texts[extent(match)] = self._written(match)
        return self._texts[extent(match)]

    def _written(self, match: Match) -> str:
        source, pieces = self._source, self._pieces(match)
        start, is_macro = pieces[0].start, bool(source.tokens[match[0].start].directive)
        layout = (
            indentation_at(source.text, start),
            line_break(source.text, start, in_macro=is_macro),
        )
        holes = {piece.element.text: piece for piece in reversed(pieces) if piece.element.is_hole}
        elements = _without_empty_lists(self._new.elements, holes)
        old_gaps = ["", *(source.text[a.end : b.start] for a, b in pairwise(pieces)), ""]
        # A stand-in for the token after a gap gets it its indentation.
        gaps = [fitted(element.gap + "_", *layout)[:-1] for element in elements]
        gaps.append(fitted(self._new.tail, *layout))
        gaps = _merged_gaps([piece.element for piece in pieces], old_gaps, elements, gaps)
        words = [element.text for element in elements]
        for number, element in enumerate(elements):
            if element.is_hole:
                words[number] = self._filled(holes[element.text])
                if self._needs_brackets(words[number], holes[element.text], elements, number):
                    words[number] = f"({words[number]})"
        text = "".join(gap + word for gap, word in zip(gaps, [*words, ""], strict=True))
        if not self._new.tail and self._is_too_loose(text, match):
            text = f"({text})"
        rest_of_line = _REST_OF_LINE.match(source.text, pieces[-1].end)
        if "//" in self._new.tail and not is_macro and not rest_of_line:
            text += layout[1] + layout[0]
        return text

    def _pieces(self, match: Match) -> list[_Piece]:
        source, whole, pieces = self._source, extent(match), []
        for element, tokens in zip(self._old.elements, match, strict=True):
            if tokens:
                _, start, end = source.span(tokens.start, tokens.stop - 1)
                if element.is_hole and whole.start < tokens.start and tokens.stop < whole.stop:
                    gap_start = source.tokens[tokens.start - 1].end
                    if before := _COMMENTS_BEFORE.search(source.text, gap_start, start):
                        start = before.start()
                    if after := _COMMENTS_AFTER.match(source.text, end):
                        end = after.end()
                pieces.append(_Piece(element, tokens, start, end))
        return pieces

    def _filled(self, hole: _Piece) -> str:
        """What a hole took, with the matches inside it rewritten."""
        source, copied = self._source, hole.start
        parts: list[str] = []
        for match in self._outermost(hole.tokens):
            parts += source.text[copied : source.tokens[match[0].start].start], self._text(match)
            copied = source.tokens[match[-1].stop - 1].end
        return "".join([*parts, source.text[copied : hole.end]])

    def _needs_brackets(
        self, code: str, hole: _Piece, elements: Sequence[Element], number: int
    ) -> bool:
        """Whether an argument such as `a + b` comes to stand beside an operator."""
        source, tokens = self._source, hole.tokens
        before = elements[number - 1].text if number else ""
        after = elements[number + 1].text if number + 1 < len(elements) else ""
        if hole.element.is_list or (before, after) == ("<", ">"):
            return False
        left = STRENGTHS.get(before, -1) if before != source.word(tokens.start - 1) else -1
        right = STRENGTHS.get(after, -1) if after != source.word(tokens.stop) else -1
        if right == POSTFIX:
            return weakest_operator(code) < POSTFIX
        is_beside_operator = ASSIGNMENT < left < POSTFIX or right > ASSIGNMENT
        return is_beside_operator and weakest_operator(code) < PREFIX

    def _is_too_loose(self, code: str, match: Match) -> bool:
        """Whether the match's neighbours would take its new text apart, as in `2 * a + b`."""
        source, tokens = self._source, extent(match)
        strength = weakest_operator(code)
        if strength in (ASSIGNMENT, POSTFIX) or not is_taken_apart(source, tokens, strength):
            return False  # `T* x = 0` is no product.
        return strength < weakest_operator(" ".join(source.words[tokens.start : tokens.stop]))


def _without_empty_lists(elements: list[Element], holes: dict[str, _Piece]) -> list[Element]:
    """An empty list takes a comma along: the one before it, or else the one after."""
    kept: list[Element] = []
    gap_of_list: str | None = None
    for element in elements:
        if element.is_hole and element.text not in holes:
            if kept and kept[-1].text == ",":
                kept.pop()
            else:
                gap_of_list = element.gap
        elif gap_of_list is None:
            kept.append(element)
        elif element.text != ",":
            kept.append(element._replace(gap=gap_of_list))
            gap_of_list = None
    return kept


def _merged_gaps(
    old: list[Element], old_gaps: list[str], new: list[Element], gaps: list[str]
) -> list[str]:
    """The gap before each new element, and the one after the last. One hole is like another."""
    gaps = list(gaps)
    shapes = ([e.text[:1] if e.is_hole else e.text for e in side] for side in (old, new))
    blocks = SequenceMatcher(None, next(shapes), next(shapes), autojunk=False).get_matching_blocks()
    kept = [(a + n, b + n) for a, b, size in blocks for n in range(size)]
    for (a, b), (next_a, next_b) in pairwise([(-1, -1), *kept, (len(old), len(new))]):
        theirs = old_gaps[a + 1 : next_a + 1]
        if next_a - a == next_b - b:
            for number, gap in enumerate(theirs, b + 1):
                is_inner = 0 < number < len(new)
                if is_inner and new[number].gap == old[number - b + a].gap:
                    gaps[number] = gap
                elif _is_comment(gap) or "\n" in gap:
                    gaps[number] = gaps[number].rstrip() * _is_comment(gaps[number]) + gap
        elif comments := "".join(filter(_is_comment, theirs)):
            gaps[next_b] = comments.lstrip() if next_b == 0 else comments
        elif "\n" in theirs[-1] and next_b > 0:
            gaps[next_b] = theirs[-1]
        elif "\n" in theirs[0] and b + 1 < len(new) and b >= 0:
            gaps[b + 1] = theirs[0]
    return gaps


def _is_comment(gap: str) -> bool:
    return "/" in gap


def _with_its_space(text: str, span: Span, taken: int) -> Span:
    """A deletion takes its line along if that is left blank, or else the spaces on one side."""
    start = line_start(text, span.start)
    rest = _REST_OF_LINE.match(text, span.end)
    is_continued = text.endswith(("\\\n", "\\\r\n"), 0, start)
    is_alone = start >= taken and not text[start : span.start].strip(" \t")
    if rest and is_alone and bool(rest[1]) == is_continued:
        return span._replace(start=start, end=rest.end())
    before = text[max(start, taken) : span.start]
    spaces = _SPACES.match(text, span.end)
    if rest or (before.strip() and not text[span.end : span.end + 1].isspace()):
        return span._replace(start=span.start - len(before) + len(before.rstrip(" \t")))
    is_apart = not before or before[-1] in " \t(<[{"
    return span._replace(end=spaces.end()) if spaces and is_apart else span
