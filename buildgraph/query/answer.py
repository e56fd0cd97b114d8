"""Runs a query. `select` is all that most callers need."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic
from buildgraph.loading.labels import repository_of
from buildgraph.query.evaluator import ExploredPart, QueryEvaluator
from buildgraph.query.flags import Flags
from buildgraph.query.graph import Graph
from buildgraph.query.lookup import QueryError
from buildgraph.query.syntax import Expression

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
    explorations: list[ExploredPart]

    @property
    def errors(self) -> list[Diagnostic]:
        """What --keep_going passed over."""
        return self.graph.lookup.errors

    def gaps(self) -> dict[str, list[str]]:
        """What it lacks, or assumes, because that cannot be seen: each cause, with its subjects."""
        unfollowed, unseen = self.graph.unfollowed, self.graph.expander.unseen
        assumed = {label for label in unseen if "@" + repository_of(label) not in unfollowed}
        causes = {
            "not on disk, so the dependencies of their targets are missing": unfollowed,
            "not on disk, so a wildcard gave only the labels in use": self.graph.expander.unlisted,
            "taken to exist, though they cannot be seen": assumed,
        }
        return {cause: sorted(subjects) for cause, subjects in causes.items() if subjects}

    def in_order(self, labels: Iterable[str]) -> list[str]:
        return self.graph.workspace.in_order(labels)

    def edges(self) -> Edges:
        """Every dependency of one of its nodes on another."""
        self.graph.load(self.nodes)
        return {
            node: self.in_order(self.nodes.intersection(self.graph.named(node)))
            for node in self.in_order(self.nodes)
        }

    def explored_edges(self) -> Edges:
        """The dependencies that the query followed, directly or through other targets."""
        from buildgraph.query.explored import explored_edges

        if not self.graph.unconfigured:
            return self.edges()
        edges = explored_edges(self.graph, self.nodes, self.explorations)
        return {node: self.in_order(edges[node]) for node in self.in_order(self.nodes)}


def evaluate(graph: Graph, expression: Expression, package: str = "//") -> Answer:
    """`package` is where relative patterns start. Raises QueryError, unless under --keep_going."""
    evaluator = QueryEvaluator(graph, package, expression.signatures)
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
    return workspace.in_order(evaluate(Graph(workspace, flags), expression, package).nodes)
