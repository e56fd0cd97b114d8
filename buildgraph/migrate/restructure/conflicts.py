"""Names that are taken, or that two things would get, and users that may not follow."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Note, Span
from buildgraph.graph.diff import existing
from buildgraph.loading.bazel.builder import IMPLICIT_TESTS
from buildgraph.loading.files import FILE, folders_above, join
from buildgraph.loading.labels import (
    folder_of,
    name_of,
    package_id,
    package_of,
    repository_of,
    tree_pattern,
)
from buildgraph.loading.model.targets import Rule, SourceFile, UnseenTarget
from buildgraph.migrate.restructure.moves import Moves, Refused
from buildgraph.migrate.restructure.requests import label_exists
from buildgraph.migrate.restructure.respelling import Respelling

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def conflicts(workspace: Workspace, moves: Moves) -> Iterator[Refused]:
    ids = [each for each in workspace.editable_package_ids() if each not in moves.joined]
    packages = {moves(package): package for package in ids}
    yield from _of_ignored(workspace, moves)
    yield from _of_labels(workspace, moves, packages)
    yield from _of_paths(workspace, moves)
    yield from _of_folders(workspace, moves)
    yield from _of_links(workspace, moves)
    if len(packages) < len(ids):
        first = next(each for each in ids if packages[moves(each)] != each)
        message = f"{first} and {packages[moves(first)]} would both become {moves(first)}"
        yield Refused(moves.cause(first), message, Span(workspace.package(first).build_file, 0, 0))
    for old, new in moves.repositories.items():
        if others := [
            other for other, to in moves.repositories.items() if to == new and other != old
        ]:
            yield Refused(f"@{old}//...", f"@{old} and @{others[0]} would both become @{new}")


def _of_ignored(workspace: Workspace, moves: Moves) -> Iterator[Refused]:
    """A folder that holds only other repositories may go there."""
    ids = workspace.editable_package_ids()
    for old, new in (moves.trees | moves.targets).items():
        folder, repository = folder_of(new), repository_of(new)
        has_packages = old in moves.targets or set(ids).intersection(workspace.package_ids(old))
        if has_packages and workspace.is_ignored(folder, repository):
            cause = tree_pattern(old) if old in moves.trees else moves.cause(old)
            yield Refused(cause, f"cannot move {cause} into {folder}, which Bazel ignores")


def _of_labels(workspace: Workspace, moves: Moves, packages: dict[str, str]) -> Iterator[Refused]:
    """`packages` gives the present id of each package that there will be."""
    senders: dict[str, str] = {}
    for old, new in moves.targets.items():
        cause, home = moves.cause(old), package_of(new)
        if (first := senders.setdefault(new, old)) != old:
            other = Note(f"{first} is here", _span(workspace, first))
            message = f"{first} and {old} would both become {new}"
            yield Refused(cause, message, _span(workspace, old), other)
        holder = packages.get(home, home) + new.removeprefix(home)
        if home in packages and moves(holder) == new and label_exists(workspace, holder):
            message = f"cannot move {old} to {new}: that name is taken"
            yield Refused(cause, message, _span(workspace, holder))
        below = (join(folder_of(home), folder) for folder in folders_above([name_of(new)]))
        if inner := packages.keys() & (package_id(repository_of(home), each) for each in below):
            message = f"cannot move {old} to {new}: that lies in the package {max(inner)}"
            place = Span(workspace.package(packages[max(inner)]).build_file, 0, 0)
            yield Refused(cause, message, place)


def _of_paths(workspace: Workspace, moves: Moves) -> Iterator[Refused]:
    senders: dict[str, str] = {}
    for old, new in moves.files.items():
        if (first := senders.setdefault(new, old)) != old:
            yield Refused(moves.cause(old), f"{first} and {old} would both become {new}")
        for path in (new, *sorted(folders_above([new]))):
            folder, _, name = path.rpartition("/")
            kind = workspace.files.listing(folder).get(name)
            if path not in moves.files and (kind == FILE or (kind is not None and path == new)):
                message = f"cannot move {old} to {new}: the name {path} is taken"
                yield Refused(moves.cause(old), message, Span(path, 0, 0) if kind == FILE else None)


def _of_folders(workspace: Workspace, moves: Moves) -> Iterator[Refused]:
    """A rule that names a folder gets all that is in it."""
    for old, new in moves.files.items():
        label = workspace.label_at(old) or ""
        for name in filter(None, folders_above([name_of(label)])) if label else ():
            folder = workspace.package(package_of(label)).targets.get(f"{package_of(label)}:{name}")
            inside = workspace.own_path(moves(folder.label)) + "/" if folder else ""
            if isinstance(folder, SourceFile) and not new.startswith(inside):
                message = f"cannot move {old} out of {folder.label}, which is used as a whole"
                yield Refused(moves.cause(old), message, folder.span)


def _of_links(workspace: Workspace, moves: Moves) -> Iterator[Refused]:
    """A link that moves is made anew by the transaction; one that stays would lead nowhere."""
    for link, path in links_to(workspace, moves.files):
        message = f"cannot move {path}: the link {link} leads to it"
        yield Refused(moves.cause(path), f"{message}; remove it, and make it again after")


def links_to(workspace: Workspace, paths: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each link that is not among these files and leads to one, with that file."""
    root = os.path.realpath(workspace.root)
    for path in workspace.all_files() if paths else ():
        if path not in paths and os.path.islink(link := os.path.join(root, path)):
            behind = os.path.join(posixpath.dirname(path), os.readlink(link))
            behind = os.path.relpath(os.path.join(root, behind), root).replace(os.sep, "/")
            if behind in paths:
                yield path, behind


def uses_outside(
    workspace: Workspace, moves: Moves, selects: Callable[[str], bool]
) -> Iterator[tuple[Rule, str]]:
    """Each rule that may not change, with a label that it names and that moves."""
    for package in existing(workspace, sorted(Respelling(workspace, moves, None).package_ids())):
        for rule in package.rules.values():
            if not selects(rule.label) and moves(rule.label) == rule.label:
                yield from (
                    (rule, x.target)
                    for x in rule.edges()
                    if moves(x.target) != x.target and x.attribute != IMPLICIT_TESTS
                )


def _span(workspace: Workspace, label: str) -> Span:
    target = workspace.target(label)
    if target is None or isinstance(target, UnseenTarget):
        return Span(workspace.own_path(label), 0, 0)
    return target.span
