"""The settings with which a change is judged against its base revision.

A change must not be able to hide itself. So whatever leaves packages out, replaces their macros or
raises a limit counts only if the base has it too. Packages and folders are compared as the loader
ends up with them, so it does not matter which file, import or `--config` they came from.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from buildgraph.diagnostics import BuildgraphError
from buildgraph.loading.files import FOLDER, EditedFiles, Files, folders_above, is_file, join
from buildgraph.loading.flags.bazelrc import WORKSPACE_RC
from buildgraph.loading.options import SETTINGS_FILE, Options
from buildgraph.loading.packages.layout import BUILD_FILES
from buildgraph.loading.packages.store import Store
from buildgraph.loading.repositories.root import REPOSITORY_FILES, ROOT_MARKERS
from buildgraph.loading.setup import Setup

_SETUP_FILES = (SETTINGS_FILE, WORKSPACE_RC, ".bazelignore", "REPO.bazel", *REPOSITORY_FILES)


class Bounds(NamedTuple):
    """What does not count, and the tables of buildgraph.toml that replace the written ones."""

    packages: frozenset[str] = frozenset()
    ignores: frozenset[str] = frozenset()
    """Folders, and patterns of folders."""
    tables: Mapping[str, Any] = {}
    flags: tuple[str, ...] = ()
    """Those that stay on."""
    markers: frozenset[str] = frozenset()
    """The files that would make a workspace of its own out of some packages."""
    bazel: str = ""
    """The base's release, if the change goes back to one that accepts more."""

    def over(self, files: Files) -> Files:
        """The flags go at the end of .bazelrc, where they win, and move no line."""
        if not self.flags:
            return files
        line = f"\n\nbuild --{' --'.join(self.flags)}\n".encode()
        return EditedFiles(files, {WORKSPACE_RC: (files.read(WORKSPACE_RC) or b"") + line})


def bounds_of(
    root: Path, options: Options, old: Files, new: Files, paths: Collection[str]
) -> tuple[Bounds, list[str]]:
    """With each setting that does not count, in words. `paths` are the files that differ."""
    now, base = Store(root, new, options).setup, _base_setup(root, options, old)
    release, bazel, notes = now.version.release.major, "", []
    if release < base.version.release.major:
        bazel = str(base.version.release.major)
        notes.append(f"the release of Bazel is {release or 'not stated'}")
        now = Store(root, new, options._replace(cache=False, bazel=bazel)).setup
    packages = now.deleted_packages - base.deleted_packages
    ignores = frozenset(_new_ignores(now, base, old))
    markers = frozenset(path for path in paths if _is_new_marker(path, old))
    notes += [f"{path} starts another workspace" for path in sorted(markers)]
    notes += [f"deleted_packages has {package}" for package in sorted(packages)]
    notes += [f"the folder {folder} is ignored" for folder in sorted(ignores)]
    tables: dict[str, Any] = {}
    limits = list(zip(now.limits._fields, now.limits, base.limits, strict=True))
    if raised := [f"[limits] {name} is raised to {x:,}" for name, x, was in limits if x > was]:
        tables["limits"] = {name: min(x, was) for name, x, was in limits}
        notes += raised
    loading, was = (setup.settings.data.get("loading", {}) for setup in (now, base))
    for key, value, note in _loading_keys(loading, was, new):
        tables.setdefault("loading", dict(loading))[key] = value
        notes.append(f"[loading] {key} {note}")
    flags = tuple(x for x in base.features.stricter_flags if x not in now.features.stricter_flags)
    notes += [f"--{name} is off" for name in flags]
    return Bounds(packages, ignores, tables, flags, markers, bazel), notes


def _loading_keys(
    now: Mapping[str, Any], base: Mapping[str, Any], files: Files
) -> Iterator[tuple[str, Any, str]]:
    """The keys that put a repository out of sight, each with the value that counts."""
    stand_ins, folders = now.get("stand_ins", []), now.get("repositories", {})
    if added := [each for each in stand_ins if each not in base.get("stand_ins", ())]:
        yield "stand_ins", [x for x in stand_ins if x not in added], f"has {', '.join(added)}"
    earlier = base.get("repositories", {}).items()
    if lost := {name: x for name, x in earlier if name not in folders and files.listing(x)}:
        yield "repositories", folders | lost, f"lacks {', '.join(lost)}"
    if now.get("output_base") is False and base.get("output_base") is not False:
        yield "output_base", base.get("output_base", True), "is false"


def _base_setup(root: Path, options: Options, files: Files) -> Setup:
    """A base whose settings cannot be read, as before the change that mends them, has none."""
    options = options._replace(cache=False)
    for left_out in ((), [SETTINGS_FILE]):
        setup = Store(root, EditedFiles(files, dict.fromkeys(left_out)), options).setup
        with suppress(BuildgraphError):
            _ = setup.left_out, setup.limits
            return setup
    return Store(root, EditedFiles(files, dict.fromkeys(_SETUP_FILES)), options).setup


def _new_ignores(now: Setup, base: Setup, old: Files) -> Iterator[str]:
    (folders, patterns), was_ignored = now.left_out[1], base.ignored("")
    for folder in set(folders) - {""}:
        # The folder of a new repository is no part of the main one, and hides nothing that was.
        is_new_repository = folder in now.repositories.foreign_folders and not old.listing(folder)
        if not (is_new_repository or any(map(was_ignored, {folder, *folders_above([folder])}))):
            yield folder
    yield from set(patterns) - set(base.left_out[1][1])
    # A local module's folder is not ignored, but its packages pass to the module.
    for folder in set(now.local_folders.values()) - set(base.local_folders.values()):
        is_hidden = not folder or any(map(was_ignored, {folder, *folders_above([folder])}))
        if not is_hidden and _has_package(old, folder):
            yield folder


def _is_new_marker(path: str, old: Files) -> bool:
    folder, _, name = path.rpartition("/")
    if not (folder and name in ROOT_MARKERS):
        return False
    earlier = (f"{above}/{marker}" for above in folders_above([path]) for marker in ROOT_MARKERS)
    return not any(is_file(old, each) for each in earlier) and _has_package(old, folder)


def _has_package(files: Files, folder: str) -> bool:
    return any(
        _has_package(files, join(folder, name)) if kind == FOLDER else name in BUILD_FILES
        for name, kind in files.listing(folder).items()
    )
