"""Turns source into the plain C++ that tree-sitter can parse, with every offset kept.

Comments, directives and the contents of strings become spaces. So do the macros that only annotate
a declaration, which a parser cannot tell from types. All branches of an `#if` stay, one after the
other, unless they each open or close the same bracket: then only the first does.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from buildgraph.languages.c.tokens import CLOSERS, OPENERS, Kind, Token

if TYPE_CHECKING:
    from buildgraph.languages.c.source import Macro, Source

_is_macro = re.compile(r"_*[A-Z][A-Z0-9]*_[A-Z0-9_]*|[A-Z]{4,}").fullmatch
_is_nullability = re.compile(r"\w*_(?:[nN]onnull|[nN]ullable|nullability_unknown)").fullmatch
_ATTRIBUTES = frozenset(
    {"alignas", "__attribute__", "__declspec", "__device__", "__host__", "__global__"}
)
_ASSEMBLY = frozenset({"asm", "__asm", "__asm__"})
_STATEMENT_ENDS = frozenset({"", ";", "{", "}"})
_QUALIFIERS = frozenset({"const", "noexcept", "override", "final"})
_HEAD_ENDS = frozenset({"{", ";", ":", "=", "->"})
_SPECIFIERS = frozenset(
    """static inline extern virtual explicit constexpr const volatile friend typedef return new
    else case throw operator using namespace struct class union enum typename public private
    protected goto unsigned signed long short""".split()  # noqa: SIM905
)


def masked_code(source: Source) -> str:
    return _laid_out(source, _parsed_branches(source), 0)


def masked_macro(source: Source, macro: Macro | None) -> tuple[str, int]:
    """A macro's body, in which `a ## b` is one name, and the offset at which it starts."""
    if macro is None or not macro.body:
        return "", 0
    start = source.tokens[macro.body.start].start
    masked = _laid_out(source, macro.body, start)
    return re.sub(r"(?<!\s)\s*## *|#", lambda found: "_" * len(found[0]), masked), start


def _parsed_branches(source: Source) -> list[int]:
    kept: list[int] = []
    branches: list[tuple[int, bool]] = []  # Where each open branch starts, and if it is the first.
    for index, token in enumerate(source.tokens):
        if not token.directive:
            kept.append(index)
        elif source.opens_directive(index):
            name = source.word(index + 1)
            if name.startswith(("el", "endif")) and branches:
                start, is_first = branches.pop()
                words = () if is_first else (source.words[each] for each in kept[start:])
                if sum((word in OPENERS) - (word in CLOSERS) for word in words):
                    del kept[start:]
            if name.startswith(("if", "el")):
                branches.append((len(kept), name.startswith("if")))
    return kept


def _laid_out(source: Source, indices: Sequence[int], offset: int) -> str:
    pieces: list[str] = []
    for token in _without_annotations(source, indices):
        width = token.end - token.start
        if token.kind is Kind.STRING:
            word = f'"{" " * (width - 2)}"'[:width] if width > 1 else " "
        elif token.text.isascii() and len(token.text) == width:
            word = token.text
        else:
            word = re.sub(r"[^!-~]", "_", token.text).ljust(width)
        pieces += " " * (token.start - offset), word
        offset = token.end
    return "".join(pieces)


def _without_annotations(source: Source, indices: Sequence[int]) -> list[Token]:
    code = _Code(source, indices)
    kept: list[Token] = []
    number = 0
    while number < len(indices):
        if length := code.annotation_at(number, [token.text for token in kept[-2:]]):
            number += length
        else:
            kept.append(code.tokens[number])
            number += 1
    return kept


class _Code:
    """Some of a file's tokens, numbered anew."""

    def __init__(self, source: Source, indices: Sequence[int]) -> None:
        self._text = source.text
        self.tokens = [source.tokens[index] for index in indices]
        numbers = {index: number for number, index in enumerate(indices)}
        partners = ((number, source.partners.get(index, -1)) for index, number in numbers.items())
        self._partners = {number: numbers[other] for number, other in partners if other in numbers}

    def _word(self, number: int) -> str:
        return self.tokens[number].text if number < len(self.tokens) else ""

    def _past_arguments(self, number: int) -> int:
        return self._partners.get(number, number - 1) + 1 if self._word(number) == "(" else number

    def annotation_at(self, start: int, previous: list[str]) -> int:
        """How many tokens from here on are best left out."""
        word, end = self.tokens[start].text, start + 1
        if word == "[" == self._word(end):
            closer = self._partners.get(start, start)
            return closer + 1 - start if self._partners.get(end) == closer - 1 > start else 0
        if word in _ASSEMBLY:
            while self._word(end).isidentifier():
                end += 1
        if word in _ASSEMBLY or word in _ATTRIBUTES:
            return self._past_arguments(end) - start
        if not _is_macro(word):
            return int(self._word(end).isidentifier() and bool(_is_nullability(word)))
        if previous[-1:] in (["if"], ["while"]):  # As in `if UNLIKELY(x)`.
            return 1
        end = self._past_arguments(end)
        return end - start if self._is_annotation(previous, start, end) else 0

    def _is_annotation(self, previous: list[str], start: int, end: int) -> bool:
        """Tells a macro that annotates, with any arguments, from a type or a name in capitals."""
        *_, earlier, before = "", "", *previous
        after, later = self._word(end), self._word(end + 1)
        name_follows = after.isidentifier() and after not in _QUALIFIERS - {"const"}
        has_arguments = end > start + 1
        if before in ("class", "struct", "union", "enum"):
            return name_follows
        if (earlier if before in ("&", "&&") else before) in (")", *_QUALIFIERS):
            if after in _HEAD_ENDS or after in _QUALIFIERS - {"const"}:
                return True  # `f() MACRO {`
        elif has_arguments and after in _QUALIFIERS:
            return False  # `NAME() const`
        if _is_plain(before) and after in (",", ")", "=", ";"):  # `Type name MACRO,`
            closes_type = earlier == ">" and after in (",", ")")
            return _is_plain(earlier) or earlier in ("*", "&", "&&") or closes_type
        if name_follows and (has_arguments or _is_plain(before) or before in ("*", "&", ")")):
            return True  # `Type MACRO name`
        if before in _STATEMENT_ENDS and self._ends_line(end - 1):
            return name_follows or after in ("}", "", "[")
        # `MACRO int f(` and `MACRO T* f(`, but not `TYPE name(`, `TYPE name,` or `TYPE name;`.
        return name_follows and (later.isidentifier() or later in ("*", "&", "&&", "::", "<"))

    def _ends_line(self, number: int) -> bool:
        token, *following = self.tokens[number : number + 2]
        return not following or "\n" in self._text[token.end : following[0].start]


def _is_plain(text: str) -> bool:
    """Whether it can be the name of a type or of a variable."""
    return text.isidentifier() and text not in _SPECIFIERS
