"""Which names of a file are its globals, loads and built-ins, and which are local."""

from __future__ import annotations

from collections import defaultdict

from buildgraph.edit.starlark.loads import loads_of
from buildgraph.edit.starlark.tree import Tree
from buildgraph.starlark import syntax
from buildgraph.starlark.resolver import bindings, comprehension_names, names_in
from buildgraph.starlark.syntax import Node


def global_uses(root: Node) -> dict[str, list[syntax.Name]]:
    """The places that read each name which is not local there, in the order of the text."""
    uses: dict[str, list[syntax.Name]] = defaultdict(list)
    pending: list[tuple[Node, frozenset[str]]] = [(root, frozenset())]
    while pending:
        node, local = pending.pop()
        if type(node) is syntax.Name:
            if node.name not in local:
                uses[node.name].append(node)
        elif type(node) is not syntax.String:
            outside, inside = _parts(node)
            inner = local | own if (own := _own_names(node)) else local
            pending += [(part, local) for part in outside] + [(part, inner) for part in inside]
    return {name: sorted(places) for name, places in uses.items()}


def global_names(file: syntax.File) -> set[str]:
    """What the file assigns, defines or loads at its top level."""
    return {name.name for name in bindings(file.body)}


def local_names(tree: Tree, node: Node) -> set[str]:
    """The parameters and variables that hide globals at a node."""
    return {name for scope in tree.ancestors(node) for name in _own_names(scope)}


def unused_loads(file: syntax.File) -> list[syntax.LoadedName]:
    uses = global_uses(file)
    return [name for load in loads_of(file) for name in load.names if name.local not in uses]


def _own_names(node: Node) -> set[str]:
    if isinstance(node, syntax.Comprehension):
        return set(comprehension_names(node))
    if isinstance(node, syntax.Def):
        return {p.name for p in node.parameters} | {name.name for name in bindings(node.body)}
    return {p.name for p in node.parameters} if isinstance(node, syntax.Lambda) else set()


def _parts(node: Node) -> tuple[list[Node], list[Node]]:
    """The children that are evaluated outside a node's own scope, and those inside it."""
    if isinstance(node, syntax.Def):
        return [*node.parameters], [*node.body]
    if isinstance(node, syntax.Lambda):
        return [*node.parameters], [node.body]
    if isinstance(node, syntax.Comprehension):
        return [node.clauses[0][-1]], [node.body, *node.clauses[1:]]
    if isinstance(node, syntax.Assignment) and not node.operator and any(names_in(node.target)):
        return [node.value], []
    return syntax.children(node), []
