"""The BUILD files that a restructuring leaves with nothing to do."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.graph.references.files import files_naming
from buildgraph.graph.references.patterns import TREE
from buildgraph.loading.files import folders_above
from buildgraph.loading.labels import folder_of, package_of
from buildgraph.migrate.restructure.declarations import statement_at
from buildgraph.migrate.restructure.joining import declares
from buildgraph.migrate.restructure.restructuring import Restructuring
from buildgraph.migrate.restructure.trees import is_in_use


def delete_emptied_packages(change: Restructuring) -> Iterator[str]:
    """Takes their BUILD files out, in place of their calls, and gives a note for each.

    One stays if a file that stays is in use, or would fall to a package above that has a glob.
    """
    workspace, moves = change.editors.workspace, change.moves
    arriving = {
        *map(package_of, moves.targets.values()),
        *(package_of(x[0]) for x in change.reshaped),
    }
    leaving = [*change.removed, *change.carried]
    for package in workspace.packages(sorted({package_of(x.labels[0]) for x in change.removed})):
        own = [each for each in leaving if package_of(each.labels[0]) == package.id]
        labels, editor = (
            {x for each in own for x in each.labels},
            change.editors[package.build_file],
        )
        if package.id in arriving or not folder_of(package.id) or package.rules.keys() - labels:
            continue
        if any(each in change.carried or each.span.path != editor.path for each in own):
            continue
        gone = {statement_at(editor, call) for each in own for call in each.calls}
        if any(declares(x) for n, x in enumerate(editor.tree.file.body) if n not in gone):
            continue
        if not (_keeps_files(change, package.id) or _is_named(change, package.id)):
            change.deleted.add(package.build_file)
            yield f"deleted {package.build_file}, which has no target left"


def _keeps_files(change: Restructuring, package: str) -> bool:
    workspace = change.editors.workspace
    folder, going = workspace.own_path(package), {*change.moves.files, *change.deleted}
    paths = (x for x in workspace.all_files() if x.startswith(f"{folder}/") and x not in going)
    labels = (workspace.label_at(x) or "" for x in paths if x != workspace.build_file(package))
    staying = [label for label in labels if package_of(label) == package]
    above = (workspace.package_at(f"{each}/BUILD".lstrip("/")) for each in folders_above([folder]))
    has_glob = any(workspace.package(x).globs for x in above if workspace.has_package(x))
    return bool(staying) and (has_glob or any(is_in_use(workspace, x) for x in staying))


def _is_named(change: Restructuring, package: str) -> bool:
    """By a pattern in .bazelrc or the like, which would then match nothing."""
    patterns = {f"{package}:{name}" for name in ("all", "*", "all-targets", TREE)}
    return any(files_naming(change.editors.workspace, patterns.__contains__))
