"""A dependency, direct or not, that a policy of buildgraph.toml forbids."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Note, UsageError
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.options import SETTINGS_FILE
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.settings import read_settings
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

Keys = list[str | int]


def find(region: Region) -> Iterator[Fault | Unchecked]:
    """A chain may start anywhere, so the whole workspace is looked at, whatever the region."""
    try:
        yield from _violations(region.faults)
    except UsageError as error:
        if region.new_edges is None:
            raise
        # A change may well be made while a policy is faulty, or be what mends it.
        yield Unchecked(f"the policies of {SETTINGS_FILE}", str(error))


def _violations(faults: Faults) -> Iterator[Fault]:
    table = read_settings(faults.workspace)
    if not (table.forbid or table.layers):
        return
    from buildgraph.validate.chains import chains, targets_of

    for index, forbid in enumerate(table.forbid):
        keys: Keys = ["check", "forbid", index]
        sources = targets_of(faults, forbid.source, [*keys, "from"])
        goals = targets_of(faults, forbid.to, [*keys, "to"])
        goals.update([x for label in goals for x in faults.workspace.locks.synonyms(label)])
        reason = forbid.reason or f"{forbid.source} may not depend on {forbid.to}"
        for chain in chains(faults, sources, goals, transitive=forbid.transitive):
            yield _fault(faults, FaultKind.FORBIDDEN, chain, reason, keys)
    for index, layers in enumerate(table.layers):
        keys = ["check", "layers", index, "order"]
        answers = [targets_of(faults, query, keys) for query in layers.order]
        by_size = sorted(enumerate(answers), key=lambda pair: -len(pair[1]))
        layer = {label: number for number, labels in by_size for label in labels}
        for upper, name in enumerate(layers.order[:-1]):
            goals = {label for label, number in layer.items() if number == upper}
            below = {label for label, number in layer.items() if number > upper}
            for chain in chains(faults, below, goals, ends=layer.keys()):
                reason = f"{layers.order[layer[chain[0].source]]} lies under {name}"
                if layers.reason:
                    reason += f": {layers.reason}"
                yield _fault(faults, FaultKind.LAYERS, chain, reason, keys)


def _fault(faults: Faults, kind: FaultKind, chain: list[Edge], reason: str, keys: Keys) -> Fault:
    source, attribute = chain[0].source, chain[0].attribute
    message = "forbidden dependency: " + " -> ".join([source, *(edge.target for edge in chain)])
    policy = Note(reason, faults.workspace.settings.span(keys))
    return Fault(
        kind, source, attribute, chain[-1].target, message, notes=(policy,), chain=(*chain,)
    )
