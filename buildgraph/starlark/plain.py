"""The lexer's fast path: runs of text so plain that regular expressions read them.

Most of a BUILD file is calls whose arguments are sums of strings, lists of strings, names, numbers
and `select()`s of those. Handing the parser one token for a whole list, a run of such arguments or
a run of such calls spares it most of its work. Nothing here reports an error: at the first text
that is not plain, the lexer goes on in the ordinary way.

With `coarse`, a list is a `PlainList` and a call a `PlainCall`, whose strings have no nodes.
"""

from __future__ import annotations

import re
from typing import Any

from buildgraph.starlark import syntax
from buildgraph.starlark.keywords import KEYWORDS
from buildgraph.starlark.tree_builder import MalformedError, load_statement
from buildgraph.tuples import new_tuple

_GAP = r"[ \t\r\n]*+(?>\#[^\n]*+[ \t\r\n]*+)*+"
_STRING = r'"[ !\#-\[\]-~]*+"'
_LIST = rf"\[{_GAP}(?>{_STRING}{_GAP}(?:,{_GAP}|(?=\])))*+\]"
_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_NUMBER = r"0|[1-9][0-9]{0,8}+"
_VALUE = rf"(?:(?P<string>{_STRING})|(?P<list>{_LIST})|(?P<name>{_NAME})|(?P<int>{_NUMBER}))"
_TERM = _GAP + _VALUE
_LINE_END = r"(?>[ \t\r]*+(?:\#[^\n]*+)?\n)++"
_END = rf"{_GAP}(?P<end>,|(?=[)}}]))?"

_match_list = re.compile(_LIST).match
_match_term = re.compile(_TERM + _END).match
_match_argument = re.compile(rf"{_GAP}(?:(?P<keyword>{_NAME})[ ]*+=(?!=))?{_TERM}{_END}").match
_match_key = re.compile(rf"{_GAP}({_STRING})[ ]*+:").match
_match_dict_end = re.compile(rf"{_GAP}(?P<brace>\}})\){_END}").match
_match_statement = re.compile(rf"({_NAME})(?:\(|[ ]*+=[ ]*+{_VALUE})").match
_match_line_end = re.compile(_LINE_END).match
_match_call_end = re.compile(rf"{_GAP}(\)){_LINE_END}").match
_STRING_OR_COMMENT = re.compile(r'"[^"]*"|\#[^\n]*')


def plain_start(text: str, coarse: bool) -> tuple[list[syntax.Statement], int]:
    """The plain statements that open a file, and where they end."""
    blank = _match_line_end(text)
    return plain_statements(text, blank.end() if blank else 0, coarse)


def plain_list(text: str, position: int, coarse: bool) -> syntax.Expression | None:
    found = _match_list(text, position)
    return _list(text, position, found.end(), coarse) if found else None


def plain_statements(text: str, position: int, coarse: bool) -> tuple[list[syntax.Statement], int]:
    """The calls, loads and assignments that start here, at the left margin, and where they end."""
    statements: list[syntax.Statement] = []
    statement: Any
    while found := _match_statement(text, position):
        name = new_tuple(syntax.Name, (position, found.end(1), found[1]))
        if found.lastgroup:
            value = _term(found, coarse)
            closing = _match_line_end(text, found.end())
            statement = value and syntax.Assignment(position, value.end, name, "", value)
        else:
            named: Any = {} if coarse and found[1] != "load" else None
            arguments, after = plain_arguments(text, found.end(), coarse, named)
            closing = _match_call_end(text, after)
            statement = closing and _call(name, arguments, named, closing.end(1))
        if not (statement and closing) or (
            found[1] in KEYWORDS and type(statement) is not syntax.Load
        ):
            break
        statements.append(statement)
        position = closing.end()
    return statements, position


def _call(function: syntax.Name, arguments: list[syntax.Argument], named: Any, end: int) -> Any:
    start = function[0]
    if named is not None:
        return new_tuple(syntax.PlainCall, (start, end, function, arguments, named))
    if function.name != "load":
        call = new_tuple(syntax.Call, (start, end, function, arguments))
        return new_tuple(syntax.ExpressionStatement, (start, end, call))
    try:
        return load_statement(function, arguments, end)
    except MalformedError:
        return None


def plain_arguments(
    text: str, position: int, coarse: bool, named: dict[str, Any] | None = None
) -> tuple[list[syntax.Argument], int]:
    """The plain arguments that start here, and where they end, after their last comma if any.

    `named` is filled as a `PlainCall` has it.
    """
    arguments = []
    value: Any
    while found := _match_argument(text, position):
        keyword, string, strings, _, _, end = found.groups()
        if keyword in KEYWORDS or (named and (not keyword or keyword in named)):
            break
        if keyword and named is not None:
            if end is not None and (string or strings):
                named[keyword] = string[1:-1] if string else _strings(strings)
                position = found.end()
                continue
            named[keyword] = ""
        value = _term(found, coarse)
        after = found.end()
        if end is None and value:
            value, after = _sum(text, value, after, coarse)
        if value is None:
            break
        start = found.start(1) if keyword else value[0]
        arguments.append(new_tuple(syntax.Argument, (start, value[1], keyword or "", value)))
        position = after
    return arguments, position


def _term(found: re.Match[str], coarse: bool) -> Any:
    if string := found["string"]:
        return new_tuple(syntax.String, (*found.span("string"), string[1:-1]))
    if found.start("list") >= 0:
        return _list(found.string, *found.span("list"), coarse)
    if number := found["int"]:
        return new_tuple(syntax.Number, (*found.span("int"), int(number)))
    name = found["name"]
    return None if name in KEYWORDS else new_tuple(syntax.Name, (*found.span("name"), name))


def _list(text: str, start: int, end: int, coarse: bool) -> syntax.Expression:
    if not coarse:
        items = [
            new_tuple(syntax.String, (*found.span(), string[1:-1]))
            for found in _STRING_OR_COMMENT.finditer(text, start, end)
            if (string := found[0])[0] == '"'
        ]
        return new_tuple(syntax.List, (start, end, items))
    if not (values := _strings(text[start:end])):
        return syntax.List(start, end, [])
    return new_tuple(syntax.PlainList, (start, end, values))


def _strings(listed: str) -> list[str]:
    if "#" in listed:
        return [found[1:-1] for found in _STRING_OR_COMMENT.findall(listed) if found[0] == '"']
    return listed.split('"')[1::2]


def _sum(text: str, term: Any, position: int, coarse: bool) -> tuple[Any, int]:
    """The rest of an argument whose first term is read and does not end it; None if not plain."""
    terms = [term]
    found: re.Match[str] | None = None
    while not (found and found["end"] is not None):
        if type(terms[-1]) is syntax.Name and text.startswith("({", position):
            terms[-1], found = _call_with_dict(text, terms[-1], position + 1, coarse)
        elif text.startswith("+", position) and (found := _match_term(text, position + 1)):
            terms.append(_term(found, coarse))
        else:
            return None, position
        if not (found and terms[-1]):
            return None, position
        position = found.end()
    if len(terms) == 1:
        return terms[0], position
    return syntax.Operation(terms[0].start, terms[-1].end, terms, ["+"] * len(terms[1:])), position


def _call_with_dict(text: str, function: syntax.Name, start: int, coarse: bool) -> tuple[Any, Any]:
    entries, position = [], start + 1
    while key := _match_key(text, position):
        found = _match_term(text, key.end())
        if not found or found["end"] is None or not (value := _term(found, coarse)):
            return None, None
        string = new_tuple(syntax.String, (*key.span(1), key[1][1:-1]))
        entries.append(new_tuple(syntax.Entry, (string[0], value[1], string, value)))
        position = found.end()
    if not (closing := _match_dict_end(text, position)):
        return None, None
    end = closing.end("brace")
    argument = syntax.Argument(start, end, "", syntax.Dict(start, end, entries))
    return syntax.Call(function.start, end + 1, function, [argument]), closing
