"""A target that is neither a test nor `testonly`, and depends on one that is."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import Note
from buildgraph.validate.fault import Fault, FaultKind

EXAMPLES = [
    Example(
        "A fake in production code",
        {
            "a/BUILD": """
                cc_library(name = "fake_clock", testonly = True)

                cc_binary(name = "server", deps = [":fake_clock"])
                """
        },
        ["a/BUILD:3 //a:server is not testonly"],
    ),
    Example(
        "Tests, and packages that are for tests by default",
        {
            "a/BUILD": 'cc_test(name = "a", deps = ["//b"])',
            "b/BUILD": """
                package(default_testonly = True, default_visibility = ["//a:__pkg__"])
                cc_library(name = "b", deps = [":c"])
                cc_library(name = "c")
                """,
        },
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    for fault in scope.faults_of_kind(FaultKind.TESTONLY):
        yield scope.finding(fault, notes=_declaration)


def _declaration(scope: Scope, fault: Fault) -> list[Note]:
    actuals = scope.known.actuals(fault.target)
    return [Note(f"{actual.label} is declared here", actual.span) for actual in actuals]
