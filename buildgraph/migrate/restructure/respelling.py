"""Tells `relabel` what a move does to labels."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.starlark.modules import label_or_none
from buildgraph.loading.files import is_bzl_file, is_file
from buildgraph.loading.labels import (
    folder_of,
    name_of,
    package_of,
    repository_of,
    shorten,
)
from buildgraph.migrate.restructure.moves import Moves

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_package = re.compile(
    r"(?<![\w/:@.%}])(?P<repository>@@?[\w.~+-]*)?//(?P<folder>[\w./+@~-]*)(?=(?P<next>.?))"
)


class Respelling(Relabeling):
    renames = True

    def __init__(
        self, workspace: Workspace, moves: Moves, selects: Callable[[str], bool] | None
    ) -> None:
        self.selects = selects
        self.handled: set[Span] = set()
        self.guesses = not moves.targets  # A file's label is a bare name, which no search finds.
        self.refused: list[str] = []
        self._workspace, self._moves = workspace, moves
        self.renamed = workspace
        """The workspace in which the repositories have their new names."""
        needles = [f"@{name}" for name in moves.repositories]
        needles += map(name_of, moves.targets)
        needles += (f"//{folder_of(label)}" for label in (*moves.trees, *moves.targets))
        if any(repository_of(old) != repository_of(new) for old, new in moves.trees.items()):
            needles += ("//", "@")  # Every label in that tree is read under other names.
        self.clue = re.compile("|".join(map(re.escape, dict.fromkeys(needles)))).search

    def replacements(self, label: str) -> Sequence[str] | None:
        new = self._moves(label)
        return None if new == label else (new,)

    def package_ids(self) -> Iterable[str]:
        workspace, moves = self._workspace, self._moves
        moved = [each for each in workspace.editable_package_ids() if moves(each) != each]
        if moves.repositories:
            return workspace.seen_package_ids()
        users = [*workspace.packages_naming(moved), *workspace.packages_using(moves.targets)]
        return {*moved, *users, *map(package_of, moves.targets)}

    def refuse(self, label: str) -> None:
        self.refused.append(label)

    def home(self, subject: str) -> str:
        return package_of(self._moves(subject))

    def respelt(self, piece: str, reader: str) -> str:
        return self.respelt_everywhere(piece, reader) if _package.match(piece) else piece

    def respelt_everywhere(self, text: str, reader: str) -> str:
        return _package.sub(lambda found: self._new_package(found, reader), text)

    def _new_package(self, found: re.Match[str], reader: str) -> str:
        old, folder = found["repository"] or "", found["folder"]
        prefix = self._prefix(old, reader)
        # In `//a/b_%s` only `//a` is known to be a package, or to hold one.
        known = folder.rpartition("/")[0] if found["next"] in ("%", "{") else folder
        known = known.removesuffix("...").rstrip("/")
        is_root = not known and (folder == "..." or (not folder and found["next"] == ":"))
        was = label_or_none(self._workspace, f"{old}//{known}:*", package_of(reader))
        new, home = was and self._moves(was), self.home(reader)
        text = new and self.renamed.spell(new, "", like=prefix, readers=[home])
        if not (text and (known or is_root)):
            return f"{prefix}//{folder}"
        package, rest = package_of(text), folder[len(known) :]
        rest = (
            rest.lstrip("/") if not folder_of(text) else "/" + rest if rest and not known else rest
        )
        return package + rest

    def _prefix(self, old: str, reader: str) -> str:
        """What becomes of `@name`. It stays in a module that has its own name for a repository."""
        name = old.lstrip("@")
        if name not in self._moves.repositories:
            return old
        was = self._workspace.parse_label(f"{old}//:*", package_of(reader))
        key, now = repository_of(was), self.renamed.parse_label(f"{old}//:*", self.home(reader))
        stays = repository_of(now) == self._moves.repositories.get(key, key)
        return old if stays else old.removesuffix(name) + self._moves.repositories[name]

    def spell(
        self, workspace: Workspace, label: str, path: str, old: str, reader: str, short: bool
    ) -> str | None:
        """What the move does not change stays as it was written."""
        is_absolute = old.startswith(("//", "@"))
        was = (is_absolute and label_or_none(workspace, old, package_of(reader))) or ""
        only_follows = is_absolute and was not in self._moves.targets
        like = self._prefix(old.partition("//")[0], reader) if is_absolute else ""
        readers, relative = [self.home(reader)], short and not only_follows
        text = self.renamed.spell(label, path, like=like, readers=readers, relative=relative)
        if text and only_follows and "//" in old:
            package = package_of(text) if "//" in text else text + "//"
            is_long = ":" in old and (shorten(was or old) != was or "//" not in text)
            return f"{package}:{name_of(label)}" if is_long else text
        is_source = was and is_file(workspace.files, workspace.own_path(was))
        is_bare = (is_source and not is_bzl_file(label)) or old[:1] not in ("", ":", "/", "@")
        return text.removeprefix(":") if text and is_bare else text
