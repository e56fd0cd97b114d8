"""Says which tests a move takes out of a suite that lists none, or brings into it."""

from __future__ import annotations

from buildgraph.graph.diff import existing
from buildgraph.loading.bazel.builder import IMPLICIT_TESTS
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.restructure.stages import Stages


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
