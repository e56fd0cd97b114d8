"""Which toolchains and execution platforms are registered, in the order of their priority.

Of the toolchains of one type, Bazel takes the first that fits. A pattern gives those of subpackages
first, and those of one package by name. In `--extra_toolchains` a later entry goes first.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from buildgraph.graph.references.patterns import is_pattern, matches
from buildgraph.loading.labels import folder_of, name_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

LAST_FIRST = "extra_toolchains"


def registrations(references: Iterable[Edge]) -> dict[tuple[str, str, str], list[Edge]]:
    """By file, function or flag, and section, each list in the order of priority."""
    lists = defaultdict(list)
    for edge in references:
        if edge.kind is EdgeKind.REGISTERED:
            lists[edge.source, edge.attribute, edge.condition or ""].append(edge)
    return {key: edges[::-1] if key[1] == LAST_FIRST else edges for key, edges in lists.items()}


def registrable(workspace: Workspace, attribute: str) -> list[str]:
    """The workspace's targets that a pattern in this function or flag would take."""
    wanted = "toolchain rule" if attribute.endswith("toolchains") else "platform rule"
    kinds = workspace.kinds(workspace.editable_package_ids())
    return [label for label, kind in kinds.items() if kind == wanted]


def expanded(targets: Iterable[str], candidates: list[str]) -> list[str]:
    found: list[str] = []
    for target in targets:
        matching = (label for label in candidates if matches(target, label))
        found += sorted(matching, key=_priority) if is_pattern(target) else [target]
    return list(dict.fromkeys(found))


def _priority(label: str) -> tuple[list[str], str]:
    return [*filter(None, folder_of(label).split("/")), "\U0010ffff"], name_of(label)


class Order:
    """What a renaming does to the toolchains, or the platforms, that patterns register."""

    def __init__(self, workspace: Workspace, labels: list[str], rename: Callable[[str], str]):
        self._workspace, self._rename = workspace, rename
        self._old = {rename(label): label for label in labels}

    def _lists(self, targets: list[str]) -> tuple[list[str], list[str]]:
        """What the renamed targets ought to register, and what they would."""
        wanted = map(self._rename, expanded(targets, list(self._old.values())))
        return list(wanted), expanded(map(self._rename, targets), list(self._old))

    def holds(self, targets: list[str]) -> bool:
        return self._is_same(*self._lists(targets))

    def _is_same(self, first: list[str], second: list[str]) -> bool:
        def find(label: str) -> object:
            return self._workspace.target(self._old[label]) if label in self._old else None

        return by_type(first, find) == by_type(second, find)

    def mended(self, pattern: str) -> list[str]:
        """What registers the same after the renaming. The pattern stays if it can."""
        (wanted, found), new = self._lists([pattern]), self._rename(pattern)
        packages = self._workspace.editable_package_ids()
        is_emptied = wanted and not any(matches(new, f"{self._rename(x)}:x") for x in packages)
        if (is_emptied and not found) or not set(found) <= set(wanted):
            return wanted
        lost = [label for label in wanted if label not in found]
        return [new, *lost] if self._is_same([*found, *lost], wanted) else [*wanted, new]


def by_type(labels: Iterable[str], find: Callable[[str], object]) -> dict[str, list[str]]:
    """Two orders with the same answer resolve to the same toolchains. `find` gives a target."""
    lists = defaultdict(list)
    for label in labels:
        rule = find(label)
        lists[str(rule.value("toolchain_type") if isinstance(rule, Rule) else label)].append(label)
    return lists
