"""Reads and writes the text at a reference's origin: a Starlark literal, or a bare word."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.text import string_like
from buildgraph.edit.starlark.tree import called_name
from buildgraph.graph.references.registered import LAST_FIRST
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.starlark import syntax
from buildgraph.starlark.values import to_unicode
from buildgraph.text.edits import line_ending
from buildgraph.text.lines import line_start

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

is_plain_word = re.compile(r"[\w@/:.+~*-]+").fullmatch
"""Whether text needs no quoting in a script, a command, TOML or .bazelrc."""
_NOT_ONE = "one label must stand here"


class UnfitError(Exception):
    """Why a reference cannot be written where it stands."""


class OriginText:
    def __init__(self, workspace: Workspace, span: Span) -> None:
        self._workspace, self.span = workspace, span
        self._file = workspace.read_text(span.path) or ""
        self._source = self._file[span.start : span.end]
        is_literal = re.match(r"""r?["']""", self._source)
        self._chain = syntax.enclosing(workspace.syntax(span.path), *span[1:]) if is_literal else []

    @property
    def value(self) -> str:
        if self._chain and isinstance(self._chain[-1], syntax.String):
            return to_unicode(self._chain[-1].value)
        return re.sub(r"""\\\r?\n|["'\\]""", "", self._source)

    @property
    def is_in_label_call(self) -> bool:
        return len(self._chain) > 2 and called_name(self._chain[-3]) == "Label"

    def code(self, edge: Edge, texts: list[str]) -> str:
        """What to write over the span for these texts to stand there."""
        if not self._workspace.may_edit_file(self.span.path):
            raise UnfitError("this file is not the workspace's own")
        if self._chain:
            separator = "" if len(texts) == 1 else self._separator(edge, texts)
            return separator.join(string_like(self._source, text) for text in texts)
        if len(texts) != 1 and not (texts and edge.kind is EdgeKind.REGISTERED):
            raise UnfitError(_NOT_ONE)
        if not all(map(is_plain_word, texts)):
            raise UnfitError("the new name would need quoting")
        listed = ",".join(texts[::-1] if edge.attribute == LAST_FIRST else texts)
        return listed + "".join(re.findall("[\"']", self._source))

    def _separator(self, edge: Edge, texts: list[str]) -> str:
        holder, start = self._chain[-2], self.span.start
        is_argument = isinstance(holder, syntax.Argument) and not self.is_in_label_call
        is_listed = isinstance(holder, syntax.List | syntax.Tuple)
        if not texts or not (is_listed or (is_argument and edge.kind is EdgeKind.REGISTERED)):
            raise UnfitError(_NOT_ONE)
        before = self._file[line_start(self._file, start) : start]
        return ", " if before.strip() else f",{line_ending(self._file, start)}{before}"
