"""What follows when a statement that sets up the build takes effect."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from buildgraph.graph.affected import implicit
from buildgraph.graph.affected.change import RevisionChange
from buildgraph.graph.affected.declarations import ChangedDeclarations
from buildgraph.graph.affected.reached import Reason
from buildgraph.graph.affected.repositories import RepositoryUsers
from buildgraph.graph.affected.statements import (
    MODULES,
    WORKSPACE,
    Effect,
    Statement,
)
from buildgraph.graph.affected.unseen import Unseen
from buildgraph.graph.affected.used_graph import UsedGraph
from buildgraph.graph.references.patterns import shown


class Effects:
    def __init__(
        self,
        change: RevisionChange,
        graph: UsedGraph,
        declared: ChangedDeclarations,
        users: RepositoryUsers,
        unseen: Unseen,
    ) -> None:
        self._change, self._after, self._graph = change, change.after, graph
        self._declared, self._users, self._unseen = declared, users, unseen
        self.found: list[tuple[str, Reason]] = []
        """What the next walk starts from."""
        self.repositories: dict[str, Reason] = {}
        """Those that changed, and the extensions that did."""
        self.types: dict[str, Reason] = {}
        """The toolchain types of which a toolchain changed."""
        self.everything: Reason | None = None

    def take(self, statement: Statement, reason: Reason, labels: Iterable[str]) -> None:
        """`labels` are the inputs by which it does."""
        subject = statement.subject
        match statement.effect:
            case Effect.REPOSITORY:
                self._change_repository(subject, reason)
                self.change_undeclared(subject, reason)
            case Effect.EXTENSION:
                for key in self.keys(lambda key: self._unseen.maker(key) == subject):
                    self._change_repository(key, reason)
                self.repositories.setdefault(subject, reason.about(subject.rpartition("%")[2]))
            case Effect.LABEL:
                self.found.append((subject, reason))
            case Effect.STAMP:
                self.use(implicit.stamped_rules(self._after, self._graph), "is stamped by", reason)
            case Effect.TOOLCHAIN:
                for label in labels:
                    self._change_toolchain(label, statement, reason)
            case Effect.EVERYTHING:
                where = f"{subject} in {statement.path}"
                self._change_everything(reason.about(where) if subject else reason)

    def keys(self, is_wanted: Callable[[str], bool]) -> list[str]:
        keys = {*self._users.labels, *self._users.code, *self._declared.now.makers}
        return sorted(key for key in keys if key and is_wanted(key))

    def _change_repository(self, key: str, reason: Reason) -> None:
        if not key or key in self.repositories:
            return
        self.repositories[key] = about = reason.about(f"@{key}")
        self.found += ((label, reason) for label in self._users.labels[key])
        self.use((rule.label for rule in self._users.rules(key)), "is built with", about)
        module = self._users.module(key)
        if module == "platforms" or ("toolchain" in module and self._unseen.maker(key) == MODULES):
            self._change_everything(about)

    def change_undeclared(self, name: str, reason: Reason) -> None:
        """Those that a macro of WORKSPACE may make: any, or some that start with its `name`."""
        declared = self._declared.now.makers
        if not name or declared.get(name) == WORKSPACE:
            for key in self.keys(lambda key: key.startswith(name and f"{name}_")):
                if key not in declared and key[0] != "@" and not self._after.repositories.find(key):
                    self._change_repository(key, reason)

    def _change_toolchain(self, label: str, statement: Statement, reason: Reason) -> None:
        if not reason.text.startswith(label):
            reason = reason.about(shown(label))
        types = implicit.toolchain_types(self._change, label)
        if types is None:
            self._change_everything(
                reason._replace(text=f"{statement.path} registers {reason.text}")
            )
        for name in sorted((types or set()) - self.types.keys()):
            self.types[name] = reason
            self.use(implicit.toolchain_users(self._graph, name), "may use the toolchain", reason)

    def _change_everything(self, reason: Reason) -> None:
        text = f"{reason.text}, which may affect any target"
        self.everything = self.everything or Reason(text, reason.distance + 1)

    def use(self, labels: Iterable[str], how: str, reason: Reason) -> None:
        reason = Reason(f"{how} {reason.text}", reason.distance + 1)
        self.found += ((label, reason) for label in labels)
