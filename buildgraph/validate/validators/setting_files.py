"""A label in WORKSPACE, MODULE.bazel or .bazelrc that names nothing, or the wrong kind of rule.

This holds for any state, whatever changed it. After a renaming or a deletion, `proof.references`
asks more: what any reference outside a package found before, it must be seen to find afterwards.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.labels import name_of
from buildgraph.loading.model.edges import Edge, EdgeKind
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
    if not region.has_setting_files or not _may_have_labels(region.faults):
        return
    from buildgraph.graph.references.files import setting_references
    from buildgraph.graph.references.patterns import PACKAGE, is_pattern

    for edge in setting_references(region.faults.workspace):
        is_label = edge.kind in (EdgeKind.REGISTERED, EdgeKind.FLAG) and not is_pattern(edge.target)
        if is_label and name_of(edge.target) != PACKAGE:
            for fault in _of_edge(region.faults, edge):
                # A section for a --config may be one that nobody uses.
                fault = fault.likely(":" in (edge.condition or ""))
                yield fault._replace(span=edge.origin.span if edge.origin else None)


def _may_have_labels(faults: Faults) -> bool:
    """Finding them takes evaluating the files again, with origins."""
    read = faults.workspace.read_text
    texts = (read(path) or "" for path in REPOSITORY_FILES)
    return bool(read(".bazelrc")) or any("register_" in t or "include(" in t for t in texts)


def _of_edge(faults: Faults, edge: Edge) -> Iterator[Fault]:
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
