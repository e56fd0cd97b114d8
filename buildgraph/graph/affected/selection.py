"""The rules that a change can reach, from the workspace before and after it.

The targets and files that changed (targets.py) affect their users, by the one walk. The statements
that set up the build (statements.py) reach targets along no edge: one that is rewritten, or whose
input is affected, affects a repository's users, a toolchain's, or everything. Walks and statements
take turns until neither finds more.

Only then come the repositories that are not on disk, and so may use a changed one. A target that is
sure to be affected thus keeps the sure reason.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from buildgraph.diagnostics import Diagnostic
from buildgraph.graph.affected import implicit
from buildgraph.graph.affected.change import RevisionChange
from buildgraph.graph.affected.declarations import ChangedDeclarations
from buildgraph.graph.affected.effects import Effects
from buildgraph.graph.affected.flags import changed_flags
from buildgraph.graph.affected.module_lock import ModuleLock
from buildgraph.graph.affected.reached import Reached, Reason
from buildgraph.graph.affected.repositories import RepositoryUsers
from buildgraph.graph.affected.statements import (
    Effect,
    Statement,
    sets_up_toolchains,
)
from buildgraph.graph.affected.targets import ChangedTargets
from buildgraph.graph.affected.unseen import Unseen
from buildgraph.graph.affected.used_graph import UsedGraph
from buildgraph.graph.references.patterns import is_pattern, matches
from buildgraph.loading.labels import repository_of
from buildgraph.loading.model.targets import Package, Rule


class Affected:
    def __init__(self, change: RevisionChange, *, direct_users: bool = False) -> None:
        """With `direct_users`, a repository that is not on disk is taken to use no other."""
        self._change, self._after, self._direct_users = change, change.after, direct_users
        self._declared = ChangedDeclarations(change)
        self._named = [label for each in self._declared.statements for label in each.labels]
        self._graph = UsedGraph(change.after, self._named)
        self._targets = ChangedTargets(change, self._graph)
        self._module_lock = ModuleLock(change)
        self._users = RepositoryUsers(change.after, self._graph)
        self._unseen = Unseen(change.after, self._declared, self._users)
        self._reached = Reached(self._graph)
        self._effects = Effects(change, self._graph, self._declared, self._users, self._unseen)
        self._suspects: dict[str, Reason] = {}

    def rules(self) -> list[tuple[Rule, Reason]]:
        """The affected rules of the main repository."""
        reasons = self._reasons
        return [
            (rule, reason)
            for rule in self._graph.rules()
            if not repository_of(rule.label)
            if (reason := reasons.get(rule.label, self._effects.everything))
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
        self._effects.found += ((label, Reason(text)) for label, text in self._targets)
        self._effects.found += self._locked(certain=True)
        changed = [*self._declared, *changed_flags(self._change), *self._module_lock]
        for statement, text in changed:
            self._effects.take(statement, Reason(text), self._registered(statement))
        self._settle()
        if not self._direct_users:
            self._effects.found += self._locked(certain=False)
            self._suspect()
            self._settle()
        return self._reached.reasons

    def _locked(self, *, certain: bool) -> Iterator[tuple[str, Reason]]:
        locks = self._change.locks
        labels = [(x, x) for x in (*self._graph.labels, *self._named)] if locks else []
        labels += ((x.label, x.rule_class.definition) for x in self._graph.rules() if locks)
        for label, subject in labels:
            if subject and (found := locks.of(subject)) and found.certain == certain:
                yield label, Reason(found.reason if self._change.is_known else "its lock changed")

    def _settle(self) -> None:
        done: set[tuple[int, str]] = set()
        count = -1
        while count < len(done) or self._effects.found:
            count = len(done)
            self._reached.add(self._effects.found)
            self._effects.found = []
            for index, statement in enumerate(self._declared.statements):
                for label, reason in self._affected_inputs(statement):
                    if (index, label) not in done:
                        done.add((index, label))
                        self._effects.take(statement, reason, [label])

    def _affected_inputs(self, statement: Statement) -> Iterator[tuple[str, Reason]]:
        reached = self._reached
        for label in statement.labels:
            key = repository_of(label)
            if label in reached.reasons and not self._is_only_read(statement, label):
                yield label, reached.cause(label)
            elif reason := self._effects.repositories.get(key) or self._effects.types.get(label):
                yield label, reason
            elif key in self._suspects and self._unseen.is_hidden(label):
                yield label, self._suspects[key]
            elif is_pattern(label) and statement.effect is Effect.TOOLCHAIN:
                found = [x for x in reached.reasons if matches(label, x)]
                yield from ((x, reached.cause(x)) for x in found if self._is_registrable(x))
        if statement.code:
            yield from self._affected_code(statement)

    def _affected_code(self, statement: Statement) -> Iterator[tuple[str, Reason]]:
        """What a statement calls is an input too, but few macros matter to every target."""
        key = repository_of(statement.code)
        changed = self._effects.repositories.get(key)
        is_aspect, has_stand_in = not statement.function, self._after.repositories.find(key)
        if statement.effect is not Effect.EVERYTHING:
            reason = changed
        elif is_aspect or (sets_up_toolchains(statement.function) and not has_stand_in):
            reason = changed or self._suspects.get(key)
        else:
            reason = None
            if changed:
                self._effects.change_undeclared("", changed)
        if reason:
            yield statement.code, reason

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

    # What cannot be seen

    def _suspect(self) -> None:
        code = filter(None, (each.code for each in self._declared.statements))
        named = map(repository_of, (*self._named, *code))
        keys = sorted({*named, *self._effects.keys(bool)} - {"", *self._effects.repositories})
        changed = {**dict(self._partly_changed()), **self._effects.repositories}
        for key, (text, distance), rules in self._unseen.suspects(keys, changed):
            own = Reason(f"@{key} is not on disk, and may use {text}", distance)
            hidden = filter(self._unseen.is_hidden, self._users.labels[key])
            self._effects.found += ((label, own) for label in hidden)
            self._suspects[key] = Reason(
                f"@{key}, which is not on disk and may use {text}", distance
            )
            self._effects.use((rule.label for rule in rules), "is built with", self._suspects[key])

    def _partly_changed(self) -> Iterator[tuple[str, Reason]]:
        """The repositories with a changed file or locked package."""
        for label, reason in self._locked(certain=True):
            if key := repository_of(label):
                yield key, reason.about(label)
        local = self._after.repositories.local_folders
        for label in self._reached.reasons if local else ():
            if repository_of(label) in local:
                yield repository_of(label), self._reached.cause(label)
