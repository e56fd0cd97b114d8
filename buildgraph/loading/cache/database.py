"""Checksummed values by key, in SQLite. No fault of the file ever reaches a caller."""

from __future__ import annotations

import _sqlite3 as sqlite3  # What `sqlite3` gives, after it has imported `datetime`.
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from buildgraph.loading.cache import folder

DEFAULT_MEGABYTES = 2000
HEADS, BODIES, SHARED = TABLES = "heads", "bodies", "shared"
_KEYS_IN_A_QUERY = 50
_SECONDS_TO_WAIT = 2.0
_SETTINGS = ("synchronous = OFF", "page_size = 16384", "cache_size = 24")
"""Rows take kilobytes each and are read once, so a larger cache would only cost fresh memory."""


class Database:
    def __init__(self, path: Path, megabytes: int) -> None:
        self._path = path
        self._most_bytes = megabytes * 1_000_000
        self._owner = os.getpid()
        self._connections: dict[int, sqlite3.Connection] = {}
        """By process, since one must not be used, or even closed, across a fork."""
        self._is_usable = True

    def _open(self) -> sqlite3.Connection:
        if os.getpid() not in self._connections:
            self._path.touch(0o600)
            connection = self._connections[os.getpid()] = sqlite3.connect(
                self._path, timeout=_SECONDS_TO_WAIT, check_same_thread=False
            )
            for setting in _SETTINGS:
                connection.execute(f"PRAGMA {setting}")
            for table in TABLES:
                connection.execute(
                    f"CREATE TABLE IF NOT EXISTS {table} (key PRIMARY KEY, value, sum)"
                )
        return self._connections[os.getpid()]

    def read(self, table: str, keys: Sequence[bytes]) -> Iterator[tuple[bytes, bytes]]:
        """The keys that it has, each with its value."""
        for start in range(0, len(keys), _KEYS_IN_A_QUERY):
            yield from self._select(table, keys[start : start + _KEYS_IN_A_QUERY])

    def _select(self, table: str, keys: Sequence[bytes]) -> list[tuple[bytes, bytes]]:
        query = f"SELECT * FROM {table} WHERE key IN ({','.join('?' * len(keys))})"
        try:
            rows = self._open().execute(query, keys).fetchall() if self._is_usable else []
            return [_checked(key, value, checksum) for key, value, checksum in rows]
        except (sqlite3.Error, OSError, ValueError) as error:
            self._give_up(error)
            return []

    def write(self, tables: Mapping[str, Iterable[tuple[bytes, bytes]]]) -> None:
        """Does nothing in a forked worker, whose results its parent writes."""
        if not self._is_usable or os.getpid() != self._owner:
            return
        try:
            with self._open() as connection:
                for table, rows in tables.items():
                    summed = ((key, value, _checksum(key, value)) for key, value in rows)
                    connection.executemany(f"REPLACE INTO {table} VALUES (?, ?, ?)", summed)
        except (sqlite3.Error, OSError, ValueError) as error:
            self._give_up(error)

    def take_over(self) -> None:
        """Lets this process write, though it was forked."""
        self._owner = os.getpid()

    def keep_within_bounds(self) -> None:
        folder.prune(self._most_bytes)

    def _give_up(self, error: Exception) -> None:
        """A busy file is skipped; a damaged one is also removed, for the next command."""
        self._is_usable = False
        self.close()
        if not getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            folder.remove(self._path)

    def close(self) -> None:
        if connection := self._connections.pop(os.getpid(), None):
            with suppress(sqlite3.Error):
                connection.close()

    __del__ = close


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


def _checked(key: bytes, value: bytes, checksum: int) -> tuple[bytes, bytes]:
    """One bad row condemns the file, whose other damage may show only in a later command."""
    if not (type(key) is type(value) is bytes and _checksum(key, value) == checksum):
        raise ValueError("a row is damaged")
    return key, value
