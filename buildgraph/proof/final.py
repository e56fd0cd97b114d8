"""The search for new faults after a migration's last step, on two cores if the change is large.

Checking the imports takes longer than all the rest, and needs nothing of it. So a second process
begins as soon as the sources and the dependencies are final, while this one grants visibility,
compares the graphs and runs the other validators.

Its result counts only if it found no fault, in a draft that differs from the last in nothing but
visibility. Otherwise the imports are checked here, so the verdict never depends on the cores.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from buildgraph.graph.diff import diff_workspaces
from buildgraph.loading.files import held_at, is_bzl_file
from buildgraph.loading.packages.layout import BUILD_FILES
from buildgraph.validate.delta import Delta
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.edit.draft import Draft

_Awaited = Callable[[], list[Unchecked] | None]
_OF_VISIBILITY = {"default_visibility", "packages", "visibility"}


class FinalProof(ExitStack):
    def __init__(self, *, labels_only: bool, rewrites_imports: bool) -> None:
        super().__init__()
        self._delta = partial(Delta, labels_only=labels_only, rewrites_imports=rewrites_imports)
        self._begun: tuple[Draft, _Awaited] | None = None

    def start(self, draft: Draft) -> None:
        if not self._carries_over(draft) and draft.original.may_work_beside(len(draft.contents)):
            beside = draft.original.beside(partial(self._unchecked_imports, draft))
            self._begun = draft, self.enter_context(beside)

    def delta(self, draft: Draft) -> Delta:
        delta = self._delta(draft)
        if imports := self._carries_over(draft):
            delta.imports_elsewhere = imports
        return delta

    def _carries_over(self, draft: Draft) -> _Awaited | None:
        """The work that has begun, if it holds for this draft too. Otherwise it is stopped."""
        if self._begun and _has_same_imports(self._begun[0], draft):
            self._begun = draft, self._begun[1]
            return self._begun[1]
        self.close()
        self._begun = None
        return None

    def _unchecked_imports(self, draft: Draft) -> list[Unchecked] | None:
        from buildgraph.validate.validators.imports import compare_imports

        found = list(compare_imports(self._delta(draft)))
        unchecked = [each for each in found if isinstance(each, Unchecked)]
        return unchecked if len(unchecked) == len(found) else None


def _has_same_imports(early: Draft, late: Draft) -> bool:
    if early is late:
        return True
    names = ("original", "sources", "renamings", "inheritances")
    if any(getattr(early, name) != getattr(late, name) for name in names):
        return False
    was, now = early.workspace, late.workspace
    paths = (
        x
        for x in {*early.contents, *late.contents}
        if held_at(was.files, x) != held_at(now.files, x)
    )
    if not all(is_bzl_file(x) or x.rpartition("/")[2] in BUILD_FILES for x in paths):
        return False
    added, removed, changed = diff_workspaces(was, now, now.differing(was))
    return not (added or removed) and all(x.attribute in _OF_VISIBILITY for x in changed)
