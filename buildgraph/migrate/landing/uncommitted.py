"""A change is proved on the work tree, and its parts are merged where only `HEAD` is known."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection
from typing import TYPE_CHECKING

from buildgraph.graph.users import Users
from buildgraph.languages.index import Index
from buildgraph.loading.files import is_bzl_file, is_file
from buildgraph.loading.git.command import NoRepository
from buildgraph.loading.git.repository import GitRepository
from buildgraph.loading.packages.layout import BUILD_FILES
from buildgraph.loading.repositories.root import REPOSITORY_FILES

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def uncommitted_inputs(workspace: Workspace, edited: Collection[str]) -> list[str]:
    """The files that differ from `HEAD`, and that the parts edit or a build reads."""
    try:
        repository = GitRepository(workspace.root)
    except NoRepository:
        return []

    def is_read(path: str) -> bool:
        name = posixpath.basename(path)
        if is_bzl_file(name) or name in (*BUILD_FILES, *REPOSITORY_FILES, ".bazelrc"):
            return True
        if is_file(workspace.files, path):
            return any(workspace.shared(Users).of(workspace.labels_at(path)))
        return any(each.reads(path) for each in workspace.shared(Index).languages)

    head = repository.find_commit("HEAD")
    changed = repository.old_contents(head) if head else ()  # It looks into submodules too.
    paths = (path for path in changed if not os.path.isabs(path))
    return [path for path in paths if path in edited or is_read(path)]
