"""A Starlark file or .bazelrc that starts with a byte-order mark, which Bazel does not take.

Unless this check is on, such a file gets a note and no finding. `--fix` removes the mark.
"""

from __future__ import annotations

import codecs
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from buildgraph.check.finding import Example, Finding, Fix
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import Diagnostic, Span

if TYPE_CHECKING:
    from buildgraph.migrate.step import Step

EXAMPLES = [
    Example(
        "An editor on Windows saved the file",
        {"a/BUILD": '\ufeffcc_library(name = "a")\n'},
        ["a/BUILD:1 byte-order mark"],
        {"a/BUILD": 'cc_library(name = "a")\n'},
    ),
    Example(
        "Only what Bazel reads",
        {".bazelrc": "\ufeff", "notes.txt": "\ufeff"},
        [".bazelrc:1 Bazel"],
        {".bazelrc": ""},
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    for path in [*scope.starlark_files, *filter(scope.is_given, [".bazelrc"])]:
        if (scope.workspace.files.read(path) or b"").startswith(codecs.BOM_UTF8):
            message = "this file starts with a byte-order mark, which Bazel would not take"
            fix = Fix(f"remove the byte-order mark of {path}", partial(_steps, path))
            yield Finding.at(path, "", Diagnostic(message, Span(path, 0, 0)), fix)


def _steps(path: str) -> Sequence[Step]:
    from buildgraph.check.removals import RemoveByteOrderMark

    return [RemoveByteOrderMark(path=path)]
