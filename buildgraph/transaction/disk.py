"""The few things that a transaction does to files, none of which follows a symlink."""

from __future__ import annotations

import contextlib
import errno
import filecmp
import hashlib
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum
from functools import cache, partial
from typing import NamedTuple, TypeVar

from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.transaction.state import state_folder

T = TypeVar("T")
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_CHUNK = 1 << 20
_THREADS = 16


class TransactionError(BuildgraphError):
    """The files could not all be written. Unless it says otherwise, none of them has changed."""


def problem(path: str, message: str) -> Diagnostic:
    return Diagnostic(f"{path}: {message}")


class Form(IntEnum):
    """What the `data` of a content is. Journals hold these numbers."""

    BYTES = 0
    LINK = 1
    """Where a symlink points."""
    KEPT = 2
    """The digest of a file, which names its copy beside the journal."""
    RENAMED = 3
    """The digest of the size and the first megabyte of a file, which is never copied."""


class Access(NamedTuple):
    """Of a file or folder. A new one has none: the umask and the user decide."""

    mode: int | None = None
    owner: tuple[int, int] | None = None
    attributes: tuple[tuple[str, str], ...] = ()
    """The extended ones, ACLs among them, with their values in hexadecimal."""

    @classmethod
    def of(cls, path: str) -> Access:
        status, attributes = os.stat(path), []
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                attributes = [(name, os.getxattr(path, name).hex()) for name in os.listxattr(path)]
        return cls(stat.S_IMODE(status.st_mode), (status.st_uid, status.st_gid), tuple(attributes))


class Content(NamedTuple):
    """What is at a path."""

    data: bytes
    form: Form = Form.BYTES
    access: Access = Access()

    @property
    def is_link(self) -> bool:
        return self.form is Form.LINK


class Tree:
    """The files under a workspace's real root, by relative paths that pass through no symlink."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.kept_folder = os.path.join(state_folder(root), "kept")
        self._real_folders = {"": root}
        self.absolute: Callable[[str], str] = cache(partial(os.path.join, root))
        self._is_direct_folder = cache(self._is_real)

    def real_folder(self, folder: str) -> str:
        """`os.path.realpath`, with one system call for each folder instead of each level."""
        if folder not in self._real_folders:
            parent, name = os.path.split(folder)
            real = os.path.join(self.real_folder(parent), name)
            self._real_folders[folder] = os.path.realpath(real) if os.path.islink(real) else real
        return self._real_folders[folder]

    def is_direct(self, path: str) -> bool:
        """Whether no folder on the way is a symlink, which could lead anywhere."""
        return self._is_direct_folder(os.path.dirname(path))

    def _is_real(self, folder: str) -> bool:
        return not folder or self.real_folder(folder) == os.path.normpath(self.absolute(folder))

    def exists(self, path: str) -> bool:
        return os.path.lexists(self.absolute(path))

    def read(self, path: str, form: Form = Form.BYTES) -> Content | None:
        """A regular file in the form that is asked for, or a link."""
        found = self._data(path, form)
        if found is None or found.is_link:
            return found
        return Content(found.data, found.form, Access.of(self.absolute(path)))

    def _data(self, path: str, form: Form) -> Content | None:
        absolute = self.absolute(path)
        try:
            status = os.lstat(absolute)
        except FileNotFoundError:
            return None
        if stat.S_ISLNK(status.st_mode):
            return Content(os.fsencode(os.readlink(absolute)), Form.LINK)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "is not a regular file", absolute)
        if form not in (Form.KEPT, Form.RENAMED):
            with open(absolute, "rb", buffering=0) as whole:
                return Content(whole.read(), Form.BYTES)
        with open(absolute, "rb") as file:
            if form is Form.KEPT:
                digest = hashlib.file_digest(file, "sha256")
            else:
                start = b"%d " % status.st_size + file.read(min(_CHUNK, status.st_size))
                digest = hashlib.sha256(start)
        return Content(digest.hexdigest().encode(), form)

    def holds(self, path: str, content: Content | None) -> bool:
        """Whether the path has this content now. A change of mode alone is not an edit."""
        if content is None:
            return self.is_direct(path) and not self.exists(path)
        try:
            found = self._data(path, content.form)
        except OSError:
            return False
        return self.is_direct(path) and found is not None and found[:2] == content[:2]

    def are_equal(self, path: str, other: str) -> bool:
        return filecmp.cmp(self.absolute(path), self.absolute(other), shallow=False)

    def kept_path(self, content: Content) -> str:
        return os.path.join(self.kept_folder, content.data.decode())

    def keep(self, path: str, content: Content) -> str:
        """Copy a file to where its content says that it is kept."""
        copy = self.kept_path(content)
        if not os.path.exists(copy):
            os.makedirs(self.kept_folder, exist_ok=True)
            remove_file(copy + ".new")
            write_new(copy + ".new", _chunks(self.absolute(path)), Access(0o600))
            os.replace(copy + ".new", copy)
        return copy

    def chunks(self, content: Content) -> Iterable[bytes]:
        return _chunks(self.kept_path(content)) if content.form is Form.KEPT else [content.data]

    def stage(self, spare: str, content: Content, replaces: str | None) -> None:
        """Create `spare`, as accessible as the file that it is going to replace."""
        if content.is_link:
            os.symlink(os.fsdecode(content.data), self.absolute(spare))
            return
        model = self.absolute(replaces or "")
        is_file = os.path.isfile(model) and not os.path.islink(model)
        access = Access.of(model) if is_file else content.access
        write_new(self.absolute(spare), self.chunks(content), access)

    def rename(self, source: str, path: str) -> None:
        os.replace(self.absolute(source), self.absolute(path))

    @contextlib.contextmanager
    def keeping_open(self, paths: Iterable[str]) -> Iterator[None]:
        """For files that are about to be replaced. Their blocks are then freed side by side
        afterwards, where each rename would have waited for the disk."""
        descriptors = []
        try:
            for path in ("", *paths) if sys.platform == "linux" else ():
                with contextlib.suppress(OSError):
                    descriptors.append(os.open(self.absolute(path), os.O_PATH | os.O_NOFOLLOW))
            if descriptors:
                os.close(descriptors.pop(0))  # Leaves one for reading, however low the limit.
            yield
        finally:
            _side_by_side(os.close, descriptors)

    def remove(self, path: str) -> None:
        if self.is_direct(path):
            remove_file(self.absolute(path))

    def make_folders(self, folders: Mapping[str, Access]) -> None:
        for folder, access in sorted(folders.items()):
            if self.is_direct(folder) and not self.exists(folder):
                os.mkdir(self.absolute(folder), 0o777 if access.mode is None else access.mode)
                _grant(self.absolute(folder), access)

    def remove_folders(self, folders: Iterable[str]) -> None:
        """Remove those that are empty. One that someone has put a file in stays."""
        for folder in sorted(folders, reverse=True):
            absolute = self.absolute(folder)
            is_folder = os.path.isdir(absolute) and not os.path.islink(absolute)
            if is_folder and self.is_direct(folder) and not os.listdir(absolute):
                os.rmdir(absolute)

    def sync(self, files: Iterable[str] = (), *, folders_of: Iterable[str] = ()) -> None:
        """Wait until some files are on the disk, and the folders that hold some paths."""
        sync([*map(self.absolute, [*files, *set(map(os.path.dirname, folders_of))])])


def write_new(path: str, chunks: Iterable[bytes], access: Access) -> None:
    """Create a file that does not exist yet."""
    descriptor = os.open(path, _CREATE, 0o666 if access.mode is None else access.mode)
    try:
        for chunk in chunks:
            rest = memoryview(chunk)
            while rest:
                rest = rest[os.write(descriptor, rest) :]
    finally:
        os.close(descriptor)
    _grant(path, access)


def remove_file(path: str) -> None:
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(path)


def sync(paths: list[str]) -> None:
    """Side by side, since the file system then commits many of them at one go."""
    _side_by_side(_sync_one, paths)


def _side_by_side(call: Callable[[T], None], arguments: list[T]) -> None:
    shares = (arguments[start::_THREADS] for start in range(_THREADS))
    with ThreadPoolExecutor(_THREADS) as pool:
        run = pool.map if len(arguments) > _THREADS else map
        list(run(lambda share: list(map(call, share)), shares))


def _sync_one(path: str) -> None:
    if os.path.islink(path) or not os.access(path, os.R_OK):
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some file systems cannot.
            raise
    finally:
        os.close(descriptor)


def _chunks(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while chunk := file.read(_CHUNK):
            yield chunk


def _grant(path: str, access: Access) -> None:
    created = Access.of(path)
    if access.owner and access.owner != created.owner:
        # Only root can give a file away, but any member of its group can keep the group.
        with contextlib.suppress(PermissionError):
            os.chown(path, -1, access.owner[1])
            os.chown(path, access.owner[0], -1)
    if sys.platform == "linux":
        for name, value in access.attributes:
            with contextlib.suppress(OSError):  # As far as the system allows.
                os.setxattr(path, name, bytes.fromhex(value))
    if access.mode is not None and access != created:
        os.chmod(path, access.mode)
