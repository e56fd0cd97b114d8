"""Each label that a subject holds, and what is to become of it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.edit.intent import Exactly
from buildgraph.edit.labels.occurrences import LABEL_LISTS, Occurrence, Role
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.labels.values import is_ordered, mapped_value, own_values, subject_name
from buildgraph.graph.diff import Subject, subjects_of, type_of
from buildgraph.loading.labels import package_of, repository_of
from buildgraph.loading.model.attributes import Value
from buildgraph.loading.model.targets import Package, Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

OUT_OF_SCOPE = "outside the scope"


@dataclass(eq=False, slots=True)
class Use:
    found: Occurrence
    wanted: tuple[str, ...] | None = None
    """The labels that are to take its place; None if it is to stay as it is."""
    skip_reason: str = ""
    """Why it stays, although its label changes elsewhere."""

    def labels(self, dropped: Dropped | None = None) -> list[str]:
        """What will stand in its place."""
        left_out = dropped.get(self, ()) if dropped else ()
        return [label for label in self.wanted or (self.found.label,) if label not in left_out]


Dropped = Mapping[Use, Set[str]]
"""The labels that uses leave out, as they would be duplicates."""


class Uses(NamedTuple):
    """Those of one attribute of one subject, in the order of `Mapper`."""

    subject: Subject
    attribute: str
    value: Value
    each: list[Use]

    def expected(self, workspace: Workspace, dropped: Dropped | None) -> Exactly:
        """With None, the value as it is."""
        labels = (u.labels(dropped) if dropped is not None else [u.found.label] for u in self.each)
        value = mapped_value(workspace, *self[:3], lambda _: next(labels))
        return Exactly(value, is_ordered(self.subject, self.attribute))


def uses_of(workspace: Workspace, subject: Subject, relabeling: Relabeling) -> Iterator[Uses]:
    """For the attributes that hold a label which changes, here or elsewhere."""
    name = subject_name(subject)
    leaves_package = relabeling.home(name) != package_of(name)
    leaves_repository = repository_of(relabeling.home(name)) != repository_of(name)
    stays = not (leaves_package or leaves_repository)
    uses: list[Use] = []

    def note(found: Occurrence) -> Sequence[str]:
        uses.append(use := Use(found))
        if found.role in (Role.TEXT, Role.OUTPUT):
            return (found.label,)
        new = relabeling.replacements_in(name, attribute, found.label)
        if new is not None:
            outside = relabeling.selects is not None and not relabeling.selects(name)
            use.skip_reason = OUT_OF_SCOPE if outside else relabeling.keeps(subject, found.label)
        is_relative = leaves_package and package_of(found.label) == package_of(name)
        if (is_relative or leaves_repository) and (use.skip_reason or not new):
            use.wanted = (found.label,)  # The same label needs another spelling there.
        elif new is not None and not use.skip_reason:
            use.wanted = tuple(new)
        return (found.label,)

    for attribute, value in own_values(subject):
        is_list = type(value) is list and type_of(subject, attribute) in LABEL_LISTS
        if is_list and relabeling.guesses and stays and not relabeling.clue(" ".join(value)):
            continue
        mapped_value(workspace, subject, attribute, value, note)
        if any(use.wanted or use.skip_reason for use in uses):
            yield Uses(subject, attribute, value, uses)
        uses = []


def suspects(packages: Sequence[Package], relabeling: Relabeling) -> Iterator[Subject]:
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
                if not relabeling.clue(printed):
                    continue
            yield subject
