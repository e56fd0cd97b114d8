"""The references that stand in the way of deleting some files and targets, each at its line."""

from __future__ import annotations

import posixpath
from collections.abc import Container, Iterator, Set
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span
from buildgraph.graph.references.broken import broken_packages
from buildgraph.graph.references.files import file_references, files_naming
from buildgraph.graph.references.paths import PathFinder, scripts_beside
from buildgraph.graph.references.patterns import is_pattern
from buildgraph.graph.references.registered import expanded, registrable
from buildgraph.graph.references.text import clue_for, scan
from buildgraph.loading.files import is_bzl_file, scan_text
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def dependent(workspace: Workspace, edge: Edge) -> Diagnostic:
    """For a reference that a package makes."""
    span = workspace.package(package_of(edge.source)).span_of(edge.source)
    message = f"{edge.source} has {edge.target} in '{edge.attribute}'"
    return Diagnostic(message, edge.origin.span if edge.origin else span)


def outside_packages(
    workspace: Workspace, labels: Set[str], paths: Set[str]
) -> Iterator[Diagnostic]:
    """The files that name these labels or paths. Those at the paths go too, and do not count."""
    for path in sorted(_loaders(workspace, paths) - paths):
        try:
            workspace.syntax(path)
        except BuildgraphError as error:
            yield Diagnostic(f"this file may load it, and is broken: {error}", Span(path, 0, 0))
    for edge in references_outside(workspace, labels, paths):
        is_named = edge.target in (paths if edge.kind is EdgeKind.PATH else labels)
        if edge.kind is EdgeKind.REGISTERED and is_pattern(edge.target):
            for label in labels & {
                *expanded([edge.target], registrable(workspace, edge.attribute))
            }:
                yield Diagnostic(f"this registers {label}", edge.origin and edge.origin.span)
        elif is_named and edge.certainty >= Certainty.LIKELY and edge.source not in paths:
            verb = "loads" if edge.kind is EdgeKind.LOAD else "names"
            yield Diagnostic(f"this {verb} {edge.target}", edge.origin and edge.origin.span)


def references_outside(workspace: Workspace, labels: Set[str], paths: Set[str]) -> list[Edge]:
    """At least the references to these labels and paths that belong to no package."""
    files = {*files_naming(workspace, labels.__contains__), *_loaders(workspace, paths)} - paths
    edges = file_references(workspace, sorted(files))
    finder = PathFinder(workspace, paths.__contains__, paths)
    clue = clue_for(map(posixpath.basename, paths))
    for script in scripts_beside(workspace, labels) if paths else ():
        edges += finder.in_script(script) if clue(scan_text(workspace.files, script)) else ()
    return edges


def _loaders(workspace: Workspace, paths: Set[str]) -> set[str]:
    names = [posixpath.basename(path) for path in paths if is_bzl_file(path)]
    words = scan(workspace, workspace.starlark_files(), clue_for(names)) if names else ()
    return {word.span.path for word in words}


def in_broken_packages(
    workspace: Workspace, labels: Set[str], gone: Container[str] = ()
) -> Iterator[Diagnostic]:
    """`gone` holds the packages that go too."""
    for broken in (each for each in broken_packages(workspace) if each.id not in gone):
        for label in filter(broken.may_use, sorted(labels)):
            error = broken.package.errors[0]
            message = f"{broken.id} may use {label}, and does not load: {error.message}"
            yield error._replace(message=message)
