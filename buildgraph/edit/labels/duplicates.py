"""Keeps a relabeling from naming one label twice, in any configuration.

Of two entries that can meet, one may go if the others hold wherever it does. If either could go, a
macro keeps its own, which its next caller will need; and otherwise the one that was there stays.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.edit.labels.occurrences import Role
from buildgraph.edit.labels.uses import Dropped, Use, Uses
from buildgraph.edit.planner.places import places_of
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.diff import same_value
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.starlark import syntax

if TYPE_CHECKING:
    from buildgraph.graph.config.conditions import Conditions


class Clash(NamedTuple):
    label: str
    changing: Use
    other: Use
    rivals: list[Use]
    """All the uses that will give the label in that list or dict."""


def clashes(uses: Uses) -> Iterator[Clash]:
    """The pairs that a change makes equal, but for those in two branches of one `select()`."""
    given = [label for use in uses.each for label in use.wanted or (use.found.label,)]
    giving = defaultdict(list)
    for use in uses.each if len(set(given)) < len(given) else ():
        if use.found.role in (Role.ENTRY, Role.POSSIBLE, Role.KEY):
            container = Role.ENTRY if use.found.role is Role.POSSIBLE else use.found.container
            for label in use.labels():
                giving[container, label].append(use)
    for (_, label), rivals in giving.items():
        for earlier, later in combinations(rivals, 2):
            first, second = earlier.found, later.found
            if first.branches is second.branches and first.condition != second.condition:
                continue
            if second.label != label:
                yield Clash(label, later, earlier, rivals)
            elif first.label != label:
                yield Clash(label, earlier, later, rivals)


class Duplicates:
    def __init__(self, editors: Editors) -> None:
        self._editors = editors

    @cached_property
    def _conditions(self) -> Conditions:
        from buildgraph.graph.config.conditions import Conditions

        return Conditions(self._editors.workspace)

    def resolve(self, uses: Uses, *, reverse: bool = False) -> Dropped | Clash:
        """What traced uses drop, or a clash that remains. `reverse` takes the other of equals."""
        dropped: dict[Use, set[str]] = defaultdict(set)
        for clash in filter(self._can_coincide, clashes(uses)):
            pair = sorted(clash[1:3], key=lambda use: is_bzl_file(self._list_of(use).path))
            left = [use for use in clash.rivals if clash.label not in dropped[use]]
            if all(use in left for use in pair):
                order = reversed(pair) if reverse else pair
                if redundant := next((use for use in order if self._is_redundant(use, left)), None):
                    dropped[redundant].add(clash.label)
                # What an opaque function does with a label is not known: no ground to refuse.
                elif all(use.found.role is not Role.POSSIBLE for use in pair):
                    return clash
        return {use: labels for use, labels in dropped.items() if labels}

    def _list_of(self, use: Use) -> Span:
        """The last list that the label was an entry of."""
        places = places_of(self._editors, use.found.string, parts=False)
        lists = [Span(p.path, *p.parent[:2]) for p in places if type(p.parent) is syntax.List]
        return lists[-1] if lists else Span("", id(use), 0)

    def _can_coincide(self, clash: Clash) -> bool:
        first, second = clash.changing.found, clash.other.found
        if first.branches is second.branches or first.branches is None or second.branches is None:
            return True
        return self._conditions.can_hold_together([_edge(clash.changing), _edge(clash.other)])

    def _is_redundant(self, use: Use, rivals: list[Use]) -> bool:
        others = [other for other in rivals if other is not use]
        if use.skip_reason:
            return False
        if use.found.role is Role.KEY:
            return any(same_value(use.found.value, other.found.value) for other in others)
        sure = [other for other in others if other.found.role is Role.ENTRY]
        alike = (other for other in others if other.found.condition == use.found.condition)
        return (
            any(other.found.branches is None for other in sure)
            or self._list_of(use) in map(self._list_of, alike)
            or (bool(sure) and self._conditions.implies(_edge(use), map(_edge, sure)))
        )


def _edge(use: Use) -> Edge:
    found = use.found
    return Edge("", found.label, "", EdgeKind.VALUE, found.condition, found.branches)
