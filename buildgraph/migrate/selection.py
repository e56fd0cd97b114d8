"""The targets that `where` and `--scope` give.

A pattern that names nothing is the user's mistake. A fault that the query meets in the workspace
is not: it was there before, so it is passed over, with a note.

The name of a macro's call that declares no target of that name stands for the call's rules.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic, UsageError
from buildgraph.loading.labels import is_within
from buildgraph.query.answer import Flags, evaluate
from buildgraph.query.graph import Graph
from buildgraph.query.lookup import Lookup
from buildgraph.query.parser import parse
from buildgraph.query.patterns import Expander, Pattern, parse_pattern
from buildgraph.query.syntax import patterns_in

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Selection(NamedTuple):
    labels: set[str]
    passed_over: list[Diagnostic]
    by_call: set[str]
    """The rules that a pattern gives only by the name of their macro's call."""


class _CallExpander(Expander):
    def __init__(self, lookup: Lookup, *, as_used: bool = False) -> None:
        super().__init__(lookup, as_used=as_used)
        self._made: set[str] = set()
        self._named: list[Iterable[str]] = []

    def labels(self, pattern: Pattern) -> Iterable[str]:
        package = None if pattern.is_wildcard else self._lookup.package(pattern.package)
        if package and f"{package.id}:{pattern.name}" not in package.targets:
            made = [x.label for x in package.rules.values() if x.macro_name == pattern.name]
            self._made.update(made)
            if made:
                return made
        self._named.append(labels := super().labels(pattern))
        return labels

    def by_call(self) -> set[str]:
        return self._made.difference(*self._named) if self._made else set()


def select(workspace: Workspace, text: str, package: str, retired: Sequence[str]) -> Selection:
    """What is `retired` by the migration is gone on a second run, and may be named all the same."""
    expression = parse(text)
    graph = Graph(workspace, Flags(implicit_deps=False, keep_going=True))
    graph.expander = expander = _CallExpander(graph.lookup, as_used=True)
    answer = evaluate(graph, expression, package)
    if not answer.errors:
        return Selection(answer.nodes, [], expander.by_call())
    gone = [parse_pattern(name, workspace) for name in retired]
    ignored = []
    for word in patterns_in(expression):
        pattern = parse_pattern(word, workspace, package)
        lookup = Lookup(workspace, keep_going=True)
        _CallExpander(lookup).labels(pattern)
        # An error with a place is that of a broken package.
        absent = [error for error in lookup.errors if error.span is None]
        if absent and not any(_takes_in(each, pattern) for each in gone):
            raise UsageError(*absent)
        ignored += absent
    faults = [error for error in answer.errors if error not in ignored]
    return Selection(answer.nodes, faults, expander.by_call())


def _takes_in(gone: Pattern, pattern: Pattern) -> bool:
    if pattern.recursive and is_within(gone.package, pattern.package):
        return True
    if pattern.is_wildcard and pattern.package == gone.package:
        return True
    return gone.matches(f"{pattern.package}:{pattern.name}")
