"""One attribute of one target or package: its value, its type, and where it can be written."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span
from buildgraph.edit.attributes.facts import Fact, facts_of, strings_in
from buildgraph.edit.attributes.types import element_types, evaluated, is_sortable, schema_type
from buildgraph.edit.intent import Entries, Exactly, Expected
from buildgraph.edit.labels.values import subject_name, subject_span, takes_inputs_in_order
from buildgraph.edit.planner.goals import Choice, Goal, Way, span_of
from buildgraph.edit.planner.places import call_spans, package_call
from buildgraph.edit.planner.slots import Slot, Slots
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.diff import Subject, stated_values, value_of
from buildgraph.loading.labels import PUBLIC, package_of
from buildgraph.loading.model.attributes import DEPENDENCY_TYPES, Value
from buildgraph.loading.model.targets import Package, PackageGroup, Rule, SourceFile

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Fields:
    """Makes the fields of one workspace, which share its syntax trees and traced packages."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.editors = Editors(workspace)
        self.slots = Slots(self.editors)

    def traced(self, subject: Subject) -> Subject:
        name = subject_name(subject)
        self.editors.open_whole(subject_span(subject).path)
        package = self.workspace.traced(package_of(name))
        found = package if name == package.id else package.declaration(name)
        if found is None:  # Tracing takes more steps, and so may meet a limit.
            raise BuildgraphError(*package.errors)
        return found

    def of(self, subject: Subject, attribute: str, attribute_type: str = "") -> Field:
        return Field(self, subject, attribute, attribute_type or schema_type(subject, attribute))


class Field:
    """Tracing is slow, so it waits until something asks for a place."""

    def __init__(self, fields: Fields, subject: Subject, attribute: str, kind: str) -> None:
        self._fields = fields
        self.workspace, self.editors = fields.workspace, fields.editors
        self.subject, self.attribute, self.type = subject, attribute, kind
        self.name = subject_name(subject)
        self.package = package_of(self.name)
        self.is_stated = stated_values(subject).get(attribute) is not None
        self.is_opaque = isinstance(subject, Rule) and subject.rule_class.opaque
        self.is_visibility = attribute in ("visibility", "default_visibility")
        self.is_dict = len(element_types(kind)) == 2
        is_input = attribute == "srcs" and takes_inputs_in_order(subject)
        self.is_sortable = is_sortable(attribute, kind) and not is_input
        self.value = self._in_effect(value_of(subject, attribute))
        self.facts = facts_of(self.value)

    @cached_property
    def traced_value(self) -> Value:
        return self._in_effect(value_of(self._fields.traced(self.subject), self.attribute))

    @cached_property
    def calls(self) -> list[Span]:
        if isinstance(self.subject, Rule | PackageGroup):
            self.editors.open_whole(self.span.path)
            return self.workspace.calls_of(self.subject)
        if not isinstance(self.subject, Package):
            return call_spans(self._fields.traced(self.subject))
        call = package_call(self.workspace.syntax(self.subject.build_file))
        return [span_of(self.subject.build_file, call)] if call else []

    @cached_property
    def slots(self) -> list[Slot]:
        return self._fields.slots.of(
            self.calls, self.attribute, lambda: subject_name(self._fields.traced(self.subject))
        )

    @property
    def arguments(self) -> list[Span]:
        """Those whose removal evaluation can judge. What an opaque macro does then is not known."""
        given = (span_of(slot.path, slot.argument) for slot in self.slots if slot.argument)
        return [] if self.is_opaque else list(given)

    @property
    def span(self) -> Span:
        return subject_span(self.subject)

    def sibling(self, attribute: str) -> Field:
        return self._fields.of(self.subject, attribute)

    def meaning(self, value: object, kind: str = "") -> Value:
        """A plain value of a migration file as the field, or a part of that type, would hold it."""
        return evaluated(self.workspace, self.package, value, kind or self.type)

    def entries(self, kept: Iterable[Fact], *gains: Sequence[Fact]) -> Entries:
        ordered = not (self.is_sortable or self.is_dict)
        return Entries([*kept], gains or ((),), ordered, self._in_effect(None))

    def goal(self, expected: Expected, action: str, *parts: Sequence[Way] | Choice) -> Goal:
        """`action` is as in "add //a:b to". Each part is the ways to do one thing."""
        message = (
            f"cannot {action} '{self.attribute}': no edit here, or in what it calls, does just that"
        )
        if isinstance(self.subject, Rule) and self.subject.macro and not self.slots:
            message = f"{self.subject.macro}() has no argument that reaches '{self.attribute}'"
        failure = Diagnostic(message, self.span)
        return Goal(
            self.name,
            {self.attribute: expected},
            [part if isinstance(part, Choice) else Choice(part) for part in parts],
            failure,
            needs=self._needs(expected),
            macro_calls=self.subject.inner_calls if isinstance(self.subject, Rule) else (),
        )

    def _needs(self, expected: Expected) -> set[str]:
        """The proof cannot fault these where their repositories are absent, but it can say so."""
        if self.type not in DEPENDENCY_TYPES:
            return set()
        if isinstance(expected, Exactly):
            value = expected.value
        else:
            value = [[*set(expected.kept).difference(self.facts)], expected.gains]
        labels = {each for each in strings_in(value) if each[:1] == "@"}
        labels.difference_update(strings_in(self.value) if labels else ())
        return {each for each in labels if ":" in each and "%" not in each}

    def _in_effect(self, value: Value) -> Value:
        if value is None and self.is_visibility and self.is_opaque:
            return self.workspace.package(self.package).defaults.get("default_visibility")
        return [PUBLIC] if value is None and isinstance(self.subject, SourceFile) else value
