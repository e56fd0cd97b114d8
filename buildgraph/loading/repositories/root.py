"""The root of a repository, and the files that mark it."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

MODULE_FILE = "MODULE.bazel"
WORKSPACE_FILES = ("WORKSPACE.bazel", "WORKSPACE")
ROOT_MARKERS = (MODULE_FILE, "REPO.bazel", *WORKSPACE_FILES)
ANY_WORKSPACE_FILE = ("WORKSPACE.bzlmod", *WORKSPACE_FILES)
"""In the order in which Bazel tries them beside a MODULE.bazel."""
REPOSITORY_FILES = (MODULE_FILE, *ANY_WORKSPACE_FILE)
"""Those that declare other repositories."""


class Repository(NamedTuple):
    folder: str
    """Empty for the main one, relative inside the workspace, and absolute outside it."""
    stand_in: bool = False
    build_file: str = ""
    build_file_content: str | None = None
    """The path or text of its top BUILD file, where its declaration supplies that."""
    fetched: bool = False
    """Whether Bazel put it there, in its output base or a vendor folder."""
    hub: int | None = None
    """Its place among the hubs, if it is a stand-in that a package manager's lock files fill."""


def find_root(directory: Path) -> Path | None:
    """The root of the workspace that a folder is in."""
    for folder in (directory, *directory.parents):
        if any((folder / marker).is_file() for marker in ROOT_MARKERS):
            return folder
    return None
