"""Notices a `glob` that loses its last file, which is an error from Bazel 8 on."""

from __future__ import annotations

from collections.abc import Iterator, Set
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic
from buildgraph.graph.diff import existing
from buildgraph.loading.files import join
from buildgraph.loading.labels import folder_of, package_of

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def emptied_globs(workspace: Workspace, gone: Set[str], arriving: Set[str]) -> Iterator[Diagnostic]:
    """The patterns that match nothing once these paths go and come."""
    ids = {package_of(label) for label in map(workspace.label_at, gone) if label}
    for package in existing(workspace, sorted(ids)):
        folder = folder_of(package.id)
        for glob in workspace.traced(package.id).globs if package.globs else ():
            path, start, end = glob.span
            if "allow_empty" in (workspace.read_text(path) or "")[start:end]:
                continue
            had = {join(folder, name) for name in glob.matches}
            for pattern in glob.include:
                whole = join(folder, pattern.replace("**/", "*"))
                if _any_fits(had, whole) and not _any_fits((had - gone) | arriving, whole):
                    message = f"'{pattern}' now matches nothing, so Bazel 8 needs allow_empty here"
                    yield Diagnostic(message, glob.span)


def _any_fits(paths: Set[str], pattern: str) -> bool:
    return any(fnmatchcase(path, pattern) for path in paths)
