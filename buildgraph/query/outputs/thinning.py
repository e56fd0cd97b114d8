"""Finds the layering of a picture of groups, and makes a crowded one readable without changing it.

Arrows join the *flow* heaviest first, and one that would close a cycle is a back edge. So is the
lighter of two that join the same boxes. Between the packages of a real workspace there are ten
arrows to a box. The lightest are taken out first, each only if a longer path of the flow still
leads from its tail to its head. Back edges stay, and so do the arrows that they oppose.
"""

from __future__ import annotations

from collections.abc import Mapping, Set
from graphlib import CycleError, TopologicalSorter

Pair = tuple[str, str]
Weights = Mapping[Pair, int]
"""How many dependencies each arrow, from its tail to its head, stands for."""

_FEW_ARROWS = 40
_ARROWS_TO_A_BOX = 1.5
_MOST_BOXES = 2000
"""Beyond this, the search for paths takes long, and leaves too much all the same."""


def back_edges(weights: Weights, boxes: int) -> set[Pair]:
    """Without these, users stand left of what they use."""
    net = {(a, b): weight - weights.get((b, a), 0) for (a, b), weight in weights.items()}
    back = {arrow for arrow in weights if net[arrow] < 0}
    if boxes > _MOST_BOXES or not _has_cycle(weights.keys() - back):
        return back

    import networkx

    flow: networkx.DiGraph[str] = networkx.DiGraph()
    for tail, head in sorted(weights.keys() - back, key=lambda arrow: (-net[arrow], arrow)):
        if tail in flow and head in flow and networkx.has_path(flow, head, tail):
            back.add((tail, head))
        else:
            flow.add_edge(tail, head)
    return back


def _has_cycle(arrows: Set[Pair]) -> bool:
    """Most small pictures have none, and networkx is slow to import."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for arrow in arrows:
        sorter.add(*arrow)
    try:
        sorter.prepare()
    except CycleError:
        return True
    return False


def spare_arrows(weights: Weights, back: Set[Pair], boxes: int) -> set[Pair]:
    excess = len(weights) - max(_FEW_ARROWS, int(boxes * _ARROWS_TO_A_BOX))
    if excess <= 0 or boxes > _MOST_BOXES:
        return set()

    import networkx

    arrows = [arrow for arrow in weights if arrow not in back]
    flow: networkx.DiGraph[str] = networkx.DiGraph(arrows)
    spare: set[Pair] = set()
    for arrow in sorted(arrows, key=weights.__getitem__):
        flow.remove_edge(*arrow)
        if len(spare) < excess and arrow[::-1] not in weights and networkx.has_path(flow, *arrow):
            spare.add(arrow)
        else:
            flow.add_edge(*arrow)
    return spare


def users_first(boxes: list[str], weights: Weights, back: Set[Pair]) -> list[str]:
    """Mermaid and the tree take the first box of a cycle for its top."""
    if not back or len(boxes) > _MOST_BOXES:
        return boxes

    import networkx

    flow: networkx.DiGraph[str] = networkx.DiGraph([x for x in weights if x not in back])
    flow.add_nodes_from(boxes)
    return list(networkx.lexicographical_topological_sort(flow))
