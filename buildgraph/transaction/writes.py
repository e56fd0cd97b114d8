"""From the changes that a migration asks for to the writes that they take on this disk.

Changes name files as the workspace sees them. Writes name real paths inside the workspace: an
edit through a symlink becomes a write to the file behind it, while deleting or moving a symlink
acts on the link. Everything that can be known to fail is refused here, before any write.

A file that moves unedited is renamed. Where files take each other's places, or cross to another
file system, no single rename will do, and they pass through a kept copy as a deleted file does.
"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import NamedTuple

from buildgraph.diagnostics import Diagnostic
from buildgraph.loading.files import DiskFiles, folders_above
from buildgraph.text.changes import FileChange, Held, Unread, bytes_of
from buildgraph.transaction.disk import Access, Content, Form, TransactionError, Tree, problem

CHANGED_SINCE_READ = "has changed since it was read"


class Write(NamedTuple):
    path: str
    old: Content | None
    new: Content | None

    @property
    def is_rename(self) -> bool:
        return any(side and side.form is Form.RENAMED for side in (self.old, self.new))


class Writes(NamedTuple):
    """The writes of one transaction, and the folders that come and go with them."""

    files: list[Write]
    new_folders: dict[str, Access]
    emptied_folders: dict[str, Access]
    sources: dict[str, str]
    """The old path of each file that moves, by its new one."""

    def reversed(self) -> Writes:
        files = [Write(path, new, old) for path, old, new in self.files]
        sources = {old: new for new, old in self.sources.items()}
        return Writes(files, self.emptied_folders, self.new_folders, sources)

    def paths(self) -> list[str]:
        """Of the files and the folders."""
        return [*(each.path for each in self.files), *self.new_folders, *self.emptied_folders]

    def renames(self) -> list[tuple[str, Write]]:
        """Each source, with the write at its destination."""
        return [
            (self.sources[each.path], each) for each in self.files if each.is_rename and each.new
        ]


def plan_writes(tree: Tree, changes: Iterable[FileChange]) -> Writes:
    """Raises TransactionError, with every file that is in the way, unless all can be written."""
    planner = _Planner(tree, [change for change in changes if change.before != change.after])
    problems: list[Diagnostic] = []
    for change in planner.changes.values():
        try:
            planner.add(change)
        except TransactionError as error:
            problems += error.diagnostics
        except OSError as error:
            problems.append(problem(change.path, error.strerror or str(error)))
    files = list(planner.writes.values())
    problems += read_only(tree, files)
    if problems:
        raise TransactionError(*dict.fromkeys(problems), "nothing was written")
    new_folders = _missing_folders(tree, files, planner.sources)
    return Writes(files, new_folders, _emptied_folders(tree, files), planner.sources)


class _Planner:
    def __init__(self, tree: Tree, changes: list[FileChange]) -> None:
        self.tree = tree
        self.changes = {change.path: change for change in changes}
        self.writes: dict[str, Write] = {}
        self.sources: dict[str, str] = {}
        self._moved_to = {c.moved_from: c.path for c in changes if c.moved_from is not None}

    def add(self, change: FileChange) -> None:
        path = self._real(change.path)
        old = self.tree.read(path, self._form(change))
        if not self._is_as_found(path, old, change.before):
            exists = "already exists" if change.before is None else CHANGED_SINCE_READ
            raise TransactionError(problem(change.path, exists))
        if change.after is None:
            self._write(Write(path, old, None))
        elif change.moved_from is not None:
            self._move(change.moved_from, path, old, change.after)
        elif old is not None and old.is_link:
            self._write_behind(path, change.after)
        else:
            self._write(Write(path, old, _content(change.after, old)))

    def _form(self, change: FileChange) -> Form:
        """How to record what a path holds now."""
        if not isinstance(change.before, Unread):
            return Form.BYTES
        arrival = self.changes.get(self._moved_to.get(change.path, ""))
        if arrival and (arrival.before, arrival.after, change.after) == (None, change.before, None):
            folders = (_nearest_folder(self.tree, each.path) for each in (change, arrival))
            if len({os.stat(self.tree.absolute(folder)).st_dev for folder in folders}) == 1:
                return Form.RENAMED
        return Form.KEPT

    def _is_as_found(self, path: str, old: Content | None, before: Held) -> bool:
        if isinstance(before, Unread):
            return isinstance(before.store, DiskFiles) and before.store.is_unchanged(before.name)
        return self._bytes_behind(path, old) == before

    def _move(self, moved_from: str, path: str, old: Content | None, after: Held) -> None:
        source, departure = self._real(moved_from), self.changes.get(moved_from)
        is_unedited = departure is not None and departure.before == after
        moved = self.tree.read(source, self._form(departure) if departure else Form.BYTES)
        self.sources[path] = source
        if moved is None or not moved.is_link:
            self._write(Write(path, old, moved if is_unedited else _content(after, moved)))
            return
        target = new_target(self.tree.root, source, path, self._moved_to)
        self._write(Write(path, old, Content(target, Form.LINK)))
        if not is_unedited and bytes_of(after) != self._bytes_behind(source, moved):
            self._write_behind(source, after)

    def _write_behind(self, link: str, after: Held) -> None:
        path = self._inside(link, os.path.realpath(self.tree.absolute(link)))
        old = self.tree.read(path)
        new = _content(after, old)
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


def new_target(root: str, link: str, path: str, moved_to: Mapping[str, str]) -> bytes:
    """A link that moves to a path leads to the same file, wherever that file is by then."""
    target = os.readlink(os.path.join(root, link))
    if not os.path.isabs(target):
        file = PurePath(os.path.normpath(os.path.join(os.path.dirname(link), target))).as_posix()
        folder = os.path.dirname(os.path.join(root, path))
        target = os.path.relpath(os.path.join(root, moved_to.get(file, file)), folder)
    return os.fsencode(target)


def _content(held: Held, model: Content | None) -> Content:
    return Content(bytes_of(held) or b"", access=model.access if model else Access())


def read_only(tree: Tree, writes: list[Write]) -> Iterator[Diagnostic]:
    """Files and folders that are marked read-only. Root could write them, and still must not."""
    for path in (write.path for write in writes if write.old and not write.old.is_link):
        if not _is_writable(tree.absolute(path)):
            yield problem(path, "is read-only")
    for folder in dict.fromkeys(_nearest_folder(tree, write.path) for write in writes):
        if not _is_writable(tree.absolute(folder)):
            yield problem(folder or ".", "is a read-only folder")


def _nearest_folder(tree: Tree, path: str) -> str:
    """Of those above a path, the first that exists."""
    while (path := path.rpartition("/")[0]) and not tree.exists(path):
        pass
    return path


def _is_writable(path: str) -> bool:
    return os.access(path, os.W_OK) and bool(os.stat(path).st_mode & 0o222)


def _folder_models(sources: dict[str, str]) -> dict[str, str]:
    """A folder that takes over a name from another, a file's or a folder's, is made like it."""
    models: dict[str, str] = {}
    for new, old in sources.items():
        while posixpath.basename(new) == posixpath.basename(old):
            new, old = posixpath.dirname(new), posixpath.dirname(old)
            if not (new and old):
                break
            models.setdefault(new, old)
    return models


def _missing_folders(tree: Tree, writes: list[Write], sources: dict[str, str]) -> dict[str, Access]:
    models = _folder_models(sources)
    return {
        folder: Access.of(tree.absolute(models[folder])) if folder in models else Access()
        for folder in folders_above(write.path for write in writes if write.old is None)
        if not tree.exists(folder)
    }


def _emptied_folders(tree: Tree, writes: list[Write]) -> dict[str, Access]:
    gone = {write.path for write in writes if write.new is None}
    candidates = folders_above(gone) - folders_above(w.path for w in writes if w.old is None)
    emptied = {}
    for folder in sorted(candidates, reverse=True):
        status = os.stat(tree.absolute(folder))
        if os.path.samestat(status, os.stat(os.curdir)):
            continue  # As git does, leave the user's shell a folder to stand in.
        if all(f"{folder}/{name}" in gone for name in os.listdir(tree.absolute(folder))):
            gone.add(folder)
            emptied[folder] = Access.of(tree.absolute(folder))
    return emptied
