"""The comment `# keep`, which holds where Gazelle honours it: on an entry, a list, an attribute or
a whole call, above it or at the end of its first or last line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.tree import Tree
from buildgraph.graph.filegroups import edges_in
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Edge
from buildgraph.starlark import syntax
from buildgraph.text.lines import lines_about

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_KEEP = re.compile(r"#\s*(?:[\w-]+\s*:\s*)?keep\s*(?::.*)?$")
_KEEP_IN_WORDS = re.compile(r"#.*\bkeep\b(?![ -]sorted)")
"""On the entry itself, any comment that says so will do."""


class Keeping:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._read = workspace, workspace.read_text
        self._may_keep = cache(lambda path: "keep" in (self._read(path) or ""))
        self._tree = cache(lambda path: Tree(workspace.syntax(path)))

    def holds_entry(self, span: Span) -> bool:
        return any(map(_KEEP_IN_WORDS.search, lines_about(span, self._read)))

    def holds_dependency(self, edge: Edge) -> bool:
        """For an edge that has no origin yet. It traces the package of the rule."""
        rule = self._workspace.traced(package_of(edge.source)).rules[edge.source]
        same = (x for x in edges_in(rule, [edge.attribute]) if x.target == edge.target)
        spans = [each.origin.span for each in same if each.origin]
        return any(map(self.holds_entry, spans)) or self.holds([*spans, rule.span], edge.attribute)

    def holds(self, places: Iterable[Span], attribute: str) -> bool:
        """Whether it marks anything around these places, or their argument `attribute`."""
        spans = (span for span in places if self._may_keep(span.path))
        lines = (line for span in spans for line in self._lines(span, attribute))
        return any(map(_KEEP.search, lines))

    def _lines(self, span: Span, attribute: str) -> Iterator[str]:
        nodes = self._tree(span.path).covering(span)[1:]
        if nodes and isinstance(call := nodes[-1], syntax.Call):
            named = [each for each in call.arguments if each.keyword == attribute]
            nodes += (node for each in named for node in (each, each.value))
        text = self._read(span.path) or ""
        for node in nodes:
            if isinstance(node, syntax.Def | syntax.For | syntax.If):
                continue
            yield from lines_about(Span(span.path, node.start, node.end), self._read)
            end = text.find("\n", node.end)
            yield text[node.end : end if end >= 0 else None]
