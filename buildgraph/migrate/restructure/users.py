"""Everything that still needs some files and targets, each at its line."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Set
from contextlib import suppress
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.starlark.literals import strings_in
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import LabelError, name_of, package_of
from buildgraph.loading.model.attributes import plain_values
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.repositories.root import REPOSITORY_FILES
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.origins import origin_of
from buildgraph.starlark.syntax import Load
from buildgraph.validate.faults import group_references

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def edges_to(workspace: Workspace, labels: Set[str]) -> Iterator[Edge]:
    """The edges of every kind that name these labels, with their origins."""
    for package in workspace.packages(workspace.packages_using(labels)):
        if any(edge.target in labels for rule in package.rules.values() for edge in rule.edges()):
            for rule in workspace.traced(package.id).rules.values():
                yield from (edge for edge in rule.edges() if edge.target in labels)


def dependent(workspace: Workspace, edge: Edge) -> Diagnostic:
    rule = workspace.package(package_of(edge.source)).rules[edge.source]
    message = f"{edge.source} has {edge.target} in '{edge.attribute}'"
    return Diagnostic(message, edge.origin.span if edge.origin else rule.span)


def other_users(workspace: Workspace, labels: Set[str]) -> Iterator[Diagnostic]:
    """Lists of package groups that are no rule's, and packages that are too broken to tell."""
    for package in workspace.packages(workspace.packages_using(labels)):
        if any(_named(value) & labels for *_, value in group_references(package)):
            for source, attribute, value in group_references(workspace.traced(package.id)):
                for label in sorted(_named(value) & labels) if source not in labels else ():
                    origin = origin_of(next(each for each in _named(value) if each == label))
                    span = origin.span if origin else Span(package.build_file, 0, 0)
                    yield Diagnostic(f"{source} has {label} in '{attribute}'", span)
    for package in workspace.broken():
        text = workspace.read_text(package.build_file) or ""
        for label in sorted(labels):
            is_near = package.id == package_of(label) or package_of(label) in text
            if is_near and name_of(label) in text:
                error = package.errors[0]
                message = f"{package.id} may use {label}, and does not load: {error.message}"
                yield error._replace(message=message)


def _named(value: object) -> set[str]:
    return {label for labels in plain_values(value) for label in labels or ()}


def loaders(workspace: Workspace, labels: Set[str], exempt: Set[str]) -> Iterator[Diagnostic]:
    """The `load` statements of these .bzl files."""
    names = {posixpath.basename(name_of(label)) for label in labels if is_bzl_file(label)}
    for path in workspace.starlark_files() if names else ():
        text = workspace.read_text(path) or ""
        if path in exempt or not any(name in text for name in names):
            continue
        package = package_of(workspace.label_at(path) or "//")
        try:
            for load in workspace.syntax(path).body:
                if isinstance(load, Load):
                    label = workspace.parse_label(load.module.value, package)
                    if label in labels:
                        span = Span(path, load.module.start, load.module.end)
                        yield Diagnostic(f"this loads {label}", span)
        except (StarlarkError, LabelError) as error:
            yield Diagnostic(f"this file may load it, and is broken: {error}", Span(path, 0, 0))


def repository_users(workspace: Workspace, labels: Set[str]) -> Iterator[Diagnostic]:
    """WORKSPACE and MODULE.bazel name toolchains, patches and BUILD files, which is no edge."""
    for path in REPOSITORY_FILES:
        text = workspace.read_text(path) or ""
        if not any(name_of(label) in text for label in labels):
            continue
        for string, value in strings_in(workspace.syntax(path)):
            with suppress(LabelError):
                label = workspace.parse_label(value) if ":" in value or "//" in value else ""
                if label in labels:
                    yield Diagnostic(f"this names {label}", Span(path, string.start, string.end))
