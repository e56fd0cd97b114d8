"""What a step asks of the pipeline, worked out from the old graph."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from buildgraph.diagnostics import Span
from buildgraph.edit.attributes.lists import ListChange
from buildgraph.edit.starlark.editors import Editors
from buildgraph.migrate.restructure.declarations import Declaration
from buildgraph.migrate.restructure.moves import Moves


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
    dependencies: list[ListChange] = field(default_factory=list)
    """What rules gain or lose besides, under the new names."""
    aliases: list[str] = field(default_factory=list)
    """The old labels that stay as aliases."""
    selects: Callable[[str], bool] | None = None
    """Whether a user must follow the move, or may stay with an alias."""
    adjust_globs: bool = False
