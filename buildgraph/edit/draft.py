"""A workspace under pending edits, moves and deletions. Nothing here touches the disk."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import BuildgraphError, file_content, file_text
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.changed import ChangedWorkspace
from buildgraph.loading.files import OutsideContent, held_at, is_file
from buildgraph.text.changes import FileChange, Held, bytes_of
from buildgraph.text.edits import Edit, apply_edits
from buildgraph.text.encodings import edit_obstacle

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Round(NamedTuple):
    workspace: Workspace
    """The state that the edits were made in."""
    edits: list[Edit]
    moved: Mapping[str, str]


@dataclass(frozen=True)
class Draft(ChangedWorkspace):
    """One state of a migration. Applying a proposal gives the next, and leaves this one usable."""

    rounds: tuple[Round, ...] = ()
    absorbed: frozenset[str] = frozenset()
    """The original paths of files that a move has emptied into others, and so deleted."""

    @classmethod
    def of(cls, workspace: Workspace) -> Draft:
        return cls(workspace, workspace)

    def applied(self, proposal: Proposal, like: Draft | None = None) -> Draft:
        """The draft after a proposal, which is not yet proved: see `proof.comparison`.

        `like` is this draft after a similar proposal, whose packages need not be loaded again.
        """
        if not (proposal.changes_files or proposal.intent.rename):
            return self
        contents: dict[str, Held] = {**self._edited(proposal.edits)}
        arriving = {new: contents.get(old, self._held(old)) for old, new in proposal.moved.items()}
        leaving = {*proposal.deleted, *proposal.moved}
        self._check_destinations([*proposal.moved.values(), *proposal.created], leaving)
        contents |= dict.fromkeys(leaving) | arriving | proposal.created

        sources = {path: source for path, source in self.sources.items() if path not in leaving}
        sources |= {new: self.sources.get(old, old) for old, new in proposal.moved.items()}
        intent = proposal.intent
        needs = set(map(intent.rename, self.needs)) if intent.rename else self.needs
        pairs = {(intent.name(heir), intent.name(donor)) for heir, donor in self.inheritances}
        new_pairs = {(x, intent.name(old)) for old, heirs in intent.heirs.items() for x in heirs}
        pairs |= {(x, first) for x, old in new_pairs for heir, first in pairs if heir == old}
        draft = Draft(
            self.original,
            self._workspace_with(contents, like),
            {**self.contents, **contents},
            sources,
            (*self.renamings, intent.rename) if intent.rename else self.renamings,
            frozenset((needs - intent.removed - intent.frees) | intent.needs),
            frozenset(pairs | new_pairs),
            (*self.rounds, Round(self.workspace, proposal.edits, proposal.moved)),
            self.absorbed.union(self.sources.get(x, x) for x in proposal.deleted if intent.rename),
        )
        for propose in proposal.afterwards:
            draft = draft.applied(Proposal(list(propose(draft.workspace))), like)
        return draft

    def changes(self) -> list[FileChange]:
        """The files that differ from the original workspace, by path."""
        files, found = self.original.files, []
        moved = {
            new: old for new, old in self.sources.items() if new != old and held_at(files, old)
        }
        edited = {
            moved.get(path, path) for path, x in self.contents.items() if isinstance(x, bytes)
        }
        kept = self.absorbed.union(moved.values())
        for path, after in sorted(self.contents.items()):
            before = files.read(path) if path in edited else held_at(files, path)
            discards = before is not None and path not in kept and (after is None or path in moved)
            if before != after:
                found.append(FileChange(path, before, after, moved.get(path), discards))
        return found

    def _workspace_with(self, contents: dict[str, Held], like: Draft | None) -> Workspace:
        base, paths = (like or self).workspace, (*like.contents, *self.contents) if like else ()
        wanted = {path: held_at(self.workspace.files, path) for path in paths} | contents
        changes = {path: x for path, x in wanted.items() if held_at(base.files, path) != x}
        return base if like and not changes else base.edited(changes)

    def _held(self, path: str) -> Held:
        held = held_at(self.workspace.files, path)
        if held is None:
            raise BuildgraphError(f"{path}: no such file")
        return held

    def _edited(self, edits: Iterable[Edit]) -> dict[str, bytes]:
        by_path = defaultdict(list)
        for edit in edits:
            _check_inside(edit.span.path)
            by_path[edit.span.path].append(edit)
        old = {path: bytes_of(self._held(path)) or b"" for path in by_path}
        for path in (path for path, content in old.items() if type(content) is OutsideContent):
            raise BuildgraphError(f"{path}: cannot be changed, as it leads outside the workspace")
        if obstacles := [
            f"{self.sources.get(path, path)}: cannot be edited safely: it {obstacle};"
            " save it as UTF-8 first"
            for path, content in sorted(old.items())
            if (obstacle := edit_obstacle(path, content))
        ]:
            raise BuildgraphError(*obstacles)
        return {
            path: file_content(apply_edits(file_text(content), by_path[path]), replacing=content)
            for path, content in old.items()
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
    if "\0" in path or not {"", ".", ".."}.isdisjoint(path.split("/")):
        raise BuildgraphError(f"{path}: cannot be changed, as it is not inside the workspace")
