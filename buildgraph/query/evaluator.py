"""Evaluates the tree of a query to a set of nodes."""

from __future__ import annotations

from collections.abc import Mapping, Set
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.query.functions import function_named
from buildgraph.query.graph import Graph
from buildgraph.query.patterns import parse_pattern
from buildgraph.query.syntax import Call, Chain, Let, Node, Signature, Word

if TYPE_CHECKING:
    from buildgraph.query.users import IndexedRdeps


class ExploredPart(NamedTuple):
    starts: Set[str]
    depth: int | None
    """How far dependencies were followed; 0 for a pattern, which links only its own targets."""
    met: Set[str]
    """Some nodes that were reached, which may save following it again."""


class QueryEvaluator:
    """No set that it gives is ever changed, so one can be given twice."""

    def __init__(self, graph: Graph, package: str, signatures: Mapping[str, Signature]) -> None:
        self._signatures = signatures
        self.graph = graph
        self.package = package
        self.explorations: list[ExploredPart] = []
        self._patterns: dict[str, set[str]] = {}
        self._every_rule: list[set[str]] = []

    def evaluate(self, node: Node, variables: Mapping[str, set[str]]) -> set[str]:
        match node:
            case Word():
                return variables[node.text] if node.text[0] == "$" else self.pattern(node.text)
            case Let():
                value = self.evaluate(node.value, variables)
                return self.evaluate(node.body, {**variables, "$" + node.name.text: value})
            case Chain():
                return self._chain(node, variables)
            case Call():
                return self._call(node, variables)

    def pattern(self, text: str) -> set[str]:
        if text not in self._patterns:
            pattern = parse_pattern(text, self.graph.workspace, self.package)
            labels = self.graph.expander.labels(pattern)
            self.graph.lookup.check()
            nodes = self._patterns[text] = set(self.graph.nodes(labels))
            self.explorations.append(ExploredPart(nodes, 0, nodes))
            if pattern.is_every_rule:
                self._every_rule.append(nodes)
        return self._patterns[text]

    def is_every_rule(self, nodes: set[str]) -> bool:
        """Whether the nodes are those of `//...`, which the workspace's index covers."""
        return self.graph.unconfigured and any(nodes == each for each in self._every_rule)

    @cached_property
    def indexed(self) -> IndexedRdeps:
        from buildgraph.query.users import IndexedRdeps

        return IndexedRdeps(self.graph)

    def explore(self, starts: set[str], depth: int | None, met: set[str]) -> None:
        if depth != 0:
            self.explorations.append(ExploredPart(starts, depth, met))

    def universe(self) -> set[str]:
        """The targets of --universe_scope, which is `//...` unless it is given."""
        nodes: set[str] = set()
        for text in self.graph.flags.universe_scope or ["//..."]:
            named = self.pattern(text.removeprefix("-"))
            nodes = nodes - named if text.startswith("-") else nodes | named
        return nodes

    def _chain(self, chain: Chain, variables: Mapping[str, set[str]]) -> set[str]:
        nodes: set[str] = set()
        for operator, operand in chain.operands:
            value = self.evaluate(operand, variables)
            if operator == "+":
                nodes |= value
            elif operator == "-":
                nodes -= value
            else:
                nodes &= value
        return nodes

    def _call(self, call: Call, variables: Mapping[str, set[str]]) -> set[str]:
        name = call.function.text
        arguments: list[object] = []
        for index, argument in enumerate(call.arguments):
            kind = self._signatures[name].kind_at(index)
            if kind != "targets" and isinstance(argument, Word):
                arguments.append(int(argument.text) if kind == "number" else argument.text)
            else:
                arguments.append(self.evaluate(argument, variables))
        nodes = (self.graph.functions.get(name) or function_named(name))(self, *arguments)
        self.graph.lookup.check()
        return nodes
