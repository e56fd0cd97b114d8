"""Where a label is written, and the calls that led from there to the target that names it."""

from __future__ import annotations

import os
from collections import defaultdict
from functools import lru_cache
from typing import TYPE_CHECKING

from buildgraph.check.finding import Sighting
from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.graph.references.packages import references_in, references_of
from buildgraph.loading.labels import LabelError, package_of
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import CallSite, Rule
from buildgraph.starlark.origins import origin_of

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_PACKAGES_KEPT = 500
"""A traced package is large, and a check mostly finishes one before it turns to the next."""


class Locator:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._traced = lru_cache(_PACKAGES_KEPT)(workspace.trace)
        self._spellings = lru_cache(1)(self._spellings_in)

    def rule(self, label: str) -> Rule:
        """A rule with its origins."""
        return self._traced(package_of(label)).rules[label]

    def of_label(
        self, source: str, attribute: str, label: str, message: str, *notes: Note
    ) -> list[Sighting]:
        """Each place at which a target, or a package's defaults, name a label in an attribute."""
        spellings = self._spellings(source).get((label, attribute), [label])
        return [self.of_text(source, text, message, *notes) for text in spellings]

    def _spellings_in(self, source: str) -> dict[tuple[str, str], list[str]]:
        """The traced labels of a target or package, by label and attribute."""
        package = self._traced(package_of(source))
        target = package.declaration(source)
        found = defaultdict(list)
        for edge in references_of(target) if target else references_in(package):
            if edge.source == source:
                found[edge.target, edge.attribute].append(edge.target)
        return found

    def of_edge(self, edge: Edge, message: str, *notes: Note) -> Sighting:
        package = self._traced(package_of(edge.source))
        rule = package.rules.get(edge.source)
        if rule is None:
            return self.of_label(edge.source, edge.attribute, edge.target, message, *notes)[0]
        traced = next((each for each in rule.edges() if each[:5] == edge[:5]), edge)
        return self.of_text(edge.source, traced.target, message, *notes)

    def of_chain(self, chain: list[Edge], first: Edge, message: str, *notes: Note) -> Sighting:
        """At one edge of a chain, with a note at each. A comment at any of them silences it."""
        steps = [self.of_edge(edge, _describe(edge)) for edge in chain]
        shown = (Note(step.diagnostic.message, step.diagnostic.span) for step in steps)
        anchors = [span for step in steps for span in (step.diagnostic.span, *step.anchors) if span]
        return self.of_edge(first, message, *shown, *notes)._replace(anchors=tuple(anchors))

    def of_text(self, source: str, text: str, message: str, *notes: Note) -> Sighting:
        """The place of a traced string. If that is in another repository, or not known, it is the
        last call in this workspace."""
        package = self._traced(package_of(source))
        target = package.declaration(source)
        calls: tuple[CallSite, ...] = getattr(target, "calls", ())
        declaration = package.span_of(source)
        candidates = [*self._written(text), *(call.span for call in reversed(calls))]
        span = next((each for each in candidates if _is_ours(each)), declaration)
        path = [
            Note(f"in this call of {call.function}", call.span)
            for call in reversed(calls)
            if _is_ours(call.span)
        ]
        # The calls inside the one whose own text holds the label add nothing.
        holders = [n for n, note in enumerate(path) if note.span and note.span.contains(span)]
        shown = path[holders[-1] + 1 :] if holders else path
        anchors = (declaration, *(call.span for call in calls))
        return Sighting(Diagnostic(message, span, (*shown, *notes)), anchors)

    def _written(self, label: str) -> list[Span]:
        """The expressions that gave a label, from the first. One that only dresses up a label or a
        name, as `str(Label(x))` and `":" + x` do, comes after that."""
        spans: list[Span] = []
        origin = origin_of(label)
        while origin:
            spans[:0] = origin.span, *origin.uses
            origin = origin_of(next((x for x in origin.parts if self._spells(x, label)), None))
        return spans

    def _spells(self, text: str, label: str) -> bool:
        try:
            return self._workspace.parse_label(text, package_of(label)) == label
        except LabelError:
            return False


def _describe(edge: Edge) -> str:
    condition = f", if {edge.condition}" if edge.condition else ""
    return f"{edge.source} -> {edge.target} ({edge.attribute}{condition})"


def _is_ours(span: Span) -> bool:
    return bool(span.path) and not os.path.isabs(span.path)
