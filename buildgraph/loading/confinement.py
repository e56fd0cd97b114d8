"""Keeps a workspace from revealing a file that is not its own.

A link, an `import` or a setting can name any file that the user may read, and any error could then
quote it. So `DiskFiles` marks the bytes of each file that really lies outside the workspace, and
the mark stays with them through moves and edited states. Unless such a file is in one of the
workspace's repositories, its text is `Withheld` from messages, and it is not evaluated if a link
that came with the workspace leads to it.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from buildgraph import bundled
from buildgraph.diagnostics import OUTSIDE_OPTION, BuildgraphError, Span, Withheld
from buildgraph.loading.evaluation.inputs import UNCACHEABLE, RecordingFiles
from buildgraph.loading.files import Files, OutsideContent
from buildgraph.loading.options import Options
from buildgraph.loading.repositories.root import ROOT_MARKERS
from buildgraph.starlark.errors import StarlarkError
from buildgraph.text.encodings import searchable_text

_MARKERS = (*ROOT_MARKERS, "VENDOR.bazel")


class Confinement:
    def __init__(
        self, root: Path, options: Options, folders: Callable[[], Iterable[str]] = tuple
    ) -> None:
        """`folders` gives those of the repositories, and those that hold fetched ones."""
        self._root, self._options, self._folders = root.resolve(), options, folders
        self._is_users_own = cache(self._is_untracked)

    def read_text(self, files: Files, path: str) -> str | None:
        content = files.read(path)
        if content is None:
            return None
        text = searchable_text(path, content)
        if not isinstance(content, OutsideContent) or self._is_allowed(content):
            return text
        is_named = os.path.normpath(content.path) in self._options.named_paths
        return text if is_named and not self._links_to(content) else Withheld(text)

    def read_starlark(self, files: Files, path: str) -> bytes | None:
        content = files.read(path)
        if not isinstance(content, OutsideContent):
            return content
        links = self._links_to(content)
        for link in links if links and not self._is_allowed(content) else ():
            if isinstance(files, RecordingFiles):
                files.inputs.add(UNCACHEABLE)  # No input tells when git starts to track a link.
            if not self._is_users_own(link):
                raise StarlarkError(
                    f"not evaluated, since the link {os.path.relpath(link, self._root)} leads out"
                    f" of the workspace and its repositories ({OUTSIDE_OPTION} follows it)",
                    Span(path, 0, 0),
                )
        return content

    def _is_allowed(self, content: OutsideContent) -> bool:
        if self._options.allow_outside_files:
            return True
        real = Path(content.real_path)
        if any(map(real.is_relative_to, self._bundled)):
            return True
        return ".git" not in real.parts and any(map(real.is_relative_to, self._repositories))

    @cached_property
    def _bundled(self) -> list[Path]:
        return [bundled.folder(name).resolve() for name in ("migrations", "rules")]

    @cached_property
    def _repositories(self) -> list[Path]:
        """Any folder can be declared one, `/` too, so only those count that Bazel would take."""
        found = [*map(Path, self._options.repositories.values())]
        with suppress(BuildgraphError):  # It may be this very error that is being shown.
            for folder in (self._root / each for each in self._folders()):
                is_marked = any((folder / name).is_file() for name in _MARKERS)
                found += [folder] * (is_marked or folder.name == "external")
        return [folder.resolve() for folder in found]

    def _links_to(self, content: OutsideContent) -> list[Path]:
        """The links on the way to a file that may have come with the workspace."""
        if content.path == content.real_path:
            return []
        from buildgraph.loading.git.checkout import work_tree_of

        top, path = work_tree_of(self._root) or self._root, Path(content.path)
        links = (x.parent.resolve() / x.name for x in (path, *path.parents) if x.is_symlink())
        return [link for link in links if link.is_relative_to(top)]

    def _is_untracked(self, link: Path) -> bool:
        """Whether git tracks the workspace, and not the link. In an archive, all links count."""
        from buildgraph.loading.git.command import Git

        def is_tracked(folder: Path, *names: str) -> bool:
            paths = (f":(literal){folder / name}" for name in names)
            return bool(Git(folder, is_inner=True).output("ls-files", "--", *paths))

        try:
            return is_tracked(self._root, *ROOT_MARKERS) and not is_tracked(link.parent, link.name)
        except BuildgraphError:
            return False
