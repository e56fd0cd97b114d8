"""Folders of symbolic links: the execution root, runfiles, and what a genrule may see."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from pathlib import Path


def lay_out(folder: Path, links: Mapping[str, Path]) -> None:
    """Make the folder hold exactly these links. Their targets need not exist yet."""
    remove(folder)
    folder.mkdir(parents=True)
    for name, target in links.items():
        # A file in a linked folder is there already; a link to it would land in the sources.
        if not any(str(parent) in links for parent in Path(name).parents):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(target)


def remove(path: Path) -> None:
    """Remove whatever is there, without following a link."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:  # Tests leave read-only folders behind.
        path.chmod(0o700)
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(0o700)
        shutil.rmtree(path)
