"""The packages of a workspace, each loaded when it is first asked for.

There are three sets of them: those of `//...`, those that may be edited, and those that a proof
must see (packages/coverage.py).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from buildgraph.diagnostics import BuildgraphError
from buildgraph.loading import model
from buildgraph.loading.cache.derived import derived
from buildgraph.loading.files import Files
from buildgraph.loading.labels import package_of
from buildgraph.loading.options import Options
from buildgraph.loading.packages.coverage import Coverage
from buildgraph.loading.packages.record import Record
from buildgraph.loading.packages.store import BuildFiles, Earlier
from buildgraph.loading.state.paths import PathState

if TYPE_CHECKING:
    from buildgraph.loading.model.edges import Edge

T = TypeVar("T")


class NoSuchPackage(BuildgraphError):
    def __init__(self, package_id: str) -> None:
        super().__init__(f"no such package '{package_id}': its folder has no BUILD file")
        self.package_id = package_id


class PackageState(PathState):
    def __init__(
        self,
        root: Path,
        options: Options | None = None,
        files: Files | None = None,
        earlier: Earlier | None = None,
    ) -> None:
        super().__init__(root, options, files, earlier)
        self._coverage = Coverage(self._setup, self._ownership, self._records, self.package_ids)
        self._same_paths: PackageState | None = None
        """The state that this one was edited from, if no file has come or gone since."""
        self._packages_under = cache(self._walk)
        self.placeholder = cache(_placeholder)
        self.traced = cache(self.trace)

    def package_ids(self, under: str = "//") -> list[str]:
        """What `under/...` matches, in order."""
        return list(self._packages_under(under))

    def editable_package_ids(self) -> list[str]:
        """Those of the main and the local repositories, and of the files such as zlib.BUILD."""
        return list(self._coverage.editable)

    def seen_package_ids(self) -> list[str]:
        """Those, and the packages of other repositories on disk that could name one of theirs."""
        return list(self._coverage.seen)

    def _walk(self, under: str) -> BuildFiles:
        origin = self._same_paths
        if under == "//" and origin and self._setup.left_out == origin._setup.left_out:
            found = origin._packages_under(under)
        else:
            with self.options.observer.phase("find packages"):
                found = self._store.build_files(under)
        self._build_files |= found
        return found

    def package(self, package_id: str) -> model.Package:
        record = self._store.loaded.get(package_id)
        return record.package if record else self.packages([package_id])[0]

    def packages(self, ids: Iterable[str] | None = None) -> list[model.Package]:
        """By default, those of the main repository. Asking for many at once is quicker."""
        ids = self.package_ids() if ids is None else list(ids)
        self._store.prefetch(self._records(ids))
        loaded = self._store.loaded
        return [loaded[x].package if x in loaded else self.placeholder(x) for x in ids]

    def _records(self, ids: Iterable[str] | None = None) -> list[Record]:
        """Of those that are on disk."""
        if ids is None:
            return self._all_records
        wanted = {}
        for package_id in ids:
            if path := self.build_file(package_id):
                wanted[package_id] = path
            elif not self.has_package(package_id):
                raise NoSuchPackage(package_id)
        return self._store.records(wanted)

    @cached_property
    def _all_records(self) -> list[Record]:
        return self._store.records(self._packages_under("//"))

    def derived(
        self, question: str, ids: list[str], work_out: Callable[[model.Package], T]
    ) -> list[T]:
        """Plain data about each of these packages, in any order, from the cache if it is there."""
        entries = self._store.entries
        if not entries.writes:
            return list(map(work_out, self.packages(ids)))
        return derived(entries, question, self._records(ids), work_out)

    def target(self, label: str) -> model.Target | None:
        package_id = package_of(label)
        return self.package(package_id).target(label) if self.has_package(package_id) else None

    def trace(self, package_id: str) -> model.Package:
        """The package with the origin of every string, and the calls that made every target.

        `traced` gives the same, and keeps it.
        """
        path = self.build_file(package_id)
        return self._store.traced(package_id, path) if path else self.package(package_id)

    def definitions(self, label: str) -> list[Edge]:
        """The labels in the rules, aspects and transitions that a .bzl file defines, traced."""
        return self._store.definitions(label)


def _placeholder(package_id: str) -> model.Package:
    """A package of a repository that is not on disk."""
    package = model.Package(package_id, "")
    package.opaque = True
    return package
