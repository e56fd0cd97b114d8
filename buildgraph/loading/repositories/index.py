"""The repositories of a workspace. Nothing is read until it is asked for."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from buildgraph.diagnostics import Span, UsageError
from buildgraph.loading.files import Files, join
from buildgraph.loading.flags.workspace_rc import FlagValues, WorkspaceRc
from buildgraph.loading.labels import RepositoryMapping
from buildgraph.loading.options import Options
from buildgraph.loading.repositories import fetched, stand_ins
from buildgraph.loading.repositories.choices import LoadingSettings, chosen_limits
from buildgraph.loading.repositories.declarations import Declarations
from buildgraph.loading.repositories.root import Repository
from buildgraph.loading.settings.settings_file import Settings
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.limits import Limits


class Repositories:
    def __init__(self, root: Path, files: Files, options: Options, settings: Settings) -> None:
        self._root, self._files, self._options, self._settings = root, files, options, settings
        self.mapping = cache(self._mapping)
        self.find = cache(self._find)

    @property
    def name(self) -> str:
        """What the main repository calls itself, if anything."""
        return "".join(self._main.own_names[:1])

    @property
    def runfiles_name(self) -> str:
        """The main repository's folder among a program's runfiles."""
        return "_main" if self._main.has_module_file else self.name or "__main__"

    @cached_property
    def declared(self) -> dict[str, Span]:
        return {name: found.span for name, found in self._main.repositories.items()}

    @property
    def modules(self) -> set[str]:
        """Those that have a `bazel_dep`."""
        return {found.module for found in self._main.repositories.values() if found.module}

    @cached_property
    def deleted_packages(self) -> frozenset[str]:
        """Those of the command line, of buildgraph.toml and of .bazelrc."""
        written = [*self._chosen.deleted_packages]
        written += ",".join(self._flags.all("deleted_packages")).split(",")
        ids = (name if "//" in name else f"//{name}" for name in written if name)
        return self._options.deleted_packages.union(ids)

    @cached_property
    def foreign_folders(self) -> frozenset[str]:
        """The folders of the workspace in which the main repository has no packages."""
        local = [
            self._folder(found.path)
            for found in self._main.repositories.values()
            if found.path and not found.span.path.endswith("MODULE.bazel")
            and not found.build_file and found.build_file_content is None
        ]  # fmt: skip
        folders = [*local, self._vendor_folder, *map(self._folder, self._chosen.stand_ins)]
        return frozenset(folder for folder in folders if folder and not os.path.isabs(folder))

    @cached_property
    def _main(self) -> Declarations:
        return Declarations(self._files, "", self._limits)

    @cached_property
    def _limits(self) -> Limits:
        return chosen_limits(self._settings)

    @cached_property
    def _chosen(self) -> LoadingSettings:
        return self._settings.table("loading", LoadingSettings)

    @cached_property
    def _flags(self) -> FlagValues:
        rc = WorkspaceRc(self._files)
        return FlagValues(rc.flags("startup").flags + rc.flags("query").flags)

    def _mapping(self, repository: str) -> RepositoryMapping:
        """For the labels that are written in a repository."""

        @cache
        def canonical(spelling: str) -> str:
            name = spelling.lstrip("@")
            if not name or name == repository:
                return name
            if spelling.startswith("@@"):
                return self._from_canonical(name)
            return self._seen_from(repository, name) if repository else self._unless_own(name)

        return canonical

    def _unless_own(self, name: str) -> str:
        return "" if name in (self._main.own_names or ["__main__"]) else name

    def _from_canonical(self, canonical: str) -> str:
        if canonical in self._main.repositories:
            return canonical
        for name, declaration in self._main.repositories.items():
            if fetched.denotes(canonical, name, declaration):
                return name
        module = canonical.rstrip("~+")
        return self._unless_own(module if {*module}.isdisjoint("~+") else canonical)

    def _seen_from(self, repository: str, name: str) -> str:
        declaration = self._main.repositories.get(repository)
        if declaration and name in declaration.repo_mapping:
            return self._unless_own(declaration.repo_mapping[name])
        found = self.find(repository)
        if found and found.stand_in:
            return self.module_named(name)
        if found and (own := self._declarations(found.folder)):
            if name in own.own_names:
                return repository
            if name in own.repositories and own.repositories[name].module:
                return self.module_named(own.repositories[name].module, otherwise=name)
        return self._unless_own(name)

    def _declarations(self, folder: str) -> Declarations | None:
        if folder not in self._read:
            try:
                self._read[folder] = Declarations(self._files, folder, self._limits)
            except StarlarkError:  # Not the user's file, and only a source of other names.
                self._read[folder] = None
        return self._read[folder]

    @cached_property
    def _read(self) -> dict[str, Declarations | None]:
        return {}

    def module_named(self, module: str, otherwise: str = "") -> str:
        """The main repository's name for a module."""
        main = self._main
        if module == main.module or module in main.own_names:
            return ""
        for name, declaration in main.repositories.items():
            if (declaration.module or stand_ins.aliases().get(name, name)) == module:
                return name
        return otherwise if otherwise in main.repositories else module

    def _find(self, name: str) -> Repository | None:
        """Where a repository is; None if neither it nor a stand-in is on disk."""
        if not name:
            return Repository("")
        if (path := self._overrides.get(name)) is not None:
            return Repository(path)
        return next((r for r in self._candidates(name) if self._files.listing(r.folder)), None)

    @cached_property
    def _overrides(self) -> dict[str, str]:
        for name, path in self._chosen.repositories.items():
            if not self._files.listing(self._folder(path)):
                message = f"'{name}': the folder '{path}' is missing or empty"
                raise self._settings.error(message, ["loading", "repositories", name])
        for name, path in self._options.repositories.items():
            if not self._files.listing(self._folder(path)):
                raise UsageError(f"--override_repository={name}: '{path}' is missing or empty")
        paths = {**self._chosen.repositories, **self._options.repositories}
        return {self._overridden(name): self._folder(path) for name, path in paths.items()}

    def _overridden(self, name: str) -> str:
        return self._from_canonical(name.lstrip("@"))

    def _candidates(self, name: str) -> Iterator[Repository]:
        declaration = self._main.repositories.get(name)
        module = (declaration and declaration.module) or name
        for overridden, path in self._flags.pairs("override_repository").items():
            if self._overridden(overridden) == name:
                yield Repository(self._folder(path))
        if path := (self._main.module_paths | self._flags.pairs("override_module")).get(module, ""):
            yield Repository(self._folder(path))
        if declaration and declaration.path:
            build_file, content = declaration.build_file, declaration.build_file_content
            yield Repository(self._folder(declaration.path), False, build_file, content)
        for parent in filter(None, [self._vendor_folder, self._external_folder]):
            if found := fetched.folder_among(self._files.listing(parent), name, declaration):
                yield Repository(join(parent, found), fetched=True)
        for parent in (*self._stand_in_folders, stand_ins.FOLDER):
            for known_as in dict.fromkeys([name, module, stand_ins.aliases().get(name, name)]):
                if known_as in self._files.listing(parent):
                    yield Repository(join(parent, known_as), stand_in=True)

    @cached_property
    def _stand_in_folders(self) -> list[str]:
        for path in self._chosen.stand_ins:
            if not self._files.listing(self._folder(path)):
                message = f"'stand_ins': the folder '{path}' is missing or empty"
                raise self._settings.error(message, ["loading", "stand_ins"])
        return [self._folder(path) for path in self._chosen.stand_ins]

    @cached_property
    def _vendor_folder(self) -> str:
        if path := self._chosen.vendor_dir or self._flags.text("vendor_dir"):
            return self._folder(path)
        usual = ("vendor", "vendor_src")
        return next((f for f in usual if self._files.read(f"{f}/VENDOR.bazel") is not None), "")

    @cached_property
    def _external_folder(self) -> str:
        base = self._chosen.output_base
        if base is True:
            user_root = self._flags.text("output_user_root")
            base = self._flags.text("output_base") or fetched.output_base(
                self._root, self._files, user_root and self._folder(user_root)
            )
        return join(self._folder(base), "external") if base else ""

    def _folder(self, written: str) -> str:
        """A path that starts from the workspace, as `Files` takes it."""
        written = written.replace("%workspace%", ".")
        path = Path(os.path.normpath(self._root / os.path.expanduser(written)))
        if path.is_relative_to(self._root):
            return "/".join(path.relative_to(self._root).parts)
        return path.as_posix()
