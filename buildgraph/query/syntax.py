"""The tree of a query, and the functions that it may call."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias

from buildgraph.diagnostics import UsageError


class Word(NamedTuple):
    """A target pattern or a variable; as an argument, also a name, a number or a regex."""

    text: str
    offset: int


class Call(NamedTuple):
    function: Word
    arguments: list[Node]


class Let(NamedTuple):
    name: Word
    value: Node
    body: Node


class Chain(NamedTuple):
    """Operands, each with the `+`, `-` or `^` that joins it to all those before; the first `+`.

    It is flat because scripts join thousands of labels. A `set()` is a chain too.
    """

    operands: list[tuple[str, Node]]


Node: TypeAlias = Word | Call | Let | Chain


class Expression(NamedTuple):
    text: str
    root: Node
    signatures: Mapping[str, Signature]


class Signature(NamedTuple):
    required: tuple[str, ...]
    """Each `targets`, `word`, `regex` or `number`."""
    optional: tuple[str, ...] = ()
    repeats: bool = False
    """Whether the last parameter takes any number of arguments."""

    def kind_at(self, index: int) -> str:
        parameters = self.required + self.optional
        return parameters[min(index, len(parameters) - 1)]


SIGNATURES = {
    "allpaths": Signature(("targets", "targets")),
    "allrdeps": Signature(("targets",), ("number",)),
    "attr": Signature(("word", "regex", "targets")),
    "buildfiles": Signature(("targets",)),
    "deps": Signature(("targets",), ("number",)),
    "executables": Signature(("targets",)),
    "filter": Signature(("regex", "targets")),
    "kind": Signature(("regex", "targets")),
    "labels": Signature(("word", "targets")),
    "loadfiles": Signature(("targets",)),
    "rbuildfiles": Signature(("word",), repeats=True),
    "rdeps": Signature(("targets", "targets"), ("number",)),
    "same_pkg_direct_rdeps": Signature(("targets",)),
    "siblings": Signature(("targets",)),
    "some": Signature(("targets",), ("number",)),
    "somepath": Signature(("targets", "targets")),
    "tests": Signature(("targets",)),
    "visible": Signature(("targets", "targets")),
}


class QuerySyntaxError(UsageError):
    """A query that is wrong whatever the workspace holds."""

    def __init__(self, message: str, text: str, offset: int, length: int = 1) -> None:
        line_start = text.rfind("\n", 0, offset) + 1
        place = f"column {offset - line_start + 1}"
        if "\n" in text.rstrip():
            number = text.count("\n", 0, offset) + 1
            place = f"line {number}, {place}"
        start = max(line_start, offset - 80)
        line = text[start : start + 160].partition("\n")[0]
        shown = "".join(c if c.isprintable() else " " for c in line).rstrip()
        carets = "^" * max(1, min(length, len(shown) - offset + start))
        super().__init__(
            f"query, {place}: {message}\n    {shown}\n    {' ' * (offset - start)}{carets}"
        )


def patterns_in(expression: Expression) -> Iterator[str]:
    pending = [expression.root]
    while pending:
        match node := pending.pop():
            case Word() if not node.text.startswith("$"):
                yield node.text
            case Let():
                pending += node.value, node.body
            case Chain():
                pending += (operand for _, operand in node.operands)
            case Call():
                kind_at = expression.signatures[node.function.text].kind_at
                pending += (e for i, e in enumerate(node.arguments) if kind_at(i) == "targets")
