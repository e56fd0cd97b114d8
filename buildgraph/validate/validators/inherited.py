"""An old fault of another target, which a rule takes on with a new dependency.

Old faults block nothing where they are. But a rule that built without them fails once it depends
on them. That is a fault if it happens in every configuration, and is named if only in some.
"""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.diagnostics import Note
from buildgraph.loading.model.edges import Edge
from buildgraph.validate.below import Below
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.region import Region
from buildgraph.validate.unchecked import Unchecked


def find(region: Region) -> Iterator[Fault | Unchecked]:
    if (delta := region.delta) is None:
        return
    gained = [edge for edge in region.new_edges or () if delta.old_rule(edge.source)]
    now = Below(region.faults, {edge.target for edge in gained})
    faults, doubts = now.faults(), list(now.doubts())
    if not (faults or doubts):
        return
    reaching = now.users([*(x.source for x in faults), *(label for label, _ in doubts)])
    gained = [edge for edge in gained if edge.target in reaching]
    was = Below(delta.before, {delta.old_name(edge.source) for edge in gained})
    failed = was.failing(was.faults()) if faults else set()
    gained = [edge for edge in gained if delta.old_name(edge.source) not in failed]

    def newcomers(label: str) -> list[Edge]:
        has, had = now.users([label]), was.users([delta.model(label)])
        return [x for x in gained if x.target in has and delta.old_name(x.source) not in had]

    for fault in faults:
        failing, new = now.failing([fault]), newcomers(fault.source)
        # A decided `select()` leaves only configurations that had the dependency.
        edges = (x for x in gained if x.target in failing and not x.condition)
        if edge := next((x for x in edges if x in new or not delta.loses_key(x.source)), None):
            message = f"{edge.source} would depend on {edge.target}, which does not build"
            cause = region.faults.likely.target(fault.source)
            note = Note(fault.message, cause and cause.span)
            yield Fault.of(FaultKind.LOSS, edge, message, note)
        elif new:
            yield Unchecked(fault.source, "a new dependency, with a fault in some configurations")
    yield from (doubt for label, doubt in doubts if newcomers(label))
