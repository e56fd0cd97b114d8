"""What a step asks of the pipeline, worked out from the old graph."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.edit.attributes.lists import ListChange
from buildgraph.edit.draft import Draft
from buildgraph.edit.labels.values import mapped_value
from buildgraph.edit.starlark.editors import Editors
from buildgraph.migrate.restructure.declarations import Declaration
from buildgraph.migrate.restructure.moves import Moves

if TYPE_CHECKING:
    from buildgraph.loading.model.attributes import Value
    from buildgraph.loading.model.targets import Rule


class Reshaped(NamedTuple):
    """A rule that gets other lists. Under another label than its model's, it is a new copy."""

    label: str
    model: Rule
    values: dict[str, Value]
    """Under the new names."""


class Rewired(NamedTuple):
    """What one attribute of a user of a split library gets."""

    user: str
    attribute: str
    old: str
    """The label that gives way; empty if the new ones are only added."""
    new: tuple[str, ...]


@dataclass
class Restructuring:
    editors: Editors
    """Those of the old workspace, with the edits that rename targets where they stand."""
    handled: set[Span] = field(default_factory=set)
    """The expressions that are so edited. What is computed from them follows by itself."""
    moves: Moves = field(default_factory=Moves)
    carried: dict[Declaration, str] = field(default_factory=dict)
    """The package to which each goes."""
    removed: list[Declaration] = field(default_factory=list)
    deleted: set[str] = field(default_factory=set)
    """The paths of files."""
    created: dict[str, bytes] = field(default_factory=dict)
    added: set[str] = field(default_factory=set)
    """The targets and packages that `editors` and `created` declare."""
    dependencies: list[ListChange] = field(default_factory=list)
    """What rules gain or lose besides, under the new names."""
    aliases: list[str] = field(default_factory=list)
    """The old labels that stay as aliases."""
    selects: Callable[[str], bool] | None = None
    """Whether a user must follow the move, or may stay with an alias."""
    adjust_globs: bool = False
    reshaped: list[Reshaped] = field(default_factory=list)
    heirs: dict[str, list[str]] = field(default_factory=dict)
    """See `Intent.heirs`."""
    rewired: list[Rewired] = field(default_factory=list)
    replaced: dict[str, list[str]] = field(default_factory=dict)
    """For a target that is removed, what all its users get instead."""
    on_trial: list[tuple[str, str]] = field(default_factory=list)
    """Each rule, with a dependency that goes if its language finds it idle once the rule stands."""
    gains: list[tuple[str, str]] = field(default_factory=list)
    """Each rule, with a label that is new to it and that it must be allowed to see."""
    start_proof: Callable[[Draft], None] = lambda draft: None
    """See `Context.start_proof`."""

    def moved(self, rule: Rule, attribute: str, value: Value) -> Value:
        """A value of an old rule, under the new names."""
        workspace, moves = self.editors.workspace, self.moves
        return mapped_value(
            workspace, rule, attribute, value, lambda x: [x.label and moves(x.label)]
        )
