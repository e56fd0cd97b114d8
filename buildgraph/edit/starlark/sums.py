"""Sums of lists and `select()`s: their terms, and taking terms out."""

from __future__ import annotations

from collections.abc import Iterator, Set
from itertools import pairwise
from typing import TypeGuard

from buildgraph.diagnostics import Span
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node
from buildgraph.text.edits import Edit


def is_sum(node: Node) -> TypeGuard[syntax.Operation]:
    """Whether it joins lists with `+`, or dicts with `|`."""
    return isinstance(node, syntax.Operation) and set(node.operators) in ({"+"}, {"|"})


def terms(node: Node) -> list[Node]:
    """The terms of a sum, through parentheses. Anything else is its own only term."""
    if isinstance(node, syntax.Parenthesized) and not isinstance(node.inner, syntax.Tuple):
        return terms(node.inner)
    return [term for each in node.operands for term in terms(each)] if is_sum(node) else [node]


def last_aligned(text: str, node: Node) -> Node | None:
    """The last term that starts a line. Up to it, buildifier lines a sum up under its first."""
    pairs = reversed(list(pairwise(node.operands if is_sum(node) else [])))
    return next((right for left, right in pairs if "\n" in text[left.end : right.start]), None)


def binds_loosely(node: Node, operator: str = "+") -> bool:
    """Whether it needs parentheses to be an operand of `+` or `|`."""
    if isinstance(node, syntax.Operation):
        return not {*node.operators} <= {operator, "+", "*", "%"}
    return isinstance(node, syntax.Conditional | syntax.Lambda | syntax.Unary)


def removal_edits(path: str, text: str, node: Node, removed: Set[int]) -> Iterator[Edit]:
    """Remove operands by number, each with one operator. A comment between two of them stays."""
    assert is_sum(node)
    operands = node.operands
    first = next((n for n in range(len(operands)) if n not in removed), len(operands))
    empty = "{}" if node.operators[0] == "|" else "[]"
    if first == len(operands):
        yield Edit(Span(path, node.start, node.end), empty)
        return
    for number in sorted(removed):
        operand = operands[number]
        start = operands[number - 1].end if number > first else operand.start
        end = operand.end if number > first else operands[number + 1].start
        if "#" in text[start : operand.start] + text[operand.end : end]:
            yield Edit(Span(path, operand.start, operand.end), empty)
        else:
            yield Edit.delete(Span(path, start, end))
