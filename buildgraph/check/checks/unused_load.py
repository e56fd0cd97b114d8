"""A loaded symbol that its file never uses. `# keep` and buildifier's `# @unused` keep one.

`--fix` removes it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding, Fix
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span
from buildgraph.edit.starlark.loads import loads_of
from buildgraph.edit.starlark.scopes import unused_loads
from buildgraph.text.lines import lines_about

_DEFS = {"a/defs.bzl": "COPTS = []\n\nLINKOPTS = []\n"}

EXAMPLES = [
    Example(
        "One of two symbols is used",
        {
            "a/BUILD": """
                load(":defs.bzl", "COPTS", "LINKOPTS")

                cc_library(name = "a", copts = COPTS)
                """,
            **_DEFS,
        },
        ["a/BUILD:1 'LINKOPTS'"],
        {"a/BUILD": 'load(":defs.bzl", "COPTS")\n\ncc_library(name = "a", copts = COPTS)\n'},
    ),
    Example(
        "A parameter hides the symbol",
        {
            "a/BUILD": "",
            "a/more.bzl": 'load(":defs.bzl", "COPTS")\n\ndef f(COPTS):\n    return COPTS\n',
            **_DEFS,
        },
        ["a/more.bzl:1 'COPTS'"],
        {"a/more.bzl": "def f(COPTS):\n    return COPTS\n"},
    ),
    Example("Kept on purpose", {"a/BUILD": 'load(":defs.bzl", "COPTS")  # @unused', **_DEFS}),
]

_KEPT = re.compile(r"#.*(?:@unused|\bkeep\b|buildifier: *disable=[\w,-]*\bload\b(?!-))")


def find(scope: Scope) -> Iterator[Finding]:
    workspace = scope.workspace
    for path in scope.starlark_files:
        try:
            file = workspace.syntax(path)
        except BuildgraphError:
            continue  # That is a load-error.
        for name in unused_loads(file):
            span = Span(path, name.start, name.end)
            load = next(each for each in loads_of(file) if each.start <= name.start < each.end)
            anchor = Span(path, load.start, load.end)
            lines = (line for s in (span, anchor) for line in lines_about(s, workspace.read_text))
            if not any(map(_KEPT.search, lines)):
                diagnostic = Diagnostic(f"'{name.local}' is loaded and never used", span)
                from buildgraph.check.removals import RemoveUnusedLoads

                step = RemoveUnusedLoads(names=[(path, name.local)])
                fix = Fix.of(f"remove the load of '{name.local}' from {path}", step)
                yield Finding.at(path, name.local, diagnostic, fix, (anchor,))
