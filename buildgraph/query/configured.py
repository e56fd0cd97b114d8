"""The graph of `cquery`: each `select()` resolved, and each tool configured for the host.

As in Bazel, the targets that a query names are configured first, with all that they depend on. So
a `select()` that fails anywhere under them fails the query, and a label stands for its target in
every configuration that was met there. What is missing there, though, matters only if the query
asks for it.
"""

from __future__ import annotations

from collections.abc import Iterable

from buildgraph.diagnostics import Diagnostic
from buildgraph.graph.config.configuration import Configuration
from buildgraph.graph.config.definitions import ConfigurationError, MissingCondition
from buildgraph.graph.config.explanation import explain
from buildgraph.graph.config.resolved import Node, ResolvedGraph
from buildgraph.loading.labels import sort_key
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import LABEL_SETTINGS, GeneratedFile, Rule, Target
from buildgraph.query.answer import Answer, evaluate
from buildgraph.query.dependencies import dependencies, visibility_groups
from buildgraph.query.evaluator import QueryEvaluator
from buildgraph.query.flags import Flags
from buildgraph.query.graph import Graph, Link
from buildgraph.query.lookup import QueryError, abridged
from buildgraph.query.patterns import parse_pattern
from buildgraph.query.syntax import Expression, Signature, patterns_in
from buildgraph.query.walks import reach

SIGNATURES = {"config": Signature(("targets", "word"))}

_TOOL = " (host)"
_MOST_SHOWN = 10


class ConfiguredGraph(Graph):
    """A node is a label, with a mark after it where the target is built as a tool."""

    unconfigured = False

    def __init__(self, configuration: Configuration, flags: Flags) -> None:
        super().__init__(configuration.definitions.workspace, flags)
        self.functions = {"config": self._config}
        self._configuration = configuration
        self._resolved = ResolvedGraph(self.workspace)
        self._universe: set[str] = set()
        self._failures: dict[str, ConfigurationError] = {}
        self._incomplete: dict[str, MissingCondition] = {}
        self._failed: set[str] = set()
        self._edges: dict[str, list[tuple[Edge, str]]] = {}
        self._answered_links: dict[str, list[Link]] = {}
        self._only_tools: set[str] = set()
        self._answered: set[str] = set()

    def answer(self, expression: Expression, package: str) -> Answer:
        named: set[str] = set()
        for text in self.flags.universe_scope or patterns_in(expression):
            pattern = parse_pattern(text.removeprefix("-"), self.workspace, package)
            labels = set(self.expander.labels(pattern))
            named = named - labels if text.startswith("-") else named | labels
        self.lookup.check()
        self._configure(named)
        for node in sorted(named):
            self._check_complete(node)
        answer = evaluate(self, expression, package)
        self.notes.update(self._incompatibilities(named & answer.nodes))
        self.notes.update(self._resolved.notes())
        self._answered = answer.nodes
        return answer._replace(nodes=self._merge_configurations(answer.nodes))

    def _merge_configurations(self, nodes: set[str]) -> set[str]:
        """An answer names a target once, with the dependencies of all its nodes there."""
        merged: dict[str, list[str]] = {self.label(node): [] for node in nodes}
        for node in sorted(nodes):
            merged[self.label(node)] += map(self.label, nodes.intersection(self._followed(node)))
            self._answered_links.setdefault(self.label(node), []).extend(
                link._replace(node=self.label(link.node)) for link in self._links(node)
            )
        self._successors = {label: sorted(set(each)) for label, each in merged.items()}
        self._only_tools = merged.keys() - nodes
        files = (file for file in map(self.target, self._only_tools) if type(file) is GeneratedFile)
        self._only_tools |= {file.rule for file in files} - nodes
        self._incomplete |= {self.label(node): error for node, error in self._incomplete.items()}
        return set(merged)

    def configured(self, label: str) -> list[tuple[str, Configuration | None]]:
        """The nodes that a label of the answer stands for. A source file has no configuration."""
        nodes = [node for node in (label, label + _TOOL) if node in self._answered]
        has_one = self._has_configuration(label)
        return [(node, self._split(node).configuration if has_one else None) for node in nodes]

    def explanations(self) -> list[Diagnostic]:
        """Every `select()` that was met, by target."""
        resolutions = self._resolved.resolutions
        nodes = sorted(resolutions, key=lambda n: (sort_key(n.label), n.configuration.is_host))
        return [
            explain(self._resolved.matcher(node.configuration), choice)
            for node in nodes
            for choice in resolutions[node].choices
        ]

    def _incompatibilities(self, nodes: set[str]) -> list[str]:
        if not any(each.lacking for each in self._resolved.resolutions.values()):
            return []
        answers = (self._resolved.incompatibility(*self._split(node)) for node in sorted(nodes))
        found = [f"{each.label} is incompatible: {each.describe()}" for each in answers if each]
        if more := len(found[_MOST_SHOWN:]):
            found[_MOST_SHOWN:] = [f"{more} more of the targets are incompatible"]
        return found

    def nodes(self, labels: Iterable[str]) -> Iterable[str]:
        for label in labels:
            met = self._universe.intersection([label, label + _TOOL])
            if not met and self._has_configuration(label):
                # A function such as siblings() can name what the query's patterns do not.
                if self.flags.universe_scope:
                    continue
                self._configure({label})
            yield from (met or {label}) - self._failed

    def label(self, node: str) -> str:
        return node.removesuffix(_TOOL) if node in self._universe else node

    def target(self, node: str) -> Target:
        target = super().target(node)
        if isinstance(target, Rule) and node not in self._incomplete:
            return self._resolved.rule(target, self._split(node).configuration)
        return target

    def successors(self, node: str) -> list[str]:
        if node not in self._successors:
            self._check_complete(node)
            user = super().target(node)
            self._successors[node] = [
                each for each in self._followed(node) if self.lookup.find(self.label(each), user)
            ]
            self._note_if_unseen(node)
        return self._successors[node]

    def links(self, node: str) -> list[Link]:
        if node in self._answered_links:
            return list(dict.fromkeys(self._answered_links[node]))
        self._check_complete(node)
        return self._links(node)

    def _check_complete(self, node: str) -> None:
        if error := self._incomplete.get(node):
            if not self.flags.keep_going:
                raise error
            self.lookup.report(*error.diagnostics)

    def _links(self, node: str) -> list[Link]:
        return [
            Link(each, edge.attribute, edge.condition)
            for edge, each in self._edges_of(node)
            if edge.attribute and edge.kind is not EdgeKind.SELECT_KEY
        ]

    def _config(self, query: QueryEvaluator, nodes: set[str], which: str) -> set[str]:
        def kind(node: str) -> str:
            if not self._has_configuration(self.label(node)):
                return "null"
            return "host" if self._split(node).configuration.is_host else "target"

        wanted = {"exec": "host", "anyexec": "host"}.get(which, which)
        if wanted not in ("target", "host", "null"):
            raise QueryError(f"config() takes 'target', 'host' or 'null', not '{which}'")
        found = {node for node in nodes if kind(node) == wanted}
        if nodes and not found:
            raise QueryError(f"config(): none of these targets is in the {which} configuration")
        return found

    def _configure(self, labels: set[str]) -> None:
        def step(level: set[str]) -> list[str]:
            self._universe |= level
            self.load(level)
            return [each for node in level for each in self._needs(node)]

        known = len(self._failures)
        reach(labels, lambda level: step(level - self._universe))
        if len(self._failures) == known:
            return
        errors = [d for _, error in sorted(self._failures.items()) for d in error.diagnostics]
        if not self.flags.keep_going:
            raise ConfigurationError(*abridged(list(dict.fromkeys(errors))))
        self.lookup.report(*errors)
        users: dict[str, list[str]] = {}
        for node in self._universe:
            for each in self._needs(node):
                users.setdefault(each, []).append(node)
        self._failed = reach(self._failures, lambda ns: [u for n in ns for u in users.get(n, ())])

    def _needs(self, node: str) -> list[str]:
        """What must be configured for a node, whichever dependencies the query follows."""
        return [each for edge, each in self._edges_of(node) if self._is_dependency(edge)]

    def _is_dependency(self, edge: Edge) -> bool:
        if edge.kind is EdgeKind.DEFAULT:
            rule = self.lookup.peek(edge.source)
            return isinstance(rule, Rule) and bool(rule.rule_class.definition)
        return edge.kind is not EdgeKind.REFERENCE

    def _followed(self, node: str) -> list[str]:
        target, package = super().target(node), self.package(node)
        if package is None:
            return []
        shown = dependencies(target, package, self.flags)
        if not isinstance(target, Rule | GeneratedFile):
            return shown
        is_flag = isinstance(target, Rule) and target.rule_class.kind in LABEL_SETTINGS
        allowed, is_tool = set(shown), node != target.label
        found = [
            each
            for edge, each in self._edges_of(node)
            if self._is_dependency(edge)
            and (edge.target in allowed or is_flag)
            and (self.flags.tool_deps or is_tool or each == edge.target)
        ]
        groups = allowed.intersection(visibility_groups(target, package))
        return list(dict.fromkeys([*found, *sorted(groups)]))

    def _edges_of(self, node: str) -> list[tuple[Edge, str]]:
        if node not in self._edges:
            try:
                edges = self._resolved.edges(self._split(node))
            except MissingCondition as error:
                self._incomplete[node] = error
                edges = self._resolved.unconditional_edges(self._split(node))
            except ConfigurationError as error:
                self._failures[node], edges = error, []
            self._edges[node] = [(edge, self._name(edge, end)) for edge, end in edges]
        return self._edges[node]

    def _name(self, edge: Edge, end: Node) -> str:
        is_tool = end.configuration.is_host and self._is_dependency(edge)
        return end.label + _TOOL if is_tool and self._has_configuration(end.label) else end.label

    def _split(self, node: str) -> Node:
        label = self.label(node)
        is_tool = label != node or label in self._only_tools
        return Node(label, self._configuration.host if is_tool else self._configuration)

    def _has_configuration(self, label: str) -> bool:
        return isinstance(self.lookup.peek(label), Rule | GeneratedFile)
