"""Makes a crowded picture of packages readable, and keeps what depends on what.

Between the packages of a real workspace there are ten arrows to a box. The lightest are taken out
first, and each only if a longer path still leads from its tail to its head.
"""

from __future__ import annotations

from collections.abc import Mapping

Weights = Mapping[tuple[str, str], int]
"""How many dependencies each arrow, from its tail to its head, stands for."""

_FEW_ARROWS = 40
_ARROWS_TO_A_BOX = 1.5
_MOST_BOXES = 2000
"""Beyond this, thinning takes long, and leaves too much all the same."""


def spare_arrows(weights: Weights, boxes: int) -> list[tuple[str, str]]:
    excess = len(weights) - max(_FEW_ARROWS, int(boxes * _ARROWS_TO_A_BOX))
    if excess <= 0 or boxes > _MOST_BOXES:
        return []

    import networkx

    graph: networkx.DiGraph[str] = networkx.DiGraph(list(weights))
    spare: list[tuple[str, str]] = []
    for arrow in sorted(weights, key=weights.__getitem__):
        graph.remove_edge(*arrow)
        if len(spare) < excess and networkx.has_path(graph, *arrow):
            spare.append(arrow)
        else:
            graph.add_edge(*arrow)
    return spare


def arrows_against_the_flow(weights: Weights, boxes: int) -> set[tuple[str, str]]:
    """The lightest of each cycle. With these turned round, users stand left of what they use."""
    if boxes > _MOST_BOXES:
        return set()

    import networkx

    flow: networkx.DiGraph[str] = networkx.DiGraph()
    turned = set()
    for tail, head in sorted(weights, key=weights.__getitem__, reverse=True):
        if tail in flow and head in flow and networkx.has_path(flow, head, tail):
            turned.add((tail, head))
        else:
            flow.add_edge(tail, head)
    return turned
