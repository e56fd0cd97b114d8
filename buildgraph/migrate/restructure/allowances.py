"""The ways in which the graph may differ after a move, beyond names and visibility."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import some_of
from buildgraph.edit.labels.occurrences import Occurrence
from buildgraph.edit.labels.values import (
    LABEL_TYPES,
    attribute_type,
    canonical_value,
    mapped_value,
)
from buildgraph.graph.diff import existing, same_value
from buildgraph.loading.bazel.builder import IMPLICIT_TESTS
from buildgraph.loading.labels import folder_of, name_of, package_of
from buildgraph.loading.model.attributes import OUTPUT_TYPES, Value, plain_values
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.restructure.moves import Moves
from buildgraph.migrate.restructure.stages import Stages

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def allow_derived_text(stages: Stages) -> None:
    """A macro may put the name of its target, package or dependency into a command or a define."""
    moves, intent = stages.moves, stages.proposal.intent
    ids = stages.now.differing(stages.before) if stages.now is not stages.before else []
    new_rules = {name: rule for p in existing(stages.now, ids) for name, rule in p.rules.items()}
    changed = []
    for package in existing(stages.before, ids):
        for old in package.rules.values():
            if (new := new_rules.get(moves(old.label))) is None:
                continue
            for attribute in _differing_text(stages, old, new):
                was, now = old.attrs[attribute], new.attrs[attribute]
                if (new.label, attribute) not in intent.values and _is_derived(
                    moves, old, was, now
                ):
                    intent.expect(new.label, attribute, now)
                    changed.append(f"'{attribute}' of {new.label}")
    if changed:
        stages.proposal.notes.append(f"made from a name, so changed too: {some_of(changed)}")


def _is_derived(moves: Moves, rule: Rule, was: Value, now: Value) -> bool:
    """Whether two values differ only in the names of the rule or of what it depends on."""
    labels = [rule.label, moves.cause(rule.label)]
    for label in {edge.target for edge in rule.edges()}:
        # A text that spells a label in full may be a literal, which must not change.
        if package_of(label) not in repr(was):
            labels.append(label)
    moved = [name for label in labels if moves(label) != label for name in (label, moves(label))]
    names = [part(label) for label in moved for part in (folder_of, name_of)]
    return _without(was, names) == _without(now, names)


def _differing_text(stages: Stages, old: Rule, new: Rule) -> Iterator[str]:
    for name, value in old.attrs.items():
        is_text = attribute_type(old, name) not in LABEL_TYPES | OUTPUT_TYPES
        if is_text and new.attrs.get(name, value) != value:
            now = canonical_value(stages.now, new, name, new.attrs[name])
            if not same_value(_renamed(stages, stages.before, old, name), now):
                yield name


def _renamed(stages: Stages, workspace: Workspace, rule: Rule, attribute: str) -> Value:
    def rename(found: Occurrence) -> list[str]:
        return [found.label and stages.moves(found.label)]

    return mapped_value(workspace, rule, attribute, rule.value(attribute), rename)


def _without(value: Value, names: list[str]) -> str:
    """Its letters and digits but for the names, which a macro may write as `A_B` or `a.b`."""
    text = _letters(repr(list(plain_values(value))))
    for name in sorted(map(_letters, names), key=len, reverse=True):
        text = text.replace(name, "")
    return text


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def allow_implicit_suites(stages: Stages) -> None:
    """A `test_suite` that names no tests has those of its package, whichever they are now."""
    moves = stages.moves
    homes = {package_of(label) for pair in moves.targets.items() for label in pair}
    for package in existing(stages.before, sorted(homes)):
        for old in package.rules.values():
            new = stages.now.target(moves(old.label))
            if IMPLICIT_TESTS in old.attrs and isinstance(new, Rule):
                had, has = set(map(moves, old.attrs[IMPLICIT_TESTS])), new.attrs[IMPLICIT_TESTS]
                if had != set(has) and had.symmetric_difference(has) <= {*moves.targets.values()}:
                    stages.proposal.intent.expect(new.label, IMPLICIT_TESTS, has)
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
