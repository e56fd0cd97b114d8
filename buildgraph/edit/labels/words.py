"""The words that spell a label which changes, whatever evaluation reaches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.graph.diff import existing
from buildgraph.graph.references.broken import broken_packages
from buildgraph.graph.references.patterns import TREE
from buildgraph.graph.references.text import Word, scan
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import name_of
from buildgraph.loading.packages.layout import is_build_template
from buildgraph.starlark.errors import StarlarkError

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_SETUP_FILE = re.compile(r"(?:^|/)WORKSPACE[^/]*$|\.(?:bazel|bazelrc|bzlmod|bzl\.tpl)$")


def starlark_words(workspace: Workspace, relabeling: Relabeling) -> list[Word]:
    """A word's label is empty if it is a piece of a label that `Relabeling.respelt` changes."""
    return [w for path in workspace.starlark_files() for w in _words(workspace, relabeling, path)]


def setup_words(workspace: Workspace, relabeling: Relabeling) -> Iterator[Word]:
    """Those in MODULE.bazel, WORKSPACE, .bazelrc and the BUILD files under other names."""
    evaluated = set(workspace.starlark_files())
    for path in workspace.all_files():
        if path not in evaluated and (is_build_template(path) or _SETUP_FILE.search(path)):
            # In a `zlib.BUILD`, `//a` is a package of that repository. A `BUILD.ios` may be ours.
            prefixes = "@" if ".BUILD" in path.rpartition("/")[2] else ("@", "//")
            words = _words(workspace, relabeling, path)
            yield from (word for word in words if word.text.startswith(prefixes))


def _words(workspace: Workspace, relabeling: Relabeling, path: str) -> Iterator[Word]:
    names = () if is_bzl_file(path) else list(relabeling.bare_names(path))
    package = ""
    for word in scan(workspace, [path], relabeling.clue):
        package = package or workspace.package_at(path)
        label = f"{package}:{word.text}" if word.text in names else word.label
        if label and name_of(label) != TREE and relabeling.replacements(label) is not None:
            yield word._replace(label=label)
        elif word.is_label_like and relabeling.respelt(word.text, package) != word.text:
            yield word._replace(label="")


def require_readable(workspace: Workspace, relabeling: Relabeling, words: list[Word]) -> None:
    """Raise if a file that may hold one of the labels does not parse."""
    ids = {workspace.package_at(word.span.path) for word in words}
    sound = {each.build_file for each in existing(workspace, ids) if not each.errors}
    paths = {word.span.path for word in words} - sound
    labels = cache(lambda: list(relabeling.old_labels(workspace)))
    for broken in broken_packages(workspace):
        if any(map(broken.may_use, labels())):
            paths.update(broken.paths)
    errors: list[Diagnostic | str] = []
    for path in sorted(paths & set(workspace.starlark_files())):
        try:
            workspace.syntax(path)
        except StarlarkError as error:
            errors += error.diagnostics
    if errors:
        raise BuildgraphError(*errors, "a file that may hold the label must parse; mend it first")
