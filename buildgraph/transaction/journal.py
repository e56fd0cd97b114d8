"""The journal: both sides of every write, on disk before the first of them.

The file is one letter, the phase, then a line of JSON, then the contents whose lengths that gives.
The letter is overwritten in place, which is atomic and needs no free space. When a transaction ends
well, its journal is renamed, and that one step both commits it and makes it the record for `undo`.

It holds the bytes of edited files only. A deleted file is kept as a copy beside it, and a renamed
one is only described.
"""

from __future__ import annotations

import contextlib
import io
import json
import os
import posixpath
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from buildgraph.diagnostics import encode
from buildgraph.transaction.disk import Access, Content, Form, Tree, remove_file, sync, write_new
from buildgraph.transaction.history import Start
from buildgraph.transaction.state import JOURNAL, state_folder
from buildgraph.transaction.writes import Write, Writes

LAST = "last"
_FORMAT = 3


class Phase(Enum):
    STAGING = b"S"
    """New contents are going to spare files. No file of the workspace has changed."""
    SWAPPING = b"W"
    """Spare files are being renamed into place, so a file has changed once its spare is gone."""
    VERIFYING = b"V"
    """All files have changed, and the caller is trying the result."""
    RESTORING = b"R"
    """The old contents are being put back."""


class DamagedJournalError(Exception):
    pass


@dataclass
class Journal:
    tree: Tree
    description: str
    writes: Writes
    start: Start
    is_undo: bool = False
    token: str = field(default_factory=lambda: os.urandom(4).hex())
    phase: Phase = Phase.STAGING

    @property
    def folder(self) -> str:
        return state_folder(self.tree.root)

    @property
    def path(self) -> str:
        return os.path.join(self.folder, JOURNAL)

    def writes_and_spares(self) -> list[tuple[Write, str]]:
        """Each write but the renames, with the file beside it in which its content is staged."""
        return [
            (write, posixpath.join(posixpath.dirname(write.path), f".buildgraph-{self.token}-{n}"))
            for n, write in enumerate(self.writes.files)
            if not write.is_rename
        ]

    def begin(self) -> None:
        files, new_folders, emptied_folders, sources = self.writes
        record = {
            "format": _FORMAT,
            "description": self.description,
            "is_undo": self.is_undo,
            "token": self.token,
            "writes": [[path, _dump(old), _dump(new)] for path, old, new in files],
            "new_folders": new_folders,
            "emptied_folders": emptied_folders,
            "sources": sources,
            "start": self.start,
        }
        head = b"%s%s\n" % (self.phase.value, json.dumps(record).encode())
        contents = (side.data for each in files for side in each[1:] if side)
        unfinished = self.path + ".new"
        remove_file(unfinished)
        try:
            write_new(unfinished, [head, *contents], Access(0o600))
            sync([unfinished])
        except OSError:
            remove_file(unfinished)  # The disk may be full, and this is what filled it.
            raise
        os.replace(unfinished, self.path)

    def enter(self, phase: Phase) -> None:
        descriptor = os.open(self.path, os.O_WRONLY)
        try:
            os.write(descriptor, phase.value)
        finally:
            os.close(descriptor)
        self.phase = phase
        sync([self.path, self.folder])

    def commit(self) -> None:
        os.replace(self.path, os.path.join(self.folder, LAST))
        with contextlib.suppress(OSError):  # It has happened, whatever fails now.
            sync([self.folder])
            self._drop_copies(None if self.is_undo else self)

    def discard(self) -> None:
        os.unlink(self.path)
        with contextlib.suppress(OSError, DamagedJournalError):
            if os.path.exists(self.tree.kept_folder):
                self._drop_copies(read_journal(self.tree.root, LAST))

    def _drop_copies(self, but_for: Journal | None) -> None:
        sides = (side for each in but_for.writes.files for side in each[1:]) if but_for else ()
        needed = {side.data.decode() for side in sides if side and side.form is Form.KEPT}
        for name in set(os.listdir(self.tree.kept_folder)) - needed:
            os.unlink(os.path.join(self.tree.kept_folder, name))


def read_journal(root: str, name: str) -> Journal | None:
    """The journal under way (JOURNAL) or the last committed one (LAST), if there is one."""
    try:
        with open(os.path.join(state_folder(root), name), "rb") as file:
            head, rest = file.readline(), io.BytesIO(file.read())
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        record = json.loads(head[1:])
        if record["format"] not in (1, 2, _FORMAT):
            raise ValueError("another version of buildgraph wrote it")
        writes = Writes(
            [
                Write(path, _load(old, rest), _load(new, rest))
                for path, old, new in record["writes"]
            ],
            {folder: _access(access) for folder, access in record["new_folders"].items()},
            {folder: _access(access) for folder, access in record["emptied_folders"].items()},
            record.get("sources", {}),
        )
        start, phase = Start(*record.get("start", ())), Phase(head[:1])
        description, is_undo, token = record["description"], record["is_undo"], record["token"]
        return Journal(Tree(root), description, writes, start, is_undo, token, phase)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DamagedJournalError(str(error)) from error


def is_being_verified(root: str) -> bool:
    with (
        contextlib.suppress(FileNotFoundError),
        open(os.path.join(state_folder(root), JOURNAL), "rb") as file,
    ):
        return file.read(1) == Phase.VERIFYING.value
    return False


def _dump(content: Content | None) -> list[Any] | None:
    return None if content is None else [len(content.data), content.form, content.access]


def _load(fields: list[Any] | None, contents: io.BytesIO) -> Content | None:
    """Formats 1 and 2 have the content itself, as a string, in the place of its length."""
    if fields is None:
        return None
    stored, form, access = fields
    if isinstance(stored, str):
        data = encode(stored)
    elif len(data := contents.read(stored)) != stored:
        raise ValueError("it is cut short")
    return Content(data, Form(form), _access(access))


def _access(stored: Any) -> Access:
    """Format 1 has a mode alone."""
    mode, owner, attributes = stored if isinstance(stored, list) else (stored, None, ())
    return Access(mode, owner and tuple(owner), tuple((name, x) for name, x in attributes))
