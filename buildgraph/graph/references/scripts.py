"""What scripts and CI files name. No build reads them, but they stop working when that goes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Set
from typing import TYPE_CHECKING

from buildgraph.graph.references.patterns import read_target
from buildgraph.graph.references.text import Clue, Word, clue_for, scan
from buildgraph.loading.files import join, scan_text
from buildgraph.loading.labels import name_of
from buildgraph.text.lines import line_start

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_is_no_script = re.compile(
    r"\.(?:adoc|bazel|bazelrc|bzl|scl|BUILD|html|md|rst|svg|lock|diff|patch|pbtxt|textproto|proto"
    r"|cc?|cpp|cxx|hh?|hpp|inc|mm?|java|kt|swift)$|(?:^|/)(?:BUILD|WORKSPACE|README|CHANGELOG)[^/]*$"
    r"|^buildgraph[^/]*\.toml$|^migrations/.*\.toml$"
).search
_is_remark = re.compile(r"(?:.*\s)?#(?:\s|$)|\s*(?:#|//\s|\*\s)").match
_may_name = re.compile(r"//[\w:.]|\w:\w|(?<!\S):\w|bazel-bin/|/\.\.\.").search
_OPEN_END = re.compile(r":?(?=[$%{])")


def targets_in_scripts(workspace: Workspace) -> Iterator[tuple[str, bool]]:
    """Each label or pattern, with whether it is only the start of one, as in `//a:tool_$os`."""
    for word, text in _words(workspace, _may_name):
        if word.is_label_like:
            labels = [word.label, *[f"//{word.text}"] * word.text.startswith(":")]
        elif "bazel-bin/" in word.text:
            labels = [workspace.label_at(word.text.rpartition("bazel-bin/")[2]) or ""]
        elif ":" in word.text or word.text.endswith("/..."):
            folders = {"", posixpath.dirname(word.span.path)}
            labels = [read_target(workspace, "//" + join(x, word.text)) or "" for x in folders]
        else:
            continue
        is_open = _OPEN_END.match(text, word.span.end)
        for label in filter(None, labels):
            yield label.removesuffix(name_of(label) * bool(is_open and is_open[0])), bool(is_open)


def paths_in_scripts(workspace: Workspace, paths: Set[str]) -> Iterator[tuple[str, str]]:
    """Each script, with one of these files that it names by a path or a label."""
    for word, _ in _words(workspace, clue_for(map(posixpath.basename, paths))):
        script, parts = word.span.path, word.text.replace(":", "/").split("/")
        tails = ["/".join(parts[start:]) for start in range(len(parts))]
        beside = (posixpath.normpath(join(posixpath.dirname(script), x)) for x in tails)
        yield from ((script, path) for path in {*tails, *beside} if path in paths)


def _words(workspace: Workspace, clue: Clue) -> Iterator[tuple[Word, str]]:
    for path in workspace.all_files():
        if not _is_no_script(path) and (words := list(scan(workspace, [path], clue))):
            text = scan_text(workspace.files, path)
            for word in words:
                start = max(line_start(text, word.span.start), word.span.start - 1000)
                if not _is_remark(text, start, word.span.start):
                    yield word, text
