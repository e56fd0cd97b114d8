"""What a migration does to one file: the input of a transaction and of a patch."""

from __future__ import annotations

from typing import NamedTuple


class FileChange(NamedTuple):
    """The bytes of a file as they were read and as they should be; None where it does not exist.

    The path is relative to the workspace. A move is two changes: the old path is deleted, and
    the new one is created with `moved_from`, so that it keeps its mode, or stays a symlink.
    """

    path: str
    before: bytes | None
    after: bytes | None
    moved_from: str | None = None
