"""What a restructuring must mind where a folder of the workspace is a repository of its own.

Such a folder may be part of the main repository too. Its targets then have two labels: the one
that their owner gives them, in which a change is planned, and a twin, which follows.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.loading.files import folders_above
from buildgraph.loading.labels import folder_of, package_of, repository_of
from buildgraph.migrate.restructure.moves import Moves
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_IGNORE_FILE = ".bazelignore"
_ignored_folder = re.compile(r"^[ \t]*(?:\./)?([^#\s].*?)/?[ \t\r]*$", re.MULTILINE).finditer


def repositories_in(workspace: Workspace, top: str) -> list[str]:
    """The folders of the local repositories that lie in a tree, but for the tree's own."""
    prefix = f"{workspace.own_path(top)}/".lstrip("/")
    pairs = workspace.repositories.local_folders.items()
    return [
        path for key, path in pairs if f"{path}/".startswith(prefix) and key != repository_of(top)
    ]


def owned_name(workspace: Workspace, name: str) -> str:
    """A label or a package's id, in terms of the repository that owns the package's folder."""
    if not workspace.own_path(package_of(name)):
        return name
    owner = repository_of(workspace.package_at(workspace.own_path(f"{package_of(name)}:BUILD")))
    return (owner and _in_repository(workspace, name, owner)) or name


def _in_repository(workspace: Workspace, name: str, repository: str) -> str | None:
    package, colon, rest = name.partition(":")
    folder = workspace.path_of(package)
    found = None if folder is None else workspace.package_in(repository, folder)
    return found and found + colon + rest


def twins(workspace: Workspace, name: str) -> list[str]:
    """The other names of a label or a package, where something uses its package by one."""
    path = workspace.build_file(package_of(name)) if workspace.repositories.local_folders else None
    others = {package_of(label) for label in workspace.labels_at(path or "")} - {package_of(name)}
    return [
        other + name.removeprefix(package_of(name))
        for other in sorted(others)
        if workspace.build_file(other) == path and other in workspace.seen_package_ids()
    ]


def add_twins(workspace: Workspace, moves: Moves) -> None:
    for old, new in list(moves.targets.items()):
        for twin in twins(workspace, old):
            if renamed := _in_repository(workspace, new, repository_of(twin)):
                moves.targets[twin], moves.causes[twin] = renamed, moves.cause(old)
    for top, new in list(moves.trees.items()):
        source, destination = (_in_repository(workspace, each, "") for each in (top, new))
        if source and destination and source != top:
            moves.add_tree(source, destination, moves.cause(top))
    # A `build_file` may name a file that a package of the main repository has too.
    staying = tuple(
        f"{x}/" for x in repositories_in(workspace, "//") if not moves.tree_of(f"//{x}")
    )
    for old, new in moves.files.items():
        for label in workspace.labels_at(old) if old.startswith(staying) else ():
            if (
                moves(label) == label
                and workspace.packages_using([label])
                and workspace.target(label)
            ):
                same = (
                    x for x in workspace.labels_at(new) if repository_of(x) == repository_of(label)
                )
                if renamed := next(same, None):
                    moves.targets[label], moves.causes[label] = renamed, moves.cause(old)


def follow_ignores(workspace: Workspace, moves: Moves) -> Iterator[Edit]:
    """A repository's folder that .bazelignore hides from the main repository stays hidden."""
    folders = {
        old: folder_of(moves(f"//{old}"))
        for old in repositories_in(workspace, "//")
        if moves.tree_of(f"//{old}") and workspace.is_ignored(old)
    }
    text = (workspace.read_text(_IGNORE_FILE) or "") if folders else ""
    lines = {found[1]: found for found in _ignored_folder(text)}
    for old, new in folders.items():
        if old in lines:
            yield Edit(Span(_IGNORE_FILE, *lines[old].span(1)), new)
        elif (above := lines.keys() & folders_above([old])) and not workspace.is_ignored(new):
            start = lines[min(above)].start()
            yield Edit(Span(_IGNORE_FILE, start, start), new + ("\r\n" if "\r\n" in text else "\n"))
