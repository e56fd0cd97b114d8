"""Questions about many packages, answered from their summaries (packages/record.py) alone.

One about users is asked of all that a proof must see, unless `main_only`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from itertools import chain

from buildgraph.loading import model
from buildgraph.loading.evaluation.inputs import CONTENT, ENTRY, LISTING
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.packages.index import UserIndex
from buildgraph.loading.packages.record import Record
from buildgraph.loading.state.packages import PackageState


class SummaryState(PackageState):
    def kinds(self, ids: Iterable[str] | None = None) -> dict[str, str]:
        """The kind of every rule of these packages, as in `cc_library rule`, by label, in order."""
        summaries = [r.summary for r in self._records(ids) if r.summary.rules]
        labels = chain.from_iterable(summary.rules.split("\n") for summary in summaries)
        return dict(zip(labels, chain.from_iterable(s.kinds for s in summaries), strict=True))

    def rule_kinds(self, ids: Iterable[str]) -> dict[str, set[str]]:
        """The kinds of rules that each of these packages has."""
        return {record.summary.id: set(record.summary.kinds) for record in self._records(ids)}

    def packages_with(self, kind: str) -> list[str]:
        """Of those that may be edited, the ones that have a rule of this kind."""
        records = self._records(self.editable_package_ids())
        return [record.summary.id for record in records if kind in record.summary.kinds]

    @cached_property
    def all_kinds(self) -> Mapping[str, str]:
        return self.kinds()

    def broken(
        self, ids: Iterable[str] | None = None, *, rejected: bool = False
    ) -> list[model.Package]:
        """The packages that have errors or, if asked, `rejections`."""
        return [
            record.package
            for record in self._records(ids)
            if record.summary.has_errors or (rejected and record.summary.has_rejections)
        ]

    def _covered(self, main_only: bool) -> list[Record]:
        return self._all_records if main_only else self._seen_records

    @cached_property
    def _seen_records(self) -> list[Record]:
        return self._records(None if self._coverage.is_main else self._coverage.seen)

    def _index(self, main_only: bool) -> UserIndex:
        return self._main_index if main_only or self._coverage.is_main else self._seen_index

    @cached_property
    def _main_index(self) -> UserIndex:
        return UserIndex([record.summary for record in self._all_records])

    @cached_property
    def _seen_index(self) -> UserIndex:
        return UserIndex([record.summary for record in self._seen_records])

    def packages_using(self, labels: Iterable[str], *, main_only: bool = False) -> list[str]:
        """At least the packages that name any of these labels, in any way."""
        labels, index = set(labels), self._index(main_only)
        return sorted(({*map(package_of, labels)} & index.ids) | index.users(labels))

    def packages_naming(self, ids: Iterable[str], *, main_only: bool = False) -> list[str]:
        """At least the packages that name any label of these packages."""
        ids, index = set(ids), self._index(main_only)
        users = (user for x in ids for found in index.labels_in(x).values() for user in found)
        return sorted({*users, *ids & index.ids})

    def labels_named_in(self, package_id: str, *, main_only: bool = False) -> dict[str, list[str]]:
        """At least the labels of a package that other packages name, each with those packages."""
        return self._index(main_only).labels_in(package_id)

    def loose_labels(self, *, main_only: bool = False) -> set[str]:
        """At least the labels that a package names, but for its own and the rules of `//...`."""
        return self._index(main_only).labels_other_than(self.all_kinds)

    def packages_reading(self, paths: Iterable[str], *, main_only: bool = False) -> list[str]:
        """The packages whose evaluation read, or looked for, any of these files."""
        inputs, of_loads = set(), set()
        for path in paths:
            inputs |= {CONTENT + path, ENTRY + path, LISTING + path.rpartition("/")[0]}
            of_loads.add((CONTENT if is_file(self.files, path) else ENTRY) + path)
        reads_shared = cache(lambda shared: not of_loads.isdisjoint(shared))
        return [
            record.summary.id
            for record in self._covered(main_only)
            if not inputs.isdisjoint(record.summary.inputs) or reads_shared(record.shared_inputs)
        ]
