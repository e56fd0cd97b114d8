"""`rdeps(//..., x)` from the workspace's index, which reads only the packages near the answer.

Bazel loads everything that the rules of `//...` reach, reports each dependency that is missing
there, and walks back from x. Here the walk comes first, and asks the index which packages name each
label. Who uses what in each of those is kept in the cache. That leaves three things to make good:

- The index covers the main repository. Another repository on disk can lead back into it, so the
  part of the others that the main one reaches is walked forwards.
- The walk also meets files and package groups that no rule reaches. Those are dropped.
- A missing dependency anywhere is an error. The index lists the labels that could be missing.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from buildgraph.graph.users import ReverseIndex
from buildgraph.graph.visibility import names_group
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Package
from buildgraph.query.dependencies import dependencies
from buildgraph.query.graph import Graph
from buildgraph.query.lookup import first_of
from buildgraph.query.walks import reach


class IndexedRdeps:
    def __init__(self, graph: Graph) -> None:
        """`//...` must have been expanded in the graph."""
        self._graph = graph
        self._workspace = graph.workspace
        self._rules = graph.expander.kinds
        self._users = ReverseIndex(self._workspace, self._read, main_only=True)
        self._reached: dict[str, bool] = {}
        loose = self._workspace.loose_labels(main_only=True)
        loose |= reach(filter(self._is_external, loose), self._external_users)
        self._report_missing(loose)

    def rdeps(self, starts: Iterable[str], depth: int | None) -> set[str]:
        found = reach(starts, self._users.of, depth)
        others = [label for label in found if label not in self._rules]
        self._users.of(others)  # At once, which is quicker.
        return found.difference(label for label in others if not self._is_reached(label))

    def _is_external(self, label: str) -> bool:
        """Whether it is in another repository that can be read, be that a stand-in."""
        return label[0] == "@" and self._workspace.path_of(label) is not None

    def _external_users(self, level: set[str]) -> list[str]:
        outside = list(filter(self._is_external, level))
        self._graph.load(outside)
        pairs = [(label, node) for node in outside for label in self._graph.named(node)]
        self._users.add(pairs)
        return [label for label, _ in pairs]

    def _report_missing(self, labels: set[str]) -> None:
        lookup = self._graph.lookup
        labels = {label for label in labels if label not in self._rules}
        labels = {label for label in labels if label[0] != "@" or self._is_external(label)}
        labels = set(filter(names_group, labels))  # `//a:__pkg__` and its kin are no targets.
        self._graph.load(labels)
        for label in labels:
            if not self._loads_without_faults(label) and (user := self._first_user(label)):
                lookup.find(label, self._graph.target(user))

    def _loads_without_faults(self, label: str) -> bool:
        package = self._graph.package(label)
        if package is None or self._graph.lookup.faults(package):
            return False
        return label in package.declared or self._graph.lookup.peek(label) is not None

    def _first_user(self, label: str) -> str | None:
        """The one that an error names. Hundreds of packages may follow its own, and stay unread."""
        for package_id in self._workspace.packages_using([label], main_only=True):
            self._users.read([package_id])
            users = [user for user in self._users.entries[label] if package_of(user) == package_id]
            if reached := list(filter(self._is_reached, users)):
                return min(reached)
        return first_of(filter(self._is_reached, list(self._users.entries[label])))

    def _is_reached(self, label: str) -> bool:
        """Whether a rule of the main repository depends on it, directly or not."""
        if label in self._rules:
            return True
        if label not in self._reached:
            above = reach([label], self._users_until_rules)
            self._reached[label] = any(user in self._rules for user in above)
        return self._reached[label]

    def _users_until_rules(self, level: set[str]) -> list[str]:
        return [] if any(label in self._rules for label in level) else self._users.of(level)

    def _read(self, package_ids: list[str]) -> Iterator[Iterable[tuple[str, str]]]:
        flags = self._graph.flags
        question = f"uses {flags.implicit_deps} {flags.tool_deps} {flags.nodep_deps}"
        for labels, users in self._workspace.derived(question, package_ids, self._uses_in):
            yield zip(labels, users, strict=True)

    def _uses_in(self, package: Package) -> tuple[list[str], list[str]]:
        """Each label that a target depends on and, at the same index, that target."""
        # A file that is not declared depends on nothing but the groups that may see it.
        has_groups = any(map(names_group, package.defaults.get("default_visibility") or ()))
        targets = package.targets if has_groups else {**package.rules, **package.declared}
        labels: list[str] = []
        users: list[str] = []
        for user, target in targets.items():
            found = dependencies(target, package, self._graph.flags)
            labels += found
            users += [user] * len(found)
        return labels, users
