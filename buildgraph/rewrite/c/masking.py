"""Turns source into the plain C++ that tree-sitter can parse, with every offset kept.

Comments, directives and the contents of strings become spaces. So do the macros that only annotate
a declaration, which a parser cannot tell from types. All branches of an `#if` stay, one after the
other, unless they each open or close the same bracket: then only the first does.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from buildgraph.rewrite.c.source import CLOSERS, OPENERS, Macro, Source
from buildgraph.rewrite.c.tokens import Kind, Token

_is_macro = re.compile(r"_*[A-Z][A-Z0-9]*_[A-Z0-9_]*|[A-Z]{4,}").fullmatch
_is_attribute = re.compile(
    r"alignas|__attribute__|__declspec|__(?:device|host|global|forceinline)__"
    r"|\w*_(?:[nN]onnull|[nN]ullable|nullability_unknown)"
).fullmatch
_ASSEMBLY = frozenset({"asm", "__asm", "__asm__"})
_STATEMENT_ENDS = frozenset({"", ";", "{", "}"})
_AFTER_PARAMETERS = frozenset({")", "const", "noexcept", "override", "final"})
_SPECIFIERS = frozenset(
    """static inline extern virtual explicit constexpr const volatile friend typedef return new
    else case throw operator using namespace struct class union enum typename public private
    protected goto unsigned signed long short""".split()  # noqa: SIM905
)


def masked_code(source: Source) -> str:
    return _laid_out(source, list(_parsed_branches(source)), 0)


def masked_macro(source: Source, macro: Macro | None) -> tuple[str, int]:
    """A macro's body, in which `a ## b` is one name, and the offset at which it starts."""
    if macro is None or not macro.body:
        return "", 0
    start = source.tokens[macro.body.start].start
    masked = _laid_out(source, macro.body, start)
    return re.sub(r"(?<!\s)\s*## *|#", lambda found: "_" * len(found[0]), masked), start


def _parsed_branches(source: Source) -> Iterator[int]:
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
    return iter(kept)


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
    tokens = [source.tokens[index] for index in indices]
    numbers = {index: number for number, index in enumerate(indices)}
    kept: list[Token] = []
    number = 0
    while number < len(tokens):
        token, end = tokens[number], number + 1
        is_macro = token.kind is Kind.NAME and _is_macro(token.text)
        is_foreign = token.kind is Kind.NAME and (
            token.text in _ASSEMBLY or _is_attribute(token.text)
        )
        if is_macro and kept and kept[-1].text in ("if", "while"):  # As in `if UNLIKELY(x)`.
            number = end
            continue
        if token.text == "[" and _is_double_bracket(source, indices[number]):
            number = numbers.get(source.partners[indices[number]], number) + 1
            continue
        while token.text in _ASSEMBLY and end < len(tokens) and tokens[end].kind is Kind.NAME:
            end += 1
        if (is_macro or is_foreign) and end < len(tokens) and tokens[end].text == "(":
            end = numbers.get(source.partners.get(indices[end], -1), number) + 1
        if is_foreign or (
            is_macro and _annotates(source, kept[-2:], tokens[number : end + 2], end - number)
        ):
            number = end
        else:
            kept.append(token)
            number += 1
    return kept


def _is_double_bracket(source: Source, index: int) -> bool:
    """Whether `[[attribute]]` starts here."""
    inner = source.partners.get(index + 1) if source.word(index + 1) == "[" else None
    return inner is not None and source.partners.get(index) == inner + 1


def _annotates(source: Source, previous: list[Token], tokens: list[Token], length: int) -> bool:
    """Whether the first so many tokens, a macro and its arguments, are best left out."""
    following = tokens[length:]
    *_, earlier, before = "", "", *(token.text for token in previous)
    after, later, *_ = *(token.text for token in following), "", ""
    name_follows = after.isidentifier()
    if before in ("class", "struct", "union", "enum"):
        return name_follows and after != "final"
    if (earlier if before in ("&", "&&") else before) in _AFTER_PARAMETERS and after in (
        "{",
        ";",
        ":",
        "=",
        "->",
    ):
        return True
    follows_declarator = _is_plain(before) and (_is_plain(earlier) or earlier in ("*", "&", "&&"))
    if after in (",", ")", "=", ";") and (
        follows_declarator or (earlier == ">" and _is_plain(before) and after in ",)")
    ):
        return True
    if name_follows and (length > 1 or _is_plain(before) or before in ("*", "&", ")")):
        return True
    ends_line = not following or "\n" in source.text[tokens[length - 1].end : following[0].start]
    if before in _STATEMENT_ENDS and ends_line:
        return name_follows or after in ("}", "", "[")
    # `MACRO int f(` and `MACRO T* f(`, but not `TYPE name(`, `TYPE name,` or `TYPE name;`.
    return name_follows and (later.isidentifier() or later in ("*", "&", "&&", "::", "<"))


def _is_plain(text: str) -> bool:
    """Whether it can be the name of a type or of a variable."""
    return text.isidentifier() and text not in _SPECIFIERS
