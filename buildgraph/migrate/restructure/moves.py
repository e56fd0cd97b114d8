"""The new name of everything."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Note, Span
from buildgraph.loading.files import join
from buildgraph.loading.labels import (
    folder_of,
    is_within,
    package_id,
    package_of,
    repository_of,
    tree_pattern,
)

_NO_PACKAGES = ("//conditions", "//visibility", "//external", "//command_line_option")


class Refused(BuildgraphError):
    """One move cannot be made. Under `--partial` the others are."""

    def __init__(self, old: str, message: str, span: Span | None = None, *notes: Note) -> None:
        super().__init__(Diagnostic(message, span, notes))
        self.old = old

    @classmethod
    def of(cls, old: str, diagnostics: Iterable[Diagnostic]) -> Refused:
        refused = cls(old, "")
        refused.diagnostics = list(diagnostics)
        return refused


@dataclass
class Moves:
    repositories: dict[str, str] = field(default_factory=dict)
    trees: dict[str, str] = field(default_factory=dict)
    """By the id of the top package. One that moves into itself leaves what is there already."""
    targets: dict[str, str] = field(default_factory=dict)
    """By label: rules, package groups and files, also those that only follow another."""
    files: dict[str, str] = field(default_factory=dict)
    """The paths of the files on disk."""
    causes: dict[str, str] = field(default_factory=dict)
    """For a label or a path that only follows, the move that was asked for."""
    root_folders: set[str] | None = None
    """The top folders that go with `//...`. A label in another is no part of that tree."""
    joined: set[str] = field(default_factory=set)
    """The packages that arrive where another stays."""
    guards: bool = False
    """Whether include guards follow their files' paths."""
    _followed: dict[str, str] = field(default_factory=dict, init=False, compare=False)
    """What the trees and repositories make of each name: a large move asks a million times."""

    def __bool__(self) -> bool:
        return bool(self.repositories or self.trees or self.targets)

    def add_tree(self, top: str, new: str, cause: str) -> None:
        self.trees[top], self.causes[top] = new, cause
        self._followed.clear()

    def limit_root(self, folders: set[str]) -> None:
        self.root_folders = folders
        self._followed.clear()

    def __call__(self, name: str) -> str:
        """The new form of a label or of a package's id."""
        return self.targets.get(name) or self._followed.get(name) or self._follow(name)

    def package(self, package: str) -> str:
        return self._followed.get(package) or self._follow(package)

    def _follow(self, name: str) -> str:
        package, colon, rest = name.partition(":")
        new = self.package(package) + colon + rest if colon else self._moved_package(package)
        self._followed[name] = new
        return new

    def _moved_package(self, package: str) -> str:
        repository, folder = repository_of(package), folder_of(package)
        if (top := self.tree_of(package)) is not None:
            new, below = self.trees[top], folder.removeprefix(folder_of(top)).lstrip("/")
            repository, folder = repository_of(new), join(folder_of(new), below)
        return package_id(self.repositories.get(repository, repository), folder)

    def tree_of(self, package: str) -> str | None:
        """The top of the innermost tree that moves a package."""
        top = max((top for top in self.trees if is_within(package, top)), key=len, default=None)
        if top is None or package in _NO_PACKAGES:
            return None
        first = folder_of(package).partition("/")[0]
        if top == "//" and self.root_folders is not None and first not in self.root_folders:
            return None
        destination = self.trees[top]
        return None if is_within(destination, top) and is_within(package, destination) else top

    def changes_package(self, old: str, new: str) -> bool:
        """Whether a rule comes under another `package()` call."""
        return package_of(old) in self.joined or package_of(new) != self(package_of(old))

    def path(self, path: str) -> str:
        return self.files.get(path, path)

    def cause(self, name: str) -> str:
        """The old name in the request that moves a label or a path."""
        if not name or name in self.causes or name in self.targets:
            return self.causes.get(name, name)
        if (top := self.tree_of(name.partition(":")[0])) is not None:
            return self.causes.get(top, tree_pattern(top))
        return f"@{repository}//..." if (repository := repository_of(name)) else name

    def cause_of_new(self, name: str) -> str:
        """The same for a name as it is afterwards."""
        return self.cause(next((old for old, new in self.targets.items() if new == name), name))
