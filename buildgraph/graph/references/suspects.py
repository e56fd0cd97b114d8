"""A fast path for a swap: which files can use a label, going by their text. Mostly none can.

Wherever a label is computed, its name and its package's last folder are each written in that file
or in one that it loads. Only a label that is relative to its file needs no folder.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from buildgraph.graph.references.files import unevaluated_build_files
from buildgraph.graph.references.starlark_files import USING_LABELS
from buildgraph.graph.references.text import PIECE, holding, search
from buildgraph.graph.walk import reachable
from buildgraph.loading.files import is_bzl_file, scan_text
from buildgraph.loading.labels import folder_of, name_of, package_of
from buildgraph.loading.repositories.root import REPOSITORY_FILES

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_MODULE_NAME = r"""[:/"']([^:/"'\n]+\.(?:bzl|scl))(?=["'])"""


def settings_may_use(workspace: Workspace, label: str) -> bool:
    mappings = (path for path in workspace.all_files() if "mappings" in path)
    mappings = (path for path in mappings if scan_text(workspace.files, path))  # It may be data.
    paths = [*workspace.setup_paths(), *REPOSITORY_FILES, *mappings]
    return all(_holders(workspace, label, paths))


def files_that_may_use(workspace: Workspace, label: str) -> set[str]:
    """Other than by a load or as a macro does, which the targets show."""
    modules = list(filter(is_bzl_file, workspace.starlark_files()))
    naming = defaultdict(list)
    for span, name in search(workspace, modules, _MODULE_NAME):
        naming[name].append(span.path)

    def loaders(module: str) -> list[str]:
        return naming[posixpath.basename(module)]

    of_name, of_folder = (reachable(x, loaders) for x in _holders(workspace, label, modules))
    found = {span.path for span, _ in search(workspace, of_name & of_folder, USING_LABELS)}
    return found.union(_containing(workspace, unevaluated_build_files(workspace), name_of(label)))


def _holders(workspace: Workspace, label: str, paths: list[str]) -> tuple[list[str], list[str]]:
    """The files that have the label's name, and those that have its folder or are in it."""
    named = _containing(workspace, paths, name_of(label))
    near = (path for path in named if workspace.package_at(path) == package_of(label))
    folder = posixpath.basename(folder_of(label))
    return named, [*near, *_containing(workspace, paths, folder)]


def _containing(workspace: Workspace, paths: Iterable[str], word: str) -> list[str]:
    return holding(workspace, paths, [word], PIECE) if word else list(paths)
