"""Bazel's `--output=graph`: DOT, in which targets with the same neighbours share one box."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from buildgraph.query.answer import Answer, Edges
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.graphviz import dot, quoted
from buildgraph.query.outputs.legibility import note_fault
from buildgraph.query.outputs.ordering import dependents_first
from buildgraph.query.outputs.picture import picture_of

_LONGEST_ENDING = len(r"\n...and 9999999 more items")


def graph(answer: Answer, form: Format) -> Iterable[str]:
    if form.group_by == "target":
        return _bazel_dot(answer, form)
    note_fault(answer, form, picture := picture_of(answer, form))
    return dot(picture)


def _bazel_dot(answer: Answer, form: Format) -> Iterator[str]:
    edges = answer.explored_edges()
    groups = _alike(edges) if form.graph_factored else {node: [node] for node in edges}
    first_of = {node: first for first, group in groups.items() for node in group}
    between = {first: answer.in_order({first_of[e] for e in edges[first]}) for first in groups}
    names = {first: _name(group, form) for first, group in groups.items()}
    yield "digraph mygraph {"
    yield "  node [shape=box];"
    for first in dependents_first(between):
        yield f"  {names[first]}"
        conditions: dict[str, set[str]] = {}
        for node in groups[first] if between[first] else ():
            for link in answer.graph.links(node):
                if link.condition and link.node in first_of:
                    conditions.setdefault(first_of[link.node], set()).add(link.condition)
        for successor in between[first]:
            yield f"  {names[first]} -> {names[successor]}"
            if successor in conditions and (limit := form.graph_conditional_edges_limit):
                keys = [form.spell(key) for key in answer.in_order(conditions[successor])]
                shown = [*keys[:limit], "..."] if 0 < limit < len(keys) else keys
                yield f"  [label={quoted(*shown)}];"
    yield "}"


def _alike(edges: Edges) -> dict[str, list[str]]:
    """The nodes that have the same users and the same dependencies, under the first of each."""
    users: dict[str, list[str]] = {node: [] for node in edges}
    for node, successors in edges.items():
        for successor in successors:
            users[successor].append(node)
    groups: dict[tuple[tuple[str, ...], ...], list[str]] = {}
    for node, successors in edges.items():
        groups.setdefault((tuple(users[node]), tuple(successors)), []).append(node)
    return {group[0]: group for group in groups.values()}


def _name(group: list[str], form: Format) -> str:
    lines: list[str] = []
    length = 0
    for node in map(form.spell, group):
        length += len(node) + (2 if lines else 0)
        if (
            lines
            and form.graph_node_limit >= 0
            and length > form.graph_node_limit - _LONGEST_ENDING
        ):
            return quoted(*lines, f"...and {len(group) - len(lines)} more items")
        lines.append(node)
    return quoted(*lines)
