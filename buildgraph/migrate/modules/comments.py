"""The comments on a call of WORKSPACE or of its macros, which go along to MODULE.bazel."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.editors import Editors
from buildgraph.loading.repositories.calls import Call
from buildgraph.starlark import syntax

_STRING_OR_COMMENT = re.compile(
    r"""("{3}|'{3}|["'])(?>\\.|(?!\1)[^\\])*+\1|(?P<comment>\#[^\r\n]*)""", re.DOTALL
)
_BELOW = re.compile(r"[^\n]*\n((?>[ \t]*#[^\n]*\n)*+(?:[ \t]*#[^\n]*)?)(?=[ \t]*(?:\r?\n|\Z))")
_HEADER = re.compile(r"(?:#[^\n]*\n)+(?=[ \t]*\r?\n)")
_is_for_tools = re.compile(r"#\s*(?:buildifier:|gazelle:repo)").match


class Comments(NamedTuple):
    above: Sequence[str] = ()
    below: Sequence[str] = ()
    over: Mapping[str, list[str]] = {}
    after: Mapping[str, list[str]] = {}
    """By keyword: those on the lines over an argument, and those at its end."""


class CommentReader:
    """Gives each comment once: that on a macro's call goes to the first thing that it declares."""

    def __init__(self, editors: Editors) -> None:
        self._editors = editors
        self._given: set[Span] = set()

    def header(self, path: str) -> list[str]:
        """The comment that stands apart at the top of a file, such as its licence."""
        found = _HEADER.match(self._editors[path].text)
        return _comments(found[0]) if found else []

    def of(self, call: Call) -> Comments:
        above, below = list[str](), list[str]()
        over, after = defaultdict(list), defaultdict(list)
        for span in call.stack:
            if span in self._given or not self._editors.workspace.may_edit_file(span.path):
                continue
            self._given.add(span)
            editor = self._editors[span.path]
            text, node = editor.text, editor.tree.at(span)
            if isinstance(statement := editor.tree.parent(node), syntax.ExpressionStatement):
                siblings = syntax.children(editor.tree.parent(statement))
                number = editor.tree.position(statement)
                start = _end_of(text, siblings[number - 1].end) if number else 0
                header = None if number else _HEADER.match(text)
                if number or isinstance(editor.tree.parent(statement), syntax.File):
                    above += _comments(text[header.end() if header else start : span.start])
                above += _comments(text[span.end :].partition("\n")[0])
                below += _comments(found[1]) if (found := _BELOW.match(text, span.end)) else []
            arguments = node.arguments if isinstance(node, syntax.Call) else []
            for found in _STRING_OR_COMMENT.finditer(text, span.start, span.end):
                if comment := found["comment"]:
                    ended = [x for x in arguments if x.end <= found.start()]
                    if ended and "\n" not in text[ended[-1].end : found.start()]:
                        after[ended[-1].keyword].append(comment.rstrip())
                    else:
                        keyword = "".join(x.keyword for x in arguments[len(ended) :][:1])
                        over[keyword].append(comment.rstrip())
        return Comments(above, below, over, after)


def _end_of(text: str, offset: int) -> int:
    """Of a statement's line, or of the comments that cling to it from below."""
    found = _BELOW.match(text, offset)
    return found.end() if found else text.find("\n", offset)


def _comments(text: str) -> list[str]:
    found = (each["comment"] for each in _STRING_OR_COMMENT.finditer(text))
    return [comment.rstrip() for comment in found if comment and not _is_for_tools(comment)]
