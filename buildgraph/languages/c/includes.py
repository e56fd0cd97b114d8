"""Finds the `#include` lines of a file, and none that is only in a comment or a string.

One regular expression, made of the tokenizer's own patterns, takes a line at a time.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.languages.c.tokens import (
    COMMENT,
    HEADER,
    INCLUDE_DIRECTIVES,
    NAME,
    NUMBER,
    STRING,
    Joined,
    Kind,
    tokenize,
)
from buildgraph.tuples import new_tuple

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu", ".m", ".mm", ".S")
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".cuh")
_TEXTUAL = (".inc", ".inl", ".ipp", ".tcc", ".tpp", ".def")
_PREPROCESSED = _SOURCES + _HEADERS + _TEXTUAL
_GAP = rf"(?>[ \t\f\v]++|{COMMENT})*+"
_INCLUDE = rf"(?:{'|'.join(sorted(INCLUDE_DIRECTIVES))}){_GAP}(?P<header>{HEADER})"
_PROBE = rf"__has_include\w*+{_GAP}\({_GAP}(?:{HEADER})"
_LINE = re.compile(
    rf"(?>[ \t\f\v\r\n]++|{COMMENT})*+"
    rf"(?P<line>(?:#(?!#){_GAP}(?=(?P<name>\w*+))(?:{_INCLUDE})?)?"
    rf"(?>{_PROBE}|{COMMENT}|{STRING}|{NUMBER}|{NAME}|[^\r\n])*+(?P<end>\r\n?|\n|\Z))"
)
"""The next line that has a token, or else the text's end. Only a directive has a `name`."""
_MAY_BE_INCLUDE = re.compile(r"#[ \t\f\v]*+(?:include|import|/\*)")
_words = re.compile(rf"{COMMENT}|({NAME}|\S)").findall
_GUARD_TEST = re.compile(r"# (?:ifndef|if ! defined(?: \()?) (\S+)(?: \))?")


def is_c_source(path: str) -> bool:
    """Whether the name is that of a file which goes through the C preprocessor."""
    return path.endswith(_PREPROCESSED)


def is_header(path: str) -> bool:
    """Whether a file that goes through the preprocessor is meant to be included."""
    return not path.endswith(_SOURCES)


class Include(NamedTuple):
    header: str
    angled: bool
    span: Span
    """The header's name with its quotes or angle brackets."""
    line: Span
    """The whole line, with its comment and its line end."""
    branch: tuple[int, ...]
    """The `#if` branches around it, outermost first. An include guard is not one."""
    section: int
    """Grows with each definition or piece of code, any of which may need an earlier include."""
    after_code: bool

    def names(self, header: str) -> bool:
        """Whether it spells `header`, outright or from the folder of its own file."""
        if self.header == header:
            return True
        if not header.endswith(self.header.rpartition("/")[2]):
            return False
        beside = posixpath.join(posixpath.dirname(self.span.path), self.header)
        return not self.angled and posixpath.normpath(beside) == header


def scan_includes(path: str, text: str) -> list[Include]:
    """Every include with a literal name, in all `#if` branches. Reads no further than the last."""
    joined = Joined(text)
    last = max(map(re.Match.start, _MAY_BE_INCLUDE.finditer(joined.text)), default=-1)
    guard = _last_of_guard(joined.text)
    includes: list[Include] = []
    branch: tuple[int, ...] = ()
    section, after_code, is_code = 0, False, False
    for line in _LINE.finditer(joined.text, guard.end() if guard else 0):
        if line.start() > last:
            break
        name, header = line.group("name", "header")
        was_code, is_code = is_code, name is None
        if is_code:
            section, after_code = section + (not was_code), True
        elif header:
            named, (start, end) = line.span("header"), line.span("line")
            if joined.cuts:
                named, start = joined.original(*named), joined.original(start, end)[0]
                end = joined.original(*line.span("end"))[1]
            span = new_tuple(Span, (path, *named))
            whole = new_tuple(Span, (path, _before_indent(text, start), end))
            fields = header[1:-1], header[0] == "<", span, whole, branch, section, after_code
            includes.append(new_tuple(Include, fields))
        elif name in ("if", "ifdef", "ifndef"):
            branch = (*branch, line.end())
        elif name.startswith("el"):
            branch = (*branch[:-1], line.end())
        elif name == "endif":
            branch = branch[:-1]
        else:
            section += 1
    return includes


def tested_includes(path: str, text: str) -> Iterator[Include]:
    """The header of each `__has_include`."""
    joined = Joined(text)
    for line in _LINE.finditer(joined.text) if "__has_include" in joined.text else ():
        tokens = tokenize(line["line"]) if "__has_include" in line["line"] else ()
        for before, token in pairwise(x for x in tokens if x.kind is not Kind.COMMENT):
            if token.kind is Kind.HEADER and before.text == "(":
                start = line.start("line")
                span = Span(path, *joined.original(start + token.start, start + token.end))
                yield Include(token.text[1:-1], token.text[0] == "<", span, span, (), 0, False)


def include_guard(text: str) -> int | None:
    """Where the `#pragma once` and the `#ifndef X`, `#define X` that open the file end."""
    joined = Joined(text)
    line = _last_of_guard(joined.text)
    return joined.original(*line.span("end"))[1] if line else None


def _last_of_guard(joined: str) -> re.Match[str] | None:
    last, macro, has_pair = None, "", False
    for line in _LINE.finditer(joined):
        if line["name"] not in ("pragma", "ifndef", "if", "define"):
            break
        words = " ".join(filter(None, _words(line["line"])))
        if macro and words in (f"# define {macro}", f"# define {macro} 1"):
            if _closes_at_once(joined, line.end()):
                break
            last, macro, has_pair = line, "", True
        elif not macro and words == "# pragma once":
            last = line
        elif not macro and not has_pair and (test := _GUARD_TEST.fullmatch(words)):
            macro = test[1]
        else:
            break
    return last


def _closes_at_once(joined: str, offset: int) -> bool:
    """Tells a default, as in `#ifndef _GNU_SOURCE`, from a guard: `#endif` or `#else` is next."""
    following = _LINE.match(joined, offset)
    return bool(following and (following["name"] or "").startswith(("endif", "el")))


def _before_indent(text: str, offset: int) -> int:
    while offset and text[offset - 1] in " \t":
        offset -= 1
    return offset
