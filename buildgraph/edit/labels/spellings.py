"""Finds the words that spell a label in the text of the workspace, whatever evaluation reaches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.starlark.modules import label_or_none, package_at
from buildgraph.graph.diff import existing
from buildgraph.loading.files import is_bzl_file
from buildgraph.starlark.errors import StarlarkError

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_WORD = re.compile(
    r"(?<![\w/:@.%}])(?:(?:@@?[\w.~+-]*)?//[\w./+~@-]*(?::[\w./+~@-]*)?|[:@][\w./+~@-]+)"
)
_LINE = re.compile(".+")
_SETUP_FILE = re.compile(
    r"(?:^|/)(?:WORKSPACE|BUILD\.)[^/]*$|\.(?:bazel|bazelrc|bzlmod|BUILD|bzl\.tpl|BUILD\.tpl)$"
)


class Word(NamedTuple):
    span: Span
    text: str
    label: str
    """Empty for a piece of a label that `Relabeling.respelt` changes."""


def starlark_words(workspace: Workspace, relabeling: Relabeling) -> list[Word]:
    return [w for path in workspace.starlark_files() for w in _words(workspace, relabeling, path)]


def setup_words(workspace: Workspace, relabeling: Relabeling) -> Iterator[Word]:
    """Those in MODULE.bazel, WORKSPACE, .bazelrc and the BUILD files under other names."""
    evaluated = set(workspace.starlark_files())
    for path in workspace.all_files():
        if path not in evaluated and _SETUP_FILE.search(path):
            # In a `zlib.BUILD`, `//a` is a package of that repository. A `BUILD.ios` may be ours.
            prefixes = "@" if ".BUILD" in path.rpartition("/")[2] else ("@", "//")
            words = _words(workspace, relabeling, path)
            yield from (word for word in words if word.text.startswith(prefixes))


def _words(workspace: Workspace, relabeling: Relabeling, path: str) -> Iterator[Word]:
    text = workspace.read_text(path) or ""
    if not relabeling.may_spell(path, text):
        return
    names = () if is_bzl_file(path) else relabeling.bare_names(path)
    bare = (re.finditer(rf"""(?<=["']){re.escape(name)}(?=["'])""", text) for name in names)
    lines = (line.span() for line in _LINE.finditer(text) if relabeling.may_spell(path, line[0]))
    for found in chain(*(_WORD.finditer(text, *line) for line in lines), *bare):
        word = found[0]
        if not relabeling.may_spell(path, word):
            continue
        if text[found.start() - 1 : found.start()] not in ("'", '"') and not word.endswith("/..."):
            word = word.rstrip(".:")  # The end of a sentence.
        span = Span(path, found.start(), found.start() + len(word))
        package = "//" if word.startswith(("//", "@")) else package_at(workspace, path)
        label = label_or_none(workspace, word, package)
        if label and relabeling.replacements(label) is not None:
            yield Word(span, word, label)
        elif relabeling.respelt(word) != word:
            yield Word(span, word, "")


def require_readable(workspace: Workspace, relabeling: Relabeling, words: list[Word]) -> None:
    """Raise if a file that may hold one of the labels does not parse."""
    broken = workspace.broken()
    ids = {package_at(workspace, word.span.path) for word in words}
    sound = {each.build_file for each in existing(workspace, ids) if not each.errors}
    paths = {word.span.path for word in words} - sound
    for package in broken:
        failed = [error.span.path for error in package.errors if error.span]
        for path in (package.build_file, *failed):
            if relabeling.may_compute(path, workspace.read_text(path) or ""):
                paths.add(path)
    errors: list[Diagnostic | str] = []
    for path in sorted(paths & set(workspace.starlark_files())):
        try:
            workspace.syntax(path)
        except StarlarkError as error:
            errors += error.diagnostics
    if errors:
        raise BuildgraphError(*errors, "a file that may hold the label must parse; mend it first")
