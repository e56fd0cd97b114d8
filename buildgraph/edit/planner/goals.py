"""What one target should become, and the ways of writing that which are worth a try."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import TypeAlias, TypeVar

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.intent import Expected
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.tree import key_of
from buildgraph.starlark.syntax import Node

T = TypeVar("T")


class Rank(IntEnum):
    """Of the changes that claim one place, only the highest is made."""

    GUESS = auto()
    KEEP = auto()
    REMOVE = auto()
    WRITE = auto()


@dataclass(frozen=True)
class Change:
    """One change to a file. Targets that share a place ask for equal changes, which count once."""

    span: Span
    """The call, or the expression that a value comes from: it tells which targets are reached."""
    what: Hashable
    make: Callable[[Editor], None] = field(compare=False)
    claim: Hashable = None
    """What no other change can have too: an expression, or a keyword of a call."""
    rank: Rank = field(default=Rank.WRITE, compare=False)


Way: TypeAlias = Sequence[Change]


@dataclass(eq=False)
class Choice:
    """One part of a goal, such as one entry of a list, which any of its ways may bring about."""

    ways: Sequence[Way]
    """The best first. An empty one leaves it to the edits that are made for others."""
    failure: Diagnostic | None = None
    attribute: str = ""
    gives: Set[str] = frozenset()
    """Strings that the attribute has once this part is done, which tells it from the others."""
    further: Callable[[], Iterable[Way]] | None = None
    """Ways that take tracing, to be asked for only when the others have run out."""


@dataclass(eq=False)
class Goal:
    subject: str
    """A label, or a package's id; empty for an edit that no target is known to need."""
    expected: Mapping[str, Expected | None]
    """By attribute. None stands for what the intent's renaming makes of the old value."""
    choices: Sequence[Choice]
    failure: Diagnostic
    """What to say if no way has the wanted effect."""
    later: Callable[[], Sequence[Choice]] | None = None
    """Choices that take tracing, to be asked for only if the edits of others do not suffice."""
    optional: bool = False
    """Whether a failure is only mentioned, and stops nothing."""
    if_refused: Mapping[str, Expected] = field(default_factory=dict)
    """What the attributes are to be after a failure, if a renaming would say otherwise."""
    needs: Set[str] = frozenset()
    """The labels of other repositories that it brings in: see `Intent.needs`."""
    replaces: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What stands for each label afterwards, an added one included. Their companions follow."""
    macro_calls: Hashable = ()
    """The calls within macros that declare the subject. Goals that share them tend to end alike."""


def refused(subject: str, reason: Diagnostic) -> Goal:
    return Goal(subject, {}, [Choice([])], reason)


def attempted(ways: Sequence[Way], failure: Diagnostic) -> Goal:
    """For code that no target is known to reach: it is edited if that alters nothing else."""
    return Goal("", {}, [Choice(ways)], failure, optional=True)


def replacing(path: str, node: Node, code: str) -> Change:
    span = span_of(path, node)
    return Change(span, ("replace", code), lambda editor: editor.replace(node, code), span)


def removing(path: str, node: Node, anchor: Node | None = None) -> Change:
    span, what = span_of(path, anchor or node), ("remove", key_of(node))
    claim = span if anchor is None or anchor.start >= node.start else None
    return Change(span, what, lambda editor: editor.remove(node), claim, Rank.REMOVE)


def span_of(path: str, node: Node) -> Span:
    return Span(path, node.start, node.end)


def combined(parts: Iterable[Sequence[Sequence[T]]]) -> list[Sequence[T]]:
    """Ways that do several things: the first way of each, then the second of each, and so on.

    A part with fewer ways keeps its last; one with none leaves no way at all.
    """
    choices = list(parts)
    count = max(map(len, choices), default=0) if all(choices) else 0
    return [[c for ways in choices for c in ways[min(n, len(ways) - 1)]] for n in range(count)]
