"""Two states of a workspace, and the paths at which they differ."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Span
from buildgraph.graph.same_code import same_code
from buildgraph.loading.files import folders_above, held_at, is_bzl_file, is_file
from buildgraph.loading.managers.changes import LockChanges
from buildgraph.loading.packages.layout import BUILD_FILES
from buildgraph.loading.repositories.root import ROOT_MARKERS

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_STARLARK_NAMES = (*BUILD_FILES, *ROOT_MARKERS, "WORKSPACE.bzlmod")


class RevisionChange:
    def __init__(
        self, before: Workspace, after: Workspace, paths: Collection[str], *, is_known: bool = True
    ) -> None:
        """`before` is `after.edited(...)`, or the other way round."""
        self.before, self.after, self.paths = before, after, set(paths)
        self.is_known = is_known
        """Whether `before` has the old contents. If not, the files may have changed in any way."""
        self._has_new_code = cache(lambda path: not same_code(before, after, path))

    @classmethod
    def since(cls, before: Workspace, after: Workspace, paths: Collection[str]) -> RevisionChange:
        """A change may mend a workspace that could not even be set up, and so not compared."""
        try:
            before.has_package("//")
        except BuildgraphError:
            return cls.of_files(after, paths)
        return cls(before, after, paths)

    @classmethod
    def of_files(cls, workspace: Workspace, paths: Collection[str]) -> RevisionChange:
        """Missing files were deleted, and every package in a lock file may be new."""
        locks = LockChanges(workspace, workspace, ()).files
        old = {path: b"" for path in paths if not is_file(workspace.files, path)}
        before = workspace.edited(old | dict.fromkeys(locks.intersection(paths)))
        return cls(before, workspace, paths, is_known=False)

    @cached_property
    def locks(self) -> LockChanges:
        return LockChanges(self.before, self.after, self.paths)

    @cached_property
    def folders(self) -> set[str]:
        return folders_above(self.paths) | {""}

    def old_packages(self, loaded: Collection[str | None]) -> Workspace:
        """A state with the packages of `before`, given the files that packages load.

        Every package depends on what sets up the repositories. But a new version renames and moves
        none, so its file can stay as it is now, and no package is evaluated again for it.
        """
        now = self.after.repositories.declarations("")
        setup = self.paths.intersection(now.paths if now else ()).difference(loaded)
        if not (setup and self.is_known) or _layout(self.before) != _layout(self.after):
            return self.before
        return self.after.edited({x: held_at(self.before.files, x) for x in self.paths - setup})

    def alters(self, path: str) -> bool:
        """Whether a file changed; in Starlark, more than its looks must."""
        if path not in self.paths:
            return False
        return not (self.is_known and is_starlark(path)) or self._has_new_code(path)

    def fate(self, path: str) -> str:
        if not is_file(self.after.files, path):
            return "is gone"
        return "changed" if not self.is_known or is_file(self.before.files, path) else "is new"


def _layout(workspace: Workspace) -> object:
    """All that the evaluation of a package can learn from MODULE.bazel and WORKSPACE."""
    if not (declared := workspace.repositories.declarations("")):
        return None
    facts = {k: v for k, v in vars(declared).items() if k[0] != "_" and k != "calls"}
    own = [call.arguments for call in declared.calls if call.function == "module"]
    return _without_spans(facts), own, workspace.locks.hubs


def _without_spans(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_spans(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_without_spans(entry) for entry in value if not isinstance(entry, Span)]
    return value


def is_starlark(path: str) -> bool:
    name = path.rpartition("/")[2]
    is_template = name.startswith("BUILD.") or name.endswith((".BUILD", ".bazel"))
    return is_bzl_file(path) or name in _STARLARK_NAMES or is_template
