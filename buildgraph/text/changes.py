"""What a migration does to one file: the input of a transaction and of a patch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias


class Store(Protocol):
    """Where bytes wait until they are wanted: the disk, or git's objects."""

    def read(self, name: str, /) -> bytes | None: ...

    def head(self, name: str, most: int, /) -> bytes | None:
        """At most so many of the first bytes. They are not kept in memory."""


class Unread(NamedTuple):
    """Stands for the bytes of a file that moves or goes, so that its size costs nothing."""

    store: Store
    name: str


Held: TypeAlias = bytes | Unread | None
"""What a path holds; None if there is no file."""


def bytes_of(held: Held) -> bytes | None:
    return held.store.read(held.name) if isinstance(held, Unread) else held


def head_of(held: Held, most: int) -> bytes | None:
    return held.store.head(held.name, most) if isinstance(held, Unread) else held and held[:most]


class FileChange(NamedTuple):
    """A file as it was found and as it should be. The path is relative to the workspace.

    A move is two changes: the old path is deleted, and the new one is created with `moved_from`.
    """

    path: str
    before: Held
    after: Held
    moved_from: str | None = None
    discards: bool = False
    """Whether what the file held lives on in no other file."""


def count_files(changes: Sequence[FileChange]) -> int:
    """A file that moves counts once."""
    moved = {change.moved_from for change in changes}
    return sum(change.after is not None or change.path not in moved for change in changes)
