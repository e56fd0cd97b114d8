"""Targets that depend on each other, in some configuration."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.graph.cycles import describe_cycle
from buildgraph.graph.walk import reachable
from buildgraph.validate.fault import Fault, FaultKind

if TYPE_CHECKING:
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Fault]:
    faults, edges = region.faults, region.new_edges
    if edges is None:
        cycles = faults.cycles.starting_in(region.packages, region.within())
    else:
        # Many users share one new dependency, so its closure is far smaller than theirs.
        reached = reachable(
            {edge.target for edge in edges},
            lambda label: [edge.target for edge in faults.known.edges_from(label)],
        )
        cycles = faults.cycles.through(edge for edge in edges if edge.source in reached)
    for cycle in cycles:
        what = "dependency cycle" if edges is None else "this would make a cycle"
        fault = Fault.of(FaultKind.CYCLE, cycle[0], f"{what}: {describe_cycle(cycle)}")
        yield fault._replace(chain=tuple(cycle))
