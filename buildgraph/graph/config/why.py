"""Answers why one target depends on another: in one configuration, or over all of them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from buildgraph.diagnostics import Diagnostic, Span, some_of
from buildgraph.graph.config.chains import Chains, shortest_chain
from buildgraph.graph.config.circuit import TRUE, Circuit, Formula, Model
from buildgraph.graph.config.conditions import Conditions
from buildgraph.graph.config.definitions import ConfigurationError, MissingCondition
from buildgraph.graph.config.examples import Example, Examples
from buildgraph.graph.config.explanation import explain
from buildgraph.graph.config.invocation import Invocation
from buildgraph.graph.config.resolved import Node, ResolvedGraph
from buildgraph.graph.config.variables import Kind
from buildgraph.loading.labels import DEFAULT_CONDITION, package_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Rule

MOST_WAYS = 8


class Link(NamedTuple):
    """A hop of a chain, in words."""

    label: str
    how: str
    """Its attribute and its condition."""
    span: Span | None
    """Where the label is written."""


class InConfiguration(NamedTuple):
    chain: list[Link] | None
    choices: list[Diagnostic]
    """The `select()`s that keep the chain or, where there is none, those that cut one."""
    notes: list[str]


class InGeneral(NamedTuple):
    chain: list[Link] | None
    ways: list[str]
    """The conditions, each of which is enough; empty if the dependency always holds, or never."""
    making: Example | None
    breaking: Example | None
    notes: list[str]


class Why:
    def __init__(self, invocation: Invocation, start: str, goal: str) -> None:
        self._invocation = invocation
        self._workspace = invocation.configuration.definitions.workspace
        self._conditions = Conditions(self._workspace)
        self._chains = Chains(self._conditions, start, goal)
        self._resolved = ResolvedGraph(self._workspace)

    def in_general(self) -> InGeneral:
        chains, circuit = self._chains, self._conditions.circuit
        notes = self._unseen()
        if (chain := chains.shortest(lambda formula: formula == TRUE)) is not None:
            edges = [edge for _, edge in chain]
            notes += self._assumptions(TRUE, edges)
            return InGeneral([self._link(edge) for edge in edges], [], None, None, notes)
        condition = chains.condition()
        examples = Examples(self._conditions, self._invocation.flags)
        if not circuit.possible(condition) or (making := examples.find(condition)) is None:
            if chains.labels:
                notes.append("there are chains, but the conditions on each exclude one another")
            if flags := sorted(chains.label_flags):
                notes.append(f"a label flag was followed to its default only: {some_of(flags)}")
            return InGeneral(None, [], None, None, notes)
        chain = chains.shortest(lambda each: circuit.evaluate(each, making.holding.__contains__))
        edges = [edge for _, edge in chain or ()]
        notes += self._assumptions(condition, edges)
        links = [self._link(edge) for edge in edges]
        if not circuit.possible(-condition):
            return InGeneral(links, [], None, None, notes)
        return InGeneral(links, _ways(circuit, condition), making, examples.find(-condition), notes)

    def in_configuration(self) -> InConfiguration:
        chains, resolved, on_chains = self._chains, self._resolved, self._chains.labels
        start = Node(chains.start.label, self._invocation.configuration)
        errors: dict[str, ConfigurationError] = {}
        visited: list[Node] = []

        def edges(node: Node) -> list[tuple[Edge, Node]]:
            try:
                found = [each for each in resolved.edges(node) if chains.is_dependency(each[0])]
            except ConfigurationError as error:
                errors[node.label] = error
                return [e for e in resolved.unconditional_edges(node) if chains.is_dependency(e[0])]
            visited.append(node)
            return found

        chain = shortest_chain(start, lambda node: node.label == chains.goal, edges)
        passed = {*on_chains, start.label} if chain is None else {node.label for node, _ in chain}
        for label in sorted(errors.keys() & passed):
            if not isinstance(errors[label], MissingCondition) or (
                chain is None and self._is_conditional(label)
            ):
                raise errors[label]
        notes = self._unseen()
        notes += [f"this configuration also has an error: {error}" for error in errors.values()]
        if chain is not None:
            choices = [each for node, edge in chain for each in self._choices(node, [edge])]
            links = [self._link(edge) for _, edge in chain]
            return InConfiguration(links, choices, notes + resolved.notes())
        choices, ends = [], {*on_chains, chains.goal}
        for node in visited:
            if node.label in on_chains and (resolution := resolved.resolutions.get(node)):
                rule = self._rule(node.label)
                taken = {id(choice.branches): choice.key for choice in resolution.choices}
                cut = [
                    edge
                    for edge in rule.edges()
                    if edge.target in ends and taken.get(id(edge.branches)) != edge.condition
                ]
                choices += self._choices(node, cut)
                if resolution.lacking and (found := resolved.incompatibility(*node)):
                    notes.append(f"{node.label} is incompatible: {found.describe()}")
        return InConfiguration(None, choices, notes + resolved.notes())

    def _is_conditional(self, label: str) -> bool:
        """Whether a `select()` of the rule has a say in any chain."""
        ends = {*self._chains.labels, self._chains.goal}
        return any(edge.branches and edge.target in ends for edge in self._rule(label).edges())

    def _choices(self, node: Node, edges: list[Edge]) -> Iterator[Diagnostic]:
        deciding = {id(edge.branches) for edge in edges if edge.condition}
        for choice in self._resolved.resolutions[node].choices if deciding else ():
            if id(choice.branches) in deciding:
                yield explain(self._resolved.matcher(node.configuration), choice)

    def _rule(self, label: str) -> Rule:
        return self._workspace.package(package_of(label)).rules[label]

    def _link(self, edge: Edge) -> Link:
        package = self._workspace.traced(package_of(edge.source))
        if not edge.attribute:
            return Link(edge.target, "which generates it", package.rules[edge.target].span)
        rule = package.rules[edge.source]
        same = (each for each in rule.edges() if each[:5] == edge[:5])
        origin = next((each.origin for each in same), None)
        return Link(edge.target, _how(rule, edge), origin.span if origin else rule.span)

    def _unseen(self) -> list[str]:
        names: dict[str, list[str]] = {}
        for name, reason in sorted(self._chains.unseen.items()):
            names.setdefault(reason, []).append(name)
        return [f"not searched ({reason}): {some_of(each)}" for reason, each in names.items()]

    def _assumptions(self, condition: Formula, edges: list[Edge]) -> list[str]:
        variables = [each.variable for each in self._conditions.circuit.requirements(condition)]
        unknown = sorted({variable.name for variable in variables if variable.kind is Kind.UNKNOWN})
        notes = [f"the answer rests on {name}, which cannot be seen or run" for name in unknown]
        for edge in (edge for edge in edges if edge.attribute):
            rule_class = self._rule(edge.source).rule_class
            for file in filter(
                None, [rule_class.transition, rule_class.attributes[edge.attribute].transition]
            ):
                notes.append(f"the transition in {file} is not run for: {edge.source}")
        return notes


def _how(rule: Rule, edge: Edge) -> str:
    words = [edge.attribute]
    if edge.kind is EdgeKind.SELECT_KEY:
        words.append("as a key of its select()")
    elif edge.kind is EdgeKind.DEFAULT:
        words.append("by default")
    elif edge.kind is EdgeKind.POSSIBLE:
        words.append("possibly: it is passed to an opaque function")
    if rule.rule_class.attributes[edge.attribute].tool and edge.kind is not EdgeKind.SELECT_KEY:
        words.append("for the host")
    if edge.condition == DEFAULT_CONDITION and edge.branches:
        if others := [key for key in edge.branches.choices if key != DEFAULT_CONDITION]:
            words.append(f"unless {' or '.join(others)}")
    elif edge.condition:
        words.append(f"if {edge.condition}")
    return ", ".join(words)


def _ways(circuit: Circuit, condition: Formula) -> list[str]:
    ways = sorted(map(_way, islice(circuit.ways(condition), MOST_WAYS + 1)), key=len)
    return [*ways[:MOST_WAYS], "in further ways"] if len(ways) > MOST_WAYS else ways


def _way(model: Model) -> str:
    holding = " and ".join(str(each) for each, holds in model.items() if holds)
    lacking = " or ".join(str(each) for each, holds in model.items() if not holds)
    parts = [f"with {holding}"] * bool(holding) + [f"without {lacking}"] * bool(lacking)
    return ", ".join(parts)
