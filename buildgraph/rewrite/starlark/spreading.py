"""When brackets that grow get a line for each entry.

In a BUILD file, buildifier leaves brackets on one line only while they hold one entry. So those
that grow past that are spread, unless their line shows that the file does not keep to this rule.
"""

from __future__ import annotations

from buildgraph.rewrite.starlark.sequences import Sequence
from buildgraph.rewrite.starlark.text import line_end, line_start, starts_line
from buildgraph.rewrite.starlark.tree import Tree
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node


def should_spread(sequence: Sequence, tree: Tree) -> bool:
    node, count = sequence.node, len(sequence.entries)
    if isinstance(node, syntax.Load | syntax.Parenthesized) or count > 1 or sequence.size() < 2:
        return False
    if any("\n" in sequence.gap(number) for number in range(count + 1)):
        return False
    return is_tidy(sequence.path, sequence.text, tree, node)


def is_tidy(path: str, text: str, tree: Tree, node: Node) -> bool:
    """Whether a node is in a BUILD file, on a line that buildifier would not break up."""
    if path.endswith(".bzl"):
        return False
    start, end = line_start(text, node.start), line_end(text, node.start)
    chain = [*tree.ancestors(node), node]
    holder = next((n for n in reversed(chain) if starts_line(text, n.start)), chain[0])
    on_line = (n for n in syntax.walk(holder) if start <= n.start and n.end <= end)
    return not any(map(_is_crowded, on_line))


def _is_crowded(node: Node) -> bool:
    if isinstance(node, syntax.Call):
        return len(node.arguments) > 1 and any(argument.keyword for argument in node.arguments)
    return isinstance(node, syntax.List | syntax.Dict) and len(syntax.children(node)) > 1
