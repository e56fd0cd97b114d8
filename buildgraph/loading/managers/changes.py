"""Which labels differ between two states of the lock files.

A package differs if its version or pin does, or if it depends on one that differs, by the edges of
either state. Where a lock has no edges, every other package of its hub may depend on it.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic
from buildgraph.loading.files import folders_above
from buildgraph.loading.managers.locks import Locks
from buildgraph.loading.managers.manager import Hub, Lock, Locked

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class LockChange(NamedTuple):
    reason: str
    certain: bool = True
    """False if the label only may depend on what changed."""


class LockChanges:
    def __init__(self, before: Workspace, after: Workspace, paths: Collection[str]) -> None:
        """`paths` are the files that differ."""
        self.files: set[str] = set()
        """The lock files of which `of` tells all that a change means to other repositories."""
        self.faults: list[Diagnostic] = []
        """Of the changed lock files that cannot be read in `after`."""
        self._hubs: list[_HubChange] = []
        old_hubs = {hub[:2]: hub for hub in before.locks.hubs}
        for hub in after.locks.hubs:
            if hub[:2] in old_hubs:  # A new declaration is no change of a lock file.
                self._compare(before.locks, after.locks, old_hubs[hub[:2]], hub, set(paths))

    def __bool__(self) -> bool:
        return bool(self._hubs)

    def of(self, label: str) -> LockChange | None:
        found = filter(None, (hub.of(label) for hub in self._hubs))
        return max(found, key=lambda change: change.certain, default=None)

    def _compare(self, before: Locks, after: Locks, was: Hub, now: Hub, paths: set[str]) -> None:
        # Go's hub reads files that its declaration does not name.
        if now.manager != "go" and paths.isdisjoint(now.paths) and was.paths == now.paths:
            self.files.update(now.paths)
            return
        old, new = before.read(was), after.read(now)
        read = dict.fromkeys([*new.paths, *old.paths])
        where = ", ".join([path for path in read if path in paths] or now.paths)
        change = _HubChange(before, after, was, now)
        if old.lock and new.lock and old.lock.settings == new.lock.settings:
            change.compare(old.lock, new.lock, where, folders_above(paths))
        elif was.paths != now.paths or not paths.isdisjoint(read):
            self.faults += filter(None, [new.fault])
            fault = new.fault or old.fault
            change.everything = (
                f"{fault.span.path} cannot be read{'' if new.fault else ' before the change'}"
                if fault and fault.span
                else f"a setting in {where} changed"
            )
        # The Go toolchain may take its version from the same file.
        if now.manager != "go" or not change.everything or new.fault or old.fault:
            self.files.update(read)
        if change.everything or change.reasons or (old.lock and old.lock != new.lock):
            self._hubs.append(change)


class _HubChange:
    def __init__(self, before: Locks, after: Locks, was: Hub, now: Hub) -> None:
        self._states = (before, was), (after, now)
        self.everything = ""
        self.reasons: dict[str, str] = {}
        self._doubt = self._where = ""

    def compare(self, old: Lock, new: Lock, where: str, folders: set[str]) -> None:
        self._where = where
        users: dict[str, set[str]] = {}
        for name in sorted({*old.packages, *new.packages}):
            was, now = old.packages.get(name), new.packages.get(name)
            if how := _difference(was, now):
                self.reasons[name] = f"{name} {how} in {where}"
            elif now and now.folder in folders and not new.links:  # pnpm's are targets.
                self.reasons[name] = f"{name} is the folder {now.folder}, which changed"
            # Nothing that stayed the same can need a package that was not there.
            if was and name in self.reasons and not (old.has_edges and new.has_edges):
                self._doubt = self._doubt or self.reasons[name]
            for dep in (*(was.deps if was else ()), *(now.deps if now else ())):
                users.setdefault(dep, set()).add(name)
        pending = list(self.reasons.items())
        for name, cause in pending:
            for user in sorted(users.get(name, set()) - self.reasons.keys()):
                self.reasons[user] = f"it depends on {name}, and {cause}"
                pending.append((user, cause))

    def of(self, label: str) -> LockChange | None:
        was, now = (locks.packages_of(hub, label) for locks, hub in self._states)
        if was is None and now is None:
            return None
        if self.everything:
            return LockChange(self.everything)
        names = sorted({*(now or ()), *(was or ())})
        if reason := next(filter(None, map(self.reasons.get, names)), None):
            return LockChange(reason)
        if set(was or ()) != set(now or ()):
            return LockChange(f"it stands for another package in {self._where}")
        if self._doubt and names:
            reason = f"{self._doubt}, which does not say what depends on it"
            return LockChange(reason, certain=False)
        return None


def _difference(was: Locked | None, now: Locked | None) -> str:
    if not (was and now):
        return "is new" if now else "is gone"
    if was.version != now.version:
        return f"went from {was.version} to {now.version}"
    return "changed" if (was.pin, was.folder) != (now.pin, now.folder) else ""
