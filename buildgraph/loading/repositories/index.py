"""The repositories of a workspace. Nothing is read until it is asked for."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from buildgraph.diagnostics import Span, UsageError
from buildgraph.loading.confinement import Confinement
from buildgraph.loading.files import FILE, Files, is_file, join
from buildgraph.loading.flags.bazelrc import WORKSPACE_RC
from buildgraph.loading.flags.workspace_rc import FlagValues
from buildgraph.loading.managers.hubs import find_hubs, find_manifests
from buildgraph.loading.managers.manager import Hub
from buildgraph.loading.options import Options
from buildgraph.loading.releases.features import Features
from buildgraph.loading.releases.table import Release
from buildgraph.loading.repositories import canonical, fetched, stand_ins
from buildgraph.loading.repositories.calls import Call, Declaration
from buildgraph.loading.repositories.choices import LoadingSettings, chosen_limits
from buildgraph.loading.repositories.declarations import Declarations
from buildgraph.loading.repositories.extensions import Extension
from buildgraph.loading.repositories.names import Names
from buildgraph.loading.repositories.root import Repository
from buildgraph.loading.settings.settings_file import Settings
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.limits import Limits
from buildgraph.starlark.values import Bool

_INJECTING = Extension(
    "", "@bazel_tools//tools/build_defs/repo:local.bzl", "local_repository", True
)


class Repositories:
    def __init__(
        self, root: Path, files: Files, options: Options, settings: Settings, features: Features
    ) -> None:
        self._features = features
        self._root, self._files, self._options, self._settings = root, files, options, settings
        self._confinement = Confinement(root, options)
        self.find = cache(self._find)

    @property
    def name(self) -> str:
        """What the main repository calls itself, if anything."""
        return "".join(self.main.own_names[:1])

    @property
    def runfiles_name(self) -> str:
        """The main repository's folder among a program's runfiles."""
        if self.main.has_module_file and not self._features.turns_modules_off:
            return "_main"
        return (
            next((x.name for x in self.main.calls if x.function == "workspace"), "") or "__main__"
        )

    @cached_property
    def declared(self) -> dict[str, Span]:
        return {name: found.span for name, found in self.main.repositories.items()}

    @cached_property
    def modules(self) -> dict[str, list[dict[str, object]]]:
        """The arguments of each `bazel_dep`, even where Bazel is told not to read MODULE.bazel."""
        main, found = self.main, defaultdict(list)
        if not main.has_module_file:
            main = self.in_any_release
        for call in (each for each in main.calls if each.function == "bazel_dep"):
            given: dict[str, object] = {
                key: bool(value) if isinstance(value, Bool) else value
                for key, value in call.arguments
            }
            found[str(given.get("name"))].append(given)
        return dict(found)

    @cached_property
    def in_any_release(self) -> Declarations:
        """Of MODULE.bazel and WORKSPACE, whichever of them Bazel is told to read."""
        return Declarations(self._files, self._confinement, "", self.limits)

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
            for found in self.main.repositories.values()
            if found.path and not found.extension
            and not found.build_file and found.build_file_content is None
        ]  # fmt: skip
        return self.borrowed_folders.union(filter(_is_inside, local))

    @cached_property
    def borrowed_folders(self) -> frozenset[str]:
        """The folders of the workspace that hold vendored repositories or stand-ins."""
        folders = [self._vendor_folder, *map(self._folder, self._chosen.stand_ins)]
        return frozenset(filter(_is_inside, folders))

    @cached_property
    def placed(self) -> dict[str, str]:
        """The folder of each repository on disk that was given one, and is no mere stand-in."""
        keys = [key for key, found in self._sources.items() if found.path] + self._local_modules
        keys += map(self._overridden, self._flags.pairs("override_repository"))
        found = {key: self.find(key) for key in (*keys, *self._overrides) if key}
        return {key: r.folder for key, r in found.items() if r and not (r.stand_in or r.fetched)}

    @cached_property
    def local_folders(self) -> dict[str, str]:
        """Those of `placed` that lie inside the workspace, with no link leading out of it."""
        real, borrowed = self._root.resolve(), tuple(f"{each}/" for each in self.borrowed_folders)
        return {
            key: folder
            for key, folder in self.placed.items()
            if _is_inside(folder)
            and not f"{folder}/".startswith(borrowed)
            and (self._root / folder).resolve().is_relative_to(real)
        }

    @cached_property
    def supplied_build_files(self) -> dict[str, str]:
        """The path of each `build_file` in the workspace, be its repository on disk or not."""
        return {
            key: declaration.build_file
            for key, declaration in self._sources.items()
            if _is_inside(declaration.build_file)
            and is_file(self._files, declaration.build_file)
            and (key not in self.placed or (self.find(key) or Repository("")).build_file)
        }

    @property
    def folders(self) -> list[str]:
        """Those of `placed`, and those that hold what Bazel has fetched."""
        return [*filter(None, self.placed.values()), *self._fetched_folders]

    @property
    def has_others(self) -> bool:
        return bool(self.placed or self._fetched_folders)

    @cached_property
    def names(self) -> Names:
        read, fetched_names = cache(self.declarations), cache(self._fetched_names)
        return Names(self.main, self.find, read, fetched_names, cache(self._release))

    @cached_property
    def main(self) -> Declarations:
        """Of the files that the workspace's release of Bazel reads."""
        found = Declarations(self._files, self._confinement, "", self.limits, self._features)
        for name, path in self._flags.pairs("inject_repository").items():
            found.usages.setdefault(_INJECTING, span := Span(WORKSPACE_RC, 0, 0))
            injected = Declaration(span, extension=_INJECTING, exported_as=name, path=path)
            found.repositories.setdefault(name, injected)
        return found

    @cached_property
    def _sources(self) -> dict[str, Declaration]:
        """By key, the call that makes each repository of the main module or of a local one."""
        names = self.names
        made = (key for module in ("", *self._local_modules) for key in names.made_in(module))
        keys = [*made, *map(names.key, self.main.repositories)]
        return {key: found for key in keys if key and (found := names.source(key))}

    @property
    def _local_modules(self) -> list[str]:
        modules = [*self.main.module_paths, *self._flags.pairs("override_module")]
        return [self.names.key(canonical.of_module(module)) for module in modules]

    @cached_property
    def limits(self) -> Limits:
        return chosen_limits(self._settings)

    @cached_property
    def _chosen(self) -> LoadingSettings:
        return self._settings.table("loading", LoadingSettings)

    @cached_property
    def _flags(self) -> FlagValues:
        return self._features.bazelrc.flags("query")

    def calls(self, folder: str) -> list[Call]:
        """Those that set up the repository in a folder, with the origins of their strings."""
        try:
            return Declarations(
                self._files, self._confinement, folder, self.limits, self._features, trace=True
            ).calls
        except StarlarkError:  # Whatever needs the repository reports it.
            return []

    def declarations(self, folder: str) -> Declarations | None:
        """Of the repository in a folder; None if its files do not parse."""
        try:
            return (
                Declarations(self._files, self._confinement, folder, self.limits)
                if folder
                else self.main
            )
        except StarlarkError:  # Only a source of other names.
            return None

    @property
    def _fetched_folders(self) -> list[str]:
        folders = [self._vendor_folder, self._external_folder] if self._options.fetched else []
        return [*filter(None, folders)]

    def _fetched_names(self) -> list[str]:
        listings = map(self._files.listing, self._fetched_folders)
        return [name for listing in listings for name, kind in listing.items() if kind != FILE]

    def _release(self) -> Release:
        """Where none is stated, the names of what Bazel has fetched give it away."""
        release = self._features.release
        newer = [] if release.major else [name for name in self._fetched_names() if "+" in name]
        if not newer:
            return release
        is_numbered = any(canonical.REPO_RULES in name for name in newer)
        return release._replace(
            separator="+", names_repo_rules=not is_numbered, numbers_repo_rules=True
        )

    def _find(self, name: str) -> Repository | None:
        """Where a repository is; None if neither it nor a stand-in is on disk."""
        if not name:
            return Repository("")
        module = self.names.module(name) if name.startswith("@") else name
        known_as = (name, name if module in self.main.repositories else module)
        if (
            path := next((self._overrides[n] for n in known_as if n in self._overrides), None)
        ) is not None:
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
        """An override may give the main repository's name, a canonical one, or a module's."""
        name = name.lstrip("@")
        if name in self.main.repositories or name not in self.main.module_paths:
            return self.names.key(name)
        return self.names.key(canonical.of_module(name))

    def _candidates(self, name: str) -> Iterator[Repository]:
        declaration, module = self.names.source(name), self.names.module(name)
        for overridden, path in self._flags.pairs("override_repository").items():
            if self._overridden(overridden) == name:
                yield Repository(self._folder(path))
        if path := (self.main.module_paths | self._flags.pairs("override_module")).get(module, ""):
            yield Repository(self._folder(path))
        if declaration and declaration.path:
            build_file, content = declaration.build_file, declaration.build_file_content
            yield Repository(self._folder(declaration.path), False, build_file, content)
        for parent in self._fetched_folders:
            listing = self._files.listing(parent)
            if found := fetched.folder_among(listing, self.names.normalised_name(name)):
                yield Repository(join(parent, found), fetched=True)
        for parent in (*self._stand_in_folders, stand_ins.FOLDER):
            for known_as in dict.fromkeys([name, module, stand_ins.aliases().get(name, name)]):
                if known_as in self._files.listing(parent):
                    yield Repository(join(parent, known_as), stand_in=True)
        for index, hub in enumerate(self.hubs):
            if hub.name_of(name, self.extension_parts(name)) == hub.name:
                yield Repository(join(stand_ins.HUBS, hub.manager), stand_in=True, hub=index)

    @cached_property
    def hubs(self) -> list[Hub]:
        return find_hubs(self.main.calls, self.main.own_names)

    @property
    def manifests(self) -> dict[str, str]:
        return find_manifests(self.main.calls, self.main.own_names)

    def extension_parts(self, name: str) -> list[str]:
        return self.names.extension_parts(name)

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
            startup = self._features.bazelrc.startup_flags()
            user_root = startup.text("output_user_root")
            prefix = self._features.bazelrc.flags("build").text("symlink_prefix", "bazel-")
            base = startup.text("output_base") or fetched.output_base(
                self._root, self._files, user_root and self._folder(user_root), prefix
            )
        return join(self._folder(base), "external") if base else ""

    def _folder(self, written: str) -> str:
        """A path that starts from the workspace, as `Files` takes it."""
        written = written.replace("%workspace%", ".")
        path = Path(os.path.normpath(self._root / os.path.expanduser(written)))
        if path.is_relative_to(self._root):
            return "/".join(path.relative_to(self._root).parts)
        return path.as_posix()


def _is_inside(folder: str) -> bool:
    return bool(folder) and not os.path.isabs(folder)
