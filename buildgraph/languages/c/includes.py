"""Finds the `#include` lines of a file, and none that is only in a comment or a string."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.languages.c.tokens import INCLUDE_DIRECTIVES, PLAIN_INCLUDE, Kind, Token, tokenize
from buildgraph.tuples import new_tuple

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu", ".m", ".mm", ".S")
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".cuh")
_TEXTUAL = (".inc", ".inl", ".ipp", ".tcc", ".tpp", ".def")
_MAY_BE_INCLUDE = re.compile(r'i(?:nclude|mport)(?:_next)?[ \t]*+(?:["<\\]|/\*)')
_GUARD_TEST = re.compile(r"# (?:ifndef|if ! defined(?: \()?) (\S+)(?: \))?")


def is_c_source(path: str) -> bool:
    """Whether the name is that of a file which goes through the C preprocessor."""
    return path.endswith(_SOURCES + _HEADERS + _TEXTUAL)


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
    last = max((match.start() for match in _MAY_BE_INCLUDE.finditer(text)), default=-1)
    guard = include_guard(text) if last >= 0 else None
    includes: list[Include] = []
    branch: tuple[int, ...] = ()
    section, after_code = 0, False
    for directive, tokens in _directives(text, last):
        if not directive:
            section, after_code = section + 1, True
            continue
        if guard and tokens[0].start < guard:
            continue
        if tokens[0].kind is Kind.INCLUDES:
            for found in PLAIN_INCLUDE.finditer(text, tokens[0].start, tokens[0].end):
                spans = (new_tuple(Span, (path, *found.span(group))) for group in (1, 0))
                fields = found[1][1:-1], found[1][0] == "<", *spans, branch, section, after_code
                includes.append(new_tuple(Include, fields))
            continue
        name = tokens[1].text
        if name in ("if", "ifdef", "ifndef"):
            branch = (*branch, directive)
        elif name.startswith("el"):
            branch = (*branch[:-1], directive)
        elif name == "endif":
            branch = branch[:-1]
        elif name in INCLUDE_DIRECTIVES and (header := tokens[2]).kind is Kind.HEADER:
            span = Span(path, header.start, header.end)
            line = Span(path, _before_indent(text, tokens[0].start), tokens[-1].end)
            angled = header.text[0] == "<"
            includes.append(
                Include(header.text[1:-1], angled, span, line, branch, section, after_code)
            )
        else:
            section += 1
    return includes


def tested_includes(path: str, text: str) -> Iterator[Include]:
    """The header of each `__has_include`."""
    last = text.rfind("__has_include")
    for _, tokens in _directives(text, last):
        for before, token in pairwise(tokens):
            if token.kind is Kind.HEADER and before.text == "(":
                span = Span(path, token.start, token.end)
                yield Include(token.text[1:-1], token.text[0] == "<", span, span, (), 0, False)


def include_guard(text: str) -> int | None:
    """Where the `#pragma once` and the `#ifndef X`, `#define X` that open the file end."""
    end = macro = None
    has_pair = False
    for directive, tokens in _directives(text, len(text)):
        line = " ".join(token.text for token in tokens[:-1]) if directive else ""
        if macro and line in (f"# define {macro}", f"# define {macro} 1"):
            if _closes_at_once(text, tokens[-1].end):
                break
            end, macro, has_pair = tokens[-1].end, None, True
        elif not macro and line == "# pragma once":
            end = tokens[-1].end
        elif not macro and not has_pair and (test := _GUARD_TEST.fullmatch(line)):
            macro = test[1]
        else:
            break
    return end


def _closes_at_once(text: str, offset: int) -> bool:
    """Tells a default, as in `#ifndef _GNU_SOURCE`, from a guard: `#endif` or `#else` is next."""
    following = next(_directives(text[offset:], len(text)), None)
    name = following[1][1:2] if following else []
    return bool(name) and name[0].text.startswith(("endif", "el"))


def _directives(text: str, last: int) -> Iterator[tuple[int, list[Token]]]:
    """Each directive that starts by offset `last`, with its tokens; for code between, `(0, [])`."""

    def tokens() -> Iterator[Token]:
        wanted = 0
        for token in tokenize(text, skim=True):
            if token.start <= last:
                wanted = token.directive
            elif not wanted or token.directive != wanted:
                return
            if token.kind is not Kind.COMMENT:
                yield token

    for directive, group in groupby(tokens(), key=lambda token: token.directive):
        yield directive, list(group) if directive else []


def _before_indent(text: str, offset: int) -> int:
    while offset and text[offset - 1] in " \t":
        offset -= 1
    return offset
