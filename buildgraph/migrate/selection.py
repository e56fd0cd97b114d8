"""The targets that `where` and `--scope` give.

A pattern that names nothing is the user's mistake. A fault that the query meets in the workspace
is not: it was there before, so it is passed over, with a note.
"""

from __future__ import annotations

from collections.abc import Sequence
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


def select(workspace: Workspace, text: str, package: str, retired: Sequence[str]) -> Selection:
    """What is `retired` by the migration is gone on a second run, and may be named all the same."""
    expression = parse(text)
    graph = Graph(workspace, Flags(implicit_deps=False, keep_going=True))
    answer = evaluate(graph, expression, package)
    if not answer.errors:
        return Selection(answer.nodes, [])
    gone = [parse_pattern(name, workspace) for name in retired]
    ignored = []
    for word in patterns_in(expression):
        pattern = parse_pattern(word, workspace, package)
        lookup = Lookup(workspace, keep_going=True)
        Expander(lookup).labels(pattern)
        # An error with a place is that of a broken package.
        absent = [error for error in lookup.errors if error.span is None]
        if absent and not any(_takes_in(each, pattern) for each in gone):
            raise UsageError(*absent)
        ignored += absent
    return Selection(answer.nodes, [error for error in answer.errors if error not in ignored])


def _takes_in(gone: Pattern, pattern: Pattern) -> bool:
    if pattern.recursive and is_within(gone.package, pattern.package):
        return True
    if pattern.is_wildcard and pattern.package == gone.package:
        return True
    return gone.matches(f"{pattern.package}:{pattern.name}")
