from __future__ import annotations

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from buildgraph.build.links import remove
from buildgraph.cli.session import Session
from buildgraph.loading.cache.folder import cache_home


class Action(StrEnum):
    SHOW = "show"
    CLEAN = "clean"


def command(
    session: Session,
    action: Annotated[Action, typer.Argument(metavar="[show | clean]")] = Action.SHOW,
) -> None:
    """Show the size of the cache, or empty it.

    It holds the loaded packages and the built files of every workspace, and nothing that cannot
    be made again.

    Example: buildgraph cache clean
    """
    for folder in (cache_home() / "packages", cache_home() / "builds"):
        size = f"{_bytes_under(folder) / 1e6:,.1f} MB"
        if action is Action.CLEAN and folder.is_dir():
            remove(folder)
        session.lines([f"{folder}: {size}{' removed' if action is Action.CLEAN else ''}"])


def _bytes_under(folder: Path) -> int:
    """Links are not followed: a build's folder has some that lead into its workspace."""
    paths = (Path(top, name) for top, _, names in os.walk(folder) for name in names)
    return sum(path.lstat().st_size for path in paths)
