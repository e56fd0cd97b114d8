"""The tests that a `test_suite` stands for."""

from __future__ import annotations

from collections.abc import Iterable

from buildgraph.diagnostics import Diagnostic
from buildgraph.loading.labels import in_label_order
from buildgraph.loading.model.attributes import known_items
from buildgraph.loading.model.targets import Rule, Target
from buildgraph.query.graph import Graph
from buildgraph.query.values import stored_name


def tests_in(graph: Graph, nodes: Iterable[str]) -> list[str]:
    """The tests among the nodes, and those of the suites among them."""
    given = set(nodes)
    graph.load(given)
    targets = {node: graph.target(node) for node in given}
    tests = {node for node, target in targets.items() if _is_test(target)}
    pending = [rule for rule in targets.values() if isinstance(rule, Rule) and _is_suite(rule)]
    seen = {suite.label for suite in pending}
    labels = set()
    while pending:
        suite = pending.pop()
        for member in _members(graph, suite):
            if _is_test(member):
                if suite.admits(member):
                    labels.add(member.label)
            elif member.label not in seen:
                seen.add(member.label)
                pending.append(member)
    graph.lookup.check()
    return in_label_order(tests.union(graph.nodes(labels)))


def _members(graph: Graph, suite: Rule) -> Iterable[Rule]:
    """The tests and suites that a suite names, or that it takes in by naming none."""
    names = filter(None, (stored_name(suite, name) for name in ("tests", "$implicit_tests")))
    for label in (label for name in names for label in known_items(suite.value(name))):
        member = graph.lookup.find(label, suite)
        if isinstance(member, Rule) and (_is_test(member) or _is_suite(member)):
            yield member
        elif member and graph.flags.strict_test_suite:
            message = f"{label}, in the tests of {suite.label}, is no test and no test_suite"
            graph.lookup.report(Diagnostic(message, suite.span))


def _is_test(target: Target) -> bool:
    return isinstance(target, Rule) and target.stands_for_tests


def _is_suite(rule: Rule) -> bool:
    return rule.rule_class.kind == "test_suite"
