"""Names as they are written among the tokens, and the declarations that they can mean."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from heapq import heappop, heappush
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.languages.c.source import Source

if TYPE_CHECKING:
    from buildgraph.languages.c.outline import Declaration
    from buildgraph.languages.c.pieces import Scope

is_identifier = re.compile(r"(?!\d)\w+").fullmatch

KEYWORDS_BEFORE_EXPRESSIONS = frozenset(
    """return else do case throw new delete co_return co_await co_yield sizeof and or not if while
    for switch""".split()  # noqa: SIM905
)
_KEYWORDS_BEFORE_NAMES = KEYWORDS_BEFORE_EXPRESSIONS | frozenset(
    """using namespace typename class struct enum union const volatile static inline constexpr
    extern friend virtual explicit typedef public private protected mutable operator void bool char
    short int long float double auto unsigned signed""".split()  # noqa: SIM905
)
_LONGEST_TEMPLATE = 500


class QualifiedName(NamedTuple):
    scope: Scope
    name: str
    is_absolute: bool = False

    @classmethod
    def parse(cls, text: str) -> QualifiedName:
        """Raises ValueError, with the cause."""
        *scope, name = (part.strip() for part in text.strip().removeprefix("::").split("::"))
        if not all(map(is_identifier, (*scope, name))):
            raise ValueError(f"'{text}' is not a name such as 'name' or 'scope::name'")
        return cls(tuple(scope), name, text.strip().startswith("::"))

    def __str__(self) -> str:
        return "::" * self.is_absolute + "::".join((*self.scope, self.name))


class Written(NamedTuple):
    """A name in the source, with the qualifiers before it."""

    parts: list[int]
    """The index of each qualifier's token, and last of the name's."""
    qualifier: Scope
    is_absolute: bool
    is_member: bool
    """Whether it follows `.` or `->`."""
    is_dependent: bool
    """Whether a qualifier has template arguments or is computed, as by `decltype`."""


def written_at(source: Source, index: int) -> Written:
    parts = [index]
    is_absolute = is_dependent = False
    before = index - 1 - (source.word(index - 1) in ("~", "template"))
    while source.word(before) == "::":
        last = before - 1
        if source.word(last) == ">" and (opener := template_opener(source, last)) is not None:
            last, is_dependent = opener - 1, True
        elif (
            source.word(last) == ")" and source.word(source.partners.get(last, 0) - 1) == "decltype"
        ):
            last, is_dependent = source.partners[last] - 1, True
        elif not _qualifies(source, last):
            is_absolute = True
            break
        parts.insert(0, last)
        before = last - 1 - (source.word(last - 1) == "template")
    is_member = source.word(before) in (".", "->") and source.word(parts[-1] + 1) != "::"
    is_member &= source.word(index - 1) != "~" and not _is_return_type(source, before)
    qualifier = tuple(source.words[part] for part in parts[:-1])
    return Written(parts, qualifier, is_absolute, is_member, is_dependent)


def _qualifies(source: Source, index: int) -> bool:
    """Tells `a::b` from `return ::b`, and from `Type ::b` by the space on one side only."""
    if not source.is_name(index) or source.words[index] in _KEYWORDS_BEFORE_NAMES:
        return False
    name, colons, following = source.tokens[index : index + 3]
    return name.end == colons.start or colons.end != following.start


def _is_return_type(source: Source, arrow: int) -> bool:
    """`auto f() -> T` is by custom written with spaces, and `f()->member` without."""
    if source.word(arrow) != "->" or source.word(arrow - 1) not in (")", "const", "noexcept"):
        return False
    return source.tokens[arrow].end < source.tokens[arrow + 1].start


def template_opener(source: Source, closer: int) -> int | None:
    """The `<` of a `>` that closes template arguments; None if it is a comparison."""
    opener = _angle_partner(source, closer, -1)
    return opener if opener is not None and _is_template(source, opener, closer) else None


def template_closer(source: Source, opener: int) -> int | None:
    closer = _angle_partner(source, opener, 1)
    return closer if closer is not None and _is_template(source, opener, closer) else None


def _angle_partner(source: Source, start: int, step: int) -> int | None:
    depth, index = 0, start
    for _ in range(_LONGEST_TEMPLATE):
        word = source.word(index)
        depth += step * ((word == "<") - (word == ">"))
        if not depth:
            return index
        if word in ("(", ")", "[", "]", "{", "}"):
            if (source.partners.get(index, index) - index) * step <= 0:
                return None
            index = source.partners[index]
        elif word in ("", ";", "||", "?") or (word == "&&" and source.is_name(index + 1)):
            return None
        index += step
    return None


def _is_template(source: Source, opener: int, closer: int) -> bool:
    """Only types could tell for certain. `a < b, c > d` and `a<b, c>d` are taken to compare."""
    if not source.is_name(opener - 1):
        return False
    tokens = source.tokens
    if source.word(closer + 1) == "::":
        return (
            tokens[opener - 1].end == tokens[opener].start
            or not source.is_name(closer + 2)
            or (tokens[closer].end == tokens[closer + 1].start)
        )
    operand_follows = re.match(r"\w", source.word(closer + 1))
    touches_operand = operand_follows and tokens[closer].end == tokens[closer + 1].start
    return tokens[opener - 1].end == tokens[opener].start and not touches_operand


def declaration_at(source: Source, index: int) -> Declaration | None:
    if source.is_pasted(index):
        return None
    return source.outline_at(index).declaration_at(source.tokens[index].start)


class FileDeclarations:
    """Those of one name in one file."""

    def __init__(self, source: Source, name: str) -> None:
        self._source = source
        found = ((index, declaration_at(source, index)) for index in source.occurrences(name))
        self.by_token = {index: declaration for index, declaration in found if declaration}

    def binding(self, index: int) -> int | None:
        """The token of the innermost declaration that is in sight from a token."""
        if index in self.by_token:
            return index
        offsets, tokens = self._innermost
        return tokens[bisect_right(offsets, self._source.tokens[index].start)]

    @cached_property
    def _innermost(self) -> tuple[list[int], list[int | None]]:
        """The offsets at which the binding may change, and the bindings before and after each."""
        waiting = sorted(((x.visible.start, t) for t, x in self.by_token.items()), reverse=True)
        ranges = (each.visible for each in self.by_token.values())
        offsets = sorted({offset for each in ranges for offset in (each.start, each.stop)})
        in_sight: list[tuple[int, int]] = []
        tokens: list[int | None] = [None]
        for offset in offsets:
            while waiting and waiting[-1][0] <= offset:
                token = waiting.pop()[1]
                heappush(in_sight, (len(self.by_token[token].visible), token))
            while in_sight and offset not in self.by_token[in_sight[0][1]].visible:
                heappop(in_sight)
            tokens.append(in_sight[0][1] if in_sight else None)
        return offsets, tokens
