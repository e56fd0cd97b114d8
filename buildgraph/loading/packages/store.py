"""The packages of one state of a workspace. Each is taken from an earlier state, or evaluated."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from buildgraph.loading import model
from buildgraph.loading.cache import folder
from buildgraph.loading.cache.database import DEFAULT_MEGABYTES, Database
from buildgraph.loading.cache.entries import Batch, Entries
from buildgraph.loading.cache.outline import find_packages
from buildgraph.loading.evaluation.modules import ModulePool, Sharing
from buildgraph.loading.files import DiskFiles, Files, is_on_disk
from buildgraph.loading.options import SETTINGS_FILE, Options
from buildgraph.loading.packages.layout import Layout
from buildgraph.loading.packages.record import Record, summarise
from buildgraph.loading.setup import Setup

if TYPE_CHECKING:
    from buildgraph.loading.evaluation.evaluator import Evaluator
    from buildgraph.loading.model.edges import Edge
    from buildgraph.starlark.resolver import Program

T = TypeVar("T")
BuildFiles = Mapping[str, str]
"""The BUILD file of each of some packages."""
Earlier = Callable[[BuildFiles], dict[str, Record]]
"""Gives those records of another state that hold in this one."""

_FEWEST_FOR_WORKERS = 40
_SECONDS_FOR_WORKERS, _FILES_IN_A_PORTION = 0.4, 50
_PORTIONS_FOR_A_WORKER = 16
_LARGEST_PORTION = 200


class Store:
    def __init__(self, root: Path, files: Files, options: Options, earlier: Earlier | None = None):
        """Without `earlier`, the earlier state is the cache."""
        self._root, self._files, self._options, self._earlier = root, files, options, earlier
        self.setup = Setup(root, files, options, lambda: self.entries)
        self.loaded: dict[str, Record] = {}
        self.sharing = Sharing(ModulePool())

    @cached_property
    def _database(self) -> Database | None:
        enabled, megabytes = self._options.cache, DEFAULT_MEGABYTES
        if self._files.read(SETTINGS_FILE):
            from buildgraph.loading.cache.settings import CacheSettings

            chosen = self.setup.settings.table("cache", CacheSettings)
            enabled, megabytes = enabled and chosen.enabled, chosen.max_megabytes
        path = folder.database_path(self._root, self._options) if enabled else None
        return Database(path, megabytes) if path else None

    @cached_property
    def entries(self) -> Entries:
        writes = isinstance(self._files, DiskFiles)
        return Entries(self._files, self._database, self._package, writes=writes)

    def take_over_cache(self) -> None:
        if self._database:
            self._database.take_over()

    @cached_property
    def evaluator(self) -> Evaluator:
        return self._new_evaluator(trace=False)

    @cached_property
    def _tracer(self) -> Evaluator:
        return self._new_evaluator(trace=True)

    def _new_evaluator(self, *, trace: bool) -> Evaluator:
        from buildgraph.loading.bazel.catalogue import is_description
        from buildgraph.loading.evaluation.evaluator import Evaluator

        sharing = self.sharing.only(is_description) if trace else self.sharing
        return Evaluator(self._files, self.setup, self.entries, sharing, trace=trace)

    def build_files(self, under: str) -> BuildFiles:
        """Of the packages that `under/...` matches."""
        if under == "//" and isinstance(self._files, DiskFiles) and self.entries.writes:
            return find_packages(self._files, self.setup, self.entries)
        return Layout(self._files, self.setup).packages(under)

    def known(self, wanted: BuildFiles) -> dict[str, Record]:
        """The records that can be had without evaluating anything."""
        self._reuse(wanted)
        return {name: self.loaded[name] for name in wanted if name in self.loaded}

    def records(self, wanted: BuildFiles) -> list[Record]:
        observer = self._options.observer
        if not self.loaded.keys() >= wanted.keys():
            with observer.phase("reuse packages"):
                self._reuse(wanted)
            if missing := self._missing(wanted):
                with observer.phase("evaluate packages", len(missing)) as advance:
                    for found in self._evaluated(list(missing.items())):
                        self.loaded |= found
                        advance(len(found))
                if self._database and self.entries.writes:
                    self._database.keep_within_bounds()
        return list(map(self.loaded.__getitem__, wanted))

    def _missing(self, wanted: BuildFiles) -> BuildFiles:
        return {name: path for name, path in wanted.items() if name not in self.loaded}

    def _reuse(self, wanted: BuildFiles) -> None:
        if missing := self._missing(wanted):
            self.loaded |= (self._earlier or self.entries.current)(missing)

    def traced(self, name: str, path: str) -> model.Package:
        package = self._tracer.package(name, path).package
        self.entries.flush()  # The .bzl files that it had to parse.
        return package

    def definitions(self, label: str) -> list[Edge]:
        edges = self._tracer.definitions(label)
        self.entries.flush()
        return edges

    def program(self, content: bytes | None, path: str) -> Program:
        """That of a .bzl file, with a node for every string."""
        from buildgraph.loading.cache.programs import cached_program

        program = cached_program(self.entries, content, path, self.setup.limits, fine=True)
        self.entries.flush()
        return program

    def prefetch(self, records: list[Record]) -> None:
        if self._earlier is None:
            self.entries.prefetch(records)

    def _evaluated(self, missing: list[tuple[str, str]]) -> Iterator[dict[str, Record]]:
        from buildgraph.loading.evaluation import workers

        is_worth_it = len(missing) >= _FEWEST_FOR_WORKERS and is_on_disk(self._files)
        processes = workers.available(self._options.jobs) if is_worth_it else 1
        size = min(len(missing) // (processes * _PORTIONS_FOR_A_WORKER) + 2, _LARGEST_PORTION)
        portions = [missing[start : start + size] for start in range(0, len(missing), size)]
        if processes == 1:
            for portion in portions:
                records = list(self._records(portion))
                if self.entries.writes:
                    self.entries.save(self.entries.packed(records))
                yield {record.summary.id: record for record in records}
            return
        self.evaluator.prepare()
        for batch in workers.spread(self._batch, portions, processes):
            self.entries.save(batch)
            yield self.entries.adopted(batch)

    def each(self, work_out: Callable[[str], T], paths: list[str]) -> Iterable[T]:
        """Plain data about each of these files. Workers take over if the first are slow to do."""
        first, rest = paths[:_FILES_IN_A_PORTION], paths[_FILES_IN_A_PORTION:]
        start = time.monotonic()
        done = list(map(work_out, first))
        if (time.monotonic() - start) * len(rest) > _SECONDS_FOR_WORKERS * len(first):
            from buildgraph.loading.evaluation import workers

            if (processes := workers.available(self._options.jobs)) > 1:
                starts = range(0, len(rest), _FILES_IN_A_PORTION)
                portions = [rest[at : at + _FILES_IN_A_PORTION] for at in starts]
                found = workers.spread(lambda some: [*map(work_out, some)], portions, processes)
                return chain(done, chain.from_iterable(found))
        return chain(done, map(work_out, rest))

    def _records(self, portion: list[tuple[str, str]]) -> Iterator[Record]:
        """One at a time, so that a worker packs each and reuses its memory while that is cached."""
        for name, path in portion:
            each = self.evaluator.package(name, path)
            yield Record(summarise(each), each.shared_inputs, each.package)

    def _batch(self, portion: list[tuple[str, str]]) -> Batch:
        return self.entries.packed(self._records(portion))

    def _package(self, name: str, path: str) -> model.Package:
        return self.evaluator.package(name, path).package
