"""The functions that choose among targets by label or kind, for which summaries mostly suffice."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic
from buildgraph.loading.labels import in_label_order
from buildgraph.query.regexes import compile_regex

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
    return {node for node in nodes if finds_in_labels(query, pattern, label(node))}


def finds_in_labels(query: QueryEvaluator, pattern: re.Pattern[str], text: str) -> bool:
    """Bazel matches against `@@canonical_name` since version 7, and `@repository` before."""
    if (found := pattern.search(text)) or "@" not in text:
        return bool(found)
    canonical = query.graph.workspace.canonical_label
    return bool(pattern.search(_repository.sub(lambda each: "@@" + canonical(each[0]), text)))


def some(query: QueryEvaluator, nodes: set[str], count: int = 1) -> set[str]:
    chosen = set(in_label_order(nodes)[:count])
    if not chosen:
        query.graph.lookup.report(Diagnostic("some() has no target to choose"))
    return chosen
