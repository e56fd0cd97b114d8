"""Which packages may differ between two states of a workspace's files."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from buildgraph.loading.files import Files
from buildgraph.loading.inputs import inputs_at, state_of
from buildgraph.loading.record import Record


class Difference:
    def __init__(self, old: Files, new: Files, paths: Iterable[str] | None = None) -> None:
        """`paths`, where they are known, are the only files that may differ."""
        self._old, self._new = old, new
        self._candidates = None if paths is None else {x for path in paths for x in inputs_at(path)}
        self._differs = cache(lambda name: state_of(old, name) != state_of(new, name))
        self._any_shared = cache(self._any)

    def affects(self, record: Record) -> bool:
        """Whether a package that was loaded in the old state may be another in the new."""
        return self._any(record.summary.inputs) or self._any_shared(record.shared_inputs)

    def _any(self, inputs: Iterable[str]) -> bool:
        suspects = inputs if self._candidates is None else self._candidates.intersection(inputs)
        return any(map(self._differs, suspects))
