"""A `genquery` whose `scope` stops reaching a target that its expression names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.graph.references.patterns import is_pattern
from buildgraph.graph.references.settings import string_references
from buildgraph.graph.walk import reachable
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import plain_strings
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

_in_regex = re.compile(r"\b(?:attr\s*\([^,]*,|(?:filter|kind)\s*\()[^,]*$").search


def find(region: Region) -> Iterator[Fault | Unchecked]:
    if (delta := region.delta) is None:
        return
    workspace = delta.after.workspace
    for package in workspace.packages(workspace.packages_with("genquery rule")):
        for rule in (x for x in package.rules.values() if x.kind == "genquery rule"):
            outside, is_sure = _outside(delta.after, rule)
            if outside and (old := delta.old_rule(rule.label)):
                outside -= set(map(delta.renamed, _outside(delta.before, old)[0]))
            for label in sorted(outside):
                if is_sure and rule.value("strict"):
                    message = f"{rule.label} queries {label}, which its 'scope' would not reach"
                    yield Fault.at(FaultKind.LOSS, message, rule.span)
                else:
                    yield Unchecked(rule.label, f"its scope may not reach {label}")


def _outside(faults: Faults, rule: Rule) -> tuple[set[str], bool]:
    """With whether that is sure: what is not on disk may lead to other repositories."""
    workspace, known = faults.workspace, faults.likely
    edges = string_references(workspace, workspace.package(package_of(rule.label)))
    own = (e for x, e in edges if e.source == rule.label and not _in_regex(x.string[: x.start]))
    named = {edge.target for edge in own if not is_pattern(edge.target)}
    scope = reachable(
        plain_strings(rule.attrs.get("scope")),
        lambda label: [edge.target for edge in known.edges_from(label)],
    )
    is_opaque = any(isinstance(x, Rule) and x.rule_class.opaque for x in map(known.target, scope))
    return named - scope, not is_opaque and all(map(workspace.may_edit, named - scope))
