"""What a few changed files can break, worked out from the present state alone.

Their own packages are checked whole. Elsewhere only the labels that lead into a changed package
count, so that old faults stay quiet. Such a label may lead there indirectly: through an alias, or
through a package group that decides who sees its target.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.graph.diff import existing
from buildgraph.graph.known import forwarding_attribute
from buildgraph.graph.visibility import is_setting, names_group
from buildgraph.loading.files import Files, folders_above, is_bzl_file, is_file
from buildgraph.loading.labels import PUBLIC, package_of, path_fault
from buildgraph.loading.model.attributes import plain_values
from buildgraph.loading.model.targets import Package, PackageGroup, Rule, Target
from buildgraph.loading.packages.layout import BUILD_FILES
from buildgraph.loading.repositories.root import REPOSITORY_FILES, ROOT_MARKERS
from buildgraph.validate.faults import Faults

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Reach:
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
        for label in self._workspace.loose_labels() if gone else ():
            if label.replace("//:", "//").replace(":", "/").startswith(prefixes):
                self._gone.add(label)

    def _foreign_packages(self) -> Iterator[str]:
        """The packages of other repositories that are in use, and that hold or read a file."""
        workspace, known = self._workspace, self._faults.known
        named = {package_of(label) for label in workspace.loose_labels() if label[0] == "@"}
        for name in filter(known.is_on_disk, sorted(named)):
            package, folder = known.package(name), workspace.path_of(name + ":")
            read = {package.build_file, *map(workspace.path_of, package.loads)} if package else ()
            if any(path in read or path.startswith(f"{folder}/") for path in self.paths):
                yield name

    def concerns(self, label: str) -> bool:
        """Whether a use of the label may have broken."""
        return label in self._suspects or (self.repositories and label[0] == "@")

    @cached_property
    def users(self) -> list[str]:
        """The other packages that may have a finding."""
        if self.repositories:
            return [name for name in self._workspace.package_ids() if name not in self.own]
        return sorted({user for users in self._suspects.values() for user in users} - self.own)

    @cached_property
    def _suspects(self) -> dict[str, list[str]]:
        """The packages that may be at fault for a label. The index spares loading the others."""
        found = {}
        single = self._gone | self._indirect
        for package in self.changed | set(map(package_of, single)):
            for label, users in self._workspace.labels_named_in(package, main_only=True).items():
                if (package in self.changed or label in single) and names_group(label):
                    if not self._is_deprecated(label):
                        users = [user for user in users if self._faults.is_suspect(label, user)]
                    if users:
                        found[label] = users
        return found

    def _is_deprecated(self, label: str) -> bool:
        targets = [self._faults.known.target(label), *self._faults.known.actuals(label)]
        return any(isinstance(each, Rule) and each.value("deprecation") for each in targets)

    @cached_property
    def _indirect(self) -> set[str]:
        found: set[str] = set()
        packages = existing(self._workspace, sorted(self.changed))
        fresh = {label for package in packages for label in self._restricting(package)}
        while fresh:
            users = set(self._workspace.packages_using(fresh, main_only=True)) - self.changed
            packages = self._workspace.packages(sorted(users))
            fresh = {label for p in packages for label in _resting_on(p, fresh)} - found
            found |= fresh
        return found

    def _restricting(self, package: Package) -> Iterator[str]:
        """The targets whose limits reach past their direct users."""
        for label, target in package.declared.items():
            if isinstance(target, PackageGroup):
                yield label
        for label, rule in package.rules.items():
            is_guarded = is_setting(rule) and PUBLIC not in self._faults.visibility.declared(rule)
            if is_guarded or self._faults.is_testonly(label):
                yield label


def _resting_on(package: Package, labels: set[str]) -> Iterator[str]:
    """The targets that stand for one of the labels, include one, or are visible to one."""
    default = package.defaults.get("default_visibility")
    by_default = isinstance(default, list) and not labels.isdisjoint(default)
    targets: Mapping[str, Target] = (
        package.targets if by_default else package.rules | package.declared
    )
    for label, target in targets.items():
        entries = package.visibility(target)
        named = entries if isinstance(entries, list) else []
        if isinstance(target, PackageGroup):
            named = target.includes
        elif isinstance(target, Rule) and (attribute := forwarding_attribute(target)):
            named = [*named, *plain_values(target.value(attribute))]
        if not labels.isdisjoint(named):
            yield label


def is_in_inner_workspace(files: Files, path: str) -> bool:
    markers = (f"{folder}/{name}" for folder in folders_above([path]) for name in ROOT_MARKERS)
    return any(is_file(files, marker) for marker in markers)


def _may_be_foreign(files: Files, path: str) -> bool:
    """Whether it may be part of another repository, as a `zlib.BUILD` is."""
    name = posixpath.basename(path)
    return ("BUILD" in name and name not in BUILD_FILES) or is_in_inner_workspace(files, path)


def _declares_repositories(path: str) -> bool:
    return path in REPOSITORY_FILES or path.endswith(".MODULE.bazel")


def is_starlark(path: str) -> bool:
    return is_bzl_file(path) or path in REPOSITORY_FILES or posixpath.basename(path) in BUILD_FILES
