"""What one target should become, and the ways of writing that which are worth a try."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.intent import Expected
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.tree import key_of
from buildgraph.starlark.syntax import Node

T = TypeVar("T")


@dataclass(frozen=True)
class Change:
    """One change to a file. Targets that share a place ask for equal changes, which count once."""

    span: Span
    """The call, or the expression that a value comes from: it tells which targets are reached."""
    what: Hashable
    make: Callable[[Editor], None] = field(compare=False)
    new_keyword: str = ""
    """The argument that it adds to the call, which no other change can add too."""


Way: TypeAlias = Sequence[Change]


@dataclass(eq=False)
class Goal:
    subject: str
    """A label, or a package's id; empty for code that no target reaches."""
    expected: Mapping[str, Expected]
    """By attribute."""
    ways: Sequence[Way]
    """The best first."""
    failure: Diagnostic
    """What to say if none of them has the wanted effect."""
    needs: Set[str] = frozenset()
    """The labels of other repositories that it brings in: see `Intent.needs`."""
    optional: bool = False
    """Whether a failure is only mentioned, and stops nothing."""


def replacing(path: str, node: Node, code: str) -> Change:
    return Change(span_of(path, node), ("replace", code), lambda editor: editor.replace(node, code))


def removing(path: str, node: Node, anchor: Node | None = None) -> Change:
    what = ("remove", key_of(node))
    return Change(span_of(path, anchor or node), what, lambda editor: editor.remove(node))


def span_of(path: str, node: Node) -> Span:
    return Span(path, node.start, node.end)


def combined(needs: Iterable[Sequence[Sequence[T]]]) -> list[Sequence[T]]:
    """Ways that meet several needs: the first way of each, then the second of each, and so on.

    A need with fewer ways keeps its last; one with none leaves no way at all.
    """
    choices = list(needs)
    count = max(map(len, choices), default=0) if all(choices) else 0
    return [[c for ways in choices for c in ways[min(n, len(ways) - 1)]] for n in range(count)]
