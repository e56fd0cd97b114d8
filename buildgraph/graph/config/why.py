"""Answers why some targets depend on others: in one configuration, or over all of them."""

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
from buildgraph.graph.known import Unread
from buildgraph.graph.walk import reachable
from buildgraph.loading.labels import DEFAULT_CONDITION, package_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Rule

MOST_WAYS = 8


class Link(NamedTuple):
    """A hop of a chain, in words."""

    user: str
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
    def __init__(self, invocation: Invocation, starts: list[str], goals: list[str]) -> None:
        self._invocation = invocation
        self._workspace = invocation.configuration.definitions.workspace
        self._conditions = Conditions(self._workspace)
        self._chains = Chains(self._conditions, starts, goals)
        self._resolved = ResolvedGraph(self._workspace)
        self._errors: dict[str, ConfigurationError] = {}
        self._visited: list[Node] = []

    def in_general(self) -> InGeneral:
        chains, circuit = self._chains, self._conditions.circuit
        if (chain := chains.shortest(lambda formula: formula == TRUE)) is not None:
            edges = [edge for _, edge in chain]
            notes = self._unseen(is_found=True) + self._assumptions(TRUE, edges)
            return InGeneral([self._link(edge) for edge in edges], [], None, None, notes)
        condition, notes = chains.condition(), self._unseen()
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

    def cut(self, is_configured: bool) -> tuple[list[Link], list[str]]:
        """The fewest edges without which no chain is left, and notes."""
        from buildgraph.graph.cuts import minimum_cut

        chains, edges, notes = self._chains, self._chains.edges, self._unseen()
        if is_configured:
            edges = []

            def following(node: Node) -> list[Node]:
                found = [] if node.label in chains.goals else self._edges(node)
                edges.extend(edge for edge, _ in found)
                return [each for _, each in found]

            reachable(self._starts(), following)
            notes = self._judge_errors(None) + self._resolved.notes()
        found = minimum_cut(edges, (start.label for start in chains.starts), chains.goals)
        return list(map(self._link, found)), notes

    def _starts(self) -> list[Node]:
        return [Node(start.label, self._invocation.configuration) for start in self._chains.starts]

    def _edges(self, node: Node) -> list[tuple[Edge, Node]]:
        try:
            found = list(self._resolved.edges(node))
            self._visited.append(node)
        except ConfigurationError as error:
            self._errors[node.label] = error
            found = list(self._resolved.unconditional_edges(node))
        return [each for each in found if self._chains.is_dependency(each[0])]

    def _judge_errors(self, chain: list[tuple[Node, Edge]] | None) -> list[str]:
        """Raises one on which the answer rests. The others are among the notes that it gives."""
        errors, starts = self._errors, self._chains.starts
        passed = {node.label for node, _ in chain or ()}
        if chain is None:
            passed = self._chains.labels | {start.label for start in starts if len(starts) == 1}
        for label in sorted(errors.keys() & passed):
            if not isinstance(errors[label], MissingCondition) or (
                chain is None and self._is_conditional(label)
            ):
                raise errors[label]
        others = [f"this configuration also has an error: {error}" for error in errors.values()]
        return self._unseen(is_found=chain is not None) + others

    def in_configuration(self) -> InConfiguration:
        chains, resolved, on_chains = self._chains, self._resolved, self._chains.labels
        chain = shortest_chain(self._starts(), lambda x: x.label in chains.goals, self._edges)
        notes = self._judge_errors(chain)
        if chain is not None:
            choices = [each for node, edge in chain for each in self._choices(node, [edge])]
            links = [self._link(edge) for _, edge in chain]
            return InConfiguration(links, choices, notes + resolved.notes())
        choices, ends = [], on_chains | chains.goals
        for node in self._visited:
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
        ends = self._chains.labels | self._chains.goals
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
            span = package.rules[edge.target].span
            return Link(edge.source, edge.target, "which generates it", span)
        rule = package.rules[edge.source]
        same = (each for each in rule.edges() if each[:5] == edge[:5])
        origin = next((each.origin for each in same), None)
        return Link(
            edge.source, edge.target, _how(rule, edge), origin.span if origin else rule.span
        )

    def _unseen(self, *, is_found: bool = False) -> list[str]:
        """An absent repository is no fault, and takes nothing from a chain that `is_found`."""
        names: dict[str, list[str]] = {}
        for name, reason in sorted(self._chains.unseen.items()):
            if not (is_found and reason == Unread.NOT_ON_DISK):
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
