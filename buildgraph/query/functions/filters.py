"""The functions that keep targets for their attributes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.graph.visibility import Visibility
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import LABEL_TYPES
from buildgraph.loading.model.targets import Rule, UnseenTarget
from buildgraph.query.functions.names import finds_in_labels
from buildgraph.query.locations import Locations
from buildgraph.query.regexes import compile_regex
from buildgraph.query.values import (
    MOST_COMBINATIONS,
    Alternatives,
    java_text,
    shown_value,
    stored_name,
    type_of,
)

if TYPE_CHECKING:
    from buildgraph.query.evaluator import QueryEvaluator


def attr(query: QueryEvaluator, name: str, regex: str, nodes: set[str]) -> set[str]:
    graph, pattern = query.graph, compile_regex(regex)
    graph.load(nodes)
    locations = Locations(graph, relative=True)
    found = set()
    for node in nodes:
        rule = graph.target(node)
        if not isinstance(rule, Rule) or not (stored := stored_name(rule, name)):
            continue
        if name == "generator_location":
            rule = locations.with_generator_location(rule)
        attribute = rule.rule_class.attributes.get(stored)
        values = Alternatives(shown_value(rule, stored), attribute and attribute.default)
        texts = (java_text(value) for value in values if value is not None)
        holds_labels = type_of(rule, stored) in LABEL_TYPES
        if any(
            finds_in_labels(query, pattern, t) if holds_labels else pattern.search(t) for t in texts
        ):
            found.add(node)
        elif not values.complete:
            graph.notes.add(
                f'"{name}" of {rule.label} can take over {MOST_COMBINATIONS:,} values:'
                " attr() tried each branch, but not each combination of branches"
            )
    return found


def executables(query: QueryEvaluator, nodes: set[str]) -> set[str]:
    query.graph.load(nodes)
    targets = {node: query.graph.target(node) for node in nodes}
    return {
        node
        for node, rule in targets.items()
        if isinstance(rule, Rule) and not rule.rule_class.test and _is_executable(rule)
    }


def _is_executable(rule: Rule) -> bool:
    is_genrule = rule.rule_class.kind == "genrule"
    return rule.value("executable") is True if is_genrule else rule.rule_class.executable


def visible(query: QueryEvaluator, users: set[str], nodes: set[str]) -> set[str]:
    """The nodes that every one of the users may depend on."""
    graph = query.graph
    graph.load(nodes)
    visibility = Visibility(graph.workspace)
    packages = {package_of(graph.label(user)) for user in users}
    verdicts: dict[tuple[str, ...], bool] = {}
    found = set()
    for node in nodes:
        target = graph.target(node)
        if isinstance(target, UnseenTarget):
            found.add(node)
            continue
        key = home, *entries = package_of(target.label), *visibility.declared(target)
        if key not in verdicts:
            verdicts[key] = all(
                visibility.grants(entries, each) for each in packages - {home, _java_tests(home)}
            )
        if verdicts[key]:
            found.add(node)
    return found


def _java_tests(package: str) -> str:
    """To Bazel's query, //javatests/x sees all that //java/x has."""
    return package.replace("//java/", "//javatests/", 1)
