"""Import paths outside the rules: those of folders, and those of other repositories."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.loading.files import is_under, join
from buildgraph.loading.labels import folder_of, name_of, package_id, package_of, repository_of

if TYPE_CHECKING:
    from buildgraph.languages.index import Index

OLD_NAME = "go_default_library"
_MODULE = re.compile(r'^[ \t]*module[ \t(\r\n]+["`]?([^\s"`]+)', re.MULTILINE)
_MAJOR_VERSION = re.compile(r"/v(?:[2-9]|[1-9]\d+)(?=/|$)")


class Prefix(NamedTuple):
    """A folder, with the import path that it stands for."""

    folder: str
    path: str

    def of(self, folder: str) -> str:
        return join(self.path, folder[len(self.folder) :].strip("/")).rstrip("/")


class Modules:
    def __init__(self, index: Index) -> None:
        self._index, self._workspace = index, index.workspace
        self.module_at = cache(self._module_at)
        self.path_of = cache(self._path_of)

    def _module_at(self, folder: str) -> Prefix | None:
        """That of the nearest go.mod."""
        if found := _MODULE.search(self._index.files.text(join(folder, "go.mod"))):
            return Prefix(folder, found[1])
        return self.module_at(posixpath.dirname(folder)) if folder else None

    def prefixes(self, folder: str) -> Iterator[Prefix | None]:
        """What go.mod says of a folder, and then what Gazelle's `prefix` says."""
        yield self.module_at(folder)
        said = self._index.directives.at(package_id("", folder), "prefix")
        yield Prefix(folder_of(said[0].package), said[0].value) if said else None

    @cached_property
    def _repositories(self) -> dict[str, str]:
        """By module. One that `use_repo` lacks has the name that it would get."""
        declared, imported = self._workspace.go_repositories
        locks = self._workspace.locks
        found = (locks.read(hub).lock for hub in locks.hubs if hub.manager == "go")
        packages = (each for lock in found if lock for each in lock.packages.items())
        return {x.coordinates: imported.get(name, name) for name, x in packages} | declared

    @cached_property
    def _modules(self) -> dict[str, str]:
        return {repository: module for module, repository in self._repositories.items()}

    def _path_of(self, label: str) -> str:
        """That of a library which Gazelle makes in another repository; empty for other labels."""
        module = self._modules.get(repository_of(label)) if repository_of(label) else None
        path = Prefix("", module).of(folder_of(label)) if module else ""
        return path if _is_made(label, path) else ""

    def is_named_for(self, label: str, path: str) -> bool:
        """Whether Gazelle would give this label to an import path, for a repository whose
        declaration is not seen. A name cannot be read back: `_` stands for `.`, `/` and `-`."""
        repository, folder = repository_of(label), folder_of(label)
        module = path.removesuffix(folder).rstrip("/")
        if not repository or repository in self._modules or join(module, folder) != path:
            return False
        names = map(_repository_name, (module, without_version(module)))
        return repository in names and _is_made(label, path)

    def package_for(self, path: str) -> str:
        """The package of another repository in which Gazelle puts an import path, if any."""
        module = path
        while module and module not in self._repositories:
            module = module.rpartition("/")[0]
        own = self.module_at("")
        if not self._repositories.get(module) or (
            own and len(own.path) >= len(module) and is_under(path, own.path)
        ):
            return ""
        below = path[len(module) :]
        below = _MAJOR_VERSION.sub("", below, 1) if _MAJOR_VERSION.match(below) else below
        return package_id(self._repositories[module], below.lstrip("/"))

    def is_named(self, label: str) -> bool:
        """False if the workspace requires its module, but does not give the repository a name."""
        declared, imported = self._workspace.go_repositories
        repository = repository_of(label)
        return repository not in self._modules or repository in (
            *declared.values(),
            *imported.values(),
        )

    def label_for(self, path: str, user: str, is_old: bool) -> str:
        """`is_old` is the naming convention where no directive gives one."""
        package = self.package_for(path)
        for key in "go_naming_convention", "go_naming_convention_external":
            if said := self._index.directives.at(package_of(user), key):
                is_old = said[0].value == OLD_NAME
        return package and f"{package}:{OLD_NAME if is_old else _library_name(path)}"


def without_version(path: str) -> str:
    """A module that is declared without its `/v2` is imported with it too."""
    return _MAJOR_VERSION.sub("", path, 1)


def _is_made(label: str, path: str) -> bool:
    return name_of(label) in (OLD_NAME, _library_name(path), posixpath.basename(path))


def _repository_name(module: str) -> str:
    host, *rest = module.lower().split("/")
    return re.sub(r"[.-]", "_", "_".join([*reversed(host.split(".")), *rest]))


def _library_name(path: str) -> str:
    head, _, last = path.rpartition("/")
    is_version = head and re.fullmatch(r"v\d+", last)
    return (posixpath.basename(head) if is_version else last).replace(".", "_")
