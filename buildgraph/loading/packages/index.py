"""Who names what among some packages, from their summaries alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Container
from functools import cached_property
from itertools import chain, filterfalse

from buildgraph.loading.packages.record import Summary

_SEARCHES_BEFORE_TABLE = 24
"""Searching all the summaries costs about a twenty-fifth of making a table from them."""


class UserIndex:
    def __init__(self, summaries: list[Summary]) -> None:
        self._summaries = summaries
        self._searches = 0

    @cached_property
    def ids(self) -> set[str]:
        return {summary.id for summary in self._summaries}

    def users(self, labels: Collection[str]) -> set[str]:
        """The packages that name any of these labels."""
        if self._prefers_table(len(labels)):
            return {user for label in labels for user in self._table.get(label, ())}
        texts = [f"\n{label}\n" for label in labels]
        return {s.id for text in texts for s in self._summaries if text in s.named}

    def labels_in(self, package: str) -> dict[str, list[str]]:
        """The labels of a package that others name, each with those others."""
        if self._prefers_table(1):
            return {label: self._table[label] for label in self._labels_by_package.get(package, ())}
        found, start = defaultdict(list), f"\n{package}:"
        for summary in [s for s in self._summaries if start in s.named]:
            for rest in summary.named.split(start)[1:]:
                found[start[1:] + rest.partition("\n")[0]].append(summary.id)
        return dict(found)

    def _prefers_table(self, searches: int) -> bool:
        self._searches += searches
        return self._searches > _SEARCHES_BEFORE_TABLE

    @cached_property
    def _table(self) -> dict[str, list[str]]:
        users = defaultdict(list)
        for summary in self._summaries:
            for label in summary.named.split("\n")[1:-1]:
                users[label].append(summary.id)
        return dict(users)

    @cached_property
    def _labels_by_package(self) -> dict[str, list[str]]:
        labels = defaultdict(list)
        for label in self._table:
            labels[label.partition(":")[0]].append(label)
        return labels

    def labels_other_than(self, known: Container[str]) -> set[str]:
        named = chain.from_iterable(summary.named.split("\n")[1:-1] for summary in self._summaries)
        return set(filterfalse(known.__contains__, named))
