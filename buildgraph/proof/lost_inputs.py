"""A file or a program that a rule gives up, though a command or a script names it by its path."""

from __future__ import annotations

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
    paths = provided(before, {x for rule in delta.rules for x in delta.dropped(rule.label)})
    if not paths:
        return

    def inputs(label: str) -> list[str]:
        rule = known.target(label)
        return [*known.labels(rule), *rule.outputs] if isinstance(rule, Rule) else []

    finder = PathFinder(after, paths.__contains__, paths)
    for rule in delta.region.rules:
        for attribute, text in commands(rule):
            for word in finder.in_command(rule, text):
                old = delta.old_rule(rule.label)
                was_input = old and word.path in provided(before, old.dependencies())
                if was_input and paths[word.path] not in reachable([rule.label], inputs):
                    message = f"{rule.label} has {word.path} in '{attribute}'"
                    yield Diagnostic(f"{message}, and would no longer get it", rule.span)
    for script in scripts_beside(before, paths.values()):
        for edge in finder.in_script(script):
            had, has = (script in scripts_beside(x, [paths[edge.target]]) for x in (before, after))
            if had and not has and any(Users(after).of(after.labels_at(script))):
                message = f"this names {edge.target}, which it would no longer get"
                yield Diagnostic(message, edge.origin and edge.origin.span)
