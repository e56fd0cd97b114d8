"""The lexer's fast path: runs of text so plain that one regular expression reads them.

Most of a BUILD file is `name = "string",` and `name = ["string", ...],`. Handing the parser one
token for a whole list, or a whole run of such arguments, spares it most of its work.
"""

from __future__ import annotations

import re
from collections.abc import Container

from buildgraph.starlark import syntax

_GAP = r"(?:[ \t\r\n]++|\#[^\n]*+)*+"
_STRING = r'"[ !\#-\[\]-~]*+"'
_LIST = rf"\[{_GAP}(?:{_STRING}{_GAP}(?:,{_GAP}|(?=\])))++\]"
_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"

_match_list = re.compile(_LIST).match
_match_argument = re.compile(
    rf"{_GAP}({_NAME})[ ]*+=[ ]*+(?:({_STRING})|({_LIST})|({_NAME})){_GAP}(?:,|(?=\)))"
).match
_strings_and_comments = re.compile(r'"[^"]*"|\#[^\n]*').findall
_new = tuple.__new__  # Twice as fast as a NamedTuple's own constructor.


def plain_list(text: str, position: int) -> syntax.PlainList | None:
    found = _match_list(text, position)
    return syntax.PlainList(position, found.end(), _strings(found[0])) if found else None


def plain_arguments(
    text: str, position: int, keywords: Container[str]
) -> tuple[list[syntax.Argument], int]:
    """The plain arguments that start here, and where they end, after their last comma if any."""
    arguments = []
    while found := _match_argument(text, position):
        name, string, strings, variable = found.groups()
        value: syntax.Expression
        if name in keywords or variable in keywords:
            break
        if string:
            start, end = found.span(2)
            value = _new(syntax.String, (start, end, string[1:-1]))
        elif strings:
            start, end = found.span(3)
            value = _new(syntax.PlainList, (start, end, _strings(strings)))
        else:
            start, end = found.span(4)
            value = _new(syntax.Name, (start, end, variable))
        arguments.append(_new(syntax.Argument, (found.start(1), end, name, value)))
        position = found.end()
    return arguments, position


def _strings(list_text: str) -> list[str]:
    if "#" not in list_text:
        return list_text.split('"')[1::2]
    return [found[1:-1] for found in _strings_and_comments(list_text) if found[0] == '"']
