"""Removing and adding whole statements, with the blank lines that set them apart."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.text import comments_above, reindent
from buildgraph.starlark import syntax
from buildgraph.text.edits import Edit, line_ending
from buildgraph.text.lines import line_end, line_start, next_line, starts_line

_REST_OF_LINE = re.compile(r"[ \t]*;?[ \t]*(?:#[^\n]*)?(?:\r?\n|\Z)")
_SEMICOLON = re.compile(r"[ \t]*;[ \t]*")
_BLANK_LINES = re.compile(r"(?:[ \t]*\r?\n)*")
_FILE_HEADER = re.compile(r"copyright|licen[sc]e|^#!|^# description", re.IGNORECASE | re.MULTILINE)


def blocks(node: syntax.Node) -> list[list[syntax.Statement]]:
    """The lists of statements directly under a node."""
    if isinstance(node, syntax.File | syntax.Def | syntax.For | syntax.Branch):
        return [node.body]
    return [node.otherwise] if isinstance(node, syntax.If) else []


def start_with_comments(text: str, block: list[syntax.Statement], index: int) -> int:
    """Where a statement begins, counting the comment lines on it but not the file's header."""
    statement = block[index]
    start = comments_above(text, statement.start, block[index - 1].end if index else 0)
    own_line = line_start(text, statement.start)
    at_top = not text[line_start(text, 0) : start].strip()
    is_header = isinstance(statement, syntax.Load) or _FILE_HEADER.search(text[start:own_line])
    return own_line if at_top and is_header else start


def removal_edits(
    path: str, text: str, parent: syntax.Node, removed: Mapping[int, bool]
) -> Iterator[Edit]:
    """Remove statements of one block. `removed` has their starts, and whether comments go too."""
    (block,) = blocks(parent)
    leaving = [index for index, statement in enumerate(block) if statement.start in removed]
    if len(leaving) == len(block) and not isinstance(parent, syntax.File):
        first = block[leaving.pop(0)]
        yield Edit(Span(path, first.start, first.end), "pass")
    for first_index, last_index in _stretches(text, block, leaving, removed):
        start, end = block[first_index].start, block[last_index].end
        rest = _REST_OF_LINE.match(text, end)
        if rest and starts_line(text, start):
            with_comments = removed[start]
            start = start_with_comments(text, block, first_index) if with_comments else start
            start, end = _with_blank_lines(text, line_start(text, start), rest.end())
        elif not rest and (semicolon := _SEMICOLON.match(text, end)):
            end = semicolon.end()
        else:
            start = block[first_index - 1].end
        yield Edit.delete(Span(path, start, end))


def append_statement(path: str, text: str, code: str) -> Edit:
    """Add a statement at the end of the file, after a blank line."""
    newline = line_ending(text, len(text))
    code = reindent(code, "", "", newline)
    if not text:
        return Edit.insert(path, len(text), code + newline)
    if not text.endswith("\n"):
        return Edit.insert(path, len(text), newline * 2 + code)
    blank = "" if _is_blank_above(text, len(text)) else newline
    return Edit.insert(path, len(text), blank + code + newline)


def _stretches(
    text: str, block: list[syntax.Statement], leaving: list[int], removed: Mapping[int, bool]
) -> list[tuple[int, int]]:
    """The first and last of each series of statements that leaves nothing in between."""
    stretches: list[tuple[int, int]] = []
    for index in leaving:
        start = block[index].start
        if stretches and stretches[-1][1] == index - 1:
            own = start_with_comments(text, block, index) if removed[start] else start
            if "#" not in text[next_line(text, block[index - 1].end) : own]:
                stretches[-1] = (stretches[-1][0], index)
                continue
        stretches.append((index, index))
    return stretches


def _with_blank_lines(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen whole lines so that their removal leaves no doubled, first or last blank line."""
    if start == line_start(text, 0) or _is_blank_above(text, start):
        blank = _BLANK_LINES.match(text, end)
        end = blank.end() if blank else end
    if end == len(text):
        while _is_blank_above(text, start):
            start = line_start(text, start - 1)
        if not text.endswith("\n") and start > line_start(text, 0):
            start = line_end(text, line_start(text, start - 1))
    return start, end


def _is_blank_above(text: str, start: int) -> bool:
    return start > line_start(text, 0) and not text[line_start(text, start - 1) : start].strip()
