"""From the changes that a migration asks for to the writes that they take on this disk.

Changes name files as the workspace sees them. Writes name real paths inside the workspace: an
edit through a symlink becomes a write to the file behind it, while deleting or moving a symlink
acts on the link. Everything that can be known to fail is refused here, before any write.
"""

from __future__ import annotations

import os
import posixpath
import stat
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import NamedTuple

from buildgraph.diagnostics import Diagnostic
from buildgraph.loading.files import folders_above
from buildgraph.text.changes import FileChange
from buildgraph.transaction.disk import Content, TransactionError, Tree, problem

CHANGED_SINCE_READ = "has changed since it was read"


class Write(NamedTuple):
    path: str
    old: Content | None
    new: Content | None


class Plan(NamedTuple):
    """The writes, and the folders that come and go with them, each with its mode if it has one."""

    writes: list[Write]
    new_folders: dict[str, int | None]
    emptied_folders: dict[str, int | None]

    def reversed(self) -> Plan:
        writes = [Write(path, new, old) for path, old, new in self.writes]
        return Plan(writes, self.emptied_folders, self.new_folders)


def plan_writes(tree: Tree, changes: Iterable[FileChange]) -> Plan:
    """Raises TransactionError, with every file that is in the way, unless all can be written."""
    planner = _Planner(tree, [change for change in changes if change.before != change.after])
    problems: list[Diagnostic] = []
    for change in planner.changes:
        try:
            planner.add(change)
        except TransactionError as error:
            problems += error.diagnostics
        except OSError as error:
            problems.append(problem(change.path, error.strerror or str(error)))
    writes = list(planner.writes.values())
    problems += read_only(tree, writes)
    if problems:
        raise TransactionError(*dict.fromkeys(problems), "nothing was written")
    return Plan(writes, _missing_folders(tree, writes), _emptied_folders(tree, writes))


class _Planner:
    def __init__(self, tree: Tree, changes: list[FileChange]) -> None:
        self.tree = tree
        self.changes = changes
        self.writes: dict[str, Write] = {}
        self._moved_to = {c.moved_from: c.path for c in changes if c.moved_from is not None}

    def add(self, change: FileChange) -> None:
        path = self._real(change.path)
        old = self.tree.read(path)
        if self._bytes_behind(path, old) != change.before:
            exists = "already exists" if change.before is None else CHANGED_SINCE_READ
            raise TransactionError(problem(change.path, exists))
        if change.after is None:
            self._write(Write(path, old, None))
        elif change.moved_from is not None:
            self._move(self._real(change.moved_from), path, old, change.after)
        elif old is not None and old.is_link:
            self._write_behind(path, change.after)
        else:
            self._write(Write(path, old, Content(change.after, mode=old.mode if old else None)))

    def _move(self, source: str, path: str, old: Content | None, data: bytes) -> None:
        moved = self.tree.read(source)
        if moved is None or not moved.is_link:
            self._write(Write(path, old, Content(data, mode=moved.mode if moved else None)))
            return
        self._write(Write(path, old, self._relink(source, path, os.fsdecode(moved.data))))
        if data != self._bytes_behind(source, moved):
            self._write_behind(source, data)

    def _relink(self, source: str, path: str, target: str) -> Content:
        """A moved link leads to the same file as before, wherever that file is by then."""
        target_now = os.path.normpath(os.path.join(os.path.dirname(source), target))
        target_then = self._moved_to.get(PurePath(target_now).as_posix(), target_now)
        if not os.path.isabs(target):
            folder = os.path.dirname(self.tree.absolute(path))
            target = os.path.relpath(self.tree.absolute(target_then), folder)
        return Content(os.fsencode(target), is_link=True)

    def _write_behind(self, link: str, data: bytes) -> None:
        path = self._inside(link, os.path.realpath(self.tree.absolute(link)))
        old = self.tree.read(path)
        new = Content(data, mode=old.mode if old else None)
        if path in self._moved_to:
            path = self._real(self._moved_to[path])
            old = self.tree.read(path)
        self._write(Write(path, old, new))

    def _write(self, write: Write) -> None:
        if self.writes.setdefault(write.path, write) != write:
            message = "has two names through a symlink, and each would change it in another way"
            raise TransactionError(problem(write.path, message))

    def _bytes_behind(self, path: str, content: Content | None) -> bytes | None:
        if content is not None and content.is_link:
            real = os.path.realpath(self.tree.absolute(path))
            return (self.tree.read(real) or content).data
        return content.data if content else None

    def _real(self, path: str) -> str:
        """The path without symlinks among its folders. Its last part may still be one."""
        normal = posixpath.normpath(path)
        if os.path.isabs(normal) or normal.split("/")[0] in ("..", ".") or "\0" in normal:
            raise TransactionError(problem(path, "is not a file inside the workspace"))
        folder, name = posixpath.split(normal)
        return self._inside(path, os.path.join(self.tree.real_folder(folder), name))

    def _inside(self, path: str, real: str) -> str:
        prefix = os.path.join(self.tree.root, "")
        if not real.startswith(prefix):
            raise TransactionError(problem(path, f"leads outside the workspace, to {real}"))
        relative = real.removeprefix(prefix).replace(os.sep, "/")
        if ".git" in relative.lower().split("/"):
            raise TransactionError(problem(path, "belongs to git, not to the workspace"))
        return relative


def read_only(tree: Tree, writes: list[Write]) -> Iterator[Diagnostic]:
    """Files and folders that are marked read-only. Root could write them, and still must not."""
    for path in (write.path for write in writes if write.old and not write.old.is_link):
        if not _is_writable(tree.absolute(path)):
            yield problem(path, "is read-only")
    for folder in dict.fromkeys(posixpath.dirname(write.path) for write in writes):
        while folder and not os.path.lexists(tree.absolute(folder)):
            folder = posixpath.dirname(folder)
        if not _is_writable(tree.absolute(folder)):
            yield problem(folder or ".", "is a read-only folder")


def _is_writable(path: str) -> bool:
    return os.access(path, os.W_OK) and bool(os.stat(path).st_mode & 0o222)


def _missing_folders(tree: Tree, writes: list[Write]) -> dict[str, int | None]:
    above = folders_above(write.path for write in writes if write.old is None)
    return {folder: None for folder in above if not os.path.lexists(tree.absolute(folder))}


def _emptied_folders(tree: Tree, writes: list[Write]) -> dict[str, int | None]:
    gone = {write.path for write in writes if write.new is None}
    candidates = folders_above(gone) - folders_above(w.path for w in writes if w.old is None)
    emptied: dict[str, int | None] = {}
    for folder in sorted(candidates, reverse=True):
        status = os.stat(tree.absolute(folder))
        if os.path.samestat(status, os.stat(os.curdir)):
            continue  # As git does, leave the user's shell a folder to stand in.
        if all(f"{folder}/{name}" in gone for name in os.listdir(tree.absolute(folder))):
            gone.add(folder)
            emptied[folder] = stat.S_IMODE(status.st_mode)
    return emptied
