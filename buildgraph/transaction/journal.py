"""The journal: both sides of every write, on disk before the first of them.

The file is one letter, the phase, followed by JSON. The letter is overwritten in place, which is
atomic and needs no free space. When a transaction ends well, its journal is renamed, and that one
step both commits it and makes it the record that `undo` reads.
"""

from __future__ import annotations

import contextlib
import json
import os
import posixpath
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from buildgraph.diagnostics import decode, encode
from buildgraph.transaction.disk import Content, write_new
from buildgraph.transaction.plan import Plan, Write
from buildgraph.transaction.recovery import JOURNAL, state_folder

LAST = "last"
_FORMAT = 1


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
    root: str
    description: str
    plan: Plan
    is_undo: bool = False
    token: str = field(default_factory=lambda: os.urandom(4).hex())
    phase: Phase = Phase.STAGING

    @property
    def path(self) -> str:
        return os.path.join(state_folder(self.root), JOURNAL)

    def writes_and_spares(self) -> list[tuple[Write, str]]:
        """Each write, with the file beside it in which its content is made ready."""
        return [
            (write, posixpath.join(posixpath.dirname(write.path), f".buildgraph-{self.token}-{n}"))
            for n, write in enumerate(self.plan.writes)
        ]

    def begin(self) -> None:
        record = {
            "format": _FORMAT,
            "description": self.description,
            "is_undo": self.is_undo,
            "token": self.token,
            "writes": [[path, _dump(old), _dump(new)] for path, old, new in self.plan.writes],
            "new_folders": self.plan.new_folders,
            "emptied_folders": self.plan.emptied_folders,
        }
        unfinished = self.path + ".new"
        data = self.phase.value + json.dumps(record).encode()
        _remove(unfinished)
        try:
            write_new(unfinished, data, 0o600, durable=True)
        except OSError:
            _remove(unfinished)  # The disk may be full, and this is what filled it.
            raise
        os.replace(unfinished, self.path)

    def enter(self, phase: Phase) -> None:
        descriptor = os.open(self.path, os.O_WRONLY)
        try:
            os.write(descriptor, phase.value)
        finally:
            os.close(descriptor)
        self.phase = phase

    def commit(self) -> None:
        os.replace(self.path, os.path.join(state_folder(self.root), LAST))

    def discard(self) -> None:
        os.unlink(self.path)


def read_journal(root: str, name: str) -> Journal | None:
    """The journal under way (JOURNAL) or the last committed one (LAST), if there is one."""
    try:
        with open(os.path.join(state_folder(root), name), "rb") as file:
            data = file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        record = json.loads(data[1:])
        if record["format"] != _FORMAT:
            raise ValueError("another version of buildgraph wrote it")
        writes = [Write(path, _load(old), _load(new)) for path, old, new in record["writes"]]
        plan = Plan(writes, record["new_folders"], record["emptied_folders"])
        return Journal(
            root, record["description"], plan, record["is_undo"], record["token"], Phase(data[:1])
        )
    except (ValueError, LookupError, TypeError) as error:
        raise DamagedJournalError(str(error)) from error


def is_being_verified(root: str) -> bool:
    with (
        contextlib.suppress(FileNotFoundError),
        open(os.path.join(state_folder(root), JOURNAL), "rb") as file,
    ):
        return file.read(1) == Phase.VERIFYING.value
    return False


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


def _dump(content: Content | None) -> list[Any] | None:
    return None if content is None else [decode(content.data), content.is_link, content.mode]


def _load(fields: list[Any] | None) -> Content | None:
    return None if fields is None else Content(encode(fields[0]), fields[1], fields[2])
