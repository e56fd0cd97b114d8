"""The paths that an intent changes: of files, of programs, and of folders that move whole."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.edit.intent import Intent
from buildgraph.graph.filegroups import has_path, place_of, provided
from buildgraph.graph.references.paths import exists
from buildgraph.graph.references.text import Clue, clue_for
from buildgraph.loading.files import folders_above, join
from buildgraph.loading.labels import repository_of

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


_in_repository = re.compile(r"(external/|\.\./|)([^/]+)/?(.*)").fullmatch


class NewPaths:
    def __init__(self, workspace: Workspace, intent: Intent) -> None:
        self._workspace, self._intent = workspace, intent
        self.labels: set[str] = set()
        """The targets and files whose paths change."""
        self._new: dict[str, str | None] = {**intent.files, **dict(self._folders())}
        """By the path on disk, or by `place_of` for what is not in the workspace."""
        self._key = cache(lambda name: workspace.repositories.names.key(name))
        self.files = set(intent.files)
        """The paths of the files among them."""
        if intent.rename:
            self._add_renamed()
        for old, new in intent.replaced.items():
            lost, gained = set(provided(workspace, [old])), set(provided(workspace, new))
            lost, gained = lost - gained, gained - lost
            self.labels.update([old] if lost else [])
            has_one = len(lost) == len(gained) == 1 and "@" not in min(lost)[0] + min(gained)[0]
            self.files |= lost
            self._new |= dict.fromkeys(lost, min(gained) if has_one else None)

    def __getitem__(self, path: str) -> str | None:
        """The new form of any path; None if it gives way to none, or to several.

        It may start with a repository's name, as runfiles do, or with `external/` or `../` too.
        """
        if path in self._new or not (found := _in_repository(path)):
            return self._new.get(path, path)
        start, name, rest = found.groups()
        if name == self._own_name[0] and not start:
            is_ours = rest in self._new or self._is_ours(rest)
            return f"{self._own_name[1]}/{self._new.get(rest) or rest}" if is_ours else path
        key = self._key(name)
        top = self._workspace.repositories.local_folders.get(key, f"@{key}")
        place = join(top, rest)
        if not key or not (start == "external/" or (rest and place in self._new)):
            return path
        new, new_top = self._new.get(place, place), f"{self._new.get(top, top)}/"
        if new is None or not f"{new}/".startswith(new_top):
            return None
        name = repository_of(self._intent.name(f"@{name}//"))
        return f"{start}{name}/{new[len(new_top) :]}".rstrip("/")

    @cached_property
    def _own_name(self) -> tuple[str, str]:
        """The old and the new name of the main repository, if it gets one: runfiles start so."""
        old = self._workspace.repositories.name if self._intent.rename else ""
        new = old and repository_of(self._intent.name(f"@{old}//"))
        return (old, new) if new != old else ("", "")

    def _is_ours(self, path: str) -> bool:
        label = self._workspace.label_at(path) if path else None
        return exists(self._workspace.files, path) or bool(label and self._workspace.target(label))

    def changes(self, path: str) -> bool:
        return self[path] != path

    @cached_property
    def may_change(self) -> Clue:
        """A quick test for the texts that may hold such a path."""
        return clue_for([*map(posixpath.basename, self._new), "external", self._own_name[0]])

    def _folders(self) -> Iterator[tuple[str, str]]:
        """Those whose files all go to one other folder."""
        pairs: Counter[tuple[str, str]] = Counter()
        for old, new in self._intent.files.items():
            while "/" in old and posixpath.basename(old) == posixpath.basename(new):
                old, new = posixpath.dirname(old), posixpath.dirname(new)
                pairs[old, new or "."] += 1
        paths = {*self._workspace.all_files(), *self._intent.files} if pairs else ()
        sizes: Counter[str] = Counter()
        for folder, count in Counter(path.rpartition("/")[0] for path in paths).items():
            sizes.update(dict.fromkeys(folders_above([f"{folder}/"]), count))
        return (pair for pair, count in pairs.items() if count == sizes[pair[0]])

    def _add_renamed(self) -> None:
        workspace = self._workspace
        self.labels.update(filter(None, map(workspace.label_at, self._intent.files)))
        for label in workspace.loose_labels():
            new = self._intent.name(label)
            if new != label and repository_of(label) != repository_of(new):
                self.labels.add(label)  # Only the repository's name changes, before this path.
                self._new.setdefault(place_of(workspace, label), place_of(workspace, label))
        for package in workspace.packages(workspace.editable_package_ids()):
            for rule in package.rules.values() if self._own_name[0] else ():
                self.labels.update(e.target for e in rule.edges() if e.attribute == "data")
            for label in (*package.rules, *package.declared):
                if (new := self._intent.name(label)) != label and has_path(package.target(label)):
                    self.labels.add(label)
                    is_near = repository_of(new) == repository_of(label)
                    if is_near and not exists(workspace.files, place_of(workspace, label)):
                        self._new[place_of(workspace, label)] = place_of(workspace, new)
