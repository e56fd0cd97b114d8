"""A workspace under pending edits, moves and deletions. Nothing here touches the disk."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import BuildgraphError, file_content, file_text
from buildgraph.edit.intent import Renaming
from buildgraph.edit.proposal import Proposal
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import path_fault
from buildgraph.text.changes import FileChange
from buildgraph.text.edits import Edit, apply_edits

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Round(NamedTuple):
    workspace: Workspace
    """The state that the edits were made in."""
    edits: list[Edit]
    moved: Mapping[str, str]


@dataclass(frozen=True)
class Draft:
    """One state of a migration. Applying a proposal gives the next, and leaves this one usable."""

    original: Workspace
    workspace: Workspace
    contents: Mapping[str, bytes | None] = field(default_factory=dict)
    """The files that were touched; None for one that is gone."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """The original path of each file that was moved."""
    renamings: tuple[Renaming, ...] = ()
    needs: frozenset[str] = frozenset()
    rounds: tuple[Round, ...] = ()

    @classmethod
    def of(cls, workspace: Workspace) -> Draft:
        return cls(workspace, workspace)

    def applied(self, proposal: Proposal, like: Draft | None = None) -> Draft:
        """The draft after a proposal, which is not yet proved: see `proof.comparison`.

        `like` is this draft after a similar proposal, whose packages need not be loaded again.
        """
        if not (proposal.changes_files or proposal.intent.rename):
            return self
        contents: dict[str, bytes | None] = {**self._edited(proposal.edits)}
        arriving = {new: contents.get(old, self._read(old)) for old, new in proposal.moved.items()}
        leaving = {*proposal.deleted, *proposal.moved}
        self._check_destinations([*proposal.moved.values(), *proposal.created], leaving)
        contents |= dict.fromkeys(leaving) | arriving | proposal.created

        sources = {path: source for path, source in self.sources.items() if path not in leaving}
        sources |= {new: self.sources.get(old, old) for old, new in proposal.moved.items()}
        intent = proposal.intent
        needs = set(map(intent.rename, self.needs)) if intent.rename else self.needs
        draft = Draft(
            self.original,
            self._workspace_with(contents, like or self),
            {**self.contents, **contents},
            sources,
            (*self.renamings, intent.rename) if intent.rename else self.renamings,
            frozenset((needs - intent.removed - intent.frees) | intent.needs),
            (*self.rounds, Round(self.workspace, proposal.edits, proposal.moved)),
        )
        for propose in proposal.afterwards:
            draft = draft.applied(Proposal(list(propose(draft.workspace))))
        return draft

    def renamed(self, name: str) -> str:
        """What a label or a package of the original workspace is called now."""
        for rename in self.renamings:
            name = rename(name)
        return name

    def changes(self) -> list[FileChange]:
        """The files that differ from the original workspace, by path."""
        found = []
        for path, after in sorted(self.contents.items()):
            before = self.original.files.read(path)
            source = self.sources.get(path, path)
            moved = source != path and self.original.files.read(source) is not None
            if before != after:
                found.append(FileChange(path, before, after, source if moved else None))
        return found

    def _workspace_with(self, contents: dict[str, bytes | None], like: Draft) -> Workspace:
        wanted = {path: self.workspace.files.read(path) for path in like.contents} | contents
        read = like.workspace.files.read
        return like.workspace.edited({p: data for p, data in wanted.items() if read(p) != data})

    def _read(self, path: str) -> bytes:
        content = self.workspace.files.read(path)
        if content is None:
            raise BuildgraphError(f"{path}: no such file")
        return content

    def _edited(self, edits: Iterable[Edit]) -> dict[str, bytes]:
        by_path = defaultdict(list)
        for edit in edits:
            by_path[edit.span.path].append(edit)
        for path in by_path:
            _check_inside(path)
        return {
            path: file_content(apply_edits(file_text(old), its_edits), replacing=old)
            for path, its_edits in by_path.items()
            for old in [self._read(path)]
        }

    def _check_destinations(self, paths: Iterable[str], leaving: set[str]) -> None:
        taken = set()
        for path in paths:
            _check_inside(path)
            if path in taken:
                raise BuildgraphError(f"{path}: two files would get this name")
            if path not in leaving and is_file(self.workspace.files, path):
                raise BuildgraphError(f"{path}: this file exists already")
            taken.add(path)


def _check_inside(path: str) -> None:
    # A colon can be part of a path, though not of a label.
    if path_fault(path.replace(":", "_")):
        raise BuildgraphError(f"{path}: cannot be changed, as it is not inside the workspace")
