"""Where a string was written.

Ordinary evaluation uses plain strings, and knows no origins. In a traced evaluation every string
is a `Traced`: a `str` that also remembers the expression that made it. Variables, loads,
arguments and defaults pass the same object along, so a string still knows its origin when it
reaches a rule, and no operation of the language has to know about tracing.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from buildgraph.diagnostics import Span


class Origin(NamedTuple):
    span: Span
    """The literal, or the operation or call that computed the string."""
    literal: bool
    parts: tuple[Traced, ...] = ()
    """The strings that it was computed from."""
    uses: tuple[Span, ...] = ()
    """Other expressions that then gave it as a list entry, dict key, dict value or argument,
    earliest first: the `NAME` of `deps = [NAME]`, or the `Label(...)` around a literal."""


class Traced(str):
    __slots__ = ("origin",)
    origin: Origin


def traced(text: str, origin: Origin) -> Traced:
    result = Traced(text)
    result.origin = origin
    return result


def origin_of(text: object) -> Origin | None:
    return text.origin if type(text) is Traced else None


def with_origin_of(source: object, text: str) -> str:
    """`text`, as another spelling of `source`."""
    return traced(text, source.origin) if type(source) is Traced else text


def ancestry(string: str) -> Iterator[Traced]:
    """The string, and all that it was computed from."""
    pending, seen = [string], set()
    while pending:
        current = pending.pop()
        if type(current) is Traced and id(current) not in seen:
            seen.add(id(current))
            yield current
            pending += reversed(current.origin.parts)


def literals_of(string: str) -> list[Traced]:
    """The literals among those."""
    return [each for each in ancestry(string) if each.origin.literal]
