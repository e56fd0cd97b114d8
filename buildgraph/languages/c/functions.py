"""Finds the functions whose names fit a pattern, in ordinary code and in the bodies of macros."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.languages.c.source import Source
from buildgraph.text.text_proposal import TextProposal

if TYPE_CHECKING:
    from buildgraph.languages.c.outline import Function

CONSTRUCTOR = "$CLASS"

_KEYWORDS_BEFORE_BRACKETS = frozenset(
    {"decltype", "noexcept", "if", "for", "while", "switch", "catch", "constexpr"}
)
_is_part = re.compile(r"[\w*?]+").fullmatch
_is_last_part = re.compile(r"~?(?:[\w*?]+|\$CLASS)|operator\b.+").fullmatch


class FunctionPattern(NamedTuple):
    """The end of a qualified name, such as `*Workload::Execute`. A wildcard stays in its part."""

    parts: list[str]
    is_absolute: bool

    @classmethod
    def parse(cls, text: str) -> FunctionPattern:
        """Raises ValueError, with the cause."""
        parts = text.strip().removeprefix("::").split("::")
        if not all(map(_is_part, parts[:-1])) or not _is_last_part(parts[-1]):
            raise ValueError(
                f"'{text}' is no pattern of function names: write one such as 'Run',"
                f" '*Workload::Execute' or '*Workload::{CONSTRUCTOR}', without parameters"
            )
        return cls(parts, text.strip().startswith("::"))

    @property
    def clues(self) -> list[str]:
        """Text that a file must hold for its function to match."""
        return re.findall(r"\w+", " ".join(self.parts).replace(CONSTRUCTOR, ""))

    def matches(self, function: Function) -> bool:
        names = (*function.scope, function.name)
        if len(names) < len(self.parts) or (self.is_absolute and len(names) > len(self.parts)):
            return False
        *scopes, last = self.parts
        if CONSTRUCTOR in last and not function.class_name:
            return False
        parts = (*scopes, last.replace(CONSTRUCTOR, function.class_name))
        return all(map(_fits, parts, names[-len(parts) :]))


def _fits(part: str, name: str) -> bool:
    if re.match(r"operator\b", part):
        return "".join(part.split()) == "".join(name.split())
    wildcards = re.sub(r"\*+", r"\\w*", part.replace("?", r"\w"))
    return part == "*" or bool(re.fullmatch(wildcards, name))


def matching_functions(
    source: Source, patterns: list[FunctionPattern], proposal: TextProposal
) -> Iterator[Function]:
    """A function that fits by its own name, in code that does not parse, is listed instead."""
    patterns = [pattern for pattern in patterns if source.may_hold(*pattern.clues)]
    if not patterns:
        return
    with_braces = (
        n for n, m in source.macros.items() if any(source.words[i] == "{" for i in m.body)
    )
    in_bodies = bytearray(len(source.text))
    for directive in (0, *with_braces):
        for function in source.outline(directive).functions():
            in_bodies[function.offset : function.end] = b"\1" * (function.end - function.offset)
            if any(pattern.matches(function) for pattern in patterns):
                yield function
    lasts = [pattern.parts[-1] for pattern in patterns if CONSTRUCTOR not in pattern.parts[-1]]
    for index in _definition_heads(source):
        fits = any(_fits(last, source.words[index]) for last in lasts)
        if fits and not in_bodies[source.tokens[index].start]:
            proposal.leave(source.span(index), "may be a matching function, but does not parse")


def _definition_heads(source: Source) -> Iterator[int]:
    """The names in each `name(...) {` and `name(...) const`."""
    for index in source.occurrences("("):
        following = source.word(source.partners.get(index, -2) + 1)
        is_keyword = source.word(index - 1) in _KEYWORDS_BEFORE_BRACKETS
        is_head = following in ("{", "const") and source.is_name(index - 1) and not is_keyword
        if is_head and not source.tokens[index].directive:
            yield index - 1
