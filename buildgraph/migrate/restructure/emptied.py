"""The BUILD files that a restructuring leaves with nothing to do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from typing import TYPE_CHECKING

from buildgraph.graph.references.broken import broken_packages
from buildgraph.graph.references.files import file_references, files_naming
from buildgraph.graph.references.patterns import is_pattern, matches
from buildgraph.graph.users import Users
from buildgraph.loading.files import folders_above, is_bzl_file
from buildgraph.loading.labels import folder_of, package_of
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.migrate.restructure.declarations import statement_at
from buildgraph.migrate.restructure.joining import declares
from buildgraph.migrate.restructure.restructuring import Restructuring

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def delete_emptied_packages(change: Restructuring, gone: Set[str] = frozenset()) -> Iterator[str]:
    """Takes their BUILD files out, in place of their calls, and gives a note for each.

    One stays if a file that stays is in use, or would fall to a package above that has a glob.
    What the rules that are `gone` for good have named is not in use for that.
    """
    workspace, emptied = change.editors.workspace, _emptied(change)
    if not emptied:
        return
    staying, going = defaultdict(list), {*change.moves.files, *change.deleted}
    folders = tuple(f"{workspace.own_path(package)}/" for package in emptied)
    for path in workspace.all_files():
        if path.startswith(folders) and path not in going and (label := workspace.label_at(path)):
            staying[package_of(label)].append(label)
    users, named = Users(workspace), _named(change, emptied.keys(), staying)
    for package, build_file in emptied.items():
        edges = users.of(staying[package])
        is_needed = package in named or any(edge.source not in gone for edge in edges)
        others = [x for x in staying[package] if workspace.own_path(x) != build_file]
        if not (
            is_needed
            or any(map(is_bzl_file, others))
            or (others and _has_glob_above(workspace, package))
        ):
            change.deleted.add(build_file)
            yield f"deleted {build_file}, which has no target left"


def _emptied(change: Restructuring) -> dict[str, str]:
    """The packages that declare nothing more, with their BUILD files."""
    workspace, found, leaving = change.editors.workspace, {}, defaultdict(list)
    arriving = {*change.moves.targets.values(), *(each.label for each in change.reshaped)}
    for each in (*change.removed, *change.carried):
        leaving[package_of(each.labels[0])].append(each)
    ids = {package_of(x.labels[0]) for x in change.removed}.difference(map(package_of, arriving))
    for package in workspace.packages(sorted(filter(folder_of, ids))):
        own, path = leaving[package.id], package.build_file
        if path in change.deleted or package.rules.keys() - {x for y in own for x in y.labels}:
            continue
        if any((x in change.carried and x.is_entry) or x.span.path != path for x in own):
            continue
        editor = change.editors[path]
        gone = {statement_at(editor, call) for each in own for call in each.calls}
        rest = (x for n, x in enumerate(editor.tree.file.body) if n not in gone)
        if not (any(map(declares, rest)) or "# gazelle:" in editor.text):
            found[package.id] = path
    return found


def _has_glob_above(workspace: Workspace, package: str) -> bool:
    folders = {"", *folders_above([workspace.own_path(package)])}
    above = (workspace.package_at(f"{each}/BUILD".lstrip("/")) for each in folders)
    return any(workspace.package(x).globs for x in above if workspace.has_package(x))


def _named(change: Restructuring, emptied: Set[str], files: Mapping[str, list[str]]) -> set[str]:
    """Those that .bazelrc or the like needs: for a file, or for a pattern that must match."""
    workspace, found = change.editors.workspace, set()
    labels = {label for package in emptied for label in files[package]}
    rest = set(workspace.editable_package_ids()) - emptied

    def is_wanted(target: str) -> bool:
        return target in labels or (is_pattern(target) and package_of(target) in emptied)

    for edge in file_references(workspace, files_naming(workspace, is_wanted)):
        if edge.source in change.deleted or edge.kind is EdgeKind.PATH:
            continue
        if edge.target in labels:
            found.add(package_of(edge.target))
        elif is_pattern(edge.target) and not any(matches(edge.target, f"{x}:x") for x in rest):
            found.update(x for x in emptied if matches(edge.target, f"{x}:x"))
    for broken in broken_packages(workspace):
        found.update(package_of(label) for label in labels if broken.may_use(label))
    return found
