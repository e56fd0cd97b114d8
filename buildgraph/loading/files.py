"""The one way the loader reads files, so that it can load the disk, pending edits or a revision.

Paths have `/` between their parts. They are relative to the workspace, whose root is the empty
path, or absolute for a file outside it.
"""

from __future__ import annotations

import io
import os
import stat
import time
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Protocol

from buildgraph.diagnostics import BuildgraphError
from buildgraph.text.changes import Held, Unread, bytes_of, head_of
from buildgraph.text.encodings import is_binary, searchable_text

FILE, FOLDER, LINKED_FOLDER = range(3)

Listing = Mapping[str, int]
"""The names in a folder, each with `FILE`, `FOLDER` or `LINKED_FOLDER`. No broken links."""

Status = tuple[int, int, int, int, int]
"""Of a file or folder: both of its times, its size, its inode and its mode."""
_SETTLING_NANOSECONDS = 2_100_000_000
"""The coarsest file systems count time in steps of two seconds."""
_FIRST_SCANNED, _MOST_SCANNED = 64 << 10, 8 << 20


class Files(Protocol):
    def read(self, path: str) -> bytes | None:
        """A file's bytes, or None if there is no such file."""

    def listing(self, folder: str) -> Listing:
        """What is in a folder; empty if there is no such folder."""


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def is_under(path: str, start: str) -> bool:
    """Whether a path is `start` or lies below it. An empty `start` does not stand for the root."""
    return f"{path}/".startswith(f"{start}/")


def folders_above(paths: Iterable[str]) -> set[str]:
    """Those that hold any of these relative paths, at any depth, but not the root."""
    folders = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


def is_bzl_file(name: str) -> bool:
    """Whether `load` takes this path or label. A .scl file is a .bzl file with fewer globals."""
    return name.endswith((".bzl", ".scl"))


def is_file(files: Files, path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return files.listing(folder).get(name) == FILE


def held_at(files: Files, path: str) -> Held:
    """What a path holds, without reading it."""
    return files.held(path) if isinstance(files, DiskFiles | EditedFiles) else files.read(path)


def scan_text(files: Files, path: str) -> str:
    """For searches through files of any kind: empty for one that is missing, binary or huge."""
    held = held_at(files, path)
    content = head_of(held, _FIRST_SCANNED) or b""
    if len(content) == _FIRST_SCANNED and not is_binary(content):
        content = head_of(held, _MOST_SCANNED) or b""
    is_text = len(content) < _MOST_SCANNED and not is_binary(content)
    return searchable_text(path, content) if is_text else ""


class OutsideContent(bytes):
    """That of a file which really lies outside the workspace, or in `.git`: see confinement.py."""

    path: str
    """Absolute, with its links not followed."""
    real_path: str


class DiskFiles:
    """Reads each file and folder once, so that one command sees one state of it."""

    def __init__(self, root: Path) -> None:
        self._root = os.path.join(root, "")
        self._settled_before = time.time_ns() - _SETTLING_NANOSECONDS
        self.links: dict[str, list[str]] = {}
        """The paths of the symbolic links in each folder that has been listed and has any."""
        self._statuses: dict[str, Status | None] = {}
        self._contents: dict[str, bytes | None] = {}
        self._listings: dict[str, Listing] = {}
        self._linked: set[str] = set()
        """The links among the paths whose status was taken."""
        self._is_own: Callable[[str], bool] = cache(self._is_reached_directly)

    def read(self, path: str) -> bytes | None:
        if path not in self._contents:
            content = self._read(path)
            if content and not self._is_own(path):
                content = self._marked(content, path)
            self._contents[path] = content
        return self._contents[path]

    def _is_reached_directly(self, path: str) -> bool:
        """Spares `realpath`, which would look at all the folders above for each package again."""
        folder, slash, name = path.rpartition("/")
        if name in ("", "..", ".git") or (slash and not folder) or os.name == "nt":
            return False
        self.status(path)
        return path not in self._linked and (not folder or self._is_own(folder))

    @cached_property
    def _real_root(self) -> str:
        return os.path.join(os.path.realpath(self._root), "")

    def _marked(self, content: bytes, path: str) -> bytes:
        real = os.path.realpath(path := self._located(path))
        inside = real.removeprefix(self._real_root)
        if inside != real and ".git" not in inside.split(os.sep)[:-1]:
            return content
        marked = OutsideContent(content)
        marked.path, marked.real_path = path, real
        return marked

    def head(self, path: str, most: int) -> bytes | None:
        if path in self._contents:
            return head_of(self._contents[path], most)
        return self._read(path, most)

    def held(self, path: str) -> Held:
        status = self.status(path)
        return Unread(self, path) if status and stat.S_ISREG(status[-1]) else None

    def is_unchanged(self, path: str) -> bool:
        """Whether a file is still as it was found: by its bytes if they were read."""
        now = DiskFiles(Path(self._root))
        if path in self._contents:
            return now.read(path) == self._contents[path]
        return now.status(path) == self.status(path)

    def _read(self, path: str, most: int | None = None) -> bytes | None:
        status = self.status(path)
        if not status or not stat.S_ISREG(status[-1]):  # Opening a pipe would wait for ever.
            return None
        try:
            with io.FileIO(self._located(path)) as file:
                return file.readall() if most is None else file.read(min(most, status[2]))
        except FileNotFoundError:
            return None
        except OSError as error:
            raise BuildgraphError(f"{path}: cannot be read: {error.strerror}") from None

    def _located(self, path: str) -> str:
        return path if path[:1] == "/" or path[1:3] == ":/" else self._root + path

    def status(self, path: str) -> Status | None:
        """Taken before the path is read or listed, so a write between the two cannot hide."""
        if path in self._statuses:
            return self._statuses[path]
        found = None
        try:
            s = os.lstat(place := self._located(path))
            if stat.S_ISLNK(s.st_mode):
                self._linked.add(path)
                s = os.stat(place)
            found = s.st_mtime_ns, s.st_ctime_ns, s.st_size, s.st_ino, s.st_mode
        except (OSError, ValueError):
            pass
        self._statuses[path] = found
        return found

    def is_settled(self, status: Status) -> bool:
        """Whether it is old enough for any later write to change it."""
        return status[0] < self._settled_before and status[1] < self._settled_before

    def signature(self, path: str) -> Status | None:
        """A status that stands for what was read or listed at a path, if any does.

        None does for a folder with links, since what they lead to can change while it does not.
        """
        status = self.status(path)
        return status if status and self.is_settled(status) and path not in self.links else None

    def listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            self._listings[folder] = self._list(folder)
        return self._listings[folder]

    def _list(self, folder: str) -> Listing:
        found: dict[str, int] = {}
        self.status(folder)
        try:
            with os.scandir(self._located(folder)) as entries:
                for entry in entries:
                    if entry.is_symlink():
                        self.links.setdefault(folder, []).append(join(folder, entry.name))
                    if (kind := _kind_of(entry)) is not None:
                        found[entry.name] = kind
        except (FileNotFoundError, NotADirectoryError, ValueError):
            pass
        except OSError as error:
            raise BuildgraphError(f"{folder or '.'}: cannot be listed: {error.strerror}") from None
        return found


def _kind_of(entry: os.DirEntry[str]) -> int | None:
    try:
        if entry.is_file():
            return FILE
        if entry.is_dir():
            return LINKED_FOLDER if entry.is_symlink() else FOLDER
    except OSError:  # A link to itself, or into a folder that may not be read.
        pass
    return None


class EditedFiles:
    """Other files under pending changes, in which None deletes a file."""

    def __init__(self, base: Files, changes: Mapping[str, Held]) -> None:
        self.base = base
        self._changes = dict(changes)
        self._touched: dict[str, set[str]] = {}
        self._listings: dict[str, Listing] = {}
        for path in changes:
            while path.rfind("/") > 0 or path[:1] not in ("", "/"):
                path, _, name = path.rpartition("/")
                if path in self._touched:
                    self._touched[path].add(name)
                    break
                self._touched[path] = {name}

    def touches(self, path: str) -> bool:
        return path in self._changes or path in self._touched

    def held(self, path: str) -> Held:
        files: Files = self
        while isinstance(files, EditedFiles):
            if path in files._changes:
                return files._changes[path]
            files = files.base
        return held_at(files, path)

    def read(self, path: str) -> bytes | None:
        return bytes_of(self._changes[path]) if path in self._changes else self.base.read(path)

    def listing(self, folder: str) -> Listing:
        if folder not in self._touched:
            return self.base.listing(folder)
        if folder not in self._listings:
            found = dict(self.base.listing(folder))
            for name in self._touched[folder]:
                path = join(folder, name)
                if self._changes.get(path) is not None:
                    found[name] = FILE
                elif path in self._touched and self.listing(path):
                    found[name] = found.get(name) or FOLDER
                else:
                    found.pop(name, None)
            self._listings[folder] = found
        return self._listings[folder]


def signature_of(files: Files, path: str) -> Status | None:
    """That on the disk, unless an edit lies over it."""
    while isinstance(files, EditedFiles) and not files.touches(path):
        files = files.base
    return files.signature(path) if isinstance(files, DiskFiles) else None


def is_on_disk(files: Files) -> bool:
    while isinstance(files, EditedFiles):
        files = files.base
    return isinstance(files, DiskFiles)
