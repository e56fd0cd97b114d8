"""What holds for a whole workspace: its settings, its repositories, and the folders they ignore.

All of it is read through one recorder, and every package depends on what that has read.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from buildgraph.diagnostics import decode
from buildgraph.loading.files import LINKED_FOLDER, Files, join
from buildgraph.loading.inputs import RecordingFiles
from buildgraph.loading.labels import RepositoryMapping, repository_of
from buildgraph.loading.options import Options
from buildgraph.loading.repositories import Repositories, Repository
from buildgraph.loading.settings import Settings
from buildgraph.starlark.limits import Limits

if TYPE_CHECKING:
    from buildgraph.loading.bazel.repo_file import RepoFile

_MAIN = Repository("")


class Setup:
    def __init__(self, root: Path, files: Files, options: Options) -> None:
        self.root = root
        self.files = RecordingFiles(files)
        self._unrecorded = files
        self._options = options
        self.ignored = cache(self._ignored)
        self.repo_file = cache(self._repo_file)

    @cached_property
    def settings(self) -> Settings:
        return Settings(self.files)

    @cached_property
    def repositories(self) -> Repositories:
        return Repositories(self.root, self.files, self._options, self.settings)

    @cached_property
    def limits(self) -> Limits:
        import msgspec

        positive: Any = Annotated[int, msgspec.Meta(gt=0)]
        fields = [(name, positive, default) for name, default in Limits()._asdict().items()]
        table = msgspec.defstruct("limits", fields, forbid_unknown_fields=True)
        return Limits(*msgspec.structs.astuple(self.settings.table("limits", table)))

    @cached_property
    def deleted_packages(self) -> frozenset[str]:
        return self.repositories.deleted_packages

    def find(self, repository: str) -> Repository | None:
        return self.repositories.find(repository) if repository else _MAIN

    def mapping(self, package: str) -> RepositoryMapping:
        """For the labels that are written in a package."""
        return lambda spelling: self.repositories.mapping(repository_of(package))(spelling)

    def _repo_file(self, repository: str) -> RepoFile | None:
        found = self.find(repository)
        path = join(found.folder, "REPO.bazel") if found else ""
        if not found or not self.files.read(path):
            return None
        from buildgraph.loading.bazel.repo_file import read_repo_file

        return read_repo_file(self, repository, path)

    def _ignored(self, repository: str) -> Callable[[str], bool]:
        """Whether a folder of a repository is one at which the search for packages stops."""
        found = self.find(repository) or _MAIN
        text = decode(self.files.read(join(found.folder, ".bazelignore")) or b"")
        lines = (line.strip() for line in text.removeprefix("\ufeff").splitlines())
        folders = {".git", *(x.removeprefix("./").rstrip("/") for x in lines if x[:1] != "#")}
        if not repository:
            links = (n for n, kind in self._unrecorded.listing("").items() if kind == LINKED_FOLDER)
            folders |= {name for name in links if name.startswith("bazel-")}
            folders |= self.repositories.foreign_folders
        repo_file = self.repo_file(repository)
        if repo_file is None or not repo_file.ignored:
            return folders.__contains__
        from buildgraph.loading.globbing import matcher

        matches = matcher(repo_file.ignored)
        return lambda folder: folder in folders or matches(folder)
