"""What a set of changes does to the graph, and which of them is behind each effect."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span, encode
from buildgraph.graph.diff import (
    Subject,
    ValueChange,
    diff_subjects,
    is_implied,
    subjects_of,
    value_of,
)
from buildgraph.loading.labels import package_of
from buildgraph.loading.model import GeneratedFile, Package
from buildgraph.rewrite.attributes.facts import strings_in
from buildgraph.rewrite.attributes.goals import Change
from buildgraph.rewrite.attributes.places import call_spans, spans_of
from buildgraph.rewrite.edits import Edit, apply_edits
from buildgraph.rewrite.starlark.editors import Editors

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Harm(NamedTuple):
    """A difference in the graph. It is harmless if a goal asks for it."""

    subject: str
    attribute: str = ""
    """Empty where the subject comes, goes or no longer loads."""
    error: str = ""


class Effect(NamedTuple):
    subjects: dict[str, Subject]
    harms: list[Harm]
    consequences: list[ValueChange]
    """Changes to what nobody wrote, such as computed defaults, which follow from the others."""


class Experiment:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._effects: dict[str, Effect] = {}
        self._tried: dict[str, tuple[Change, ...]] = {}
        self._file_edits = cache(self._edit_file)
        self._traced = cache(lambda package_id: subjects_of([workspace.traced(package_id)]))
        self._read_by = cache(self._files_of)

    def edits(self, changes: Iterable[Change]) -> list[Edit]:
        return [edit for each in _by_path(changes).values() for edit in self._file_edits(each)]

    def effects(self, changes: Sequence[Change]) -> dict[str, Effect]:
        """By package. Those whose files are as in the last call are not evaluated again."""
        by_path, tried = _by_path(changes), self._tried
        paths = [path for path in by_path | tried if by_path.get(path) != tried.get(path)]
        self._tried = by_path
        if paths:
            ids = self._workspace.packages_reading(paths)
            after = self._edited(changes).packages(ids)
            for old, new in zip(self._workspace.packages(ids), after, strict=True):
                self._effects[old.id] = _effect(old, new)
        return self._effects

    def causes(self, harm: Harm, changes: Sequence[Change]) -> list[Change]:
        """The changes behind a harm: by where its value is written, or else by experiment."""
        paths = self._read_by(package_of(harm.subject))
        suspects = [change for change in changes if change.span.path in paths]
        if len(suspects) > 1 and not harm.error:
            places = set(self._places(harm))
            suspects = [change for change in suspects if change.span in places] or suspects
        return self._guilty(harm, suspects)

    def _guilty(self, harm: Harm, suspects: list[Change]) -> list[Change]:
        """Halves the suspects for as long as a half does the harm alone."""
        if len(suspects) < 2:
            return suspects
        middle = len(suspects) // 2
        halves = [half for half in (suspects[:middle], suspects[middle:]) if self._does(harm, half)]
        return [change for half in halves for change in self._guilty(harm, half)] or suspects

    def _does(self, harm: Harm, changes: list[Change]) -> bool:
        package_id = package_of(harm.subject)
        after = self._edited(changes).package(package_id)
        harms = _effect(self._workspace.package(package_id), after).harms
        return any(each[:2] == harm[:2] for each in harms)

    def _places(self, harm: Harm) -> Iterator[Span]:
        if subject := self._traced(package_of(harm.subject)).get(harm.subject):
            yield from call_spans(subject)
            for string in strings_in(value_of(subject, harm.attribute)):
                yield from spans_of(string)

    def _files_of(self, package_id: str) -> set[str | None]:
        package = self._workspace.package(package_id)
        return {package.build_file, *map(self._workspace.path_of, package.loads)}

    def _edited(self, changes: Iterable[Change]) -> Workspace:
        contents = {
            path: encode(apply_edits(self._workspace.read_text(path) or "", self._file_edits(each)))
            for path, each in _by_path(changes).items()
        }
        return self._workspace.edited(contents)

    def _edit_file(self, changes: tuple[Change, ...]) -> list[Edit]:
        editor = Editors(self._workspace)[changes[0].span.path]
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
        return Effect(new, [Harm(after.id, error=after.errors[0].message)], [])
    diff = diff_subjects(old, new)
    moved = (diff.added | diff.removed).items()
    harms = [Harm(name) for name, subject in moved if not isinstance(subject, GeneratedFile)]
    consequences = []
    for change in diff.changed:
        if is_implied(change.attribute, old[change.subject], new[change.subject]):
            consequences.append(change)
        elif not isinstance(new[change.subject], GeneratedFile):
            harms.append(Harm(change.subject, change.attribute))
    return Effect(new, harms, consequences)
