"""Under `move --merge`, a package that arrives where one exists gives that its statements."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.diagnostics import Diagnostic, Note
from buildgraph.edit.starlark.tree import called_name
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Package
from buildgraph.migrate.restructure.carrying import Arrival, relabelled_file
from buildgraph.migrate.restructure.declarations import Declaration
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.restructuring import Restructuring
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.starlark import syntax


def join(change: Restructuring) -> Iterator[Refused]:
    """Finds the packages that join others, and the names that both have.

    Of two files with one path and the same content, such as `__init__.py`, one is kept.
    """
    workspace, moves = change.editors.workspace, change.moves
    for package in workspace.packages(x for x in workspace.editable_package_ids() if moves(x) != x):
        if workspace.has_package(home := moves(package.id)) and moves(home) == home:
            moves.joined.add(package.id)
            del moves.files[package.build_file]
            change.deleted.add(package.build_file)
            yield from _clashes(change, package, workspace.package(home))
    for old, new in list(moves.files.items()):
        label, there = workspace.label_at(old) or "", workspace.label_at(new) or ""
        if is_file(workspace.files, new) and new not in moves.files:
            if workspace.files.read(old) == workspace.files.read(new):
                del moves.files[old]
                change.deleted.add(old)
        elif label and len(package_of(there)) > len(moves(package_of(label))):
            moves.targets[label], moves.causes[label] = there, moves.cause(old)


def _clashes(change: Restructuring, package: Package, home: Package) -> Iterator[Refused]:
    """One for the whole package, so that a run shows them all."""
    cause, found = change.moves.cause(package.id), []
    for error in (*package.errors[:1], *home.errors[:1]):
        message = f"cannot merge {package.id} into {home.id}: {error.message}"
        found.append(error._replace(message=message))
    for label, target in (package.rules | package.declared).items():
        if other := home.declaration(change.moves(label)):
            message = f"cannot move {label} to {other.label}: that name is taken"
            found.append(Diagnostic(message, target.span, (Note("by this", other.span),)))
    if found:
        yield Refused.of(cause, found)


def join_packages(stages: Stages) -> None:
    for package in stages.before.packages(sorted(stages.moves.joined)):
        editor, home = relabelled_file(stages, package.build_file), stages.moves(package.id)
        spans = [editor.span(each) for each in editor.tree.file.body if declares(each)]
        declarations = [Declaration(x, False, (x,), tuple(package.rules)) for x in spans]
        Arrival(stages, editor, home, home, whole=package.id).write(declarations)


def declares(statement: syntax.Statement) -> bool:
    """Whether a statement of a BUILD file may do more than prepare for others."""
    if not isinstance(statement, syntax.ExpressionStatement):
        return isinstance(statement, syntax.Assignment) and _calls_rule(statement)
    is_docstring = isinstance(statement.expression, syntax.String)
    return not is_docstring and called_name(statement.expression) not in ("package", "licenses")


def _calls_rule(statement: syntax.Statement) -> bool:
    nodes = syntax.walk(statement)
    return any(isinstance(each, syntax.Argument) and each.keyword == "name" for each in nodes)
