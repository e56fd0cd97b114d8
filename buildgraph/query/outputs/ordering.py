"""The order in which targets are written."""

from __future__ import annotations

from buildgraph.query.answer import Answer, Edges
from buildgraph.query.outputs.format import Format
from buildgraph.query.syntax import Call


def ordered(answer: Answer, form: Format) -> list[str]:
    """By label; on a path, or under --order_output=deps or full, users come first."""
    root = answer.expression.root
    is_path = isinstance(root, Call) and root.function.text == "somepath"
    if form.order_output in ("deps", "full") or (is_path and form.order_output == "auto"):
        return dependents_first(answer.explored_edges())
    nodes, rules = answer.nodes, answer.graph.expander.every_rule
    # Picking from the rules, which are in order, is several times quicker than sorting.
    picked = list(filter(nodes.__contains__, rules)) if len(nodes) * 8 > len(rules) else []
    return picked if len(picked) == len(nodes) else answer.in_order(nodes)


def dependents_first(edges: Edges) -> list[str]:
    """Bazel's full order: the reverse of the order in which a depth-first search leaves them."""
    import networkx

    return list(networkx.dfs_postorder_nodes(networkx.DiGraph(edges)))[::-1]
