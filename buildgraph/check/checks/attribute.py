"""A target or file that an attribute does not take: by its kind, its file type or their number.

Also a key of `select()` that is no setting, and a name that a symbolic macro may not give. What an
attribute takes is read from the rule's definition, or from the description of a native rule.
Aliases and filegroups are seen through.
"""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.validate.fault import FaultKind

EXAMPLES = [
    Example(
        "A Python library among the dependencies of a C++ library",
        {"a/BUILD": 'cc_library(name = "a", deps = [":tool"])\n\npy_library(name = "tool")\n'},
        ["a/BUILD:1 does not provide CcInfo"],
    ),
    Example("No script", {"BUILD": 'sh_binary(name = "a")'}, ["BUILD:1 must not be empty"]),
    Example(
        "A key that is no setting",
        {"BUILD": 'filegroup(name = "a")\nfilegroup(name = "b", srcs = select({":a": []}))'},
        ["BUILD:2 no config_setting"],
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    kinds = FaultKind.WRONG_KIND, FaultKind.WRONG_COUNT, FaultKind.SELECT_KEY, FaultKind.MISNAMED
    yield from map(scope.finding, scope.faults_of_kind(*kinds))
