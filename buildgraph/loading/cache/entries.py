"""Records into the cache's rows, and rows that still hold back into records."""

from __future__ import annotations

import marshal
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from buildgraph.diagnostics import encode
from buildgraph.loading import model
from buildgraph.loading.cache.database import BODIES, HEADS, SHARED, Database
from buildgraph.loading.cache.marks import Groups, Marker
from buildgraph.loading.evaluation.inputs import digest
from buildgraph.loading.files import Files
from buildgraph.loading.packages.record import Record, Summary
from buildgraph.tuples import new_tuple

if TYPE_CHECKING:
    from buildgraph.loading.cache.packing import Packer, Unpacker

_SETUP = b"setup"
_CANONICAL = 2
"""The last version of `marshal` that gives equal values equal bytes."""


class Batch(NamedTuple):
    """The rows of some packages. A head is small and always read; a body is read on demand."""

    heads: dict[bytes, bytes]
    bodies: dict[bytes, bytes]
    shared: dict[bytes, bytes]


class Entries:
    """Without a database, it still turns the batches of worker processes into records."""

    def __init__(
        self,
        files: Files,
        database: Database | None,
        evaluate: Callable[[str, str], model.Package],
        *,
        writes: bool,
    ) -> None:
        self._database = database
        self._evaluate = evaluate
        self.writes = writes and database is not None
        self._marker = Marker(files)
        self._shared: dict[bytes, bytes] = {}
        self._bodies: dict[bytes, bytes] = {}
        self._unsaved: dict[bytes, bytes] = {}
        self._groups = Groups(self._marker, self._share_value, self._shared_value)

    @cached_property
    def _packer(self) -> Packer:
        from buildgraph.loading.cache.packing import Packer

        return Packer(self._share_value)

    @cached_property
    def _unpacker(self) -> Unpacker:
        from buildgraph.loading.cache.packing import Unpacker

        return Unpacker(self._shared_value)

    def _rows(self, table: str, keys: Iterable[bytes]) -> Iterable[tuple[bytes, bytes]]:
        return self._database.read(table, list(keys)) if self._database else ()

    def _read(self, table: str, key: bytes) -> bytes | None:
        return dict(self._rows(table, [key])).get(key)

    def _write(self, tables: Mapping[str, Mapping[bytes, bytes]]) -> None:
        if self._database and self.writes and any(tables.values()):
            self._database.write({table: rows.items() for table, rows in tables.items()})

    def packed(self, records: Iterable[Record]) -> Batch:
        heads, bodies = {}, {}
        for record in records:
            key, summary = encode(record.summary.id), record.summary
            body = bodies[key] = self._packer.pack(record.package)
            marks = self._marker.marks(summary.inputs if self.writes else ())
            group = self._groups.key(record.shared_inputs)
            heads[key] = marshal.dumps((tuple(summary), marks, group, digest(body)))
        return Batch(heads, bodies, self._take_unsaved())

    def save(self, batch: Batch) -> None:
        self._shared |= batch.shared  # Later batches refer to it, even if the write fails.
        self._write({SHARED: batch.shared, BODIES: batch.bodies, HEADS: batch.heads})

    def adopted(self, batch: Batch) -> dict[str, Record]:
        """The records of a batch that has just been evaluated and saved."""
        if not self.writes:
            self._bodies |= batch.bodies
        heads = map(marshal.loads, batch.heads.values())
        return {s[0]: self._record(s, self._groups.inputs(g), body) for s, _, g, body in heads}

    def current(self, wanted: Mapping[str, str]) -> dict[str, Record]:
        """The stored records of these packages whose inputs are all as they were."""
        found, renewed = {}, {}
        heads = {key: marshal.loads(head) for key, head in self._rows(HEADS, map(encode, wanted))}
        groups = self._fetch({head[2] for head in heads.values()})
        groups = self._groups.holding(groups, self._fetch(self._groups.marks_in(groups)))
        for key, (summary, marks, group, body) in heads.items():
            is_candidate = group in groups and wanted[summary[0]] == summary[1]
            if is_candidate and (confirmed := self._marker.confirmed(marks)) is not None:
                found[summary[0]] = self._record(summary, self._groups.inputs(group), body)
                if confirmed is not marks:
                    renewed[key] = marshal.dumps((summary, confirmed, group, body))
        self._write({HEADS: renewed})
        return found

    def _fetch(self, keys: set[bytes]) -> set[bytes]:
        """Reads shared values at once, and gives the keys of those that are not lost."""
        self._shared.update(self._rows(SHARED, keys.difference(self._shared)))
        return set(filter(self._shared.__contains__, keys))

    def _shared_value(self, key: bytes) -> bytes:
        if key not in self._shared:
            self._fetch({key})
        return self._shared[key]

    def shared(self, key: bytes) -> bytes | None:
        return self._read(SHARED, key)

    def shared_rows(self, keys: Iterable[bytes]) -> Iterable[tuple[bytes, bytes]]:
        return self._rows(SHARED, keys)

    def remembered(self, question: str, work_out: Callable[[], Any]) -> Any:
        key = digest(encode(question))
        if data := self.shared(key):
            return marshal.loads(data)
        answer = work_out()
        self._write({SHARED: {key: marshal.dumps(answer)}})
        return answer

    def share(self, key: bytes, value: bytes) -> None:
        """It is saved with the next batch, or by `flush`."""
        self._unsaved[key] = value

    def _share_value(self, value: Any) -> bytes:
        data = marshal.dumps(value, _CANONICAL)
        self.share(key := digest(data), data)
        return key

    def _take_unsaved(self) -> dict[bytes, bytes]:
        unsaved, self._unsaved = self._unsaved, {}
        return unsaved

    def flush(self) -> None:
        self._write({SHARED: self._take_unsaved()})

    def _record(self, fields: Any, shared_inputs: frozenset[str], body: bytes) -> Record:
        summary: Summary = new_tuple(Summary, fields)
        return Record(summary, shared_inputs, partial(self._package, summary, body), body)

    def prefetch(self, records: Iterable[Record]) -> None:
        """Read many bodies at once, before their packages are asked for."""
        keys = (encode(record.summary.id) for record in records if not record.is_unpacked)
        self._bodies.update(self._rows(BODIES, (key for key in keys if key not in self._bodies)))

    def stored_package(self, package_id: str, body_digest: bytes) -> model.Package | None:
        """None if it is lost, or has been replaced since."""
        key = encode(package_id)
        body = self._bodies.pop(key, None) or self._read(BODIES, key) or b""
        try:
            return self._unpacker.unpack(body) if digest(body) == body_digest else None
        except KeyError:
            return None

    def _package(self, summary: Summary, body_digest: bytes) -> model.Package:
        stored = self.stored_package(summary.id, body_digest)
        return stored or self._evaluate(summary.id, summary.build_file)

    def setup_answers(self) -> tuple[dict[Any, Any], set[str]]:
        """What `Setup` has answered before and would answer again, with the inputs of that."""
        row = self._read(HEADS, _SETUP)
        marks, answers = marshal.loads(row) if row else ((), {})
        is_current = self._marker.confirmed(marks) is not None
        return (answers, {mark[0] for mark in marks}) if is_current else ({}, set())

    def save_setup_answers(self, answers: dict[Any, Any], inputs: set[str]) -> None:
        if self.writes:
            self._write({HEADS: {_SETUP: marshal.dumps((self._marker.marks(inputs), answers))}})
