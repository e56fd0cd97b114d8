"""Keeps a relabeling from naming one label twice, in any configuration.

Of two entries that can meet, one may go if the others hold wherever it does. An entry in the text
may feed many targets, so it goes only if that is so in all of them. If either could go, a macro
keeps its own, which its next caller will need; and otherwise the one that was there stays.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.edit.labels.occurrences import Role
from buildgraph.edit.labels.sites import Sites
from buildgraph.edit.labels.uses import Slot, Use
from buildgraph.graph.diff import same_value
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.model.edges import Edge, EdgeKind

if TYPE_CHECKING:
    from buildgraph.graph.config.conditions import Conditions
    from buildgraph.loading.workspace import Workspace


class Clash(NamedTuple):
    label: str
    changing: Use
    other: Use


def _rivals(slot: Slot) -> dict[tuple[object, str], list[Use]]:
    """The uses that will give each label, in each list or dict."""
    found = defaultdict(list)
    for use in slot.uses:
        if use.found.role in (Role.ENTRY, Role.POSSIBLE, Role.KEY):
            for label in use.labels:
                found[_container(use), label].append(use)
    return found


def _container(use: Use) -> object:
    return Role.ENTRY if use.found.role is Role.POSSIBLE else use.found.container


def pairs(slot: Slot) -> Iterator[Clash]:
    """The pairs that a change makes equal, whatever their conditions."""
    for (_, label), uses in _rivals(slot).items():
        for earlier, later in combinations(uses, 2):
            if later.found.label != label:
                yield Clash(label, later, earlier)
            elif earlier.found.label != label:
                yield Clash(label, earlier, later)


class Duplicates:
    def __init__(self, workspace: Workspace, sites: Sites) -> None:
        self._workspace = workspace
        self._sites = sites
        self._needed: set[tuple[Span, str]] = set()
        self.trimmed: dict[Span, Use] = {}
        """The entries that lose a label, each with one of the uses that come through it."""

    @cached_property
    def _conditions(self) -> Conditions:
        from buildgraph.graph.config.conditions import Conditions

        return Conditions(self._workspace)

    def resolve(self, slots: Iterable[Slot]) -> list[Clash]:
        """Drop what can be dropped, and give the clashes that remain."""
        clashes = [clash for slot in slots for clash in pairs(slot) if self._meet(clash)]
        for clash in clashes:
            first, second = sorted(clash[1:], key=self._is_in_bzl_file)
            if _persists(clash) and not self._drop(first, clash.label):
                self._drop(second, clash.label)
        # What an opaque function does with a label is not known, so it is no ground to refuse.
        return [
            clash
            for clash in clashes
            if _persists(clash) and Role.POSSIBLE not in (use.found.role for use in clash[1:])
        ]

    def _is_in_bzl_file(self, use: Use) -> bool:
        span = self._sites.removable(use)
        return span is not None and is_bzl_file(span.path)

    def _meet(self, clash: Clash) -> bool:
        first, second = clash.changing.found, clash.other.found
        if first.branches is second.branches:
            return first.condition == second.condition
        if first.branches is None or second.branches is None:
            return True
        return self._conditions.can_hold_together([_edge(clash.changing), _edge(clash.other)])

    def _drop(self, use: Use, label: str) -> bool:
        span = self._sites.removable(use)
        if span is None or (span, label) in self._needed:
            return False
        fed = set(self._sites.flows[span])
        if not all(self._can_spare(each, label, fed) for each in fed):
            self._needed.add((span, label))
            return False
        for each in fed:
            each.dropped |= {label}
        self.trimmed[span] = use
        return True

    def _can_spare(self, use: Use, label: str, leaving: set[Use]) -> bool:
        rivals = _rivals(use.slot).get((_container(use), label), [])
        others = [other for other in rivals if other not in leaving]
        if use not in rivals or not others or use.excuse:
            return False
        if use.found.role is Role.KEY:
            return any(same_value(use.found.value, other.found.value) for other in others)
        sure = [other for other in others if other.found.role is Role.ENTRY]
        if any(other.found.branches is None for other in sure):
            return True
        if any(self._in_one_list(use, other) for other in others):
            return True
        return bool(sure) and self._conditions.implies(_edge(use), map(_edge, sure))

    def _in_one_list(self, first: Use, second: Use) -> bool:
        if first.found.condition != second.found.condition:
            return False
        one, other = self._sites.removable(first), self._sites.removable(second)
        return bool(one and other and self._sites.holder(one) is self._sites.holder(other))


def _persists(clash: Clash) -> bool:
    return clash.label in clash.changing.labels and clash.label in clash.other.labels


def _edge(use: Use) -> Edge:
    found, slot = use.found, use.slot
    return Edge(
        slot.name, found.label, slot.attribute, EdgeKind.VALUE, found.condition, found.branches
    )
