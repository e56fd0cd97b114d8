"""Two states of a workspace, and how the later came from the earlier."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace
    from buildgraph.text.changes import Held


@dataclass(frozen=True)
class ChangedWorkspace:
    original: Workspace
    workspace: Workspace
    contents: Mapping[str, Held] = field(default_factory=dict)
    """The files that were touched; None for one that is gone. One that only moved is unread."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """The original path of each file that was moved."""
    renamings: tuple[Callable[[str], str], ...] = ()
    needs: frozenset[str] = frozenset()
    inheritances: frozenset[tuple[str, str]] = frozenset()
    """Each rule that has taken over files, with the rule that had them, by their present names."""

    @cached_property
    def renamed(self) -> Callable[[str], str]:
        """What a label or a package of the original workspace is called now."""
        renamings = self.renamings  # Holding `self` would make a cycle of references.

        @cache
        def renamed(name: str) -> str:
            for rename in renamings:
                name = rename(name)
            return name

        return renamed
