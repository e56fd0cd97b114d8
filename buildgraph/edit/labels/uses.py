"""Each label and string that a package's targets hold, and what is to become of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.intent import Intent
from buildgraph.edit.labels.occurrences import Occurrence, Role
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.labels.values import (
    is_ordered,
    mapped_value,
    own_values,
    subject_name,
    subject_span,
)
from buildgraph.graph.diff import Subject, subjects_of
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import Value
from buildgraph.loading.model.targets import Package, Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

OUT_OF_SCOPE = "outside the scope"


@dataclass(eq=False)
class Slot:
    """One attribute of one subject."""

    subject: Subject
    attribute: str
    value: Value
    uses: list[Use] = field(default_factory=list)

    @property
    def name(self) -> str:
        return subject_name(self.subject)

    @property
    def span(self) -> Span:
        return subject_span(self.subject)


@dataclass(eq=False, slots=True)
class Use:
    slot: Slot
    found: Occurrence
    wanted: tuple[str, ...] | None = None
    """The labels that are to take its place; None if it is to stay as it is."""
    excuse: str = ""
    """Why it stays, although its label changes elsewhere."""
    dropped: frozenset[str] = frozenset()
    """Those of its labels that would be duplicates."""

    @property
    def labels(self) -> list[str]:
        """What will stand in its place."""
        return [label for label in self.wanted or (self.found.label,) if label not in self.dropped]


def slots_of(workspace: Workspace, package: Package, relabeling: Relabeling) -> Iterator[Slot]:
    for name, subject in subjects_of([package]).items():
        # A name is no label, but may come from the same variable as one.
        naming = Slot(subject, "name", None)
        naming.uses.append(Use(naming, Occurrence(Role.TEXT, "", name)))
        yield naming
        for attribute, value in own_values(subject):
            yield _filled(workspace, Slot(subject, attribute, value), relabeling)


def touched_slots(
    workspace: Workspace, packages: Sequence[Package], relabeling: Relabeling
) -> Iterator[Slot]:
    """Only those that hold a label which changes, here or elsewhere."""
    for subject in _suspects(packages, relabeling):
        for attribute, value in own_values(subject):
            slot = _filled(workspace, Slot(subject, attribute, value), relabeling)
            if any(use.wanted or use.excuse for use in slot.uses):
                yield slot


def _suspects(packages: Sequence[Package], relabeling: Relabeling) -> Iterator[Subject]:
    """One search of a rule's printed values is much quicker than a look at each of its strings."""
    printed_defaults: dict[int, str] = {}
    for package in packages:
        for subject in subjects_of([package]).values():
            if relabeling.guesses and isinstance(subject, Rule):
                rule_class = subject.rule_class
                if id(rule_class) not in printed_defaults:
                    defaults = [each.default for each in rule_class.attributes.values()]
                    printed_defaults[id(rule_class)] = repr(list(filter(None, defaults)))
                printed = f"{subject.attrs}{subject.defaults}{printed_defaults[id(rule_class)]}"
                if not relabeling.may_spell(package.build_file, printed):
                    continue
            yield subject


def _filled(workspace: Workspace, slot: Slot, relabeling: Relabeling) -> Slot:
    name = slot.name
    leaves_package = relabeling.home(name) != package_of(name)

    def note(found: Occurrence) -> Sequence[str]:
        use = Use(slot, found)
        slot.uses.append(use)
        if found.role in (Role.TEXT, Role.OUTPUT):
            return (found.label,)
        new = relabeling.replacements(found.label)
        if new is None and leaves_package and package_of(found.label) == package_of(name):
            new = (found.label,)  # The same label needs another spelling there.
        if new is not None:
            outside = relabeling.selects is not None and not relabeling.selects(name)
            use.excuse = OUT_OF_SCOPE if outside else relabeling.keeps(slot.subject, found.label)
            use.wanted = None if use.excuse else tuple(new)
        return (found.label,)

    mapped_value(workspace, slot.subject, slot.attribute, slot.value, note)
    return slot


def expect(workspace: Workspace, slot: Slot, intent: Intent) -> None:
    """Add the slot's new value to the intent, if it has one."""
    if all(use.labels == [use.found.label] for use in slot.uses):
        return
    subject, attribute, uses = slot.subject, slot.attribute, iter(slot.uses)
    expected = mapped_value(workspace, subject, attribute, slot.value, lambda _: next(uses).labels)
    intent.expect(slot.name, attribute, expected, ordered=is_ordered(subject, attribute))
