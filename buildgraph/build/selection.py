"""Which targets the patterns of a command line ask to build, and which tests to run."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from buildgraph.build.options import CommandFlags
from buildgraph.build.request import BuildRequest
from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.loading.labels import in_label_order
from buildgraph.loading.model.targets import Rule
from buildgraph.query.graph import Graph
from buildgraph.query.lookup import QueryError
from buildgraph.query.patterns import expand, parse_pattern
from buildgraph.query.suites import tests_in
from buildgraph.query.values import passes_filters


class BuildSelection(NamedTuple):
    targets: list[str]
    """All that is to be built, tests included."""
    named: list[str]
    """Those of them that a pattern names outright."""
    tests: list[Rule]
    skipped: dict[str, str]
    """Why each of these targets cannot be built for this platform."""


def select_patterns(
    request: BuildRequest, patterns: Sequence[str], package: str, *, testing: bool
) -> BuildSelection:
    """The patterns count in order, and one that starts with `-` takes targets away."""
    labels: set[str] = set()
    named: set[str] = set()
    for pattern in patterns:
        found, tests = _expand(request, pattern, package)
        if pattern.startswith("-"):
            labels.difference_update(found, tests)
        elif parse_pattern(pattern, request.workspace, package).is_wildcard:
            # The files of `:*` come with their rules, but for those that only Bazel makes.
            labels.update(
                tests, (x for x in found if isinstance(request.workspace.target(x), Rule))
            )
        else:
            labels.update(found, tests)
            named.update(found)
    return select_labels(request, labels, named, testing=testing)


def _expand(request: BuildRequest, pattern: str, package: str) -> tuple[list[str], list[str]]:
    """What a pattern names, and the tests of the suites among that."""
    skip_manual = not (pattern.startswith("-") or request.flags.enabled("build_manual_tests"))
    try:
        found = expand(request.workspace, [pattern.removeprefix("-")], package, skip_manual)
        return found, tests_in(Graph(request.workspace), found)
    except QueryError as error:  # Here it is a build that fails, with a build's exit code.
        raise BuildgraphError(*error.diagnostics) from None


def select_labels(
    request: BuildRequest, labels: Collection[str], named: Collection[str] = (), *, testing: bool
) -> BuildSelection:
    flags = request.flags
    selection = BuildSelection([], [], [], {})
    for label in in_label_order(labels):
        target = request.workspace.target(label)
        if isinstance(target, Rule):
            is_wanted_test = target.rule_class.test and _passes_test_filters(target, flags)
            if flags.enabled("build_tests_only") and not is_wanted_test:
                continue
            if not passes_filters(flags.commas("build_tag_filters"), target.value("tags") or ()):
                continue
            if testing and is_wanted_test:
                selection.tests.append(target)
        if reason := _incompatibility(request, label):
            if label in named and not flags.enabled("skip_incompatible_explicit_targets"):
                message = f"{label} is incompatible with this platform: {reason}"
                raise BuildgraphError(Diagnostic(message, target.span if target else None))
            selection.skipped[label] = reason
        else:
            selection.targets.append(label)
    selection.named.extend(label for label in selection.targets if label in named)
    return selection


def _incompatibility(request: BuildRequest, label: str) -> str:
    try:
        found = request.graph.incompatibility(label, request.configuration)
    except BuildgraphError:
        return ""  # Analysis meets the same fault, and reports it with all the others.
    return found.describe() if found else ""


def _passes_test_filters(test: Rule, flags: CommandFlags) -> bool:
    traits = {
        "tag": test.value("tags") or (),
        "size": [test.value("size")],
        "timeout": [test.value("timeout")],
        "lang": [test.rule_class.kind.removesuffix("_test")],
    }
    return all(
        passes_filters(flags.commas(f"test_{name}_filters"), traits[name]) for name in traits
    )
