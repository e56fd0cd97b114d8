"""Which folders are packages, and where their files are."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.files import FILE, LINKED_FOLDER, Files, Listing, is_bzl_file, join
from buildgraph.loading.labels import folder_of, name_of, package_id, path_fault, repository_of

if TYPE_CHECKING:
    from buildgraph.loading.setup import Setup

BUILD_FILES = ("BUILD.bazel", "BUILD")
_DO_NOT_FOLLOW = (
    "DONT_FOLLOW_SYMLINKS_WHEN_TRAVERSING_THIS_DIRECTORY_VIA_A_RECURSIVE_TARGET_PATTERN"
)
_MOST_LINKS = 40


def build_file_in(listing: Listing) -> str | None:
    for name in BUILD_FILES:
        if listing.get(name) == FILE:
            return name
    return None


def is_build_or_bzl_file(path: str) -> bool:
    return is_bzl_file(path) or path.rpartition("/")[2] in BUILD_FILES


def is_build_template(path: str) -> bool:
    """Whether it is a BUILD file under another name, such as `zlib.BUILD` or `BUILD.tpl`."""
    name = path.rpartition("/")[2]
    return "BUILD" in name and name not in BUILD_FILES and "BUILD" in name.split(".")


class Layout:
    def __init__(self, files: Files, setup: Setup) -> None:
        self.files = files
        self.setup = setup

    def folder(self, label_or_package: str) -> str | None:
        """The path of a package's folder; None if its repository is not on disk."""
        if label_or_package[0] != "@":
            return label_or_package[2:].partition(":")[0]
        repository = self.setup.find(repository_of(label_or_package))
        return repository and join(repository.folder, folder_of(label_or_package))

    def build_file(self, package: str) -> str | None:
        """The path of a package's BUILD file; None if there is no such package, or no such file."""
        name, within = repository_of(package), folder_of(package)
        repository = self.setup.find(name)
        if package in self.setup.deleted_packages:
            return None
        if name and not within and name in self.setup.supplied_build_files:
            return self.setup.supplied_build_files[name]
        if repository is None:
            return None
        if not within and (repository.build_file or repository.build_file_content is not None):
            return repository.build_file or join(repository.folder, BUILD_FILES[0])
        if repository.hub is not None and within and "/" not in within:
            is_pip = self.setup.hubs[repository.hub].manager == "pip"  # A folder for each package.
            return join(repository.folder, "package.BUILD") if is_pip else None
        folder = join(repository.folder, within)
        found = build_file_in(self.files.listing(folder))
        if found is None or self.is_ignored(name, within) or (within and path_fault(within)):
            return None
        return join(folder, found)

    def is_ignored(self, repository: str, folder: str) -> bool:
        ignored = self.setup.ignored(repository)
        while folder:
            if ignored(folder):
                return True
            folder = folder.rpartition("/")[0]
        return False

    def subpackage_of(self, label: str) -> str | None:
        """The package, below its own, in whose folder the file of a label lies."""
        repository, folder, found = repository_of(label), folder_of(label), None
        for part in name_of(label).split("/")[:-1]:
            folder = join(folder, part)
            if self.build_file(package_id(repository, folder)):
                found = package_id(repository, folder)
        return found

    def packages(self, under: str) -> dict[str, str]:
        """The BUILD file of each package that `under/...` matches, by package."""
        prefix, deleted = package_id(repository_of(under), ""), self.setup.deleted_packages
        found = {}
        for within, folder, listing in self.walk(under):
            if (name := build_file_in(listing)) and not (within and path_fault(within)):
                found[prefix + within] = join(folder, name)
        if top := self.build_file(under):
            found[under] = top
        return {package: found[package] for package in sorted(found) if package not in deleted}

    def walk(self, under: str) -> Iterator[tuple[str, str, Listing]]:
        """Each folder from a package's down: its place in the repository, its path, its names."""
        repository, top, start = repository_of(under), folder_of(under), self.folder(under)
        if start is None or self.is_ignored(repository, top):
            return
        ignored, pending = self.setup.ignored(repository), [(top, start, 0)]
        while pending:
            within, folder, links = pending.pop()
            listing = self.files.listing(folder)
            yield within, folder, listing
            for name, kind in listing.items():
                if kind == FILE or ignored(inner := join(within, name)):
                    continue
                path = join(folder, name)
                if kind != LINKED_FOLDER:
                    pending.append((inner, path, links))
                elif _DO_NOT_FOLLOW not in listing and self.follows(path, links):
                    pending.append((inner, path, links + 1))

    def follows(self, link: str, links_so_far: int) -> bool:
        """Whether a link to a folder leads to sources that are not already being walked."""
        target, folder = self._real(link), link
        # Bazel's convenience links, which --symlink_prefix may put anywhere, under any name.
        output_base, is_output, _ = target.rpartition(f"{os.sep}execroot{os.sep}")
        if is_output and not self._real("").startswith(output_base + is_output):
            return False
        while folder not in ("", "/"):
            folder = os.path.dirname(folder)
            if self._real(folder).startswith(target):
                return False
        return links_so_far < _MOST_LINKS

    def _real(self, folder: str) -> str:
        return os.path.join(os.path.realpath(self.setup.root / folder), "")
