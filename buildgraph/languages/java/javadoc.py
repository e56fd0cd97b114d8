"""The classes that Javadoc's tags refer to."""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.languages.java.unit import Context, Name

_TAG = re.compile(
    r"(?:\{@(?:link|linkplain|value)|@(?:see|throws|exception))\s[\s*/]*"
    r"(?P<class>[\w$.]*)(?:#(?P<member>[\w$]+)(?:\((?P<parameters>[^(){}]*)\))?)?"
)
_PARAMETER = re.compile(r"(?:^|,)[\s*]*([\w$]+(?:\.[\w$]+)*)")
_WORD = re.compile(r"[\w$]+")


def references(text: str, start: int, end: int, scope: int) -> Iterator[Name]:
    """The member after a `#` is the last part of its name."""

    def name(first: int, last: int) -> Iterator[Name]:
        if words := list(_WORD.finditer(text, first, last)):
            parts, starts = tuple(x[0] for x in words), tuple(x.start() for x in words)
            yield Name(parts, starts, Context.JAVADOC, scope)

    for tag in _TAG.finditer(text, start, end) if text.startswith(("/**", "///"), start) else ():
        yield from name(tag.start("class"), max(tag.end("class"), tag.end("member")))
        for each in _PARAMETER.finditer(tag["parameters"] or ""):
            yield from name(*(tag.start("parameters") + offset for offset in each.span(1)))
