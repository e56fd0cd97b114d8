"""The rules that a change can reach, from the workspace before and after it.

The targets and files that changed (targets.py) affect their users, by the one walk. The statements
that set up the build (statements.py) reach targets along no edge: one that is rewritten, or whose
input is affected, affects a repository's users, a toolchain's, or everything. Walks and statements
take turns until neither finds more.

Only then come the repositories that are not on disk, and so may use a changed one. A target that is
sure to be affected thus keeps the sure reason.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from buildgraph.diagnostics import Diagnostic
from buildgraph.graph.affected import implicit
from buildgraph.graph.affected.change import Change
from buildgraph.graph.affected.declarations import ChangedDeclarations
from buildgraph.graph.affected.flags import changed_flags
from buildgraph.graph.affected.module_lock import ModuleLock
from buildgraph.graph.affected.reached import Reached, Reason
from buildgraph.graph.affected.repositories import RepositoryUsers
from buildgraph.graph.affected.statements import (
    MODULES,
    WORKSPACE,
    Effect,
    Statement,
    sets_up_toolchains,
)
from buildgraph.graph.affected.targets import ChangedTargets
from buildgraph.graph.affected.unseen import Unseen
from buildgraph.graph.affected.used_graph import UsedGraph
from buildgraph.graph.references.patterns import is_pattern, matches, shown
from buildgraph.loading.labels import repository_of
from buildgraph.loading.model.targets import Package, Rule


class Affected:
    def __init__(self, change: Change, *, direct_users: bool = False) -> None:
        """With `direct_users`, a repository that is not on disk is taken to use no other."""
        self._change, self._after, self._direct_users = change, change.after, direct_users
        self._graph = UsedGraph(change.after)
        self._targets = ChangedTargets(change, self._graph)
        self._declared = ChangedDeclarations(change)
        self._module_lock = ModuleLock(change)
        self._users = RepositoryUsers(change.after, self._graph)
        self._unseen = Unseen(change.after, self._declared, self._users)
        self._reached = Reached(self._graph)
        self._found: list[tuple[str, Reason]] = []
        """What the next walk starts from."""
        self._repositories: dict[str, Reason] = {}
        self._suspects: dict[str, Reason] = {}
        self._types: dict[str, Reason] = {}
        """The toolchain types of which a toolchain changed."""
        self._everything: Reason | None = None

    def rules(self) -> list[tuple[Rule, Reason]]:
        """The affected rules of the main repository."""
        reasons = self._reasons
        return [
            (rule, reason)
            for rule in self._graph.rules()
            if not repository_of(rule.label)
            if (reason := reasons.get(rule.label, self._everything))
        ]

    def broken(self) -> tuple[list[Package], list[Package]]:
        """The packages that do not load: those that the change reaches, and the others."""
        broken = self._after.broken()
        reached = list(filter(self._targets.reaches, broken))
        return reached, [package for package in broken if package not in reached]

    @property
    def faults(self) -> list[Diagnostic]:
        """Of the lock files that could not be read, once `rules` has answered."""
        return [*self._change.locks.faults, *self._module_lock.faults]

    @cached_property
    def _reasons(self) -> dict[str, Reason]:
        self._found += ((label, Reason(text)) for label, text in self._targets)
        self._found += self._locked(certain=True)
        changed = [*self._declared, *changed_flags(self._change), *self._module_lock]
        for statement, text in changed:
            self._take_effect(statement, Reason(text), self._registered(statement))
        self._settle()
        if not self._direct_users:
            self._found += self._locked(certain=False)
            self._suspect()
            self._settle()
        return self._reached.reasons

    def _locked(self, *, certain: bool) -> Iterator[tuple[str, Reason]]:
        locks = self._change.locks
        labels = [(x, x) for x in self._graph.labels] if locks else []
        labels += ((x.label, x.rule_class.definition) for x in self._graph.rules() if locks)
        for label, subject in labels:
            if subject and (found := locks.of(subject)) and found.certain == certain:
                yield label, Reason(found.reason if self._change.is_known else "its lock changed")

    def _settle(self) -> None:
        done: set[tuple[int, str]] = set()
        count = -1
        while count < len(done):
            count = len(done)
            self._reached.add(self._found)
            self._found = []
            for index, statement in enumerate(self._declared.statements):
                for label, reason in self._affected_inputs(statement):
                    if (index, label) not in done:
                        done.add((index, label))
                        self._take_effect(statement, reason, [label])

    def _affected_inputs(self, statement: Statement) -> Iterator[tuple[str, Reason]]:
        reached = self._reached
        for label in statement.labels:
            key = repository_of(label)
            if label in reached.reasons and not self._is_only_read(statement, label):
                yield label, reached.cause(label)
            elif reason := self._repositories.get(key) or self._types.get(label):
                yield label, reason
            elif key in self._suspects and self._unseen.is_hidden(label):
                yield label, self._suspects[key]
            elif is_pattern(label) and statement.effect is Effect.TOOLCHAIN:
                found = [x for x in reached.reasons if matches(label, x)]
                yield from ((x, reached.cause(x)) for x in found if self._is_registrable(x))
        key = repository_of(statement.code) if statement.code else ""
        if reason := self._repositories.get(key) or self._suspects.get(key):
            # A macro that sets up no toolchains, or only those of a stand-in's rules.
            is_for_all = sets_up_toolchains(statement.function) or not statement.function
            has_stand_in = self._after.repositories.find(key) is not None
            if statement.effect is not Effect.EVERYTHING:
                if key in self._repositories:
                    yield statement.code, reason
            elif is_for_all and not (has_stand_in and statement.function):
                yield statement.code, reason
            elif key in self._repositories:
                self._change_undeclared("", reason)

    def _is_only_read(self, statement: Statement, label: str) -> bool:
        """A file's own change is for `ChangedDeclarations` to judge: it may be a mere comment."""
        is_file = self._after.own_path(label) in self._change.paths
        return is_file and statement.effect is not Effect.TOOLCHAIN

    def _is_registrable(self, label: str) -> bool:
        target = self._after.target(label) or self._change.before.target(label)
        return isinstance(target, Rule) and implicit.is_registrable(target)

    def _registered(self, statement: Statement) -> Iterator[str]:
        for label in statement.labels if statement.effect is Effect.TOOLCHAIN else ():
            if is_pattern(label) and self._after.may_edit(label):
                rules = (x for x in self._graph.rules() if matches(label, x.label))
                yield from (rule.label for rule in rules if implicit.is_registrable(rule))
            else:
                yield label

    # Effects

    def _take_effect(self, statement: Statement, reason: Reason, labels: Iterable[str]) -> None:
        """`labels` are the inputs by which it does."""
        subject = statement.subject
        match statement.effect:
            case Effect.REPOSITORY:
                self._change_repository(subject, reason)
                self._change_undeclared(subject, reason)
            case Effect.EXTENSION:
                for key in self._keys(lambda key: self._unseen.maker(key) == subject):
                    self._change_repository(key, reason)
                self._repositories.setdefault(subject, _about(subject.rpartition("%")[2], reason))
            case Effect.LABEL:
                self._found.append((subject, reason))
            case Effect.STAMP:
                self._use(implicit.stamped_rules(self._after, self._graph), "is stamped by", reason)
            case Effect.TOOLCHAIN:
                for label in labels:
                    self._change_toolchain(label, statement, reason)
            case Effect.EVERYTHING:
                where = f"{subject} in {statement.path}"
                self._change_everything(_about(where, reason) if subject else reason)

    def _keys(self, is_wanted: Callable[[str], bool]) -> list[str]:
        keys = {*self._users.labels, *self._users.code, *self._declared.now.makers}
        return sorted(key for key in keys if key and is_wanted(key))

    def _change_repository(self, key: str, reason: Reason) -> None:
        if not key or key in self._repositories:
            return
        self._repositories[key] = about = _about(f"@{key}", reason)
        self._found += ((label, reason) for label in self._users.labels[key])
        self._use((rule.label for rule in self._users.rules(key)), "is built with", about)
        module = self._users.module(key)
        if module == "platforms" or ("toolchain" in module and self._unseen.maker(key) == MODULES):
            self._change_everything(about)

    def _change_undeclared(self, name: str, reason: Reason) -> None:
        """Those that a macro of WORKSPACE may make: any, or some that start with its `name`."""
        declared = self._declared.now.makers
        if not name or declared.get(name) == WORKSPACE:
            for key in self._keys(lambda key: key.startswith(name and f"{name}_")):
                if key not in declared and key[0] != "@" and not self._after.repositories.find(key):
                    self._change_repository(key, reason)

    def _change_toolchain(self, label: str, statement: Statement, reason: Reason) -> None:
        if not reason.text.startswith(label):
            reason = _about(shown(label), reason)
        types = implicit.toolchain_types(self._change, label)
        if types is None:
            self._change_everything(
                reason._replace(text=f"{statement.path} registers {reason.text}")
            )
        for name in sorted((types or set()) - self._types.keys()):
            self._types[name] = reason
            self._use(implicit.toolchain_users(self._graph, name), "may use the toolchain", reason)

    def _change_everything(self, reason: Reason) -> None:
        text = f"{reason.text}, which may affect any target"
        self._everything = self._everything or Reason(text, reason.distance + 1)

    def _use(self, labels: Iterable[str], how: str, reason: Reason) -> None:
        reason = Reason(f"{how} {reason.text}", reason.distance + 1)
        self._found += ((label, reason) for label in labels)

    # What cannot be seen

    def _suspect(self) -> None:
        statements = self._declared.statements
        named = {repository_of(x) for each in statements for x in (*each.labels, each.code) if x}
        keys = sorted({*named, *self._keys(bool)} - {"", *self._repositories})
        changed = {**dict(self._partly_changed()), **self._repositories}
        for key, (text, distance), rules in self._unseen.suspects(keys, changed):
            own = Reason(f"@{key} is not on disk, and may use {text}", distance)
            hidden = filter(self._unseen.is_hidden, self._users.labels[key])
            self._found += ((label, own) for label in hidden)
            self._suspects[key] = Reason(
                f"@{key}, which is not on disk and may use {text}", distance
            )
            self._use((rule.label for rule in rules), "is built with", self._suspects[key])

    def _partly_changed(self) -> Iterator[tuple[str, Reason]]:
        """The repositories with a changed file or locked package."""
        for label, reason in self._locked(certain=True):
            if key := repository_of(label):
                yield key, _about(label, reason)
        local = self._after.repositories.local_folders
        for label in self._reached.reasons if local else ():
            if repository_of(label) in local:
                yield repository_of(label), self._reached.cause(label)


def _about(subject: str, reason: Reason) -> Reason:
    return reason._replace(text=f"{subject}: {reason.text}")
