"""The functions that go from targets to what is beside them: in an attribute, or a package."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from buildgraph.loading.labels import PRIVATE, PUBLIC, package_of
from buildgraph.loading.model.attributes import OUTPUT_TYPES, labels_in, plain_values
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.model.targets import Package, Rule
from buildgraph.query.graph import Graph
from buildgraph.query.suites import tests_in
from buildgraph.query.values import stored_name, type_of
from buildgraph.query.walks import forward

if TYPE_CHECKING:
    from buildgraph.query.evaluator import QueryEvaluator


def labels(query: QueryEvaluator, name: str, nodes: set[str]) -> set[str]:
    graph = query.graph
    graph.load(nodes)
    rules = {node: rule for node in nodes if isinstance(rule := graph.target(node), Rule)}
    named = {node: _in_attribute(graph, node, rule, name) for node, rule in rules.items()}
    graph.load(each for found in named.values() for each in found)
    find = graph.lookup.find
    return {each for node in named for each in named[node] if find(graph.label(each), rules[node])}


def _in_attribute(graph: Graph, node: str, rule: Rule, name: str) -> Iterable[str]:
    if name == "$config_dependencies":
        keys = [edge.target for edge in rule.edges() if edge.kind is EdgeKind.SELECT_KEY]
        return list(graph.nodes(keys))
    stored = stored_name(rule, name)
    if stored is None or (stored == "visibility" and stored not in rule.attrs):
        return []
    if (kind := type_of(rule, stored)) in OUTPUT_TYPES:
        parts = plain_values(rule.value(stored))
        return list(graph.nodes([label for part in parts for label in labels_in(part, kind)]))
    found = [link.node for link in graph.links(node) if link.attribute == stored]
    return [each for each in found if each not in (PUBLIC, PRIVATE)]


def tests(query: QueryEvaluator, nodes: set[str]) -> set[str]:
    return set(tests_in(query.graph, nodes))


def siblings(query: QueryEvaluator, nodes: set[str]) -> set[str]:
    graph = query.graph
    return set(graph.nodes([label for each in _packages(graph, nodes) for label in each.targets]))


def same_pkg_direct_rdeps(query: QueryEvaluator, nodes: set[str]) -> set[str]:
    graph = query.graph
    candidates = siblings(query, nodes)
    query.explore(candidates, 1, candidates)

    def home(node: str) -> str:
        return package_of(graph.label(node))

    return {
        node
        for node in candidates
        if any(each in nodes and home(each) == home(node) for each in graph.named(node))
    }


def loadfiles(query: QueryEvaluator, nodes: set[str]) -> set[str]:
    graph = query.graph
    files = {label for package in _packages(graph, nodes) for label in package.loads}
    graph.lookup.load(map(package_of, files))
    for label in files:
        graph.lookup.add_starlark_file(label)
    return set(graph.nodes(files))


def buildfiles(query: QueryEvaluator, nodes: set[str]) -> set[str]:
    graph = query.graph
    loaded = loadfiles(query, nodes)
    return loaded | _build_files(graph, _packages(graph, nodes | loaded))


def rbuildfiles(query: QueryEvaluator, *paths: str) -> set[str]:
    """The BUILD files in the universe that are among the paths, or that load one of them."""
    graph, workspace = query.graph, query.graph.workspace
    wanted = {path.removeprefix("./") for path in paths}
    packages = [
        package
        for package in workspace.packages(
            workspace.packages_reading(sorted(wanted), main_only=True)
        )
        if package.build_file in wanted
        or wanted.intersection(map(workspace.path_of, package.loads))
    ]
    if graph.flags.universe_scope:
        closure = forward(graph, query.universe())
        inside = {package_of(graph.label(node)) for node in closure}
        packages = [package for package in packages if package.id in inside]
    else:
        query.universe()  # A package that does not load may be one of them.
    return _build_files(graph, packages)


def _packages(graph: Graph, nodes: set[str]) -> list[Package]:
    graph.load(nodes)
    package_ids = {package_of(graph.label(node)) for node in nodes}
    return list(filter(None, map(graph.lookup.package, package_ids)))


def _build_files(graph: Graph, packages: Iterable[Package]) -> set[str]:
    on_disk = (each for each in packages if each.build_file and graph.lookup.is_on_disk(each.id))
    return set(graph.nodes([package.build_file_label for package in on_disk]))
