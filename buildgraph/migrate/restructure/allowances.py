"""The ways in which the graph may differ after a move, beyond names and visibility."""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.edit.labels.occurrences import Occurrence
from buildgraph.edit.labels.values import (
    mapped_value,
)
from buildgraph.graph.diff import existing, same_value
from buildgraph.loading.bazel.builder import IMPLICIT_TESTS
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import Value
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.restructure.stages import Stages

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def _renamed(stages: Stages, workspace: Workspace, rule: Rule, attribute: str) -> Value:
    def rename(found: Occurrence) -> list[str]:
        return [found.label and stages.moves(found.label)]

    return mapped_value(workspace, rule, attribute, rule.value(attribute), rename)


def note_implicit_suites(stages: Stages) -> None:
    """A `test_suite` that names no tests has those of its package, whichever they are now."""
    moves = stages.moves
    homes = {package_of(label) for pair in moves.targets.items() for label in pair}
    for package in existing(stages.before, sorted(homes)):
        for old in package.rules.values():
            new = stages.now.target(moves(old.label))
            if IMPLICIT_TESTS in old.attrs and isinstance(new, Rule):
                had, has = set(map(moves, old.attrs[IMPLICIT_TESTS])), new.attrs[IMPLICIT_TESTS]
                if had != set(has) and had.symmetric_difference(has) <= {*moves.targets.values()}:
                    tests = ", ".join(sorted(had.symmetric_difference(has)))
                    stages.proposal.notes.append(f"{new.label} loses or gains: {tests}")


def allow_uses_of_aliases(stages: Stages, aliases: list[str]) -> None:
    """A user that is outside the scope, or that cannot be edited, stays with the alias."""
    before, moves = stages.before, stages.moves
    for package in before.packages(before.packages_using(aliases)) if aliases else ():
        for old in package.rules.values():
            new = stages.now.target(moves(old.label))
            if isinstance(new, Rule) and any(edge.target in aliases for edge in new.edges()):
                for name in old.attrs.keys() & new.attrs.keys():
                    was, now = (
                        _renamed(stages, before, old, name),
                        _renamed(stages, stages.now, new, name),
                    )
                    if same_value(was, now, ordered=False) and not same_value(
                        was, new.attrs[name], ordered=False
                    ):
                        stages.proposal.intent.expect(new.label, name, new.attrs[name])
