"""A fast path for a swap: which files can use a label, going by their text. Mostly none can.

Wherever a label is computed, its name and its package's last folder are each written in that file
or in one that it loads. Only a label that is relative to its file needs no folder.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from buildgraph.graph.references.files import unevaluated_build_files
from buildgraph.graph.references.starlark_files import may_use_label
from buildgraph.graph.walk import reachable
from buildgraph.loading.files import is_bzl_file, scan_text
from buildgraph.loading.labels import folder_of, name_of, package_of
from buildgraph.loading.repositories.root import REPOSITORY_FILES

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_module_names = re.compile(r"""[:/"']([^:/"'\n]+\.(?:bzl|scl))(?=["'])""").findall


def settings_may_use(workspace: Workspace, label: str) -> bool:
    mappings = (path for path in workspace.all_files() if "mappings" in path)
    mappings = (path for path in mappings if scan_text(workspace.files, path))  # It may be data.
    paths = [*workspace.setup_paths(), *REPOSITORY_FILES, *mappings]
    return all(_holders(workspace, label, paths))


def files_that_may_use(workspace: Workspace, label: str) -> set[str]:
    """Other than by a load or as a macro does, which the targets show."""
    modules = list(filter(is_bzl_file, workspace.starlark_files()))
    naming = defaultdict(list)
    for path in modules:
        for name in _module_names(workspace.read_text(path) or ""):
            naming[name].append(path)

    def loaders(module: str) -> list[str]:
        return naming[posixpath.basename(module)]

    of_name, of_folder = (reachable(x, loaders) for x in _holders(workspace, label, modules))
    found = {x for x in of_name & of_folder if may_use_label(workspace.read_text(x) or "")}
    return found.union(_containing(workspace, unevaluated_build_files(workspace), name_of(label)))


def _holders(workspace: Workspace, label: str, paths: list[str]) -> tuple[list[str], list[str]]:
    """The files that have the label's name, and those that have its folder or are in it."""
    named = _containing(workspace, paths, name_of(label))
    near = (path for path in named if workspace.package_at(path) == package_of(label))
    folder = posixpath.basename(folder_of(label))
    return named, [*near, *_containing(workspace, paths, folder)]


def _containing(workspace: Workspace, paths: Iterable[str], word: str) -> list[str]:
    is_word = re.compile(
        rf"(?<![A-Za-z0-9]){re.escape(word)}(?![A-Za-z0-9])" if word else ""
    ).search
    return [
        path
        for path in paths
        if word in (text := workspace.read_text(path) or "") and is_word(text)
    ]
