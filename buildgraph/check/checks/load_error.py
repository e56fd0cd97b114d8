"""A BUILD, .bzl, MODULE.bazel or WORKSPACE file that does not load.

That includes what the workspace's [release of Bazel](bazel9.md) refuses, such as an empty `glob()`.
A file that no package loads is parsed, unless it is test data or a template. What a broken package
might still declare gives no further finding.

`--fix` adds the loads that the release needs, and `allow_empty` to a `glob()` that relied on it.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from buildgraph.check import upgrades
from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import folder_of, is_within, repository_of
from buildgraph.loading.model.targets import Package
from buildgraph.loading.packages.layout import BUILD_FILES

EXAMPLES = [
    Example(
        "A macro is called with an argument that it does not have",
        {
            "a/BUILD": 'load(":defs.bzl", "kernel")\n\nkernel(name = "a", fast = True)\n',
            "a/defs.bzl": "def kernel(name):\n    native.cc_library(name = name)\n",
        },
        ["a/BUILD:3 fast"],
    ),
    Example(
        "One fault in a .bzl file is one finding, however many packages load it",
        {
            "a/BUILD": 'load(":defs.bzl", "X")',
            "b/BUILD": 'load("//a:defs.bzl", "X")',
            "a/defs.bzl": "Y = 1\nX = UNDEFINED",
        },
        ["a/defs.bzl:2 the same holds for //b"],
    ),
    Example(
        "A file that no package loads",
        {"a/BUILD": "", "a/defs.bzl": "X = ['a' 'b']"},
        ["a/defs.bzl:1 comma"],
    ),
    Example(
        "The file that declares the repositories",
        {"a/BUILD": "", "MODULE.bazel": "module(name = 'a' 'b')"},
        ["MODULE.bazel:1 comma"],
    ),
    Example(
        "Templates and test data need not parse",
        {"a/BUILD": "", "a/template.bzl": "X = %{value}", "a/testdata/bad.bzl": "def f(:"},
    ),
]

_FIXES = {"migrate bazel9-loads": upgrades.LOADS, "False by default": upgrades.REPLACE}
_PLACEHOLDER = re.compile(r"%\{\w|\{\{|\$\{|\$\w|@\w+@|\{%|%\w+%")
_TEST_DATA = re.compile(r"(?:^|/)(?:test_?data|fixtures?)/")


def find(scope: Scope) -> Iterator[Finding]:
    shown = set()
    for package in [*scope.packages, *_broken_by_the_change(scope)]:
        for error in (*package.errors, *package.unsupported):
            error = error._replace(span=error.span or Span(package.build_file, 0, 0))
            error = error.redacted(scope.workspace.read_text)  # The baseline would quote it too.
            shown.update(_paths_in(error))
            fix = next((fix for sign, fix in _FIXES.items() if sign in error.message), None)
            yield Finding.at(package.id, _without_places(error.message), error, fix)
    for path in scope.workspace.unparsed(_not_loaded(scope, shown)):
        try:
            scope.workspace.syntax(path)
        except BuildgraphError as fault:
            if not _PLACEHOLDER.search(scope.workspace.read_text(path) or ""):
                error = fault.diagnostics[0].redacted(scope.workspace.read_text)
                yield Finding.at(path, _without_places(error.message), error)


def _without_places(message: str) -> str:
    return re.sub(r":\d+(:\d+)?\b|(?<=line )\d+", "", message.partition("\n")[0])


def _paths_in(error: Diagnostic) -> set[str]:
    return {span.path for span in (error.span, *(note.span for note in error.notes)) if span}


def _not_loaded(scope: Scope, broken: set[str]) -> list[str]:
    workspace = scope.workspace
    paths = scope.starlark_files
    if any(is_bzl_file(path) for path in paths):
        modules = {label for package in scope.packages for label in package.loads}
        broken = broken | {workspace.path_of(label) or "" for label in modules}
    others = (path for path in paths if posixpath.basename(path) not in BUILD_FILES)
    return [path for path in others if path not in broken and not _TEST_DATA.search(path)]


def _broken_by_the_change(scope: Scope) -> Iterator[Package]:
    """A BUILD file that comes or goes moves a boundary, which labels elsewhere may now cross, and
    at which a glob above it stops. Such an error is told from an old one by what it names."""
    changes = scope.changes
    if changes is None or not (changes.changed or changes.repositories):
        return
    signs = [_spelling(package) for package in changes.changed] + ["@"] * changes.repositories
    mention = re.compile("|".join(signs))
    for package in scope.workspace.broken(rejected=True):
        messages = "\n".join(error.message for error in (*package.errors, *package.unsupported))
        is_above = any(is_within(each, package.id) for each in changes.changed)
        lost_files = is_above and "allow_empty" in messages
        if package.id not in changes.own and (lost_files or mention.search(messages)):
            yield package


def _spelling(package: str) -> str:
    """A pattern for a package in a message, as a label or as a folder."""
    if package == "//":
        return "//:"
    if repository_of(package):
        return re.escape(package)
    return rf"(?<![\w/.-])(?://)?{re.escape(folder_of(package))}(?![\w.-])"
