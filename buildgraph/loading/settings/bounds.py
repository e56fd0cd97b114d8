"""The settings with which a change is judged against its base revision.

A change must not be able to hide itself. So whatever leaves packages out, replaces their macros or
raises a limit counts only if the base has it too. Packages and folders are compared as the loader
ends up with them, so it does not matter which file, import or `--config` they came from.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from buildgraph.diagnostics import BuildgraphError
from buildgraph.loading.files import EditedFiles, Files, folders_above
from buildgraph.loading.options import SETTINGS_FILE, Options
from buildgraph.loading.packages.store import Store
from buildgraph.loading.setup import Setup

_SETUP_FILES = (SETTINGS_FILE, ".bazelrc", ".bazelignore", "REPO.bazel")


class Bounds(NamedTuple):
    """What does not count, and the tables of buildgraph.toml that replace the written ones."""

    packages: frozenset[str] = frozenset()
    ignores: frozenset[str] = frozenset()
    """Folders, and patterns of folders."""
    tables: Mapping[str, Any] = {}


def bounds_of(root: Path, options: Options, old: Files, new: Files) -> tuple[Bounds, list[str]]:
    """With each setting that does not count, in words."""
    now, base = Store(root, new, options).setup, base_setup(root, options, old)
    packages = now.deleted_packages - base.deleted_packages
    ignores = frozenset(_new_ignores(now, base, old))
    notes = [f"deleted_packages has {package}" for package in sorted(packages)]
    notes += [f"the folder {folder} is ignored" for folder in sorted(ignores)]
    tables: dict[str, Any] = {}
    limits = list(zip(now.limits._fields, now.limits, base.limits, strict=True))
    if raised := [f"[limits] {name} is raised to {x:,}" for name, x, was in limits if x > was]:
        tables["limits"] = {name: min(x, was) for name, x, was in limits}
        notes += raised
    loading, was = (setup.settings.data.get("loading", {}) for setup in (now, base))
    if added := [x for x in loading.get("stand_ins", ()) if x not in was.get("stand_ins", ())]:
        kept = [folder for folder in loading["stand_ins"] if folder not in added]
        tables["loading"] = {**loading, "stand_ins": kept}
        notes += [f"[loading] stand_ins has {folder}" for folder in added]
    return Bounds(packages, ignores, tables), notes


def base_setup(root: Path, options: Options, files: Files) -> Setup:
    """A base whose settings cannot be read, as before the change that mends them, has none."""
    options = options._replace(cache=False)
    for left_out in ((), _SETUP_FILES[:1], _SETUP_FILES):
        setup = Store(root, EditedFiles(files, dict.fromkeys(left_out)), options).setup
        try:
            _ = setup.left_out, setup.limits
        except BuildgraphError:
            continue
        return setup
    return Store(root, _NoFiles(), options).setup


def _new_ignores(now: Setup, base: Setup, old: Files) -> Iterator[str]:
    (folders, patterns), was_ignored = now.left_out[1], base.ignored("")
    for folder in set(folders) - {""}:
        # The folder of a new repository is no part of the main one, and hides nothing that was.
        is_new_repository = folder in now.repositories.foreign_folders and not old.listing(folder)
        if not (is_new_repository or any(map(was_ignored, {folder, *folders_above([folder])}))):
            yield folder
    yield from set(patterns) - set(base.left_out[1][1])


class _NoFiles:
    def read(self, path: str) -> None:
        return None

    def listing(self, folder: str) -> dict[str, int]:
        return {}
