"""Finds what Bazel has fetched: in its output base, or in a vendor folder."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from buildgraph.loading.files import FILE, LINKED_FOLDER, Files, Listing
from buildgraph.loading.repositories.canonical import normalised


def output_base(root: Path, files: Files, user_root: str, symlink_prefix: str) -> str:
    """Where Bazel last built this workspace or, failing that, where it would."""
    folder, _, name = (link := f"{symlink_prefix}out").rpartition("/")
    if files.listing(folder).get(name) == LINKED_FOLDER:
        execution_roots = (root / link).resolve().parent.parent
        if execution_roots.name == "execroot":
            return execution_roots.parent.as_posix()
    import hashlib

    digest = hashlib.md5(os.fsencode(root.resolve()), usedforsecurity=False).hexdigest()
    for folder in [user_root] if user_root else _user_roots():
        if files.listing(f"{folder}/{digest}/external"):
            return f"{folder}/{digest}"
    return ""


def _user_roots() -> list[str]:
    own = "_bazel_" + (os.environ.get("USER") or os.environ.get("USERNAME") or Path.home().name)
    caches = [os.environ.get("XDG_CACHE_HOME"), os.path.expanduser("~/.cache")]
    if sys.platform == "darwin":
        return [f"/private/var/tmp/{own}", os.path.expanduser(f"~/Library/Caches/bazel/{own}")]
    return [f"{cache}/bazel/{own}" for cache in caches if cache]


def folder_among(fetched: Listing, name: str) -> str | None:
    """Which of these folders holds the repository that has this normalised name."""
    last = name.rstrip("+").rpartition("+")[2]
    folders = sorted(folder for folder, kind in fetched.items() if kind != FILE and last in folder)
    return next((folder for folder in folders if normalised(folder) == name), None)
