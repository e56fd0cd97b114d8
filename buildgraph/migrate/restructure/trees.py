"""Which files move with a tree of packages."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Note, Span, suggestion
from buildgraph.graph.references.files import definition_files
from buildgraph.graph.references.text import search
from buildgraph.languages.c.includes import is_c_source
from buildgraph.loading.files import FOLDER, LINKED_FOLDER, folders_above, is_bzl_file, join
from buildgraph.loading.labels import folder_of, package_of, repository_of, tree_pattern
from buildgraph.loading.model.targets import SourceFile
from buildgraph.loading.repositories.root import ROOT_MARKERS
from buildgraph.migrate.restructure.local_repositories import repositories_in
from buildgraph.migrate.restructure.moves import Moves, Refused

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

ROOT_FILES = frozenset(
    {*ROOT_MARKERS, "WORKSPACE.bzlmod", "MODULE.bazel.lock", "buildgraph.toml"}
    | {".bazelrc", ".bazelignore", ".bazeliskrc", ".bazelversion"}
)
_ROOT_LABEL = r"""["'](?:@[\w.-]*)?//:([^"'\s]+)["']"""


def add_tree_files(workspace: Workspace, moves: Moves, top: str, merge: bool) -> None:
    pattern = tree_pattern(top)
    packages = [each for each in workspace.package_ids(top) if moves.tree_of(each) == top]
    if not packages and not repositories_in(workspace, top):
        hint = suggestion(top, workspace.package_ids())
        raise Refused(pattern, f"cannot move {pattern}: there is no package there{hint}")
    for package in packages:
        new = moves.package(package)
        if not merge and workspace.has_package(new) and moves.package(new) == new:
            place = Span(workspace.package(new).build_file, 0, 0)
            message = f"cannot move {package} to {new}: that package exists"
            raise Refused(pattern, message, place, Note("--merge joins the two"))
    paths = list(_files_of_root(workspace) if top == "//" else _files_under(workspace, top))
    if top == "//":
        moves.limit_root({posixpath.dirname(path).partition("/")[0] for path in ["", *paths]})
    for path in paths:
        folder, name = posixpath.split(path)
        if home := _in_tree(workspace, moves, top, folder):
            moves.files[path] = workspace.own_path(f"{moves.package(home)}:{name}")
            moves.causes[path] = pattern
    for folder in sorted(folders_above(paths)):
        if _in_tree(workspace, moves, top, folder):
            _check_folder(workspace, folder, pattern)


def _in_tree(workspace: Workspace, moves: Moves, top: str, folder: str) -> str | None:
    """A folder as a package's id, if it moves with this tree."""
    package = workspace.package_in(repository_of(top), folder)
    return package if package and moves.tree_of(package) == top else None


def is_in_use(workspace: Workspace, label: str) -> bool:
    return is_bzl_file(label) or workspace.target(label) is not None


def left_behind(workspace: Workspace, moves: Moves) -> Iterator[str]:
    """What is in the folders that move, and no file to Bazel: ignored folders and broken links."""
    folders = folders_above(moves.files)
    for folder in sorted(folders):
        if any(_in_tree(workspace, moves, top, folder) for top in moves.trees):
            seen = workspace.files.listing(folder)
            for path in sorted((workspace.root / folder).glob("*")):
                inner = join(folder, path.name)
                is_ignored = seen.get(path.name) == FOLDER and workspace.is_ignored(inner)
                if (is_ignored and inner not in folders) or (
                    path.name not in seen and not path.exists()
                ):
                    yield inner


def _check_folder(workspace: Workspace, folder: str, pattern: str) -> None:
    for name, kind in workspace.files.listing(folder).items():
        if name == ".git":
            message = f"cannot move {pattern}: {folder} is a git submodule or repository"
            raise Refused(pattern, f"{message}; move it out of the way with 'git mv' first")
        if kind == LINKED_FOLDER:
            message = f"cannot move {pattern}: {folder}/{name} is a link to a folder"
            raise Refused(pattern, f"{message}; remove it first, and make it again afterwards")


def _files_under(workspace: Workspace, top: str) -> Iterator[str]:
    """All of them, but for those that a package above the tree uses."""
    prefix, has_own = workspace.own_path(top) + "/", workspace.has_package(top)
    for path in workspace.all_files():
        if path.startswith(prefix):
            label = None if has_own else workspace.label_at(path)
            above = label and not f"{workspace.own_path(package_of(label))}/".startswith(prefix)
            if not (label and above and is_in_use(workspace, label)):
                yield path


def _files_of_root(workspace: Workspace) -> Iterator[str]:
    """The top folders that hold packages move whole. The rest belongs to the repository, such as
    its README or CI files, unless the root package uses it."""
    tops = {folder_of(each).partition("/")[0] for each in workspace.package_ids()} - {""}
    used = set(_used_by_root(workspace)) if workspace.has_package("//") else set()
    source_folders = {posixpath.dirname(path) for path in used if is_c_source(path)}
    for path in workspace.all_files():
        top, slash, _ = path.partition("/")
        is_source = is_c_source(path) and posixpath.dirname(path) in source_folders
        is_starlark = is_bzl_file(path) and bool(used)
        if path in used or is_source or is_starlark or (slash and top in tops):
            yield path


def _used_by_root(workspace: Workspace) -> Iterator[str]:
    for label, target in workspace.package("//").targets.items():
        if isinstance(target, SourceFile) and package_of(label) == "//":
            if (path := workspace.own_path(label)) in ROOT_FILES:
                message = f"cannot move //...: it uses {path}, which must stay at the root"
                raise Refused("//...", message, target.span)
            yield path
    named = search(workspace, definition_files(workspace), _ROOT_LABEL)
    yield from {name for _, name in named} - ROOT_FILES
