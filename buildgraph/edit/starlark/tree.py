"""Finding one's way in a syntax tree, whose nodes know their children but not their parents."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import TypeAlias

from buildgraph.diagnostics import Span
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node

Key: TypeAlias = tuple[int, int, type]
_start = itemgetter(0)


def key_of(node: Node) -> Key:
    """What tells a node from all others in its file. Nodes hold lists, so cannot be hashed."""
    return node.start, node.end, type(node)


def called_name(node: Node | None) -> str:
    """The last name of what a call calls; empty for any other node."""
    return syntax.last_name(node.function) if isinstance(node, syntax.Call) else ""


def is_call_of(node: Node | None, *names: str) -> bool:
    return called_name(node) in names


def argument(call: syntax.Call, keyword: str) -> syntax.Argument | None:
    return next((each for each in call.arguments if each.keyword == keyword), None)


def string_argument(call: syntax.Call, keyword: str) -> str | None:
    found = argument(call, keyword)
    return found.value.value if found and isinstance(found.value, syntax.String) else None


class Tree:
    """Searches by bisection, so that each of a list's 5,000 entries is found quickly."""

    def __init__(self, file: syntax.File) -> None:
        self.file = file
        self._children: dict[Key, list[Node]] = {}
        self._chains: dict[tuple[int, int], list[Node]] = {}

    def covering(self, place: Span | Node) -> list[Node]:
        """The nodes that cover a place, from the file down to the smallest."""
        key = place.start, place.end
        if key not in self._chains:
            self._chains[key] = self._descended(*key)
        return self._chains[key][:]

    def _descended(self, start: int, end: int) -> list[Node]:
        chain: list[Node] = [self.file]
        while True:
            nodes = self._under(chain[-1])
            index = bisect_right(nodes, start, key=_start) - 1
            if index < 0 or nodes[index].end < end:
                return chain
            chain.append(nodes[index])

    def at(self, span: Span) -> Node:
        """The smallest node that covers a span: for an origin's, its expression."""
        return self.covering(span)[-1]

    def ancestors(self, node: Node) -> list[Node]:
        """From the file down to the node's parent."""
        chain = self.covering(node)
        while len(chain) > 1 and key_of(chain.pop()) != key_of(node):
            continue
        return chain

    def parent(self, node: Node) -> Node:
        return self.ancestors(node)[-1]

    def position(self, node: Node) -> int:
        """Its index among its parent's entries or arguments. A load's module is its first."""
        index = bisect_left(self._under(self.parent(node)), node.start, key=_start)
        return index - 1 if isinstance(node, syntax.Argument) else index

    def _under(self, node: Node) -> Sequence[Node]:
        if isinstance(node, syntax.File):  # Many trees of one file would each copy this.
            return node.body
        key = key_of(node)
        if key not in self._children:
            self._children[key] = syntax.children(node)
        return self._children[key]
