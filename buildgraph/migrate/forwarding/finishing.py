"""Goes on with a move that has left forwarders: their users follow, and then they go."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic
from buildgraph.edit.draft import Draft
from buildgraph.edit.intent import Intent
from buildgraph.edit.labels.values import subject_name
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.modules import loaded_names, move_names
from buildgraph.graph.diff import Subject
from buildgraph.graph.forwarders import Forwarder, forwarders_in, recording, stands
from buildgraph.languages.index import Index, ResolvedImport
from buildgraph.languages.language import Import, Language
from buildgraph.languages.rule_files import execution_path
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import is_within, package_of, top_of
from buildgraph.migrate.context import Context
from buildgraph.migrate.forwarding.additions import added_code
from buildgraph.migrate.forwarding.uses import (
    forwarder_uses,
    imports_of,
    is_forwarding_file,
    is_made_along,
)
from buildgraph.migrate.restructure.deleting import Deletion
from buildgraph.migrate.restructure.moves import Moves
from buildgraph.migrate.restructure.requests import label_exists
from buildgraph.migrate.restructure.respelling import Respelling
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.migrate.restructure.withdrawals import withdraw_grants
from buildgraph.migrate.swap import Replacement
from buildgraph.proof.comparison import attempt

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def left_by(workspace: Workspace, pairs: Mapping[str, str]) -> list[Forwarder]:
    """The forwarders that these moves have left."""
    found = []
    for old, new in pairs.items():
        top, home = top_of(old), top_of(new) or package_of(new)
        for package in [package_of(old)] if top is None else workspace.package_ids(top):
            own = [x for x in forwarders_in(workspace, package) if x.cause == old]
            own = [each for each in own if stands(workspace, each)]
            if own and (top is not None or label_exists(workspace, new)):
                found += [each for each in own if is_within(package_of(each.new), home)]
    return found


def may_change(context: Context, path: str) -> bool:
    """A source is in scope with any rule that lists it, and any other file with its package."""
    if context.selection is None:
        return True
    index = context.workspace.shared(Index)
    rules = [rule.label for rule in index.owners(index.files.path_at(path))]
    return any(map(context.selects, rules or [context.workspace.package_at(path)]))


def finish(
    proposal: Proposal, forwarders: Sequence[Forwarder], context: Context, keep: bool
) -> None:
    """Adds this to the rest of a step. With `keep` or a scope, the forwarders stay."""
    if refusals := list(added_code(context.workspace, forwarders)):
        proposal.refusals += refusals
        return
    earlier, keep = proposal.conclusion, keep or context.selection is not None
    proposal.count += len({each.cause for each in forwarders})

    def conclude(start: Draft, draft: Draft) -> tuple[Draft, list[Diagnostic]]:
        draft, faults = earlier(start, draft) if earlier else (draft, [])
        finishing = _Finishing(context, forwarders)
        for propose in (*finishing.following, *(() if keep else finishing.removal)):
            if faults or (proposal.refusals and propose in finishing.removal):
                return draft, faults
            made = propose(draft.workspace)
            if made.refusals and draft is not start:
                return draft, made.refusals
            draft, faults = attempt(draft, made)
            proposal.refusals += made.refusals
            proposal.intent.values |= made.intent.values
            proposal.intent.removed |= made.intent.removed
            proposal.deleted |= made.deleted
        if not keep:
            proposal.notes.append(f"forwarders removed: {len(forwarders):,}")
        return draft, faults

    proposal.conclusion = conclude


class _Following(Replacement):
    """Spells labels as the move itself does."""

    def __init__(self, context: Context, table: dict[str, str], moves: Moves) -> None:
        super().__init__(context, {old: [new] for old, new in table.items()})
        self._move = Respelling(context.workspace, moves, None)

    def keeps(self, subject: Subject, label: str) -> str:
        is_along = is_made_along(self._workspace, subject_name(subject), label)
        return "a part of the forwarder" if is_along else super().keeps(subject, label)

    def spell(
        self, workspace: Workspace, label: str, path: str, old: str, reader: str, short: bool
    ) -> str | None:
        return self._move.spell(workspace, label, path, old, reader, short)


class _Finishing:
    def __init__(self, context: Context, forwarders: Sequence[Forwarder]) -> None:
        self._context, self._forwarders = context, forwarders
        self._files = [x for x in forwarders if is_forwarding_file(context.workspace, x)]
        # Each is proved by itself, on the result of the one before.
        self.following = (self._labels, self._loads, self._imports)
        self.removal = (self._unrecorded, self._deletion, self._emptied)

    def _labels(self, workspace: Workspace) -> Proposal:
        targets = [each for each in self._forwarders if each not in self._files]
        moves = Moves(targets={x.old: x.new for x in targets if top_of(x.cause) is None})
        context = Context(workspace, self._context.selection)
        table = {each.old: each.new for each in targets}
        return _Following(context, table, moves).edits() if table else Proposal()

    def _loads(self, workspace: Workspace) -> Proposal:
        editors = Editors(workspace)
        modules = [each for each in self._files if is_bzl_file(each.old)]
        uses = ((use.forwarder, use.path) for use in forwarder_uses(workspace, modules))
        for each, path in dict.fromkeys(uses):
            if may_change(self._context, path):
                names = list(loaded_names(workspace, editors[path], each.old))
                move_names(workspace, editors[path], names, each.new)
        return Proposal(editors.edits())

    def _imports(self, workspace: Workspace) -> Proposal:
        files = {execution_path(each.old): execution_path(each.new) for each in self._files}
        changes: dict[str, dict[tuple[str, str], Import]] = defaultdict(dict)
        languages: dict[str, Language] = {}
        for use in imports_of(workspace, files):
            path = use.wanted.span.path
            if may_change(self._context, path) and (new := _respelt(use, files[use.found.file])):
                changes[path].setdefault(use.wanted[:2], new)
                languages[path] = use.view.language
        proposal = Proposal()
        for path, imports in changes.items():
            one = languages[path].respell(path, workspace.read_text(path) or "", imports)
            proposal.edits += one.edits
            proposal.refusals += one.refusals
        return proposal

    def _unrecorded(self, workspace: Workspace) -> Proposal:
        proposal = Proposal()
        for package in sorted({package_of(each.old) for each in self._forwarders}):
            others = set(forwarders_in(workspace, package)).difference(self._forwarders)
            rest = [each for each in others if stands(workspace, each)]
            path = workspace.build_file(package) or ""
            proposal.edits += recording(path, workspace.read_text(path) or "", rest)
        return proposal

    def _deletion(self, workspace: Workspace) -> Proposal:
        deletion = Deletion(Context(workspace))
        for each in self._forwarders:
            if each in self._files:
                deletion.add_file(workspace.own_path(each.old))
            else:
                deletion.add_target(each.old)
        proposal = deletion.plan(keep_packages=True)
        if not proposal.refusals:
            withdraw_grants(Stages(workspace, Moves(), proposal))
        return proposal

    def _emptied(self, workspace: Workspace) -> Proposal:
        """A tree's old packages were kept for the forwarders alone."""
        packages = {package_of(x.old) for x in self._forwarders if top_of(x.cause) is not None}
        paths = {workspace.build_file(package) or "": package for package in packages}
        paths = {x: y for x, y in paths.items() if x and not workspace.syntax(x).body}
        return Proposal(deleted=set(paths), intent=Intent(removed=set(paths.values())))


def _respelt(use: ResolvedImport, file: str) -> Import | None:
    view, path, wanted, found = use
    spellings = view.language.spellings(view, path, wanted, found, file)
    meaning = view.language.index.meaning
    return next((each for each in spellings if meaning(view, path, each).file == file), None)
