"""Who uses a forwarder: by a label, a `load` or an import."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.graph.forwarders import Forwarder
from buildgraph.graph.references.files import files_naming
from buildgraph.graph.references.starlark_files import loads
from buildgraph.graph.users import Users
from buildgraph.languages.index import Index, ResolvedImport, Stems
from buildgraph.languages.rule_files import execution_path
from buildgraph.loading.files import is_bzl_file, is_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Edge
from buildgraph.starlark.origins import origin_of

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class ForwarderUse(NamedTuple):
    forwarder: Forwarder
    user: str
    """As the record has it."""
    path: str
    place: Edge | Span


def is_forwarding_file(workspace: Workspace, forwarder: Forwarder) -> bool:
    return is_file(workspace.files, workspace.own_path(forwarder.old))


def is_made_along(workspace: Workspace, user: str, label: str) -> bool:
    """Whether one call declares both, as a macro does a library and its helpers."""
    package = workspace.package(package_of(user))
    return label in package.rules and package.span_of(user) == package.span_of(label)


def imports_of(
    workspace: Workspace, files: Collection[str], among: Collection[str] | None = None
) -> Iterator[ResolvedImport]:
    """The imports that mean one of these files. `among` has the importers' paths on disk."""
    index = Index(workspace, stems := Stems())
    stems.add_files(index, files)
    uses = index.uses_anywhere(stems, among=among) if stems else ()
    return (use for use in uses if use.found.file in files)


def forwarder_uses(
    workspace: Workspace, forwarders: Iterable[Forwarder], among: Collection[str] | None = None
) -> Iterator[ForwarderUse]:
    """With `among`, only those files are read for loads and imports."""
    table = {each.old: each for each in forwarders}
    files = {label for label, each in table.items() if is_forwarding_file(workspace, each)}
    for edge in Users(workspace).of(table.keys() - files):
        if not is_made_along(workspace, edge.source, edge.target):
            path = workspace.build_file(package_of(edge.source)) or ""
            yield ForwarderUse(table[edge.target], edge.source, path, edge)
    modules = set(filter(is_bzl_file, files))
    for path in _loading(workspace, modules) if modules else ():
        for edge in loads(workspace, path) if among is None or path in among else ():
            if edge.target in modules and (origin := origin_of(edge.target)):
                yield ForwarderUse(table[edge.target], path, path, origin.span)
    sources = {execution_path(label): table[label] for label in files - modules}
    imports = {x.wanted.span: x.found.file for x in imports_of(workspace, sources, among)}
    for span, file in imports.items():
        yield ForwarderUse(sources[file], span.path, span.path, span)


def _loading(workspace: Workspace, modules: set[str]) -> list[str]:
    """At least the files that load one of these."""
    packages = workspace.packages_reading([workspace.own_path(each) for each in modules])
    paths = filter(None, map(workspace.build_file, packages))
    return sorted({*paths, *files_naming(workspace, modules.__contains__)})
