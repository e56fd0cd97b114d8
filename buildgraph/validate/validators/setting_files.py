"""A reference outside the packages that names nothing, or the wrong kind of rule.

A label that WORKSPACE, MODULE.bazel or .bazelrc registers or gives to a flag is a certain fault.
Any other label, pattern or path that is not seen to name something is a likely one, there or in
the region's Starlark files. So is a hidden tool of an aspect that only .bazelrc applies.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Span
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.loading.repositories.root import REPOSITORY_FILES
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.validators.missing import of_reference

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

_WANTED = {
    "extra_execution_platforms": "platform",
    "extra_toolchains": "toolchain",
    "host_platform": "platform",
    "platforms": "platform",
    "register_execution_platforms": "platform",
    "register_toolchains": "toolchain",
}


def find(region: Region) -> Iterator[Fault]:
    faults, files = region.faults, region.starlark_files
    if files is None and not (region.has_setting_files and _may_have_labels(faults)):
        return
    from buildgraph.graph.references.files import file_references, flag_aspect_tools, resolves
    from buildgraph.graph.references.patterns import shown

    workspace, earlier = faults.workspace, (region.delta.before if region.delta else faults)
    is_sound = files is None and _is_surely_sound(faults)
    for edge in () if is_sound else file_references(workspace, files or ()):
        found = list(_of_edge(faults, edge))
        if not found and files is not None and not resolves(workspace, edge):
            message = f"this names {shown(edge.target)}, which would be gone"
            # A path that was never there may be that of a file which a build makes.
            if edge.kind is not EdgeKind.PATH or resolves(earlier.workspace, edge):
                found = [Fault.of(FaultKind.MISSING_TARGET, edge, message).likely()]
        # A section for a --config may be one that nobody uses.
        yield from (_at(edge, x).likely(":" in (edge.condition or "")) for x in found)
    for edge in flag_aspect_tools(workspace) if faults.known.at_least < Certainty.CERTAIN else ():
        if not faults.visibility.allows(edge.target, package_of(edge.definition)):
            message = f"{edge.target} would not be visible to this aspect"
            yield _at(edge, Fault.of(FaultKind.VISIBILITY, edge, message).likely())


def _at(edge: Edge, fault: Fault) -> Fault:
    return fault._replace(span=edge.origin.span if edge.origin else Span(edge.source, 0, 0))


def _may_have_labels(faults: Faults) -> bool:
    from buildgraph.graph.references.text import search

    registering = search(faults.workspace, REPOSITORY_FILES, r"register_|include\(")
    return bool(faults.workspace.read_text(".bazelrc")) or any(registering)


def _is_surely_sound(faults: Faults) -> bool:
    """Only a fault needs its place, and that takes evaluating the files again, with origins."""
    from buildgraph.graph.references.flags import flag_references
    from buildgraph.graph.references.repositories import registrations

    workspace = faults.workspace
    try:
        edges = [*registrations(workspace), *flag_references(workspace)]
    except BuildgraphError:
        return False
    return not (workspace.local_folders or any(x for e in edges for x in _of_edge(faults, e)))


def _of_edge(faults: Faults, edge: Edge) -> Iterator[Fault]:
    from buildgraph.graph.references.patterns import PACKAGE, is_pattern

    is_label = edge.kind in (EdgeKind.REGISTERED, EdgeKind.FLAG) and not is_pattern(edge.target)
    if not is_label or name_of(edge.target) == PACKAGE:
        return
    wanted = _WANTED.get(edge.attribute)
    if wanted or not faults.exists(edge.target):  # A flag may name a file that is not exported.
        yield from of_reference(faults, edge)
    for actual in faults.actuals(edge.target) if wanted else ():
        # A rule in Starlark can be neither, but a stand-in's rule may really be a macro.
        is_real = isinstance(actual, Rule) and faults.known.is_on_disk(
            actual.rule_class.definition or "//"
        )
        if is_real and actual.kind != f"{wanted} rule":
            message = f"'{edge.attribute}' needs a {wanted}, but {actual.label} is a {actual.kind}"
            yield Fault.of(FaultKind.WRONG_KIND, edge, message)
