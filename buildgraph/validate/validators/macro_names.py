"""A target that a symbolic macro names as it may not. It loads, but cannot be built or used."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.model.targets import MACRO_PACKAGE, NAMING_RULE
from buildgraph.validate.fault import Fault, FaultKind

if TYPE_CHECKING:
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Fault]:
    faults = region.faults
    for rule in region.rules:
        if MACRO_PACKAGE in rule.defaults and (macro := faults.misnamed_by(rule.label)):
            message = f"{rule.label} is declared by the symbolic macro '{macro}': {NAMING_RULE}"
            yield Fault(FaultKind.MISNAMED, rule.label, "name", "", message)
    for rule, edge in region.suspects.edges:
        if macro := faults.misnamed_by(edge.target):
            message = f"{rule.label} names {edge.target}, of the symbolic macro '{macro}'"
            yield Fault.of(FaultKind.MISNAMED, edge, f"{message}: {NAMING_RULE}")
