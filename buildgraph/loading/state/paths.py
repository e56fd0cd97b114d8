"""The files of a workspace, and the label of each. Nothing here evaluates a package."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from buildgraph.diagnostics import BuildgraphError, TextReader
from buildgraph.loading.files import FILE, Files, is_bzl_file, is_under, join
from buildgraph.loading.labels import package_of, repository_of
from buildgraph.loading.options import Options
from buildgraph.loading.packages.layout import BUILD_FILES, Layout, is_build_or_bzl_file
from buildgraph.loading.packages.ownership import Ownership
from buildgraph.loading.packages.store import Earlier
from buildgraph.loading.spelling import spell, usual_prefix
from buildgraph.loading.state.configured import ConfiguredState

if TYPE_CHECKING:
    from buildgraph.starlark.syntax import File

T = TypeVar("T")
_TEXTS_KEPT = 32
"""Each message about a file asks for its text again."""


class PathState(ConfiguredState):
    def __init__(
        self,
        root: Path,
        options: Options | None = None,
        files: Files | None = None,
        earlier: Earlier | None = None,
    ) -> None:
        super().__init__(root, options, files, earlier)
        self._layout = Layout(self.files, self._setup)
        self._ownership = Ownership(self._setup, self.build_file)
        self._build_files: dict[str, str | None] = {}
        self._files_of = cache(self._list_files)
        self.read_text: TextReader = lru_cache(_TEXTS_KEPT)(self._read_text)
        self.syntax = cache(self._syntax)
        self._spell = lru_cache(partial(spell, self._setup))
        self._usual_prefix = lru_cache(self._prefix_around)

    def build_file(self, package_id: str) -> str | None:
        """Its path, which takes no evaluation; None if there is no such package."""
        if package_id not in self._build_files:
            self._build_files[package_id] = self._layout.build_file(package_id)
        return self._build_files[package_id]

    def has_package(self, package_id: str) -> bool:
        """A repository that is not on disk may hold any package, and `bind()` fills //external."""
        if self.build_file(package_id):
            return True
        if package_id.endswith("//external") and self._setup.features.reads_workspace_file:
            return True
        return not self.has_repository(repository_of(package_id))

    def spell(
        self,
        label: str,
        path: str,
        *,
        like: str = "",
        readers: Iterable[str] = (),
        relative: bool = True,
    ) -> str | None:
        """How a file writes a label; None if it has no name for the label's repository.

        `like` is the text that stood there, whose repository prefix stays if it still fits.
        `readers` are the packages in which the text is resolved, if that is not the file's own: the
        callers of a macro, or a package that the file is about to be part of. Only a BUILD file
        gets `:name`, and none does without `relative`.
        """
        is_build_file = path.rpartition("/")[2] in BUILD_FILES or path in self._ownership.supplied
        readers = tuple(readers) or (self.package_at(path),)
        return self._spell(label, readers, like, relative=relative and is_build_file)

    def spell_new(
        self, label: str, path: str, reader: str, *, near: str = "", relative: bool = True
    ) -> str | None:
        """The same for a label that is new to a file: `//a` or `@own_name//a`, as is usual in the
        text `near` it, or else in the file, or else in the BUILD files from `reader` upwards."""
        like = ""
        if package_of(label) != reader:
            like = near and usual_prefix(self._setup, label, reader, [near])
            like = like or self._usual_prefix(label, path, reader)
        return self.spell(label, path, like=like, readers=[reader], relative=relative)

    def _prefix_around(self, label: str, path: str, reader: str) -> str:
        return usual_prefix(self._setup, label, reader, self._neighbours(path, reader))

    def _neighbours(self, path: str, reader: str) -> Iterator[str]:
        yield self.read_text(path) or ""
        top, _, folder = reader.partition("//")
        names = folder.split("/") if folder else []
        for depth in range(len(names), -1, -1):
            if build_file := self.build_file(f"{top}//{'/'.join(names[:depth])}"):
                yield self.read_text(build_file) or ""

    def may_edit(self, label_or_package: str) -> bool:
        """Whether its package's BUILD file is, or would be, a file of the workspace's own."""
        return self._ownership.may_edit(package_of(label_or_package))

    def may_edit_file(self, path: str) -> bool:
        return self._ownership.may_edit_file(path)

    def _read_text(self, path: str) -> str | None:
        return self._setup.confinement.read_text(self.files, path)

    def path_of(self, label: str) -> str | None:
        """Where the file of a label is or would be; None if its repository is not on disk."""
        folder = self._layout.folder(label)
        return None if folder is None else join(folder, label.partition(":")[2])

    def own_path(self, label: str) -> str:
        """The same, but empty unless the workspace holds that place."""
        path = self.path_of(label)
        return path if path and self.may_edit_file(path) else ""

    def package_in(self, repository: str, folder: str) -> str | None:
        """The id that a folder has, or would have, as a package of a repository that holds it."""
        top = self.path_of(f"@{repository}//" if repository else "//")
        if top is None or (top and not is_under(folder, top)):
            return None
        return f"@{repository}" * bool(repository) + "//" + folder[len(top) :].lstrip("/")

    def labels_at(self, path: str) -> list[str]:
        """The label of a file in each editable repository that holds it, its owner's first."""
        return self._ownership.labels_at(path)

    def label_at(self, path: str, *, main_only: bool = False) -> str | None:
        """The label of a file, in the nearest package above it."""
        return next((x for x in self.labels_at(path) if not main_only or x[0] != "@"), None)

    def package_at(self, path: str) -> str:
        """The package in which a file's own labels are resolved: `@zlib//` for zlib.BUILD."""
        return self._ownership.package_at(path)

    def is_ignored(self, folder: str, repository: str = "") -> bool:
        return self._layout.is_ignored(repository, folder)

    def all_files(self, *, main_only: bool = False) -> list[str]:
        """The files of the repositories that may be edited."""
        if main_only or not self._setup.local_folders:
            return list(self._files_of("//"))
        tops = ["//", *(f"@{name}//" for name in self._setup.local_folders)]
        return sorted({path for top in tops for path in self._files_of(top)})

    def _list_files(self, top: str) -> list[str]:
        return sorted(
            join(folder, name)
            for _, folder, listing in self._layout.walk(top)
            for name, kind in listing.items()
            if kind == FILE
        )

    def starlark_files(self, *, main_only: bool = False) -> list[str]:
        """Their BUILD and .bzl files, loaded or not, and the files such as zlib.BUILD."""
        if main_only:
            return self._starlark_among(self._files_of("//"))
        return list(self._starlark_files)

    @cached_property
    def _starlark_files(self) -> list[str]:
        return sorted({*self._starlark_among(self.all_files()), *self._ownership.supplied})

    def _starlark_among(self, paths: list[str]) -> list[str]:
        return list(filter(is_build_or_bzl_file, paths))

    def _syntax(self, path: str) -> File:
        from buildgraph.loading.evaluation.programs import source_text
        from buildgraph.starlark.parser import parse

        limits = self._setup.limits
        content = self._setup.confinement.read_starlark(self.files, path)
        if is_bzl_file(path):
            with suppress(BuildgraphError):  # One that is no valid program may still parse.
                return self._store.program(content, path).tree
        return parse(source_text(content, path, limits), path, nesting=limits.nesting)
