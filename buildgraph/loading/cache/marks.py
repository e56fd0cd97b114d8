"""The state in which an evaluation found its inputs, and whether they are in it still."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import TypeAlias

from buildgraph.loading.files import DiskFiles, Files, Signature
from buildgraph.loading.inputs import CONTENT, state_of

Mark: TypeAlias = tuple[str, bytes | int | None, Signature | None]
"""An input, its state, and the signature that its file had in that state."""


class Marker:
    def __init__(self, files: Files) -> None:
        self._state = cache(lambda name: state_of(files, name))
        self._signature = files.signature if type(files) is DiskFiles else lambda path: None

    def marks(self, inputs: Iterable[str]) -> tuple[Mark, ...]:
        return tuple(
            (name, self._state(name), self._signature(name[1:]) if name[0] == CONTENT else None)
            for name in sorted(inputs)
        )

    def confirmed(self, marks: tuple[Mark, ...]) -> tuple[Mark, ...] | None:
        """None if an input has changed. New marks if a file has only been touched."""
        is_touched = False
        for name, state, signature in marks:
            now = self._signature(name[1:]) if name[0] == CONTENT else None
            if now is None or now != signature:
                if self._state(name) != state:
                    return None
                is_touched |= now is not None
        return self.marks(mark[0] for mark in marks) if is_touched else marks
