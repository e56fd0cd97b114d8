"""The state in which an evaluation found its inputs, and whether they are in it still."""

from __future__ import annotations

import marshal
import os
from collections.abc import Callable, Iterable
from functools import cache
from typing import TypeAlias

from buildgraph.loading.cache.packing import CANONICAL
from buildgraph.loading.evaluation.inputs import ENTRY, UNCACHEABLE, state_of
from buildgraph.loading.files import DiskFiles, Files, Status

Mark: TypeAlias = tuple[str, bytes | int | None, Status | None]
"""An input, its state, and the signature that its file or folder had in that state."""


class Marker:
    def __init__(self, files: Files) -> None:
        self._state = cache(lambda x: os.urandom(16) if x == UNCACHEABLE else state_of(files, x))
        self._disk = files if isinstance(files, DiskFiles) else None

    def marks(self, inputs: Iterable[str]) -> tuple[Mark, ...]:
        return tuple([(name, self._state(name), self._signature(name)) for name in sorted(inputs)])

    def _signature(self, name: str) -> Status | None:
        return self._disk.signature(_place(name)) if self._disk else None

    def confirmed(self, marks: tuple[Mark, ...]) -> tuple[Mark, ...] | None:
        """None if an input has changed. New marks if one has only been touched."""
        is_touched, disk = False, self._disk
        for name, state, signature in marks:
            if not (signature and disk and disk.status(_place(name)) == signature):
                if self._state(name) != state:
                    return None
                is_touched |= self._signature(name) is not None
        return self.marks(mark[0] for mark in marks) if is_touched else marks


class Groups:
    """The marks of the inputs that packages share, each set of them stored once.

    Groups overlap widely, so each mark in one is packed by itself, and confirmed only once.
    """

    def __init__(
        self, marker: Marker, store: Callable[[object], bytes], stored: Callable[[bytes], bytes]
    ) -> None:
        """`store` gives the key of a value; `stored` gives its bytes, or raises KeyError."""
        self._stored = stored
        packed = cache(lambda name: marshal.dumps(marker.marks([name])[0], CANONICAL))
        self.key = cache(lambda inputs: store(list(map(packed, sorted(inputs)))))
        self._input = cache(lambda mark: marshal.loads(mark)[0])
        self._holds = cache(lambda mark: marker.confirmed((marshal.loads(mark),)) is not None)
        self.inputs = cache(self._inputs)
        self.confirmed = cache(self._confirmed)

    def _inputs(self, key: bytes) -> frozenset[str]:
        return frozenset(map(self._input, marshal.loads(self._stored(key))))

    def _confirmed(self, key: bytes) -> frozenset[str] | None:
        """The inputs of a group; None if one has changed, or the group is lost."""
        try:
            marks = marshal.loads(self._stored(key))
        except KeyError:
            return None
        return frozenset(map(self._input, marks)) if all(map(self._holds, marks)) else None


def _place(name: str) -> str:
    """The file or folder that decides an input."""
    return name[1:].rpartition("/")[0] if name[0] == ENTRY else name[1:]
