"""The stand-ins that come with buildgraph."""

from __future__ import annotations

from functools import cache

from buildgraph import bundled

FOLDER = (bundled.folder("rules") / "repos").as_posix()
HUBS = (bundled.folder("rules") / "hubs").as_posix()
"""Holds a stand-in for the repository of each package manager."""


@cache
def aliases() -> dict[str, str]:
    """The module's name for each name that a WORKSPACE customarily gives a repository."""
    import tomllib

    with open(f"{FOLDER}/aliases.toml", "rb") as file:
        return tomllib.load(file)
