"""A source file that a rule names, and that is neither on disk nor the output of a rule."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import suggestion
from buildgraph.loading.labels import package_of
from buildgraph.validate.fault import Fault, FaultKind

EXAMPLES = [
    Example(
        "A source was renamed",
        {"a/BUILD": 'cc_library(name = "a", srcs = ["parser.cc"])\n', "a/parse.cc": ""},
        ["a/BUILD:1 did you mean 'parse.cc'?"],
    ),
    Example(
        "Outputs and folders are not missing, nor is an export that nothing uses",
        {
            "a/BUILD": """
                exports_files(["LICENSE"])
                genrule(name = "make", outs = ["made.h"], cmd = "touch $@")
                cc_library(name = "a", hdrs = ["made.h"], data = ["assets"])
                """,
            "a/assets/logo.svg": "",
        },
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    for fault in scope.faults_of_kind(FaultKind.MISSING_FILE):
        yield scope.finding(fault, _hint)


def _hint(scope: Scope, fault: Fault) -> str:
    """A file that is a target already is not the one that was meant."""
    folder, name = posixpath.split(scope.workspace.path_of(fault.target) or "")
    targets = scope.workspace.package(package_of(fault.target)).targets
    prefix = fault.target.removesuffix(name)
    listing = scope.workspace.files.listing(folder)
    return suggestion(name, (each for each in listing if prefix + each not in targets))
