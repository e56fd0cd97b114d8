"""Where and when a transaction began, so that its journal acts on nothing that came later."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from buildgraph.diagnostics import BuildgraphError
from buildgraph.loading.git.checkout import git_folder, work_tree_of
from buildgraph.loading.git.repository import GitRepository

_MOST_WITNESSES = 50


class Start(NamedTuple):
    head: str | None = None
    """The commit that was checked out, if that is known."""
    witnesses: tuple[str, ...] = ()
    """The inodes and times of things that the transaction does not touch, at the root and in git's
    folder. Some outlast any work in a checkout, and another checkout has none of them."""

    @classmethod
    def now(cls, root: str, paths: Collection[str]) -> Start:
        repository = _repository(root)
        head = repository.find_commit("HEAD") if repository else None
        touched = {path.partition("/")[0] for path in paths}
        found = [mark for name, mark in _marks(root) if name not in touched]
        return cls(head, tuple(found[:_MOST_WITNESSES]))

    def is_elsewhere(self, root: str) -> bool:
        """Whether another checkout has taken the place of the one that the transaction ran in."""
        return bool(self.witnesses) and {mark for _, mark in _marks(root)}.isdisjoint(
            self.witnesses
        )

    def committed_since(self, root: str, paths: Collection[str]) -> set[str]:
        """At least those of the paths that a later commit has made what they are now."""
        repository = _repository(root) if paths else None
        head = repository.find_commit("HEAD") if repository else None
        if repository is None or head is None or head == self.head:
            return set()
        if self.head and repository.find_commit(self.head):
            known = set(repository.changed_between(self.head, head))
        else:
            known = {path for path in repository.tracked() if not os.path.isabs(path)}
            if known:
                known.update(x for x in paths if not os.path.lexists(os.path.join(root, x)))
        return known.intersection(paths).difference(repository.changed(head))


def _repository(root: str) -> GitRepository | None:
    """Where git cannot be run, the user has not committed with it either."""
    try:
        return GitRepository(Path(root)) if work_tree_of(root) else None
    except BuildgraphError:
        return None


def _marks(root: str) -> list[tuple[str, str]]:
    top = work_tree_of(root)
    marks = []
    for folder in [str(git_folder(top)), root] if top else [root]:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                status = entry.stat(follow_symlinks=False)
                name = entry.name if folder == root else ""
                marks.append((name, f"{status.st_ino}:{status.st_mtime_ns}"))
    return marks
