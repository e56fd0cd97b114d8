"""Where the cache lives, who may have written there, and how large it may grow."""

from __future__ import annotations

import os
import stat
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from buildgraph import bundled
from buildgraph._version import __version__
from buildgraph.diagnostics import encode
from buildgraph.loading.evaluation.inputs import digest
from buildgraph.loading.options import Options
from buildgraph.loading.releases.version import outside_settings

# The layers whose results are cached.
_CACHING_LAYERS = ("graph", "languages", "loading", "query", "starlark", "text")


def cache_home() -> Path:
    home = os.environ.get("XDG_CACHE_HOME", "")
    return Path(home if os.path.isabs(home) else os.path.expanduser("~/.cache")) / "buildgraph"


def packages_folder() -> Path:
    return cache_home() / "packages"


def database_path(root: Path, options: Options) -> Path | None:
    """None if there is no folder that the user alone can write."""
    folder = packages_folder()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        chosen = sorted(options.repositories.items()), sorted(options.deleted_packages)
        version = options.bazel, options.fetched, outside_settings()
        user = os.path.expanduser("~"), os.environ.get("BAZELRC")  # They lead to the output base.
        settings = chosen, version, user, options.allow_outside_files
        key = digest(encode(repr((os.path.abspath(root), settings, _program()))))
        path = folder / f"{key.hex()}.db"
        return path if _is_private(folder) and (not path.exists() or _is_private(path)) else None
    except OSError:
        return None


def _is_private(path: Path) -> bool:
    if sys.platform == "win32":
        return True
    status = path.lstat()
    is_shared = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return status.st_uid == os.geteuid() and not is_shared and not stat.S_ISLNK(status.st_mode)


@cache
def _program() -> list[object]:
    """What tells this build of buildgraph from any other, one that is being worked on included."""
    code = Path(__file__).parents[2]
    machine = "" if sys.platform == "win32" else os.uname().machine
    stamps = []
    pending = [str(code / layer) for layer in _CACHING_LAYERS]
    pending.append(str(bundled.folder("rules") / "native"))
    while pending:
        for entry in os.scandir(pending.pop()):
            if not entry.is_dir():
                status = entry.stat()
                stamps.append(f"{entry.name} {status.st_mtime_ns} {status.st_size}")
            elif entry.name != "__pycache__":
                pending.append(entry.path)
    return [__version__, sys.version, sys.platform, machine, str(code), "".join(sorted(stamps))]


def prune(most_bytes: int) -> None:
    """Delete databases, the longest unused first, until the rest fit."""
    with suppress(OSError):
        found = [(path.stat(), path) for path in packages_folder().glob("*.db")]
        excess = sum(status.st_size for status, _ in found) - most_bytes
        for status, path in sorted(found, key=lambda pair: pair[0].st_mtime):
            if excess > 0:
                excess -= status.st_size
                remove(path)


def remove(database: Path) -> None:
    for path in (database, database.with_name(database.name + "-journal")):
        with suppress(OSError):
            path.unlink()
