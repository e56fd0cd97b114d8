"""Finds what Bazel has fetched: in its output base, or in a vendor folder."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from buildgraph.loading.files import FILE, LINKED_FOLDER, Files, Listing
from buildgraph.loading.repositories.declarations import Declaration

_split_canonical = re.compile("[~+]").split


def output_base(root: Path, files: Files, user_root: str) -> str:
    """Where Bazel last built this workspace or, failing that, where it would."""
    if files.listing("").get("bazel-out") == LINKED_FOLDER:
        execution_roots = (root / "bazel-out").resolve().parent.parent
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


def folder_among(fetched: Listing, name: str, declaration: Declaration | None) -> str | None:
    """Which of these folders, that have Bazel's canonical names, holds a repository."""
    folders = sorted(folder for folder, kind in fetched.items() if kind != FILE)
    return next((folder for folder in folders if denotes(folder, name, declaration)), None)


def denotes(canonical: str, name: str, declaration: Declaration | None) -> bool:
    """Whether one of Bazel's canonical names is that of a repository.

    A module's is `name+`, with its version if there are several, and that of an extension's
    repository is `module++extension+name`. Before Bazel 8, each `+` was a `~`.
    """
    module, *rest = _split_canonical(canonical)
    is_module = len(rest) < 2
    if declaration and declaration.module:
        return is_module and module == declaration.module
    if declaration and declaration.extension:
        return (
            not is_module
            and rest[-1] == declaration.exported_as
            and (declaration.extension in rest[-3:-1])
        )
    return (module if is_module else rest[-1]) == name
