"""When brackets that grow get a line for each entry.

In a BUILD file, buildifier leaves brackets on one line only while they hold one entry. So those
that grow past that are spread, unless their line shows that the file does not keep to this rule.
"""

from __future__ import annotations

from buildgraph.edit.starlark.sequences import Sequence
from buildgraph.edit.starlark.tree import Tree
from buildgraph.loading.files import is_bzl_file
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node
from buildgraph.text.lines import line_end, line_start, starts_line


def should_spread(sequence: Sequence, tree: Tree) -> bool:
    node, count = sequence.node, len(sequence.entries)
    if isinstance(node, syntax.Load | syntax.Parenthesized) or count > 1 or sequence.size() < 2:
        return False
    if any("\n" in sequence.gap(number) for number in range(count + 1)):
        return False
    return is_tidy(sequence.path, sequence.text, tree, node)


def is_tidy(path: str, text: str, tree: Tree, node: Node) -> bool:
    """Whether a node is in a BUILD file, on a line that buildifier would not break up."""
    if is_bzl_file(path):
        return False
    start, end = line_start(text, node.start), line_end(text, node.start)
    nodes = syntax.walk(line_holder(text, tree, node))
    return not any(_is_crowded(each) for each in nodes if start <= each.start and each.end <= end)


def line_holder(text: str, tree: Tree, node: Node) -> Node:
    """The node itself, or the smallest one around it, that starts a line."""
    chain = [*tree.ancestors(node), node]
    return next((each for each in reversed(chain) if starts_line(text, each.start)), chain[0])


def _is_crowded(node: Node) -> bool:
    if isinstance(node, syntax.Call):
        return len(node.arguments) > 1 and any(argument.keyword for argument in node.arguments)
    return isinstance(node, syntax.List | syntax.Dict) and len(syntax.children(node)) > 1
