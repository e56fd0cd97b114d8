"""The outputs that have one line for each target or package."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from buildgraph.loading.labels import package_of
from buildgraph.query.answer import Answer
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.ordering import ordered
from buildgraph.text.terminal import one_line


def label(answer: Answer, form: Format) -> Iterable[str]:
    nodes = ordered(answer, form)
    return map(form.spell, nodes) if form.consistent_labels else nodes


def label_kind(answer: Answer, form: Format) -> Iterable[str]:
    graph = answer.graph
    graph.load(answer.nodes.difference(graph.expander.kinds))
    kind = cache(one_line)
    return (f"{kind(graph.kind(node))} {form.spell(node)}" for node in ordered(answer, form))


def location(answer: Answer, form: Format) -> Iterable[str]:
    from buildgraph.query.locations import Locations

    graph = answer.graph
    graph.load(answer.nodes)
    locations = Locations(graph, form.relative_locations)
    for node in ordered(answer, form):
        target = graph.target(node)
        yield one_line(f"{locations.of(target)}: {target.kind} ") + form.spell(node)


def package(answer: Answer, form: Format) -> Iterable[str]:
    packages = {package_of(answer.graph.label(node)) for node in answer.nodes}
    return sorted(form.spell(each).removeprefix("//") for each in packages)
