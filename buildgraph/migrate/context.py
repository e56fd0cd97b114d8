"""What a step is shown: the workspace after the steps before it, and the targets it may change."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Package, Rule

if TYPE_CHECKING:
    from buildgraph.edit.draft import Draft
    from buildgraph.loading.workspace import Workspace
    from buildgraph.migrate.step import Step


@dataclass(frozen=True)
class Context:
    workspace: Workspace
    selection: Set[str] | None = None
    """The labels that both `where` and `--scope` give; None if there is neither."""
    later: Sequence[Step] = ()
    """The steps that will run after this one."""
    is_repeat: bool = False
    """Whether an earlier step found nothing to do, as on a second run."""
    by_call: Set[str] = frozenset()
    """The selected rules that `where` names only by their macro's call."""
    start_proof: Callable[[Draft], None] = lambda draft: None
    """A step may show it a draft that lacks only edits of visibility, for the proof to begin."""

    def selects(self, subject: str) -> bool:
        """Whether the step may change a target, or (given its id) the `package()` of a package."""
        if not self.workspace.may_edit(subject):
            return False
        if self.selection is None:
            return package_of(subject) in self._editable or not self.workspace.has_package(
                package_of(subject)
            )
        return subject in (self.selection if ":" in subject else self._selected_packages)

    def package_ids(self) -> list[str]:
        """The editable packages that hold a selected target."""
        if self.selection is None:
            return self.workspace.editable_package_ids()
        return sorted(self._selected_packages)

    def packages(self) -> list[Package]:
        return self.workspace.packages(self.package_ids())

    def rules(self) -> list[Rule]:
        """The selected rules, without origins: ask `workspace.traced` for those that change."""
        return [p.rules[label] for p in self.packages() for label in self.among(p.rules)]

    def among(self, labels: Iterable[str]) -> Iterator[str]:
        """Those that it `selects`. A small selection in a large package is found quickly."""
        near = labels if self.selection is None else filter(self.selection.__contains__, labels)
        return filter(self.selects, near)

    @cached_property
    def _editable(self) -> set[str]:
        return set(self.workspace.editable_package_ids())

    @cached_property
    def _selected_packages(self) -> set[str]:
        return {
            package_of(label) for label in self.selection or () if self.workspace.may_edit(label)
        }
