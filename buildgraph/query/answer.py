"""Runs a query. `select` is all that most callers need."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic
from buildgraph.loading.model import GeneratedFile, Rule
from buildgraph.query.dependencies import Flags, rule_inputs
from buildgraph.query.evaluator import Evaluator, Exploration
from buildgraph.query.graph import Graph
from buildgraph.query.lookup import QueryError
from buildgraph.query.order import in_label_order
from buildgraph.query.syntax import Expression
from buildgraph.query.walks import reach

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

__all__ = ["Answer", "Flags", "QueryError", "evaluate", "select"]

EXPLICIT_ONLY = Flags(implicit_deps=False)

Edges = dict[str, list[str]]
"""Each node of an answer with its successors there, all in the order of their labels."""


class Answer(NamedTuple):
    graph: Graph
    expression: Expression
    nodes: set[str]
    explorations: list[Exploration]

    @property
    def errors(self) -> list[Diagnostic]:
        """What --keep_going passed over."""
        return self.graph.lookup.errors

    def edges(self) -> Edges:
        """Every dependency of one of its nodes on another."""
        self.graph.load(self.nodes)
        return {
            node: in_label_order(self.nodes.intersection(self.graph.named(node)))
            for node in in_label_order(self.nodes)
        }

    def explored_edges(self) -> Edges:
        """Only the dependencies that the query followed, which are those that Bazel draws."""
        graph, edges = self.graph, self.edges()
        if not graph.unconfigured:
            return edges
        expanded: set[str] = set()
        linked: set[tuple[str, str]] = set()
        for starts, depth in self.explorations:
            if depth == 0:
                linked.update(self._links_within(starts & self.nodes))
                continue
            inner = self._within(starts, depth and depth - 1)
            expanded |= inner
            outer = self.nodes & self._within(inner, 1)
            files = (file for file in map(graph.target, outer) if isinstance(file, GeneratedFile))
            linked.update((file.label, file.rule) for file in files)
        return {
            node: [each for each in successors if node in expanded or (node, each) in linked]
            for node, successors in edges.items()
        }

    def _within(self, starts: set[str], depth: int | None) -> set[str]:
        if depth is None and self.nodes <= starts:
            return starts

        def step(level: set[str]) -> list[str]:
            self.graph.load(level)
            return [label for node in level for label in self.graph.named(node)]

        return reach(starts, step, depth)

    def _links_within(self, nodes: set[str]) -> Iterator[tuple[str, str]]:
        for node in nodes if len(nodes) > 1 else ():
            target = self.graph.target(node)
            if isinstance(target, Rule):
                inputs = rule_inputs(target, self.graph.flags)
                yield from ((node, label) for label in inputs if label in nodes)
            elif isinstance(target, GeneratedFile) and target.rule in nodes:
                yield node, target.rule


def evaluate(graph: Graph, expression: Expression, package: str = "//") -> Answer:
    """`package` is where relative patterns start. Raises QueryError, unless under --keep_going."""
    evaluator = Evaluator(graph, package, expression.signatures)
    nodes = evaluator.evaluate(expression.root, {})
    return Answer(graph, expression, nodes, evaluator.explorations)


def select(
    workspace: Workspace,
    query: str | Expression,
    package: str = "//",
    flags: Flags = EXPLICIT_ONLY,
) -> list[str]:
    """The labels that a query gives, in order."""
    from buildgraph.query.parser import parse

    expression = parse(query) if isinstance(query, str) else query
    return in_label_order(evaluate(Graph(workspace, flags), expression, package).nodes)
