"""The files that mark the root of a repository."""

from __future__ import annotations

from pathlib import Path

MODULE_FILE = "MODULE.bazel"
WORKSPACE_FILES = ("WORKSPACE.bazel", "WORKSPACE")
ROOT_MARKERS = (MODULE_FILE, "REPO.bazel", *WORKSPACE_FILES)


def find_root(directory: Path) -> Path | None:
    """The root of the workspace that a folder is in."""
    for folder in (directory, *directory.parents):
        if any((folder / marker).is_file() for marker in ROOT_MARKERS):
            return folder
    return None
