"""The values of a subject (see `graph.diff`) under other labels."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.labels.occurrences import INERT, PACKAGE_LIST, Mapper, Substitution
from buildgraph.graph.diff import KIND, Subject, stated_values, type_of
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import DEPENDENCY_TYPES, REFERENCE_TYPES, Value
from buildgraph.loading.model.targets import GeneratedFile, Package, PackageGroup, Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

LABEL_TYPES = DEPENDENCY_TYPES | REFERENCE_TYPES | {PACKAGE_LIST}
_INERT_ATTRIBUTES = (KIND, "tags", "deprecation", "default_deprecation")


def subject_name(subject: Subject) -> str:
    return subject.id if isinstance(subject, Package) else subject.label


def subject_span(subject: Subject) -> Span:
    return Span(subject.build_file, 0, 0) if isinstance(subject, Package) else subject.span


def attribute_type(subject: Subject, attribute: str) -> str:
    if isinstance(subject, PackageGroup) and attribute == "packages":
        return PACKAGE_LIST
    kind = type_of(subject, attribute)
    return INERT if attribute in _INERT_ATTRIBUTES else kind


def is_ordered(subject: Subject, attribute: str) -> bool:
    """Whether it matters if the entries of its lists are sorted."""
    is_text = attribute_type(subject, attribute) not in LABEL_TYPES
    return is_text or (attribute == "srcs" and takes_inputs_in_order(subject))


def takes_inputs_in_order(subject: Subject) -> bool:
    values = stated_values(subject)
    return any("$(SRCS)" in repr(values[name]) for name in values if name.startswith("cmd"))


def own_values(subject: Subject) -> Iterator[tuple[str, Value]]:
    """What its call gives it, and the labels that its kind of rule gives it by default."""
    if isinstance(subject, GeneratedFile):
        return
    # Bazel itself fills in those with a `$`, such as the tests of a suite that lists none.
    yield from (each for each in stated_values(subject).items() if not each[0].startswith("$"))
    if isinstance(subject, Rule):
        for name, attribute in subject.rule_class.attributes.items():
            has_default = attribute.default or name in subject.defaults
            if has_default and name not in subject.attrs and attribute.type in LABEL_TYPES:
                yield name, subject.value(name)


def mapped_value(
    workspace: Workspace,
    subject: Subject,
    attribute: str,
    value: Value,
    change: Substitution,
    text: Callable[[str], str] = str,
) -> Value:
    package = package_of(subject_name(subject))
    mapper = Mapper(lambda label: workspace.parse_label(label, package), change, text)
    return mapper.mapped(value, attribute_type(subject, attribute))


def canonical_value(workspace: Workspace, subject: Subject, attribute: str, value: Value) -> Value:
    """The value with the label of each `$(location)` in its canonical form."""
    return mapped_value(workspace, subject, attribute, value, lambda found: (found.label,))
