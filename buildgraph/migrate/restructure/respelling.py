"""Tells `relabel` what a move does to labels."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.labels.relabeling import Relabeling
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
    r"(?<![\w/:@.%}])(?P<repository>@@?[\w.-]*)?//(?P<folder>[\w./+@~-]*)(?=(?P<next>.?))"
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
        needles = [f"@{name}" for name in moves.repositories]
        needles += moves.trees
        needles += map(name_of, moves.targets)
        needles += (f"//{folder_of(label)}" for label in moves.targets)
        self._needle = re.compile("|".join(map(re.escape, dict.fromkeys(needles))))

    def replacements(self, label: str) -> Sequence[str] | None:
        new = self._moves(label)
        return None if new == label else (new,)

    def package_ids(self) -> Iterable[str]:
        workspace, moves = self._workspace, self._moves
        moved = [each for each in workspace.package_ids() if moves(each) != each]
        if moves.repositories:
            return workspace.package_ids()
        users = [*workspace.packages_naming(moved), *workspace.packages_using(moves.targets)]
        return {*moved, *users, *map(package_of, moves.targets)}

    def refuse(self, label: str) -> None:
        self.refused.append(label)

    def may_spell(self, path: str, text: str) -> bool:
        return self._needle.search(text) is not None

    def home(self, subject: str) -> str:
        return package_of(self._moves(subject))

    def respelt(self, piece: str) -> str:
        return self.respelt_everywhere(piece) if _package.match(piece) else piece

    def respelt_everywhere(self, text: str) -> str:
        return _package.sub(self._new_package, text)

    def _new_package(self, found: re.Match[str]) -> str:
        repository, folder = found["repository"] or "", found["folder"]
        name, marks = repository.lstrip("@"), "@" * repository.count("@")
        renamed = marks + self._moves.repositories.get(name, name)
        # In `//a/b_%s` only `//a` is known to be a package, or to hold one.
        known = folder.rpartition("/")[0] if found["next"] in ("%", "{") else folder
        known = known.removesuffix("...").rstrip("/")
        is_root = not known and (folder == "..." or (not folder and found["next"] == ":"))
        if not (known or is_root) or (name and not self.is_own(repository)):
            return f"{renamed}//{folder}"
        new, rest = folder_of(self._moves("//" + known)), folder[len(known) :]
        rest = rest.lstrip("/") if not new else "/" + rest if rest and not known else rest
        return f"{renamed}//{new}{rest}"

    def is_own(self, repository: str) -> bool:
        return not repository_of(self._workspace.parse_label(f"{repository}//:x"))

    def spelling(self, label: str, usual: str, old: str) -> str:
        """What the move does not change stays as it was written."""
        found = _package.match(old)
        if found is None:
            is_bare = not old.startswith((":", "@"))
            return usual.removeprefix(":") if is_bare else usual
        was = self._workspace.parse_label(old)
        if was not in self._moves.targets:
            package = self.respelt(package_of(old) + ":").removesuffix(":")
            is_long = found["next"] == ":" and shorten(was) != was
            could_be_short = shorten(label) == package_of(label)
            return package if could_be_short and not is_long else f"{package}:{name_of(label)}"
        repository = self.respelt(f"{found['repository'] or ''}//").removesuffix("//")
        is_source = is_file(self._workspace.files, self._workspace.own_path(was))
        usual = usual.removeprefix(":") if is_source and not is_bzl_file(label) else usual
        return repository + shorten(label) if repository else usual
