"""What git makes unsafe about a finished list of changes, whichever step or fix it came from.

A repository that merely lies above the workspace, and tracks none of it, judges only leaks. A file
in a submodule is judged by that submodule.

`force` accepts a loss that the user can see and undo, but never a leak.
"""

from __future__ import annotations

import os
import posixpath
import shlex
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path

from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.loading.files import EditedFiles, join
from buildgraph.loading.git.checkout import absent_files, checkout_files, work_tree_of
from buildgraph.loading.git.command import NoRepository
from buildgraph.loading.git.repository import GitRepository
from buildgraph.text.changes import FileChange, Held
from buildgraph.transaction.disk import problem


def git_refusals(root: Path, changes: list[FileChange], *, force: bool) -> list[Diagnostic]:
    if not changes or work_tree_of(root) is None:
        return []
    if outside := list(_outside_cone(root, changes)):
        return outside
    if not any(each.discards or each.moved_from or each.before is None for each in changes):
        return []
    judge = _Judge(root, changes)
    try:
        leaks = [*judge.leaks(), *judge.unfiltered()]
        return leaks if force else [*leaks, *judge.hidden(), *judge.losses()]
    except NoRepository:
        return []
    except BuildgraphError as error:
        advice = "git must say which files it has and ignores; --force goes on without it"
        return [] if force else [*error.diagnostics, Diagnostic(advice)]


def ignored_by_git(root: Path, changes: list[FileChange]) -> set[str]:
    """The changed paths of the files that git ignores, and the paths that those move to."""
    if work_tree_of(root) is None:
        return set()
    try:
        return _Judge(root, changes).ignored()
    except NoRepository:
        return set()


def inner_repositories(root: Path, paths: Iterable[str]) -> dict[str, list[str]]:
    """The submodules and other clones inside the workspace's own, each with its share of paths."""
    if (top := work_tree_of(root)) is None:
        return {}
    try:
        tops = {top / each for each in GitRepository(top).submodules()}
    except NoRepository:
        return {}

    @cache
    def inner(folder: Path) -> Path | None:
        if folder == top or not folder.is_relative_to(top):
            return None
        is_top = folder in tops or os.path.exists(folder / ".git")
        return inner(folder.parent) or (folder if is_top else None)

    found: dict[str, list[str]] = {}
    for path in sorted(paths):
        if folder := inner(Path(os.path.realpath(root / path)).parent):
            found.setdefault(Path(os.path.relpath(folder, root.resolve())).as_posix(), []).append(
                path
            )
    return found


def _outside_cone(root: Path, changes: list[FileChange]) -> Iterator[Diagnostic]:
    paths = sorted(absent_files(root).keys() & {change.path for change in changes})
    yield from (problem(path, "is outside the sparse checkout") for path in paths)
    if paths:
        folders = sorted({posixpath.dirname(path) or "." for path in paths})
        yield Diagnostic(f"widen it, in {root}: git sparse-checkout add {shlex.join(folders)}")


class _Part:
    """One repository's share of the workspace. Paths are the workspace's."""

    def __init__(self, root: Path, folder: str, changed: Mapping[str, Held]) -> None:
        self._folder = root / folder
        self._prefix = folder + "/" * bool(folder)
        self._repository = GitRepository(self._folder, is_inner=bool(folder))
        self._changed = {
            path[len(self._prefix) :]: held
            for path, held in changed.items()
            if path.startswith(self._prefix)
        }
        self.tracked = self._ours(self._repository.tracked())
        self.is_in_charge = bool(self.tracked or not self._repository.prefix)

    def _ours(self, paths: Iterable[str]) -> set[str]:
        return {self._prefix + path for path in paths if not os.path.isabs(path)}

    def ignored(self, paths: Iterable[str], *, afterwards: bool) -> set[str]:
        files = EditedFiles(checkout_files(self._folder), self._changed if afterwards else {})
        own = (path[len(self._prefix) :] for path in paths if path not in self.tracked)
        return self._ours(self._repository.ignored(own, files))

    def filters(self, paths: Iterable[str], *, afterwards: bool) -> dict[str, str]:
        files = EditedFiles(checkout_files(self._folder), self._changed if afterwards else {})
        found = self._repository.filters((path[len(self._prefix) :] for path in paths), files)
        return {self._prefix + path: name for path, name in found.items()}

    def ignored_files(self) -> set[str]:
        return self._ours(self._repository.ignored_files())

    @cached_property
    def uncommitted(self) -> set[str]:
        head = self._repository.find_commit("HEAD")
        if head is None:
            return self.tracked
        return self._ours([*self._repository.changed(head), *self._repository.staged(head)])


class _Judge:
    def __init__(self, root: Path, changes: list[FileChange]) -> None:
        self._root, self._changes = root, changes
        self._after = {change.path: change.after for change in changes}
        self._moves = {each.moved_from: each.path for each in changes if each.moved_from}
        self._part_in = cache(self._find_part)

    def _find_part(self, folder: str) -> _Part:
        if folder and not os.path.exists(self._root / join(folder, ".git")):
            return self._part_in(posixpath.dirname(folder))
        return _Part(self._root, folder, self._after)

    def _part(self, path: str) -> _Part:
        return self._part_in(posixpath.dirname(path))

    def _ignored(self, paths: Iterable[str], *, afterwards: bool) -> set[str]:
        found = (part.ignored(own, afterwards=afterwards) for part, own in self._by_part(paths))
        return set().union(*found)

    def _filters(self, paths: Iterable[str], *, afterwards: bool) -> dict[str, str]:
        found = (part.filters(own, afterwards=afterwards) for part, own in self._by_part(paths))
        return {path: name for each in found for path, name in each.items()}

    def _by_part(self, paths: Iterable[str]) -> Iterable[tuple[_Part, list[str]]]:
        by_part: dict[_Part, list[str]] = {}
        for path in paths:
            by_part.setdefault(self._part(path), []).append(path)
        return by_part.items()

    @cached_property
    def _ignored_before(self) -> set[str]:
        existing = (change.path for change in self._changes if change.before is not None)
        return self._ignored(existing, afterwards=False)

    def ignored(self) -> set[str]:
        paths = {path for path in self._ignored_before if self._part(path).is_in_charge}
        return paths | {self._moves[path] for path in paths & self._moves.keys()}

    def leaks(self) -> Iterator[Diagnostic]:
        """Ignored files that git would offer to commit: they move, or their .gitignore does."""
        new_paths = {old: new for old, new in self._moves.items() if old in self._ignored_before}
        rules = (path for path in self._after if posixpath.basename(path) == ".gitignore")
        for part in set(map(self._part, rules)):
            new_paths |= {path: path for path in part.ignored_files() - self._after.keys()}
        still = self._ignored(new_paths.values(), afterwards=True)
        for old, new in sorted(new_paths.items()):
            if new not in still:
                how = "without its .gitignore" if old == new else f"as {new}"
                advice = "add a pattern for it to a .gitignore that stays, or move it away"
                yield problem(old, f"git ignores it, but would commit it {how}; {advice}")

    def unfiltered(self) -> Iterator[Diagnostic]:
        """Moved files that git would commit raw, instead of encrypted or through LFS."""
        before = self._filters(self._moves, afterwards=False)
        after = self._filters((self._moves[old] for old in before), afterwards=True)
        for old, name in sorted(before.items()):
            if after.get(new := self._moves[old]) != name:
                advice = "first add a pattern for that to .gitattributes"
                yield problem(old, f"would lose git's filter '{name}' as {new}; {advice}")

    def hidden(self) -> Iterator[Diagnostic]:
        """Files that would be missing from the next commit."""
        arrivals = [each for each in self._changes if each.before is None or each.moved_from]
        edited = {change.path for change in self._changes if change.before is not None}
        if edited and edited <= self._ignored_before:
            return
        paths = (each.path for each in arrivals if each.moved_from not in self._ignored_before)
        judged = (path for path in paths if self._part(path).is_in_charge)
        for path in sorted(self._ignored(judged, afterwards=True)):
            advice = "choose another place or change .gitignore (--force writes it anyway)"
            yield problem(path, f"git would ignore this file, and leave it uncommitted; {advice}")

    def losses(self) -> Iterator[Diagnostic]:
        """As for `git rm`, a file must be the same on disk, in the index and in HEAD."""
        for path in (change.path for change in self._changes if change.discards):
            part = self._part(path)
            if part.is_in_charge and (path not in part.tracked or path in part.uncommitted):
                state = "has uncommitted changes" if path in part.tracked else "is not in git"
                yield problem(path, f"{state}; commit it first, or delete it anyway with --force")
