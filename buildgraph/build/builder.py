"""A build from start to end: analyse, run Ninja, and check what was included."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from buildgraph.build import ninja_run
from buildgraph.build.actions import ActionGraph, Product, is_generated
from buildgraph.build.analysis import Analysis, Node
from buildgraph.build.console import Console
from buildgraph.build.context import NeedsBazel, runfiles_tree
from buildgraph.build.execution_root import locked, prepare, write_if_changed
from buildgraph.build.freshness import SourceRecord
from buildgraph.build.headers import HeaderCheck
from buildgraph.build.ninja_file import compile_commands, ninja_text
from buildgraph.build.processes import termination_as_interrupt
from buildgraph.build.request import BuildRequest
from buildgraph.build.selection import BuildSelection
from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.loading.labels import repository_of


class Build(NamedTuple):
    products: dict[str, Product]
    """Of the selected targets that were built, by their selected labels."""
    actions_run: int
    errors: list[Diagnostic]
    """Only under `--keep_going`: without it they are raised."""


@contextmanager
def built(
    request: BuildRequest, selection: BuildSelection, console: Console, database: Path | None = None
) -> Iterator[Build]:
    """Build the selected targets, which no other command may touch until the block ends.

    `database` is where to write the compile commands: first, since broken code needs them most.
    """
    analysis = Analysis(request, selection.targets)
    for note in request.graph.notes():
        console.message(f"note: {note}")
    errors = _distinct(analysis.errors)
    if errors and not request.keep_going:
        raise (NeedsBazel if analysis.needs_bazel else BuildgraphError)(*errors)
    action_graph = analysis.action_graph
    roots = [Node(label) for label in selection.targets]
    products = {node.label: analysis.products[node] for node in roots if node in analysis.products}
    for product in products.values():
        if product.program:
            tree = runfiles_tree(product, request.workspace_name)
            action_graph.trees[product.program.runfiles_folder] = tree

    with termination_as_interrupt(), locked(request.root, request.workspace, console):
        repositories = {repository_of(node.label) for node in analysis.products} - {""}
        prepare(request.root, request.workspace, repositories, action_graph)
        if database:
            write_if_changed(database, compile_commands(action_graph.actions, request.root))
        goals = _goals(action_graph, products.values())
        actions_run, faults = _execute(request, action_graph, goals, console)
        errors += _distinct([diagnostic for _, diagnostic in faults])
        if errors and not request.keep_going:
            raise BuildgraphError(*errors)
        broken = analysis.with_users(label for label, _ in faults)
        sound = {label: each for label, each in products.items() if label not in broken}
        yield Build(sound, actions_run, errors)


def _goals(action_graph: ActionGraph, products: Iterable[Product]) -> list[str]:
    """Every source is compiled, but a library is linked only in the forms that are used."""
    files = [file.path for product in products for file in [*product.files, *product.runfiles]]
    objects = [action.outputs[0] for action in action_graph.actions if action.compilation]
    return [*filter(is_generated, files), *objects]


def _execute(
    request: BuildRequest, action_graph: ActionGraph, goals: list[str], console: Console
) -> tuple[int, list[tuple[str, Diagnostic]]]:
    """Gives the number of actions that ran, and each fault with the label of its target."""
    if not goals:
        return 0, []
    root = request.root
    write_if_changed(root / ninja_run.FILE_NAME, ninja_text(action_graph.actions, goals))
    record = SourceRecord(root, action_graph.actions)
    record.remove_stale_outputs()
    results = ninja_run.run_ninja(request, action_graph.actions, console)
    included = ninja_run.included_files(root)
    record.save(included)

    check = HeaderCheck(request.workspace, root)
    failed = [result for result in results if result.failed]
    faults = [(result.action.label, check.explain_failure(result)) for result in failed]
    # Checked on every build, not only after a compilation: a dependency may have been removed.
    for action in action_graph.actions:
        found = check.undeclared(action, included.get(action.outputs[0], ()))
        faults += [(action.label, diagnostic) for diagnostic in found]
    return len(results), faults


def _distinct(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return list({(each.message, each.span): each for each in diagnostics}.values())
