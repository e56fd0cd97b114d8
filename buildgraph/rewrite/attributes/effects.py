"""What a set of changes does to the graph, and which of them is behind each effect."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic, Span, encode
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
    error: Diagnostic | None = None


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
        self._harms_of = cache(self._try)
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

    def causes(self, harm: Harm, known: Container[Change]) -> list[Change]:
        """Those of the changes last tried that are behind a harm.

        Each experiment loads a package, so few are made. The suspects are the changes on the way to
        the harm, and one that is `known` to do harm takes the blame: if that is wrong, the harm
        shows again in the next round.
        """
        read = self._read_by(package_of(harm.subject))
        files = [each for path, each in self._tried.items() if path in read]
        if sum(map(len, files)) > 1:
            near = [self._suspects(harm, each) for each in files]
            # An error may come from a macro's line that is not among the calls that led to it.
            if harm.error:
                files = [suspects or each for suspects, each in zip(near, files, strict=True)]
            else:
                files = [suspects for suspects in near if suspects] or files
        if repeated := [change for each in files for change in each if change in known]:
            return repeated
        guilty = [each for each in files if len(files) == 1 or self._does(harm, each)]
        found = [change for each in guilty for change in self._guilty(harm, each)]
        return found or [change for each in files for change in each]

    def _suspects(self, harm: Harm, changes: tuple[Change, ...]) -> tuple[Change, ...]:
        if harm.error is None:
            places = set(self._places(harm))
            return tuple(change for change in changes if change.span in places)
        edits = self._file_edits(changes)
        spans = (span for span in (harm.error.span, *(n.span for n in harm.error.notes)) if span)
        starts = {_before(edits, span.start) for span in spans if span.path == changes[0].span.path}
        return tuple(change for change in changes if change.span.start in starts)

    def _guilty(self, harm: Harm, suspects: tuple[Change, ...]) -> list[Change]:
        """Halves the suspects for as long as a half does the harm alone."""
        middle = len(suspects) // 2
        halves = (suspects[:middle], suspects[middle:]) if middle else ()
        found = [c for half in halves if self._does(harm, half) for c in self._guilty(harm, half)]
        return found or list(suspects)

    def _does(self, harm: Harm, changes: tuple[Change, ...]) -> bool:
        return harm[:2] in self._harms_of(package_of(harm.subject), changes)

    def _try(self, package_id: str, changes: tuple[Change, ...]) -> set[tuple[str, str]]:
        after = self._edited(changes).package(package_id)
        return {harm[:2] for harm in _effect(self._workspace.package(package_id), after).harms}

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


def _before(edits: list[Edit], offset: int) -> int:
    """Where an offset of the edited text was."""
    for span, text in sorted(edits):
        if span.start + len(text) > offset:
            break
        offset -= len(text) - (span.end - span.start)
    return offset


def _by_path(changes: Iterable[Change]) -> dict[str, tuple[Change, ...]]:
    found = defaultdict(list)
    for change in changes:
        found[change.span.path].append(change)
    return {path: tuple(each) for path, each in found.items()}


def _effect(before: Package, after: Package) -> Effect:
    old, new = subjects_of([before]), subjects_of([after])
    if after.errors and not before.errors:
        return Effect(new, [Harm(after.id, error=after.errors[0])], [])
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
