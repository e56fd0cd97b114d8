"""The functions that keep some of the targets that they are given."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic
from buildgraph.graph.visibility import Visibility
from buildgraph.loading.labels import in_label_order, package_of
from buildgraph.loading.model.attributes import LABEL_TYPES
from buildgraph.loading.model.targets import Rule, UnseenTarget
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

_repository = re.compile(r"(?<![^\[{= ])@[^/ ]*//")


def kind(query: QueryEvaluator, regex: str, nodes: set[str]) -> set[str]:
    graph, search = query.graph, compile_regex(regex).search
    indexed = graph.expander.kinds
    others = nodes.difference(indexed)
    graph.load(others)
    found = {node for node in others if search(graph.kind(node))}
    kinds = set(indexed.values())
    wanted = set(filter(search, kinds))
    rules = nodes - others if others else nodes
    if wanted != kinds:
        rules = {node for node in rules if indexed[node] in wanted}
    return rules | found if found else rules


def by_label(query: QueryEvaluator, regex: str, nodes: set[str]) -> set[str]:
    pattern, label = compile_regex(regex), query.graph.label
    return {node for node in nodes if _finds_in_labels(query, pattern, label(node))}


def _finds_in_labels(query: QueryEvaluator, pattern: re.Pattern[str], text: str) -> bool:
    """Bazel matches against `@@canonical_name` since version 7, and `@repository` before."""
    if (found := pattern.search(text)) or "@" not in text:
        return bool(found)
    canonical = query.graph.workspace.canonical_label
    return bool(pattern.search(_repository.sub(lambda each: "@@" + canonical(each[0]), text)))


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
            _finds_in_labels(query, pattern, t) if holds_labels else pattern.search(t)
            for t in texts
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


def some(query: QueryEvaluator, nodes: set[str], count: int = 1) -> set[str]:
    chosen = set(in_label_order(nodes)[:count])
    if not chosen:
        query.graph.lookup.report(Diagnostic("some() has no target to choose"))
    return chosen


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
