"""A file or a program that a rule gives up, though a command or a script names it by its path."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic
from buildgraph.edit.references.new_paths import provided
from buildgraph.graph.references.paths import PathFinder, commands, scripts_beside
from buildgraph.graph.users import Users
from buildgraph.graph.walk import reachable
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.proof.delta import Delta


def lost_inputs(delta: Delta) -> Iterator[Diagnostic]:
    """Their places are those of the changed workspace."""
    before, after, known = delta.draft.original, delta.draft.workspace, delta.after.likely
    losers = defaultdict(list)
    for rule in delta.rules:
        for label in delta.dropped(rule.label):
            losers[label].append(rule)
    paths = provided(before, losers)
    if not paths:
        return

    def inputs(label: str) -> list[str]:
        rule = known.target(label)
        return [*known.labels(rule), *rule.outputs] if isinstance(rule, Rule) else []

    finder = PathFinder(after, paths.__contains__, paths)
    for rule in {rule.label: rule for rules in losers.values() for rule in rules}.values():
        for attribute, text in commands(rule):
            for word in finder.in_command(rule, text):
                was_input = word.path in provided(before, delta.dropped(rule.label))
                if was_input and paths[word.path] not in reachable([rule.label], inputs):
                    message = f"{rule.label} has {word.path} in '{attribute}'"
                    yield Diagnostic(f"{message}, and would no longer get it", rule.span)
    for script in scripts_beside(before, paths.values()):
        for edge in finder.in_script(script):
            had, has = (script in scripts_beside(x, [paths[edge.target]]) for x in (before, after))
            if had and not has and any(Users(after).of(after.labels_at(script))):
                message = f"this names {edge.target}, which it would no longer get"
                yield Diagnostic(message, edge.origin and edge.origin.span)
