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

_is_macro = re.compile(
    r"_*[A-Z][A-Z0-9]*_[A-Z0-9_]*|[A-Z]{4,}|__(?:device|host|global)__"
).fullmatch
_is_pointer_annotation = re.compile(
    r"\w*(?:_nonnull|_nullable|_nullability_unknown)", re.I
).fullmatch
_STATEMENT_ENDS = frozenset({"", ";", "{", "}"})
_AFTER_PARAMETERS = frozenset({")", "const", "noexcept", "override", "final"})
_SPECIFIERS = frozenset(
    """static inline extern virtual explicit constexpr const volatile friend typedef return new
    else case throw operator using namespace struct class union enum typename public private
    protected define goto""".split()  # noqa: SIM905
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


def _without_annotations(source: Source, indices: Sequence[int]) -> Iterator[Token]:
    tokens = [source.tokens[index] for index in indices]
    position = {index: number for number, index in enumerate(indices)}
    previous: Token | None = None
    number = 0
    while number < len(tokens):
        token = tokens[number]
        after = number + 1
        if token.kind is Kind.NAME and _is_macro(token.text):
            if after < len(tokens) and tokens[after].text == "(":
                after = position.get(source.partners.get(indices[after], -1), number) + 1
            following = tokens[after : after + 2]
            ends_line = (
                not following or "\n" in source.text[tokens[after - 1].end : following[0].start]
            )
            if _annotates(previous, following, ends_line, has_arguments=after > number + 1):
                number = after
                continue
        if not (previous and previous.text == "*" and _is_pointer_annotation(token.text)):
            yield (previous := token)
        number += 1


def _annotates(
    previous: Token | None, following: list[Token], ends_line: bool, *, has_arguments: bool
) -> bool:
    """Whether what looks like a macro, between these tokens, is best left out."""
    before = previous.text if previous else ""
    after, after_next, *_ = [*(token.text for token in following), "", ""]
    name_follows = bool(following) and following[0].kind is Kind.NAME
    after_type = previous is not None and previous.kind is Kind.NAME and before not in _SPECIFIERS
    if before in ("class", "struct", "union", "enum"):
        return name_follows and after != "final"
    if before in _AFTER_PARAMETERS and after in ("{", ";", ":", "=", "->"):
        return True
    if name_follows and (has_arguments or after_type or before in ("*", "&", ")")):
        return True
    if before in _STATEMENT_ENDS and ends_line:
        return name_follows or after in ("}", "", "[")
    # `MACRO int f(` and `MACRO T* f(`, but not `TYPE name(`, `TYPE name,` or `TYPE name;`.
    starts_type = len(following) > 1 and following[1].kind is Kind.NAME
    return name_follows and (starts_type or after_next in ("*", "&", "&&", "::", "<"))
