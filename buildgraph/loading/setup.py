"""What holds for a whole workspace: its settings, its repositories, and the folders they ignore.

All of it is read through one recorder, and every package depends on what that has read. Answers
are kept in the cache, so a command that evaluates no package does not start the evaluator for
MODULE.bazel either.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from buildgraph.diagnostics import file_text
from buildgraph.loading.confinement import Confinement
from buildgraph.loading.evaluation.inputs import RecordingFiles
from buildgraph.loading.files import LINKED_FOLDER, Files, join
from buildgraph.loading.labels import RepositoryMapping, repository_of
from buildgraph.loading.options import Options
from buildgraph.loading.releases.version import Version, find_version
from buildgraph.loading.repositories.root import Repository
from buildgraph.starlark.limits import Limits

if TYPE_CHECKING:
    from buildgraph.loading.bazel.repo_file import RepoFile
    from buildgraph.loading.cache.entries import Entries
    from buildgraph.loading.managers.manager import Hub
    from buildgraph.loading.releases.features import Features
    from buildgraph.loading.repositories.index import Repositories
    from buildgraph.loading.settings.settings_file import Settings

T = TypeVar("T")

_MAIN = Repository("")


class Declaring(NamedTuple):
    """What every `check` asks of MODULE.bazel and WORKSPACE, which are slow to evaluate."""

    workspace_file: str
    """Empty if Bazel reads none."""
    is_open: bool
    """Whether that file may declare repositories that we cannot see."""
    registered: list[tuple[str, str, list[str]]]
    """The path, function and arguments of each `register_toolchains` and the like."""


class Setup:
    def __init__(
        self, root: Path, files: Files, options: Options, cached: Callable[[], Entries]
    ) -> None:
        self.root = root
        self.files = RecordingFiles(files)
        self._unrecorded = files
        self._options = options
        self._cached = cached
        self.confinement = Confinement(root, options, self._repository_folders)
        self.find = cache(self._find)
        self.ignored = cache(self._ignored)
        self.repo_file = cache(self._repo_file)

    @cached_property
    def _answers(self) -> dict[tuple[str, ...], Any]:
        answers, inputs = self._cached().setup_answers()
        self.files.inputs |= inputs
        return answers

    def _answer(self, question: tuple[str, ...], work_out: Callable[[], T]) -> T:
        """The answer must be plain data."""
        if question not in self._answers:
            self._answers[question] = work_out()
            self._cached().save_setup_answers(self._answers, self.files.inputs)
        answer: T = self._answers[question]
        return answer

    @cached_property
    def settings(self) -> Settings:
        from buildgraph.loading.settings.settings_file import Settings

        settings = Settings(self.files)
        settings.data |= self._options.bounds.tables if self._options.bounds else {}
        return settings

    @cached_property
    def version(self) -> Version:
        bounds = self._options.bounds
        return find_version(self.files, (bounds and bounds.bazel) or self._options.bazel)

    @cached_property
    def features(self) -> Features:
        from buildgraph.loading.flags.workspace_rc import WorkspaceRc
        from buildgraph.loading.releases.features import Features

        return Features(WorkspaceRc(self.files, self.version))

    @cached_property
    def repositories(self) -> Repositories:
        from buildgraph.loading.repositories.index import Repositories

        return Repositories(self.root, self.files, self._options, self.settings, self.features)

    @cached_property
    def limits(self) -> Limits:
        return Limits(*self._answer(("limits",), self._chosen_limits))

    def _chosen_limits(self) -> tuple[int, ...]:
        from buildgraph.loading.repositories.choices import chosen_limits

        return tuple(chosen_limits(self.settings))

    @cached_property
    def deleted_packages(self) -> frozenset[str]:
        deleted = self._answer(("deleted",), lambda: self.repositories.deleted_packages)
        return deleted - self._options.bounds.packages if self._options.bounds else deleted

    @cached_property
    def placed(self) -> dict[str, str]:
        return self._answer(("placed",), lambda: self.repositories.placed)

    def nameable_in(self, repository: str) -> list[str] | None:
        """The only repositories that its files can name; None if they can name any."""

        def work_out() -> list[str] | None:
            names = self.repositories.names
            return [*names.visible(repository).values()] if names.is_closed(repository) else None

        return self._answer(("nameable", repository), work_out)

    @cached_property
    def local_folders(self) -> dict[str, str]:
        found = self._answer(("local",), lambda: self.repositories.local_folders)
        void = self._options.bounds.ignores if self._options.bounds else ()
        return {key: folder for key, folder in found.items() if folder not in void}

    @cached_property
    def borrowed_folders(self) -> frozenset[str]:
        return self._answer(("borrowed",), lambda: self.repositories.borrowed_folders)

    @cached_property
    def supplied_build_files(self) -> dict[str, str]:
        return self._answer(("supplied",), lambda: self.repositories.supplied_build_files)

    @cached_property
    def has_other_repositories(self) -> bool:
        """Whether any may be on disk, stand-ins aside."""
        return self._answer(("others",), lambda: self.repositories.has_others)

    @cached_property
    def hubs(self) -> list[Hub]:
        from buildgraph.loading.managers.manager import Hub

        found: Any = self._answer(("hubs",), lambda: list(map(tuple, self.repositories.hubs)))
        return [Hub(*fields) for fields in found]

    @cached_property
    def manifests(self) -> dict[str, str]:
        return self._answer(("manifests",), lambda: self.repositories.manifests)

    @cached_property
    def go_repositories(self) -> tuple[dict[str, str], dict[str, str]]:
        def work_out() -> tuple[dict[str, str], dict[str, str]]:
            from buildgraph.loading.managers.go import repositories

            main = self.repositories.declarations("")
            return repositories(main, self.repositories.names.key) if main else ({}, {})

        return self._answer(("go",), work_out)

    @cached_property
    def declaring(self) -> Declaring:
        def work_out() -> tuple[Any, ...]:
            main = self.repositories.main
            file, calls = main.workspace_file, main.calls
            is_open = any(x.path == file and x.function != "workspace" for x in calls)
            registered = [
                (x.path, x.function, [each for _, each in x.arguments if isinstance(each, str)])
                for x in calls
                if x.function.startswith("register_")
            ]
            return file, is_open or bool(file and not main.has_module_file), registered

        return Declaring(*self._answer(("declaring",), work_out))

    def _repository_folders(self) -> list[str]:
        return self._answer(("folders",), lambda: self.repositories.folders)

    def has_supplied_build_file(self, repository: str) -> bool:
        found = self.find(repository)
        return bool(found and (found.build_file or found.build_file_content is not None))

    def _find(self, repository: str) -> Repository | None:
        if not repository:
            return _MAIN
        fields: Any = self._answer(
            ("find", repository), lambda: tuple(self.repositories.find(repository) or ())
        )
        return Repository(*fields) if fields else None

    def mapping(self, package: str) -> RepositoryMapping:
        """For the labels that are written in a package."""
        repository = repository_of(package)

        def canonical(written: str) -> str:
            spelling = str(written)  # A traced string is no plain data.
            return self._answer(
                ("name", repository, spelling),
                lambda: self.repositories.names.resolve(repository, spelling),
            )

        return canonical

    def extension_parts(self, name: str) -> list[str]:
        return self._answer(("parts", str(name)), lambda: self.repositories.extension_parts(name))

    def canonical_name(self, repository: str) -> str:
        if repository[:1] in ("", "@"):
            return repository[1:]
        renamed: dict[str, str] = self._answer(("canonical",), self._canonical_names)
        return renamed.get(repository, repository)

    def _canonical_names(self) -> dict[str, str]:
        names = {
            key: self.repositories.names.canonical_name(key) for key in self.repositories.declared
        }
        return {key: name for key, name in names.items() if name != key}

    def _repo_file(self, repository: str) -> RepoFile | None:
        found = self.find(repository)
        path = join(found.folder, "REPO.bazel") if found else ""
        if not found or not self.files.read(path):
            return None
        from buildgraph.loading.bazel.repo_file import read_repo_file

        return read_repo_file(self, repository, path)

    @property
    def left_out(self) -> Any:
        """Plain data that changes when the main repository's deleted or ignored folders do."""
        return self.deleted_packages, self._ignores("")

    def _ignored(self, repository: str) -> Callable[[str], bool]:
        """Whether a folder of a repository is one at which the search for packages stops."""
        named, patterns = self._ignores(repository)
        folders = {".git", *named}
        if not repository:
            links = (n for n, kind in self._unrecorded.listing("").items() if kind == LINKED_FOLDER)
            folders |= {name for name in links if name.startswith("bazel-")}
        if not patterns:
            return folders.__contains__
        from buildgraph.loading.packages.globbing import matcher

        matches = matcher(patterns)
        return lambda folder: folder in folders or matches(folder)

    def _ignores(self, repository: str) -> tuple[list[str], list[str]]:
        """The folders, and the patterns of folders, that a repository ignores."""
        return self._answer(("ignored", repository), lambda: self._read_ignores(repository))

    def _read_ignores(self, repository: str) -> tuple[list[str], list[str]]:
        found = self.find(repository) or _MAIN
        text = file_text(self.files.read(join(found.folder, ".bazelignore")) or b"")
        lines = (line.strip() for line in text.splitlines())
        folders = [line.removeprefix("./").rstrip("/") for line in lines if line[:1] != "#"]
        folders += () if repository else self.repositories.foreign_folders
        repo_file = self.repo_file(repository)
        patterns = repo_file.ignored if repo_file else []
        void = self._options.bounds.ignores if self._options.bounds and not repository else ()
        return [x for x in folders if x not in void], [x for x in patterns if x not in void]
