"""The state in which an evaluation found its inputs, and whether they are in it still."""

from __future__ import annotations

import marshal
import os
from collections.abc import Callable, Iterable
from functools import cache
from typing import TypeAlias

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
            # With neither a signature nor a state, it was absent, and is if its place is.
            if disk and (signature or state is None) and disk.status(_place(name)) == signature:
                continue
            if self._state(name) != state:
                return None
            is_touched |= self._signature(name) is not None
        return self.marks(mark[0] for mark in marks) if is_touched else marks


class Groups:
    """The marks of the inputs that packages share, each set of them stored once.

    Groups overlap widely, so each mark is stored and confirmed once, and a group lists their keys.
    """

    def __init__(
        self, marker: Marker, store: Callable[[object], bytes], stored: Callable[[bytes], bytes]
    ) -> None:
        """`store` gives the key of a value; `stored` gives its bytes, or raises KeyError."""
        self._value = value = cache(lambda key: marshal.loads(stored(key)))
        key_of = cache(lambda name: store(marker.marks([name])[0]))
        input_of = cache(lambda mark: value(mark)[0])
        self._holds = cache(lambda mark: marker.confirmed((value(mark),)) is not None)
        self.key = cache(lambda inputs: store(list(map(key_of, sorted(inputs)))))
        self.inputs = cache(lambda key: frozenset(map(input_of, value(key))))

    def marks_in(self, keys: Iterable[bytes]) -> set[bytes]:
        return set[bytes]().union(*map(self._value, keys))

    def holding(self, keys: set[bytes], marks: Iterable[bytes]) -> set[bytes]:
        """Those of these groups that have no marks but these, and whose inputs are as they were."""
        sound = set(filter(self._holds, marks))
        return {key for key in keys if sound.issuperset(self._value(key))}


def _place(name: str) -> str:
    """The file or folder that decides an input."""
    return name[1:].rpartition("/")[0] if name[0] == ENTRY else name[1:]
