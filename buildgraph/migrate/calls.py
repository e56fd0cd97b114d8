"""The calls of a rule or a macro that a step may change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span
from buildgraph.edit.planner.chooser import some_targets
from buildgraph.edit.planner.places import call_spans
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.meanings import keyword_meaning
from buildgraph.edit.starlark.modules import files_read_by, local_name
from buildgraph.edit.starlark.rebinding import Names
from buildgraph.graph.diff import subjects_of
from buildgraph.graph.references.starlark_files import loaded_files
from buildgraph.loading.model.targets import PackageGroup, Rule
from buildgraph.migrate.context import Context
from buildgraph.migrate.starlark_files import files_with_words
from buildgraph.starlark import syntax


def selected_calls(
    context: Context, proposal: Proposal, name: str, replacement: tuple[str, str] | None
) -> Iterator[tuple[Names, list[syntax.Call]]]:
    """By file. Calls of the replacement (a file and a symbol), and those inside it, are left."""
    workspace = context.workspace
    inside = loaded_files(workspace, replacement[0]) if replacement else set()
    paths = None if context.selection is None else files_read_by(workspace, context.packages())
    for file in files_with_words(context, proposal, Editors(workspace), [name], paths=paths):
        editor, calls = file.editor, []
        done = replacement and local_name(workspace, editor, *replacement)
        for use in () if editor.path in inside else file.uses_of(name):
            parent = editor.tree.parent(use)
            if editor.code(use) == done:
                continue
            if isinstance(parent, syntax.Call):
                calls.append(parent)
            else:
                proposal.leave(editor.span(use), "passed on, and not called here")
        if calls and context.selection is not None:
            calls = list(_within_selection(context, proposal, file, calls))
        if calls:
            yield file, calls


def rename_arguments(file: Names, call: syntax.Call, keywords: Mapping[str, str]) -> None:
    """Raises if two arguments would get one keyword."""
    taken: dict[str, str] = {}
    for argument in (each for each in call.arguments if each.keyword.isidentifier()):
        old, new = argument.keyword, keywords.get(argument.keyword, argument.keyword)
        if taken.setdefault(new, old) != old:
            message = f"'{taken[new]}' and '{old}' would both be '{new}' here: join them first"
            raise BuildgraphError(Diagnostic(message, file.editor.span(argument)))
        if new != old:
            file.editor.rename_argument(argument, new)
            file.intend([argument], keyword_meaning(new))


def labels_fed_by(context: Context, places: Iterable[Span]) -> set[str]:
    """The selected rules of the packages that read any of these places."""
    workspace = context.workspace
    packages = workspace.packages(workspace.packages_reading({span.path for span in places}))
    return {label for package in packages for label in package.rules if context.selects(label)}


def _within_selection(
    context: Context, proposal: Proposal, file: Names, calls: list[syntax.Call]
) -> Iterator[syntax.Call]:
    workspace = context.workspace
    traced = map(workspace.traced, workspace.packages_reading([file.editor.path]))
    targets: dict[Span, list[str]] = defaultdict(list)
    for label, subject in subjects_of(traced).items():
        for span in call_spans(subject) if isinstance(subject, Rule | PackageGroup) else ():
            targets[span].append(label)
    for call in calls:
        span = file.editor.span(call)
        outside = [label for label in targets[span] if not context.selects(label)]
        if len(outside) < len(targets[span]):
            if outside:
                proposal.refuse(span, f"this call also makes {some_targets(outside)}")
            else:
                yield call
