"""What a lock file says, and what each package manager's module must answer."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol


class Hub(NamedTuple):
    """The repository, or for Go the repositories, that a manager fills from some lock files."""

    manager: str
    name: str
    """As its declaration gives it."""
    extension: str
    """The module extension that makes it, if one does."""
    paths: tuple[str, ...]
    options: Mapping[str, str]
    """The declaration's arguments that are strings."""

    def name_of(self, repository: str, parts: Sequence[str]) -> str | None:
        """The name under which a repository was made; None if it was made elsewhere.

        `parts` are its module, extension and name, if it is an extension's.
        """
        if not self.extension:
            return repository
        return parts[2] if parts and parts[1] == self.extension else None


class Locked(NamedTuple):
    version: str
    pin: str = ""
    """Whatever else decides what is fetched: hashes, markers, a URL."""
    deps: tuple[str, ...] = ()
    folder: str | None = None
    """Where it is, if it is a folder of the workspace."""
    coordinates: str = ""
    """Of an artifact, as `artifact()` takes them; or a Go module's path."""
    contents: tuple[str, ...] | None = None
    """The Java packages of an artifact, if the lock file lists them."""
    has_services: bool = False
    """Whether an artifact offers classes to Java's `ServiceLoader`."""


class Lock(NamedTuple):
    packages: Mapping[str, Locked] = {}
    settings: str = ""
    """What holds for every package, such as the index."""
    has_edges: bool = True
    """Whether `deps` are known. If not, any package may depend on any other."""
    links: Mapping[str, Mapping[str, tuple[str, bool]]] = {}
    """For each pnpm project's folder, by import name: the package, and whether it is for `dev`."""


class LockError(Exception):
    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message, offset)
        self.message, self.offset = message, offset


class Parse(Protocol):
    def __call__(self, path: str, parser: Callable[[str], Any], *, optional: bool = False) -> Any:
        """Applies a parser, which gives plain data or raises `LockError`, to a file's text."""


class Manager(Protocol):
    """One of this package's modules."""

    def read(self, hub: Hub, parse: Parse) -> Lock: ...

    def packages_of(
        self, hub: Hub, lock: Lock, repository: str, label: str
    ) -> Collection[str] | None:
        """The packages that a label stands for; None if this hub does not make it.

        `repository` is the name under which the label's repository was made.
        """
