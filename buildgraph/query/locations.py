"""Where targets are declared, as Bazel writes it."""

from __future__ import annotations

import re
from bisect import bisect_right

from buildgraph.diagnostics import Span
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule, SourceFile, Target
from buildgraph.query.graph import Graph


class Locations:
    def __init__(self, graph: Graph, relative: bool) -> None:
        self._workspace = graph.workspace
        self._prefix = "" if relative else f"{graph.workspace.root}/"
        self._files: dict[str, tuple[str, list[int]]] = {}

    def of(self, target: Target) -> str:
        """`path:line:column`. A target that is not on disk has its package's name for a path."""
        if isinstance(target, SourceFile) or target.span is None:
            path = self._workspace.path_of(target.label)
            return f"{self.full(path) if path else package_of(target.label)}:1:1"
        return self.full(self.of_call(target.span))

    def of_call(self, span: Span) -> str:
        """Relative to the workspace. Bazel points at the parenthesis of a call."""
        if span.path not in self._files:
            text = self._workspace.read_text(span.path) or ""
            self._files[span.path] = text, [0, *(end.end() for end in re.finditer("\n", text))]
        text, line_starts = self._files[span.path]
        offset = max(span.start, text.find("(", span.start, span.end))
        line = bisect_right(line_starts, offset)
        return f"{span.path}:{line}:{offset - line_starts[line - 1] + 1}"

    def with_generator_location(self, rule: Rule) -> Rule:
        """The loader leaves this attribute out, since it takes the text of the file."""
        if not rule.macro:
            return rule
        place = self.of_call(rule.span)
        return rule._replace(defaults={**rule.defaults, "generator_location": place})

    def stack(self, rule: Rule) -> list[tuple[str, str]]:
        """The calls that made a rule, outermost first: each place, and the function around it."""
        calls = rule.calls
        if rule.macro and not calls:
            traced = self._workspace.traced(package_of(rule.label)).rules.get(rule.label)
            calls = traced.calls if traced else ()
        spans = [call.span for call in calls] or [rule.span]
        functions = ["<toplevel>", *(call.function for call in calls)]
        return list(zip(map(self.of_call, spans), functions, strict=False))

    def full(self, path: str) -> str:
        return path if path.startswith("/") else self._prefix + path
