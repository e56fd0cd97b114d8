"""Which packages may differ between two states of a workspace's files."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cache, cached_property

from buildgraph.loading.evaluation.inputs import CONTENT, inputs_at, state_of
from buildgraph.loading.files import Files
from buildgraph.loading.packages.record import Record


class Difference:
    def __init__(self, old: Files, new: Files, paths: Collection[str] | None = None) -> None:
        """`paths`, where they are known, are the only files that may differ."""
        self._old, self._new, self._paths = old, new, paths
        self._differs = cache(lambda name: state_of(old, name) != state_of(new, name))
        self._literals_in = cache(self._changed_literals)
        self._in_shared = cache(self._shared_changes)

    @cached_property
    def _candidates(self) -> set[str] | None:
        return None if self._paths is None else inputs_at(self._paths)

    def affects(self, record: Record) -> bool:
        """Whether a package that was loaded in the old state may be another in the new."""
        summary = record.summary
        if self.changed(summary.inputs):
            return True
        literals = self._in_shared(record.shared_inputs)
        if literals is None:
            return True
        has_spans_there = summary.has_errors or summary.has_rejections
        return bool(literals) and (has_spans_there or not literals.isdisjoint(summary.literals))

    def changed(self, inputs: Iterable[str]) -> list[str]:
        suspects = inputs if self._candidates is None else self._candidates.intersection(inputs)
        return list(filter(self._differs, suspects))

    def _shared_changes(self, inputs: frozenset[str]) -> set[int] | None:
        """The literals that differ (see literals.py), or None if more than that does."""
        found: set[int] = set()
        for name in self.changed(inputs):
            if not (literals := self._literals_in(name)):
                return None
            found |= literals
        return found

    def _changed_literals(self, name: str) -> set[int] | None:
        path = name[1:]
        if name[0] != CONTENT or not path.endswith(".bzl"):
            return None
        from buildgraph.loading.evaluation.literals import changed_literals

        old, new = self._old.read(path), self._new.read(path)
        return changed_literals(path, old, new) if old and new else None
