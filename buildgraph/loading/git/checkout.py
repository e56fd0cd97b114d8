"""A workspace's files as git means them, where the disk holds fewer or more.

Every command asks whether the checkout is sparse, so git is run only if it may be.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from buildgraph.diagnostics import decode
from buildgraph.loading.files import DiskFiles, EditedFiles, Listing, Status, folders_above
from buildgraph.loading.options import SETTINGS_FILE
from buildgraph.loading.repositories.root import REPOSITORY_FILES

if TYPE_CHECKING:
    from buildgraph.loading.git.repository import GitRepository
    from buildgraph.text.changes import Held


def work_tree_of(folder: str | os.PathLike[str]) -> Path | None:
    """The nearest folder, from this one up, that has a `.git`."""
    real = Path(os.path.realpath(folder))
    return next((top for top in (real, *real.parents) if os.path.exists(top / ".git")), None)


def git_folder(top: Path) -> Path:
    """In a submodule or a linked work tree, `.git` is a file that names the folder."""
    pointer = DiskFiles(top).read(".git")
    return top / (os.fsdecode(pointer).removeprefix("gitdir:").strip() if pointer else ".git")


def absent_files(root: Path) -> dict[str, Held]:
    """Those that a sparse checkout leaves out."""
    top = work_tree_of(root)
    if top is None or not os.path.exists(git_folder(top) / "info" / "sparse-checkout"):
        return {}
    from buildgraph.loading.git.repository import GitRepository

    return GitRepository(root).absent_contents()


def checkout_files(root: Path) -> DiskFiles:
    absent = absent_files(root)
    return OverlaidDisk(root, absent) if absent else DiskFiles(root)


def committed_files(root: Path, repository: GitRepository, *, staged: bool) -> DiskFiles:
    """Only what git tracks: as the index has it if `staged`, or else as the disk has it.

    An ignored path that the workspace's setup names, such as a user.bazelrc or the checkout of
    another repository, is meant to be local, and stays.
    """
    disk = DiskFiles(root)
    setup = decode(
        b"\n".join(disk.read(x) or b"" for x in (*REPOSITORY_FILES, SETTINGS_FILE, ".bazelrc"))
    )
    untracked = repository.untracked()
    local = {
        path
        for path in (repository.ignored_files(by_folder=True) if untracked else ())
        if path.startswith("bazel-")
        or (path in setup and re.search(rf"""["'/=:]{re.escape(path)}(?![\w.-])""", setup))
    }
    kept = local | folders_above(local)
    hidden = [path for path in untracked if path not in kept]
    contents = absent_files(root) | (repository.unstaged_contents() if staged else {})
    return OverlaidDisk(root, contents, hidden)


class OverlaidDisk(DiskFiles):
    """The disk, with other contents for some files, and without some files and folders.

    No status stands for what differs from the disk, so the cache goes by its content.
    """

    def __init__(self, root: Path, contents: Mapping[str, Held], hidden: Iterable[str] = ()):
        super().__init__(root)
        self._hidden = set(hidden)
        disk = DiskFiles(root)
        self.links = disk.links
        self._disk, self._edited = disk, EditedFiles(disk, dict.fromkeys(hidden) | dict(contents))
        self._unsettled = (time.time_ns(), time.time_ns(), 0, 0, 0)

    def _is_hidden(self, path: str) -> bool:
        while self._hidden and path and path not in self._hidden:
            path = path.rpartition("/")[0]
        return path in self._hidden

    def read(self, path: str) -> bytes | None:
        return None if self._is_hidden(path) else self._edited.read(path)

    def listing(self, folder: str) -> Listing:
        return {} if self._is_hidden(folder) else self._edited.listing(folder)

    def held(self, path: str) -> Held:
        return None if self._is_hidden(path) else self._edited.held(path)

    def status(self, path: str) -> Status | None:
        differs = self._edited.touches(path) or self._is_hidden(path)
        return self._unsettled if differs else self._disk.status(path)
