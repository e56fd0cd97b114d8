"""Which repository a file belongs to, and which repositories may be edited.

A local repository's folder may also be part of the main repository, and one file then has two
labels. Its owner is the repository with the nearest package above it. Where both have a package
in one folder, that is the local repository, unless the workspace gives it its top BUILD file: such
a folder was not written to be a repository. The other package is a shadow of the owner's.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

from buildgraph.loading.files import join
from buildgraph.loading.labels import package_id, repository_of
from buildgraph.loading.packages.layout import BUILD_FILES
from buildgraph.loading.repositories.root import REPOSITORY_FILES
from buildgraph.loading.setup import Setup


class Ownership:
    def __init__(self, setup: Setup, build_file: Callable[[str], str | None]) -> None:
        self._setup = setup
        self._build_file = build_file
        self.package_at = lru_cache(self._package_at)

    @cached_property
    def _folders(self) -> list[tuple[str, str]]:
        """Each repository inside the workspace with its folder, in the order that breaks a tie."""
        local = sorted(self._setup.local_folders.items(), key=lambda pair: -len(pair[1]))
        bare = [pair for pair in local if self._setup.has_supplied_build_file(pair[0])]
        return [*(pair for pair in local if pair not in bare), ("", ""), *bare]

    @cached_property
    def supplied(self) -> dict[str, str]:
        """The package of each `build_file` in the workspace, such as zlib.BUILD, by its path."""
        pairs = reversed(self._setup.supplied_build_files.items())
        return {path: package_id(repository, "") for repository, path in pairs}

    def _nearest(self, path: str) -> Iterator[tuple[str, str, bool]]:
        """In each repository that holds a file: its package's id and folder, and if that exists."""
        for repository, top in self._folders:
            if path.startswith(f"{top}/") or not top:
                within = path[len(top) :].lstrip("/")
                while True:
                    within = within.rpartition("/")[0]
                    package = package_id(repository, within)
                    exists = ":" not in within and bool(self._build_file(package))
                    if exists or not within:
                        yield package, join(top, within), exists
                        break

    def _ranked(self, path: str) -> list[tuple[str, str, bool]]:
        return sorted(self._nearest(path), key=lambda found: -len(found[1]))

    def labels_at(self, path: str) -> list[str]:
        return [
            f"{package}:{path[len(folder) :].lstrip('/')}"
            for package, folder, exists in self._ranked(path)
            if exists
        ]

    def _package_at(self, path: str) -> str:
        if path in self.supplied and path.rpartition("/")[2] not in BUILD_FILES:
            return self.supplied[path]
        package = self._ranked(path)[0][0]
        if path in self.supplied and self._build_file(package) != path:
            return self.supplied[path]
        is_setup = path.endswith(("MODULE.bazel", "bazelrc")) or path in REPOSITORY_FILES
        return package_id(repository_of(package), "") if is_setup else package

    def exists(self, package: str) -> bool:
        return self._build_file(package) is not None

    def is_shadow(self, package: str) -> bool:
        path = self._build_file(package)
        if not path or not path.startswith(self._local_prefixes) or path in self.supplied:
            return False
        return self._ranked(path)[0][0] != package

    @cached_property
    def _local_prefixes(self) -> tuple[str, ...]:
        return tuple(f"{folder}/" for folder in self._setup.local_folders.values())

    def may_edit(self, package: str) -> bool:
        repository = repository_of(package)
        if not repository or repository in self._setup.local_folders:
            return True
        return package.endswith("//") and repository in self._setup.supplied_build_files

    def may_edit_file(self, path: str) -> bool:
        if os.path.isabs(path) or path.startswith("../"):
            return False
        borrowed = tuple(f"{folder}/" for folder in self._setup.borrowed_folders)
        return not path.startswith(borrowed) and path not in self._imaginary

    @cached_property
    def _imaginary(self) -> set[str | None]:
        """The paths that stand for a `build_file_content`."""
        found = {key: self._setup.find(key) for key in self._setup.local_folders}
        given = (key for key, r in found.items() if r and r.build_file_content is not None)
        return {self._build_file(package_id(key, "")) for key in given}
