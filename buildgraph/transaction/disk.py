"""The few things that a transaction does to files, none of which follows a symlink."""

from __future__ import annotations

import contextlib
import os
import stat
from typing import NamedTuple

from buildgraph.diagnostics import BuildgraphError, Diagnostic

_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


class TransactionError(BuildgraphError):
    """The files could not all be written. Unless it says otherwise, none of them has changed."""


def problem(path: str, message: str) -> Diagnostic:
    return Diagnostic(f"{path}: {message}")


class Content(NamedTuple):
    """What is at a path. For a symlink, `data` is where it points.

    A new file has no mode of its own: the umask decides.
    """

    data: bytes
    is_link: bool = False
    mode: int | None = None


class Tree:
    """The files under a workspace's real root, by relative paths that pass through no symlink."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._real_folders = {"": root}

    def absolute(self, path: str) -> str:
        return os.path.join(self.root, path)

    def real_folder(self, folder: str) -> str:
        """`os.path.realpath`, with one system call for each folder instead of each level."""
        if folder not in self._real_folders:
            parent, name = os.path.split(folder)
            real = os.path.join(self.real_folder(parent), name)
            self._real_folders[folder] = os.path.realpath(real) if os.path.islink(real) else real
        return self._real_folders[folder]

    def is_direct(self, path: str) -> bool:
        """Whether no folder on the way is a symlink, which could lead anywhere."""
        folder = os.path.dirname(path)
        return not folder or self.real_folder(folder) == os.path.normpath(self.absolute(folder))

    def read(self, path: str) -> Content | None:
        absolute = self.absolute(path)
        try:
            mode = os.lstat(absolute).st_mode
        except FileNotFoundError:
            return None
        if stat.S_ISLNK(mode):
            return Content(os.fsencode(os.readlink(absolute)), is_link=True)
        if not stat.S_ISREG(mode):
            raise OSError(0, "is not a regular file", absolute)
        with open(absolute, "rb", buffering=0) as file:
            return Content(file.read(), mode=stat.S_IMODE(mode))

    def holds(self, path: str, content: Content | None) -> bool:
        """Whether the path has these bytes now. A change of mode alone is not an edit."""
        try:
            found = self.read(path)
        except OSError:
            return False
        if not self.is_direct(path):
            return False
        if found is None or content is None:
            return found is content
        return found.data == content.data and found.is_link == content.is_link

    def stage(self, spare: str, content: Content, replaces: str) -> None:
        """Create `spare`, with the mode and owner of the file that it is going to replace."""
        if content.is_link:
            os.symlink(os.fsdecode(content.data), self.absolute(spare))
            return
        try:
            model = os.lstat(self.absolute(replaces))
        except FileNotFoundError:
            model = None
        if model is None or not stat.S_ISREG(model.st_mode):
            write_new(self.absolute(spare), content.data, content.mode)
        else:
            mode, owner = stat.S_IMODE(model.st_mode), (model.st_uid, model.st_gid)
            write_new(self.absolute(spare), content.data, mode, owner)

    def rename(self, spare: str, path: str) -> None:
        os.replace(self.absolute(spare), self.absolute(path))

    def remove(self, path: str) -> None:
        if self.is_direct(path):
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                os.unlink(self.absolute(path))

    def make_folders(self, folders: dict[str, int | None]) -> None:
        for folder, mode in sorted(folders.items()):
            if self.is_direct(folder) and not os.path.lexists(self.absolute(folder)):
                os.mkdir(self.absolute(folder))
                if mode is not None:
                    os.chmod(self.absolute(folder), mode)

    def remove_folders(self, folders: dict[str, int | None]) -> None:
        """Remove those that are empty. One that someone has put a file in stays."""
        for folder in sorted(folders, reverse=True):
            absolute = self.absolute(folder)
            is_folder = os.path.isdir(absolute) and not os.path.islink(absolute)
            if is_folder and self.is_direct(folder) and not os.listdir(absolute):
                os.rmdir(absolute)


def write_new(
    path: str,
    data: bytes,
    mode: int | None,
    owner: tuple[int, int] | None = None,
    *,
    durable: bool = False,
) -> None:
    """Create a file that does not exist yet. `durable` waits until it is on the disk."""
    descriptor = os.open(path, _CREATE, 0o666 if mode is None else mode)
    try:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(descriptor, rest) :]
        if durable:
            os.fsync(descriptor)
        created = os.fstat(descriptor)
        if owner is not None and owner != (created.st_uid, created.st_gid):
            _give_to(descriptor, *owner)
    finally:
        os.close(descriptor)
    if mode is not None and mode != stat.S_IMODE(created.st_mode):
        os.chmod(path, mode)


def _give_to(descriptor: int, user: int, group: int) -> None:
    """Only root can give a file away, but any member of its group can keep the group."""
    with contextlib.suppress(PermissionError):
        os.fchown(descriptor, -1, group)
        os.fchown(descriptor, user, -1)
