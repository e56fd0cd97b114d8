"""The selected targets that have an attribute."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from buildgraph.diagnostics import Note, Span, suggestion
from buildgraph.edit.attributes.field import Field, Fields
from buildgraph.edit.attributes.types import (
    attribute_names,
    guessed_type,
    schema_type,
)
from buildgraph.edit.planner.goals import span_of
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.diff import Subject
from buildgraph.graph.references.broken import BrokenPackage, broken_packages
from buildgraph.graph.references.text import holding
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import PACKAGE_ARGUMENTS
from buildgraph.loading.model.targets import Package, PackageGroup, Rule, SourceFile
from buildgraph.migrate.context import Context
from buildgraph.validate.unchecked import Unchecked


def selected_fields(
    context: Context,
    proposal: Proposal,
    attribute: str,
    package: bool = False,
    *,
    writing: object = None,
) -> list[Field]:
    """Targets without the attribute are passed over, but a step `writing` a value needs one."""
    packages = context.packages()
    package = package or (attribute.startswith("default_") and attribute in PACKAGE_ARGUMENTS)
    stating = partial(holding, context.workspace, words=[attribute])
    report_broken(
        context, proposal, lambda x: writing is not None or stating([x.package.build_file])
    )
    subjects: list[Subject] = [*packages] if package else list(_targets(context, packages))
    proposal.unchecked += () if package else _unseen(context, packages)
    fields = Fields(context.workspace)
    found = [fields.of(each, attribute) for each in subjects if schema_type(each, attribute)]
    if writing is not None:
        found += _opaque_fields(fields, subjects, attribute, guessed_type(attribute, writing))
    for field in [x for x in found if x.name in context.by_call and not _is_of_call(x)]:
        found.remove(field)
        if field.is_stated:
            proposal.leave(field.span, f"the macro gives {field.name} its '{attribute}' itself")
    if subjects and not found:
        what = "package()" if package else "any of the selected targets"
        hint = suggestion(attribute, {name for each in subjects for name in attribute_names(each)})
        message = f"'{attribute}' is not an attribute of {what}{hint}"
        if writing is not None:
            proposal.refuse(None if package else getattr(subjects[0], "span", None), message)
        else:
            proposal.notes.append(message)
    return found


def _is_of_call(field: Field) -> bool:
    """Whether an argument of the call in the BUILD file may reach it."""
    return any(span_of(slot.path, slot.call) == field.span for slot in field.slots)


def stated_fields(
    context: Context, proposal: Proposal, attributes: list[str], package: bool
) -> list[Field]:
    """For a step that takes entries away, which it can do only where a call gives them."""
    fields = [f for name in attributes for f in selected_fields(context, proposal, name, package)]
    proposal.refusals[:] = dict.fromkeys(proposal.refusals)
    proposal.mentions[:] = dict.fromkeys(proposal.mentions)
    return [field for field in fields if field.is_stated]


def note_inherited(
    context: Context, proposal: Proposal, attributes: list[str], entries: list[object]
) -> None:
    """Lists the packages whose targets keep an entry of `visibility` through their default."""
    if "visibility" not in attributes or "default_visibility" in attributes:
        return
    fields = Fields(context.workspace)
    for package in context.packages():
        field = fields.of(package, "default_visibility")
        if set(field.value or ()) & set(field.meaning(entries) if field.value else ()):
            proposal.leave(field.span, "in 'default_visibility', which 'attr' does not name")


def report_broken(
    context: Context, proposal: Proposal, matters: Callable[[BrokenPackage], object]
) -> None:
    """A selected package that does not load hides targets. That stops the step if it matters."""
    for broken in broken_packages(context.workspace, context.package_ids()):
        error, start = broken.package.errors[0], Span(broken.package.build_file, 0, 0)
        message = f"{broken.id} does not load, so some of its targets cannot be seen"
        if matters(broken):
            proposal.refuse(start, message, Note(error.message, error.span))
        else:
            proposal.leave(start, message)


def _targets(context: Context, packages: list[Package]) -> Iterator[Subject]:
    for package in packages:
        for target in map(package.declaration, context.among([*package.rules, *package.declared])):
            is_exported = isinstance(target, SourceFile) and target.exported
            if target and (is_exported or isinstance(target, Rule | PackageGroup)):
                yield target


def _unseen(context: Context, packages: list[Package]) -> Iterator[Unchecked]:
    """A query takes any name in an opaque package to exist, and no step can edit such a target."""
    opaque = {package.id: package for package in packages if package.opaque}
    for label in sorted(context.selection or ()) if opaque else ():
        package = opaque.get(package_of(label))
        if package and label not in package.targets:
            yield Unchecked(label, "selected, but not seen, so not edited")


def _opaque_fields(
    fields: Fields, subjects: list[Subject], attribute: str, guess: str
) -> list[Field]:
    """An opaque macro is taken to have an attribute if another of its calls gives it, or if the
    step is aimed at opaque macros alone."""
    opaque = [each for each in subjects if isinstance(each, Rule) and each.rule_class.opaque]
    types = {rule.kind: kind for rule in opaque if (kind := schema_type(rule, attribute))}
    if len(opaque) == len(subjects):
        types = {rule.kind: types.get(rule.kind, guess) for rule in opaque}
    lacking = (rule for rule in opaque if not schema_type(rule, attribute) and rule.kind in types)
    return [fields.of(rule, attribute, types[rule.kind]) for rule in lacking]
