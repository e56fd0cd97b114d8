"""What the page shows of one state of a workspace: rules, and edges with their places."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import GeneratedFile, Rule, UnseenTarget
from buildgraph.query.graph import Graph

_SHOWN = (EdgeKind.VALUE, EdgeKind.POSSIBLE, EdgeKind.DEFAULT)


class ShownRule(NamedTuple):
    kind: str
    is_test: bool = False
    is_testonly: bool = False
    is_selected: bool = False
    """False for a dependency that the query leaves out."""
    file: str = ""
    line: int = 0


class ShownEdge(NamedTuple):
    source: str
    target: str
    attribute: str
    condition: str


class GraphView:
    def __init__(self, graph: Graph, labels: Collection[str]) -> None:
        self._graph, self._workspace, self._selected = graph, graph.workspace, labels
        self.nodes: dict[str, ShownRule] = {}
        self.links: dict[ShownEdge, tuple[str, int]] = {}
        """Each with the file and line where its label is written."""
        self.marks: dict[str, str] = {}
        """What a change does to a rule."""
        self.marked_links: set[ShownEdge] = set()
        by_package = defaultdict(list)
        for label in labels:
            by_package[package_of(label)].append(label)
        for package, own in by_package.items():
            traced = self._workspace.trace(package).rules if graph.package(own[0]) else {}
            for label in own:
                self._add_node(label)
                if rule := traced.get(label):
                    self._add_links(rule)

    def _add_node(self, label: str) -> None:
        rule, is_selected = self._graph.lookup.peek(label), label in self._selected
        if not isinstance(rule, Rule):
            self.nodes[label] = ShownRule("not on disk", is_selected=is_selected)
            return
        is_test = rule.rule_class.test or rule.stands_for_tests
        is_testonly = is_test or rule.value("testonly") is True
        is_testonly = is_testonly or rule.rule_class.kind == "test_suite"
        place = self._place(rule.span)
        self.nodes[label] = ShownRule(
            rule.rule_class.kind, is_test, is_testonly, is_selected, *place
        )

    def _add_links(self, rule: Rule) -> None:
        for edge in self._edges(rule):
            target = self._graph.lookup.peek(edge.target)
            label = target.rule if isinstance(target, GeneratedFile) else str(edge.target)
            is_default = edge.kind is EdgeKind.DEFAULT
            is_file = not (
                isinstance(target, Rule | GeneratedFile | UnseenTarget)
                or (target is None and not self._graph.lookup.is_on_disk(label))
            )
            if is_file or label == rule.label or (is_default and label not in self._selected):
                continue
            if label not in self.nodes and label not in self._selected:
                self._add_node(label)
            link = ShownEdge(str(rule.label), str(label), edge.attribute, str(edge.condition or ""))
            self.links[link] = self._place(edge.origin.span if edge.origin else rule.span)

    def _edges(self, rule: Rule) -> Iterator[Edge]:
        edges = (edge for edge in rule.edges() if edge.kind in _SHOWN)
        if self._graph.unconfigured:
            return edges
        chosen = set(self._graph.links(rule.label))
        return (edge for edge in edges if (edge.target, edge.attribute, edge.condition) in chosen)

    def _place(self, span: Span) -> tuple[str, int]:
        """The page may be passed on, so it names no folder outside the workspace."""
        line, _ = span.position(self._workspace.read_text(span.path) or "")
        if posixpath.isabs(span.path):
            return self._workspace.label_at(span.path) or posixpath.basename(span.path), line
        return span.path, line


def rules_among(graph: Graph, labels: Collection[str]) -> set[str]:
    """A generated file stands for its rule; a source file for nothing."""
    graph.load(labels)
    targets = (graph.lookup.peek(label) or UnseenTarget(label) for label in labels)
    return {
        target.rule if isinstance(target, GeneratedFile) else target.label
        for target in targets
        if isinstance(target, Rule | GeneratedFile | UnseenTarget)
    }


def mark_change(before: GraphView, after: GraphView, renamed: dict[str, str]) -> None:
    """An edge that only follows a renamed rule is the same edge."""
    old_names = {new: old for old, new in renamed.items()}
    sides = (
        (before, after, renamed, "removed", "moves to"),
        (after, before, old_names, "added", "was"),
    )
    for view, other, names, verb, relation in sides:
        for label, node in view.nodes.items():
            if label in names:
                view.marks[label] = f"{relation} {names[label]}"
            elif node.is_selected and label not in other.nodes:
                view.marks[label] = verb
        view.marked_links = {
            link
            for link in view.links
            if ShownEdge(*(names.get(x, x) for x in link)) not in other.links
        }
