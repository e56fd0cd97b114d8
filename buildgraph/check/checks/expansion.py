"""A `$(location)` or the like whose label is no input of the rule, or stands for several files.

Also `$<` and `$@` in a genrule that has not exactly one input or output.
"""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.validate.fault import FaultKind

EXAMPLES = [
    Example(
        "The command reads a file that the rule does not name",
        {
            "a/BUILD": 'genrule(name = "a", outs = ["b"], cmd = "cp $(location a.txt) $@")\n',
            "a/a.txt": "",
        },
        ["a/BUILD:1 needs //a:a.txt in 'srcs'"],
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    yield from map(scope.finding, scope.faults_of_kind(FaultKind.EXPANSION))
