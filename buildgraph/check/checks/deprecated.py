"""A dependency on a target with a `deprecation`, from another package.

As in Bazel, a target that is deprecated itself may have one.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.graph.known import forwarding_attribute
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import Rule

_OLD = (
    'cc_library(name = "old", deprecation = "Use //lib.", visibility = ["//visibility:public"])\n'
)

EXAMPLES = [
    Example(
        "The owner's advice is passed on",
        {"a/BUILD": 'cc_library(name = "a", deps = ["//old"])\n', "old/BUILD": _OLD},
        ["a/BUILD:1 Use //lib."],
    ),
    Example(
        "Through an alias",
        {
            "a/BUILD": 'cc_library(name = "a", deps = ["//old:other"])',
            "old/BUILD": _OLD + 'alias(name = "other", actual = ":old")',
        },
        ["a/BUILD:1 Use //lib."],
    ),
    Example(
        "Its own package, and deprecated users",
        {
            "a/BUILD": 'cc_library(name = "a", deps = ["//old"], deprecation = "Soon gone.")',
            "old/BUILD": _OLD + 'cc_test(name = "test", deps = [":old"])',
        },
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    for package in (*scope.packages, *scope.users):
        for rule in package.rules.values():
            if rule.value("deprecation") or forwarding_attribute(rule):
                continue
            for edge in scope.known.edges(rule):
                if scope.covers(edge) and (advice := _advice(scope, edge)):
                    message = f"{edge.source} depends on {edge.target}, which is deprecated"
                    place = (edge.source, edge.attribute, edge.target, f"{message}: {advice}")
                    yield Finding(edge.source, edge.target, partial(scope.locator.of_label, *place))


def _advice(scope: Scope, edge: Edge) -> str:
    for target in (scope.known.target(edge.target), *scope.known.actuals(edge.target)):
        if isinstance(target, Rule) and package_of(target.label) != package_of(edge.source):
            advice = target.value("deprecation")
            if advice and isinstance(advice, str):
                return advice
    return ""
