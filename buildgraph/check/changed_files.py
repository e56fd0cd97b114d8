"""Which packages and labels a few changed files touch, worked out from the present state alone.

Their own packages are checked whole. Elsewhere only the labels that lead into a changed package
count, so that old faults stay quiet: `validate.impact` finds those.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.files import Files, folders_above, is_bzl_file, is_file
from buildgraph.loading.labels import package_of, path_fault
from buildgraph.loading.packages.layout import BUILD_FILES, is_build_or_bzl_file
from buildgraph.loading.repositories.root import REPOSITORY_FILES, ROOT_MARKERS
from buildgraph.validate.faults import Faults
from buildgraph.validate.impact import ChangeImpact

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class ChangedFiles:
    def __init__(self, workspace: Workspace, faults: Faults, paths: Collection[str]) -> None:
        self._workspace, self._faults = workspace, faults
        self.paths = set(paths)
        self.changed = set(
            workspace.packages_reading(sorted(filter(is_bzl_file, paths)), main_only=True)
        )
        """The packages that may declare something else now, those that are gone included."""
        self.own = set(self.changed)
        """The packages that are checked whole."""
        self.repositories = any(map(_declares_repositories, paths))
        """Whether other repositories may have come, gone or moved."""
        self._gone: set[str] = set()
        for path in paths:
            self._add(path)
        self._add_gone_folders([path for path in paths if not is_file(workspace.files, path)])
        if any(_may_be_foreign(workspace.files, path) for path in paths):
            self.changed.update(self._foreign_packages())
        if workspace.deleted_packages and workspace.is_set_up_by(paths):
            self.changed.update(workspace.deleted_packages)
        rewritten = self._rewritten()
        faults.deleted = {label for label in self._gone if package_of(label) not in rewritten}
        self.impact = ChangeImpact(
            faults, self._gone, self.changed, self.repositories, main_only=True
        )

    def may_concern_settings(self) -> bool:
        """Whether one of the files that set up every build changed, or spells a changed package."""
        paths = (*REPOSITORY_FILES, ".bazelrc")
        texts = (self._workspace.read_text(path) or "" for path in paths)
        is_spelt = any(package in text for text in texts for package in self.changed)
        return is_spelt or not self.paths.isdisjoint(paths)

    def _rewritten(self) -> set[str]:
        """A package whose BUILD file changed may have begun to generate a file that is gone."""
        folders = map(posixpath.split, self.paths)
        return {"//" + folder for folder, name in folders if name in BUILD_FILES}

    def _add(self, path: str) -> None:
        workspace = self._workspace
        folder, name = posixpath.split(path)
        if name in BUILD_FILES and not (folder and path_fault(folder)):
            self.changed.add("//" + folder)
            if workspace.has_package("//" + folder):
                self.own.add("//" + folder)
        elif path not in REPOSITORY_FILES and (label := workspace.label_at(path, main_only=True)):
            self.own.add(package_of(label))
            if not is_file(workspace.files, path):
                package, _, name = label.partition(":")
                self._gone.update(f"{package}:{each}" for each in (name, *folders_above([name])))
                if workspace.package(package).globs:  # A target may have been made for it.
                    self.changed.add(package)

    def _add_gone_folders(self, gone: list[str]) -> None:
        """What is gone may have been a folder, of whose contents only their labels still tell."""
        names = (path for path in gone if posixpath.basename(path) not in BUILD_FILES)
        self.changed.update("//" + path for path in names if not path_fault(path))
        prefixes = tuple(f"//{path}/" for path in gone)
        for label in self._workspace.loose_labels(main_only=True) if gone else ():
            if label.replace("//:", "//").replace(":", "/").startswith(prefixes):
                self._gone.add(label)

    def _foreign_packages(self) -> Iterator[str]:
        """The packages of other repositories that are in use, and that hold or read a file."""
        workspace, known = self._workspace, self._faults.known
        named = {
            package_of(label) for label in workspace.loose_labels(main_only=True) if label[0] == "@"
        }
        for name in filter(known.is_on_disk, sorted(named)):
            package, folder = known.package(name), workspace.path_of(name + ":")
            read = {package.build_file, *map(workspace.path_of, package.loads)} if package else ()
            if any(path in read or path.startswith(f"{folder}/") for path in self.paths):
                yield name


def is_in_inner_workspace(files: Files, path: str, void: Collection[str] = ()) -> bool:
    """`void` are the files that do not count as starting one."""
    markers = (f"{folder}/{name}" for folder in folders_above([path]) for name in ROOT_MARKERS)
    return any(is_file(files, marker) for marker in markers if marker not in void)


def _may_be_foreign(files: Files, path: str) -> bool:
    """Whether it may be part of another repository, as a `zlib.BUILD` is."""
    name = posixpath.basename(path)
    return ("BUILD" in name and name not in BUILD_FILES) or is_in_inner_workspace(files, path)


def _declares_repositories(path: str) -> bool:
    return path in REPOSITORY_FILES or path.endswith(".MODULE.bazel")


def is_starlark(path: str) -> bool:
    return is_build_or_bzl_file(path) or path in REPOSITORY_FILES
