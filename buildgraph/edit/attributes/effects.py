"""What a set of changes does to the graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span, encode
from buildgraph.edit.attributes.goals import Change
from buildgraph.edit.attributes.places import call_spans
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.diff import (
    Subject,
    ValueChange,
    diff_subjects,
    is_implied,
    subjects_of,
)
from buildgraph.loading.model.targets import GeneratedFile, Package
from buildgraph.text.edits import Edit, apply_edits

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Harm(NamedTuple):
    """A difference in the graph. It is harmless if a goal asks for it."""

    subject: str
    attribute: str = ""
    """Empty where the subject comes, goes or no longer loads."""
    error: str = ""
    calls: tuple[Span, ...] = ()
    """Where an error or a new target comes from, in the edited files."""


class Effect(NamedTuple):
    subjects: dict[str, Subject]
    harms: list[Harm]
    consequences: list[ValueChange]
    """Changes to what nobody wrote, such as computed defaults, which follow from the others."""


class Experiment:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.tried: dict[str, tuple[Change, ...]] = {}
        """The changes of the last call of `effects`, by path."""
        self._effects: dict[str, Effect] = {}
        self._file_edits = cache(self._edit_file)

    def edits(self, changes: Iterable[Change]) -> list[Edit]:
        return [edit for each in _by_path(changes).values() for edit in self._file_edits(each)]

    def effects(self, changes: Sequence[Change]) -> dict[str, Effect]:
        """By package. Those whose files are as in the last call are not evaluated again."""
        by_path, tried = _by_path(changes), self.tried
        paths = [path for path in by_path | tried if by_path.get(path) != tried.get(path)]
        self.tried = by_path
        if paths:
            ids = self.workspace.packages_reading(paths)
            after = self._edited(changes).packages(ids)
            for old, new in zip(self.workspace.packages(ids), after, strict=True):
                self._effects[old.id] = _effect(old, new)
        return self._effects

    def effect_on(self, package_id: str, changes: Sequence[Change]) -> Effect:
        after = self._edited(changes).package(package_id)
        return _effect(self.workspace.package(package_id), after)

    def _edited(self, changes: Iterable[Change]) -> Workspace:
        contents = {
            path: encode(apply_edits(self.workspace.read_text(path) or "", self._file_edits(each)))
            for path, each in _by_path(changes).items()
        }
        return self.workspace.edited(contents)

    def _edit_file(self, changes: tuple[Change, ...]) -> list[Edit]:
        editor = Editors(self.workspace)[changes[0].span.path]
        for change in changes:
            change.make(editor)
        return editor.edits()


def _by_path(changes: Iterable[Change]) -> dict[str, tuple[Change, ...]]:
    found = defaultdict(list)
    for change in changes:
        found[change.span.path].append(change)
    return {path: tuple(each) for path, each in found.items()}


def _effect(before: Package, after: Package) -> Effect:
    old, new = subjects_of([before]), subjects_of([after])
    if after.errors and not before.errors:
        message, span, notes = after.errors[0]
        calls = tuple(filter(None, (span, *(note.span for note in notes))))
        return Effect(new, [Harm(after.id, "", message, calls)], [])
    diff = diff_subjects(old, new)
    harms = [
        Harm(name, calls=tuple(call_spans(subject)) if name in diff.added else ())
        for name, subject in (diff.added | diff.removed).items()
        if not isinstance(subject, GeneratedFile)
    ]
    consequences = []
    for change in diff.changed:
        if is_implied(change.attribute, old[change.subject], new[change.subject]):
            consequences.append(change)
        elif not isinstance(new[change.subject], GeneratedFile):
            harms.append(Harm(change.subject, change.attribute))
    return Effect(new, harms, consequences)
