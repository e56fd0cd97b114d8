"""Targets that depend on each other. Edges whose conditions cannot hold together make no cycle."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from buildgraph.check.finding import Example, Finding, Sighting
from buildgraph.check.scope import Scope
from buildgraph.graph.cycles import Cycle, describe_cycle
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import FaultKind

EXAMPLES = [
    Example(
        "Each edge of the cycle is shown",
        {
            "a/BUILD": """
                cc_library(name = "parser", deps = [":lexer"])

                cc_library(name = "lexer", deps = [":parser"])
                """
        },
        ["a/BUILD:3 //a:lexer -> //a:parser -> //a:lexer"],
    ),
    Example(
        "Through an output",
        {
            "BUILD": """
                genrule(name = "z", srcs = [":y"], outs = ["o"], cmd = "")
                filegroup(name = "y", srcs = ["o"])
                """
        },
        ["BUILD:1 //:z -> //:y -> //:o -> //:z"],
    ),
    Example(
        "No configuration has both edges",
        {
            "BUILD": """
                config_setting(name = "opt", values = {"compilation_mode": "opt"})
                cc_library(name = "a", deps = select({":opt": [":b"], "//conditions:default": []}))
                cc_library(name = "b", deps = select({":opt": [], "//conditions:default": [":a"]}))
                """
        },
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    tangles: dict[int, list[tuple[str, str]]] = {}
    for fault in scope.faults_of_kind(FaultKind.CYCLE):
        cycle = list(fault.chain)
        # Which cycles are shown depends on where the search starts; their component does not.
        tangle = scope.faults.cycles.tangle(cycle)
        if id(tangle) not in tangles:
            tangles[id(tangle)] = [(edge.source, edge.target) for edge in tangle]
        edges = tangles[id(tangle)]
        yield Finding(cycle[0].source, cycle[0].target, partial(_locate, scope, cycle), None, edges)


def _locate(scope: Scope, cycle: Cycle) -> list[Sighting]:
    written = (
        n for n, edge in enumerate(cycle) if isinstance(scope.known.target(edge.source), Rule)
    )
    first = next(written, 0)
    cycle = cycle[first:] + cycle[:first]
    return [scope.locator.of_chain(cycle, cycle[0], f"dependency cycle: {describe_cycle(cycle)}")]
