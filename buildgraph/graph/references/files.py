"""The references that belong to no package. The source of each is a path, and each has an origin.

A reference's `condition` here is its section of .bazelrc, such as `build:release`.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakKeyDictionary

from buildgraph.graph.references import starlark_files
from buildgraph.graph.references.flags import flag_references
from buildgraph.graph.references.paths import exists
from buildgraph.graph.references.patterns import PACKAGE, TREE, is_pattern
from buildgraph.graph.references.policies import policy_references
from buildgraph.graph.references.repositories import repository_references
from buildgraph.graph.references.text import scan
from buildgraph.loading.files import is_bzl_file, is_file, join
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import SourceFile, UnseenTarget
from buildgraph.loading.packages.layout import BUILD_FILES, is_build_template
from buildgraph.loading.repositories.root import REPOSITORY_FILES

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

T = TypeVar("T")
_has_fixed_name = re.compile(
    r"(?:^|/)(?:(?:BUILD|WORKSPACE)(?:\.bazel|\.bzlmod)?|(?:[^/]*\.)?MODULE\.bazel|REPO\.bazel)$"
).search


def _per_workspace(compute: Callable[[Workspace], T]) -> Callable[[Workspace], T]:
    answers: WeakKeyDictionary[Workspace, T] = WeakKeyDictionary()

    def answer(workspace: Workspace) -> T:
        if workspace not in answers:
            answers[workspace] = compute(workspace)
        return answers[workspace]

    return answer


@_per_workspace
def setting_references(workspace: Workspace) -> list[Edge]:
    """Those of the files that set up every build: repositories, flags and our own policies."""
    folders = sorted({"", *workspace.repositories.local_folders.values()})
    found = [edge for folder in folders for edge in _of_repository(workspace, folder)]
    return [*found, *flag_references(workspace), *policy_references(workspace)]


def _of_repository(workspace: Workspace, folder: str) -> Iterator[Edge]:
    evaluated = list(repository_references(workspace, folder))
    yield from evaluated
    for path in (join(folder, name) for name in REPOSITORY_FILES):
        if is_file(workspace.files, path):
            yield from starlark_files.loads(workspace, path)
            if not any(edge.source == path for edge in evaluated):  # Another Bazel may read it.
                yield from starlark_files.literals(workspace, path, Certainty.LIKELY)


def starlark_references(workspace: Workspace, path: str) -> Iterator[Edge]:
    if path in unevaluated_build_files(workspace):
        # In another repository's file, `//a` is that repository's package.
        yield from starlark_files.literals(workspace, path, Certainty.LIKELY, "@")
        return
    yield from starlark_files.loads(workspace, path)
    if is_bzl_file(path):
        yield from starlark_files.definitions(workspace, path)


@_per_workspace
def unevaluated_build_files(workspace: Workspace) -> set[str]:
    """The BUILD files that a repository rule or a module extension may give to a repository."""
    return set(filter(is_build_template, workspace.all_files())) - {*workspace.starlark_files()}


def definition_files(workspace: Workspace) -> list[str]:
    """Whatever Bazel may read as Starlark, BUILD files for other repositories included."""
    paths = workspace.all_files()
    return [x for x in paths if is_bzl_file(x) or is_build_template(x) or _has_fixed_name(x)]


def file_references(workspace: Workspace, paths: Iterable[str]) -> list[Edge]:
    """Those of the settings and of these Starlark files."""
    found, known = [*setting_references(workspace)], _of_files(workspace)
    for path in paths:
        if path not in known:
            known[path] = list(starlark_references(workspace, path))
        found += known[path]
    return found


@_per_workspace
def _of_files(workspace: Workspace) -> dict[str, list[Edge]]:
    return {}


def flag_aspect_tools(workspace: Workspace) -> list[Edge]:
    """The tools of the aspects that .bazelrc applies. No rule's definition need have them."""
    modules = (x.target for x in setting_references(workspace) if x.attribute.endswith("aspects"))
    paths = {path for module in modules for path in starlark_files.loaded_files(workspace, module)}
    edges = (edge for path in sorted(paths) for edge in starlark_references(workspace, path))
    return [edge for edge in edges if edge.kind is EdgeKind.ASPECT and edge.attribute[0] == "_"]


def files_naming(workspace: Workspace, is_wanted: Callable[[str], bool]) -> list[str]:
    """At least the Starlark files that have a reference to a wanted label or pattern.

    BUILD files are left out: they have none but their loads, which evaluating them proves.
    """
    named = _named_in_files(workspace)
    return [path for path, labels in named.items() if labels is None or any(map(is_wanted, labels))]


@_per_workspace
def _named_in_files(workspace: Workspace) -> dict[str, set[str] | None]:
    """The words of each that may be labels; None for a file that may compute any."""

    def named_in(path: str) -> set[str] | None:
        if is_bzl_file(path) and starlark_files.may_define(workspace.read_text(path) or ""):
            return None
        home = workspace.package_at(path)
        words = scan(workspace, [path], re.compile(r"//|:[\w.]|\.bzl|@").search)
        return {word.label or f"{home}:{word.text}" for word in words}

    paths = (*workspace.starlark_files(), *sorted(unevaluated_build_files(workspace)))
    return {path: named_in(path) for path in paths if posixpath.basename(path) not in BUILD_FILES}


def resolves(workspace: Workspace, edge: Edge) -> bool:
    """Whether a reference is seen to name something, if the workspace could hold that."""
    label = edge.target
    if edge.kind is EdgeKind.PATH:
        return exists(workspace.files, label)
    if not workspace.may_edit(label) or edge.kind is EdgeKind.REFERENCE:
        return True
    if name_of(label) == TREE:
        return bool(workspace.package_ids(package_of(label)))
    if is_pattern(label) or name_of(label) == PACKAGE:
        return workspace.has_package(package_of(label))
    path = workspace.own_path(label)
    if path and exists(workspace.files, path) and label in workspace.labels_at(path):
        return True
    target = workspace.target(label)
    return target is not None and not isinstance(target, SourceFile | UnseenTarget)
