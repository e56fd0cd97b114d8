"""One state of a workspace: the disk, the disk under pending edits, or a revision.

It never changes, and loads nothing until it is asked. What one state can answer is in state/;
here are the ways to another state, and what differs between two.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from buildgraph.diagnostics import BuildgraphError, Span
from buildgraph.loading import model
from buildgraph.loading.cache.derived import by_content
from buildgraph.loading.files import (
    DiskFiles,
    EditedFiles,
    Files,
    OutsideContent,
    is_file,
    is_on_disk,
)
from buildgraph.loading.labels import package_of
from buildgraph.loading.options import SETTINGS_FILE, Options
from buildgraph.loading.packages.difference import Difference
from buildgraph.loading.packages.record import Record
from buildgraph.loading.packages.store import BuildFiles, Earlier
from buildgraph.loading.state.summaries import SummaryState

if TYPE_CHECKING:
    from buildgraph.starlark.syntax import File
    from buildgraph.text.changes import Held

T = TypeVar("T")
_FEWEST_FOR_SECOND_PROCESS = 150


class Workspace(SummaryState):
    def __init__(
        self,
        root: Path,
        options: Options | None = None,
        files: Files | None = None,
        earlier: Earlier | None = None,
    ) -> None:
        super().__init__(root, options, files, earlier)
        self._origin = self
        self._shared: dict[object, Any] = {}
        self._edited_paths: frozenset[str] = frozenset()
        self.differing = cache(self._differing)

    def shared(self, kind: Callable[[Workspace], T]) -> T:
        """One object of a kind for this state, so that all its users have the same caches."""
        if kind not in self._shared:
            self._shared[kind] = kind(self)
        found: T = self._shared[kind]
        return found

    def by_content(
        self, question: str, paths: Iterable[str], work_out: Callable[[str], T]
    ) -> dict[str, T]:
        """Plain data that depends on one file's content alone, from the cache if it is there."""
        if not (paths := list(paths)):
            return {}
        entries, each = self._origin._store.entries, partial(self._store.each, work_out)
        return by_content(entries, question, self.files, paths, each, self._edited_paths)

    def may_use_second_process(self, files: int) -> bool:
        """Whether a task on so many files is worth a second process, and may have one."""
        if files < _FEWEST_FOR_SECOND_PROCESS or not is_on_disk(self.files):
            return False
        from buildgraph.loading.evaluation import workers

        return workers.available(self.options.jobs) > 1

    @contextmanager
    def in_second_process(self, task: Callable[[], T]) -> Iterator[Callable[[], T | None]]:
        """As in `workers`. What the task reads fills the cache, and counts for `--strict`."""
        from buildgraph.loading.evaluation import workers

        origin = self._origin

        def run() -> tuple[T, set[str]]:
            origin._store.take_over_cache()
            return task(), origin.guessed_repositories

        @cache
        def result() -> T | None:
            found, guessed = awaited() or (None, set[str]())
            origin._guessed_elsewhere |= guessed
            return found

        with workers.in_second_process(run) as awaited:
            yield result

    def unparsed(self, paths: Iterable[str]) -> list[str]:
        """Those of these Starlark files whose `syntax` is an error."""

        def fails(path: str) -> bool:
            try:
                self.syntax(path)
            except BuildgraphError:
                return True
            return False

        # Whether a file may be read depends on where it really is, which its content does not say.
        outside = {x: isinstance(self.files.read(x), OutsideContent) for x in paths}
        inside = [path for path, is_outside in outside.items() if not is_outside]
        known = self.by_content(f"fails {tuple(self._setup.limits)}", inside, fails)
        return [path for path in outside if (known[path] if path in known else fails(path))]

    def edited(self, changes: Mapping[str, Held]) -> Workspace:
        """The state after some files are written or, for None, deleted. The disk is not touched."""
        files = EditedFiles(self.files, changes)
        difference = Difference(self.files, files, list(changes))

        def unaffected(wanted: BuildFiles) -> dict[str, Record]:
            same = {x: path for x, path in wanted.items() if self.build_file(x) == path}
            return {x: r for x, r in self._store.known(same).items() if not difference.affects(r)}

        after = Workspace(self.root, self.options, files, unaffected)
        after._origin, after._edited_paths = self._origin, self._edited_paths.union(changes)
        if all(is_file(files, x) and is_file(self._origin.files, x) for x in after._edited_paths):
            after._same_paths = self._origin
        in_all = Difference(self._origin.files, files, after._edited_paths)
        after._store.sharing = self._store.sharing._replace(edited=in_all.changed)
        return after

    def _syntax(self, path: str) -> File:
        is_shared = self._origin is not self and self._edited_paths.isdisjoint(
            (path, SETTINGS_FILE)
        )
        return self._origin.syntax(path) if is_shared else super()._syntax(path)

    def calls_of(self, target: model.Rule | model.PackageGroup) -> list[Span]:
        """From the call in the BUILD file down to that of the target."""
        # A package outlives an edit of a literal that it never ran, but its offsets do not.
        if any(path in self._edited_paths for path, _, _ in target.inner_calls):
            traced = self.traced(package_of(target.label)).declaration(target.label)
            target = traced if isinstance(traced, model.Rule | model.PackageGroup) else target
        return [target.span, *map(Span._make, target.inner_calls)]

    def _differing(self, other: Workspace, *, main_only: bool = False) -> Sequence[str]:
        """At least the packages that differ, or are in one of the two only."""
        old, new = sorted(
            [self, other], key=lambda w: (len(w._edited_paths), not isinstance(w.files, DiskFiles))
        )
        paths = old._edited_paths | new._edited_paths if old._origin is new._origin else None
        difference = Difference(old.files, new.files, paths)
        was, now = (w._packages_under("//").items() for w in (old, new))
        records, moved = old._covered(main_only), {package_id for package_id, _ in was ^ now}
        if not main_only and not (old._coverage.is_main and new._coverage.is_main):
            # A package may come into sight, or leave it, and be the same all the while.
            ids = {*old._coverage.seen, *new._coverage.seen}
            others = ids.difference(package_id for package_id, _ in was)
            moved = moved & ids | {x for x in others if old.build_file(x) != new.build_file(x)}
            new_in_sight = filter(old.build_file, ids.difference(old._coverage.seen))
            records = [*records, *old._records(new_in_sight)]
        return sorted({*moved, *(r.summary.id for r in records if difference.affects(r))})
