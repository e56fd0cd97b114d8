"""A Python program without the source that is its entry point, or a file outside a strip prefix."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.validate.fault import FaultKind

EXAMPLES = [
    Example(
        "No source is named after the program",
        {"a/BUILD": 'py_binary(name = "cli", srcs = ["tool.py"])\n', "a/tool.py": ""},
        ["a/BUILD:1 is cli.py, which matches none of its sources"],
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    yield from map(scope.finding, scope.faults_of_kind(FaultKind.INFERENCE))
