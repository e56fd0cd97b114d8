"""One label twice in a list, however it is spelt, in some configuration.

`--fix` removes the entry that holds only where the other does.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from buildgraph.check.finding import Example, Finding, Fix, Sighting
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import Note
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.validators.duplicates import duplicates

if TYPE_CHECKING:
    from buildgraph.migrate.step import Step

_SETTING = 'config_setting(name = "fast", values = {"compilation_mode": "opt"})\n'
_SHARED = """
X = ["BUILD"]
filegroup(name = "a", srcs = [%s] + X)
filegroup(name = "b", srcs = X)
"""

EXAMPLES = [
    Example(
        "Two spellings of one label",
        {"a/BUILD": 'cc_library(name = "a", deps = [":b", "//a:b"])\n\ncc_library(name = "b")\n'},
        ["a/BUILD:1 //a:b twice in 'deps'"],
        {"a/BUILD": 'cc_library(name = "a", deps = [":b"])\n\ncc_library(name = "b")\n'},
    ),
    Example(
        "The narrower one goes",
        {
            "BUILD": _SETTING
            + 'filegroup(name = "a", srcs = select({":fast": ["BUILD"]}) + ["BUILD"])'
        },
        ["BUILD:2 twice"],
        {"BUILD": _SETTING + 'filegroup(name = "a", srcs = select({":fast": []}) + ["BUILD"])'},
    ),
    Example(
        "A shared list is left as it is",
        {"BUILD": _SHARED % '"BUILD"'},
        ["BUILD:1 twice"],
        {"BUILD": _SHARED % ""},
    ),
    Example(
        "One entry that is used twice cannot be fixed",
        {"BUILD": 'X = ["BUILD"]\nfilegroup(name = "a", srcs = X + X)'},
        ["BUILD:1 twice"],
    ),
    Example(
        "Branches that exclude each other make no duplicate",
        {
            "BUILD": """
                [config_setting(name = n, values = {"compilation_mode": n}) for n in ["dbg", "opt"]]
                filegroup(name = "a", srcs = select({":dbg": ["BUILD"], "//conditions:default": []})
                    + select({":opt": ["BUILD"], "//conditions:default": []}))
                """
        },
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    for fault in scope.faults_of_kind(FaultKind.DUPLICATE):
        title = f"remove the second {fault.target} from '{fault.attribute}'"
        fix = Fix(title, partial(_steps, fault))
        yield Finding(fault.source, fault.target, partial(_locate, scope, fault), fix)


def _locate(scope: Scope, fault: Fault) -> Iterator[Sighting]:
    rule = scope.locator.rule(fault.source)
    for first, second in duplicates(scope.faults, rule, (fault.attribute, fault.target)):
        other = scope.locator.of_text(rule.label, first.target, "")
        note = Note("the other one is here", other.diagnostic.span)
        yield scope.locator.of_text(rule.label, second.target, fault.message, note)


def _steps(fault: Fault) -> Sequence[Step]:
    from buildgraph.check.removals import RemoveDuplicate

    return [RemoveDuplicate(attribute=fault.attribute, label=fault.target)]
