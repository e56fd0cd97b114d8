"""A change as the languages see it: two states, and the new name of each label and file."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING

from buildgraph.languages.language import stem
from buildgraph.languages.rule_files import RuleFiles, execution_path, is_unseen, package_folder
from buildgraph.loading.files import join
from buildgraph.loading.labels import repository_of
from buildgraph.text.text_proposal import TextProposal

if TYPE_CHECKING:
    from buildgraph.languages.index import Index
    from buildgraph.loading.model.attributes import Value
    from buildgraph.loading.model.targets import Rule


STALE_TEXT = "still spells an old name"
"""Why a file is unchecked, until `--mentions` edits it."""


class Change:
    def __init__(
        self,
        before: Index,
        after: Index,
        label: Callable[[str], str],
        moved: Mapping[str, str],
        rules: Collection[tuple[Rule | None, Rule]],
        edited: Collection[str] = (),
        deleted: Collection[str] = (),
        guards: bool = False,
    ) -> None:
        """The paths are those on disk."""
        self.before, self.after, self.label = before, after, label
        self.file = cache(partial(_renamed_file, before.files, after.files, label, moved))
        self.moved = {before.files.path_at(a): after.files.path_at(b) for a, b in moved.items()}
        self.old_paths = {new: old for old, new in self.moved.items()}
        self.rules = rules
        """Old and new, at least of those that differ. A rule that is created has no old one."""
        self.edited = set(map(after.files.path_at, edited))
        """The files that are written, moved ones too. Empty while a move is being planned."""
        self.deleted = set(map(before.files.path_at, deleted))
        self.unchecked: list[tuple[str, str]] = []
        """A language adds what it cannot judge, each with the reason, for the verdict."""
        self.guards = guards
        """Whether include guards are to follow their files' paths."""

    def paths(self) -> Iterator[str]:
        """Of all files that change, old and new."""
        yield from (*self.moved, *self.moved.values(), *self.edited, *self.deleted)


@dataclass
class Following(TextProposal):
    """What a move takes besides respelt imports. Places and labels are those after the move."""

    values: dict[tuple[str, str], Value] = field(default_factory=dict)
    """By rule and attribute; None takes the attribute out."""
    dependencies: list[tuple[str, str]] = field(default_factory=list)
    """Each rule, with a library that it needs for an import which the edits add."""
    additions: list[tuple[str, str, str]] = field(default_factory=list)
    removals: list[tuple[str, str, str]] = field(default_factory=list)
    """Each a rule, one of its lists, and a label: for a file that passes from rule to rule."""


def _renamed_file(
    before: RuleFiles,
    after: RuleFiles,
    labels: Callable[[str], str],
    paths: Mapping[str, str],
    file: str,
) -> str:
    """A source follows `paths`, an output its label, and any other file what it is made from."""
    if is_unseen(file):
        return labels(file)
    if (disk := before.disk_path(file)) in paths:
        return after.path_at(paths[disk])
    label = before.label_at(file)
    if not label or (before.is_on_disk(file) and not repository_of(label)):
        return file
    origin = before.origin(file)
    if origin is None and (folder := _moved_folder(after, paths, posixpath.dirname(disk))):
        return after.path_at(join(folder, posixpath.basename(file)))
    if not origin or (labels(label) != label and before.rule(origin)):
        return execution_path(labels(label))
    if before.rule(origin):
        return join(package_folder(labels(origin)), label.partition(":")[2])
    old = execution_path(origin)
    new = _renamed_file(before, after, labels, paths, old)
    name = posixpath.basename(file)
    return join(posixpath.dirname(new), stem(new) + name.removeprefix(stem(old)))


def _moved_folder(after: RuleFiles, paths: Mapping[str, str], folder: str) -> str:
    """Where all the files of a folder have gone, if they have."""
    if after.workspace.files.listing(folder):
        return ""
    inside = (
        (old[len(folder) :], new) for old, new in paths.items() if old.startswith(f"{folder}/")
    )
    folders = {new.removesuffix(rest) if new.endswith(rest) else "" for rest, new in inside}
    return folders.pop() if len(folders) == 1 else ""
