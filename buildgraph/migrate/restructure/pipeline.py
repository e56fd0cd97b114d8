"""Runs the stages of a restructuring, and gives them as one proposal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError
from buildgraph.edit.attributes.lists import ListChange, change_lists
from buildgraph.edit.intent import Intent
from buildgraph.edit.labels.relabel import relabel
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.references.commands import follow_paths
from buildgraph.edit.references.follow import follow_references
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.restructure.aliases import follow_records, leave_aliases
from buildgraph.migrate.restructure.carrying import place_declarations
from buildgraph.migrate.restructure.copies import write_copies
from buildgraph.migrate.restructure.exports import follow_exports
from buildgraph.migrate.restructure.glob_folders import follow_folders
from buildgraph.migrate.restructure.globs import allow_emptied_globs, follow_globs
from buildgraph.migrate.restructure.grants import Grants
from buildgraph.migrate.restructure.implicit import keep_implicit_values
from buildgraph.migrate.restructure.imports import MovedImports
from buildgraph.migrate.restructure.joining import join_packages
from buildgraph.migrate.restructure.load_grants import grant_loads
from buildgraph.migrate.restructure.load_order import sort_loads
from buildgraph.migrate.restructure.local_repositories import follow_ignores
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.new_packages import create_packages
from buildgraph.migrate.restructure.old_imports import finding_ahead
from buildgraph.migrate.restructure.repositories import RepositoryRenamer
from buildgraph.migrate.restructure.reshaping import (
    drop_empty_selects,
    drop_idle_selects,
    edit_lists,
    expect_lists,
)
from buildgraph.migrate.restructure.respelling import Respelling
from buildgraph.migrate.restructure.restructuring import Restructuring
from buildgraph.migrate.restructure.rewiring import drop_idle, replace, rewire
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.migrate.restructure.withdrawals import withdraw_grants
from buildgraph.proof.comparison import unintended

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def restructure(change: Restructuring) -> Stages:
    """Raises `Refused` for a part of the change that cannot be made."""
    with finding_ahead(change.editors.workspace, change.moves) as old_imports:
        stages = _relabelled(change) if change.moves else _placed(change, Proposal(), Proposal())
        rewired = [*rewire(stages, change.rewired), *replace(stages, change.replaced)]
        imports = MovedImports(stages, ahead=old_imports())
    importers = imports.respell()
    gains = list(dict.fromkeys(imports.lacking_dependencies()))
    added = [ListChange(x, _libraries_attribute(stages, x), add=[new]) for x, new in gains]
    if lists := [*change.dependencies, *added]:
        stages.adopt(change_lists(stages.now, lists))
        stages.proposal.notes += (
            f"added to {x.attribute} of {x.subject}: {x.add[0]}" for x in added
        )
    if change.on_trial:
        drop_idle(stages, change.on_trial)
        drop_idle_selects(stages)
    if change.moves or change.removed or change.deleted:
        follow_records(stages)
    change.start_proof(stages.draft)
    Grants(stages).grant(change.aliases, [*gains, *change.gains, *rewired])
    if change.moves or change.replaced:
        withdraw_grants(stages)
    if change.moves:
        extent = (
            f"files moved: {len(change.moves.files):,}, labels changed: {stages.proposal.count:,}"
        )
        stages.proposal.notes.insert(0, f"{extent}, files with changed imports: {importers:,}")
    return stages


def _libraries_attribute(stages: Stages, label: str) -> str:
    """A program that is not compiled may take its libraries as `data`."""
    rule = stages.now.target(label)
    kind = rule.rule_class if isinstance(rule, Rule) else None
    return "data" if kind and not kind.opaque and "deps" not in kind.attributes else "deps"


def _relabelled(change: Restructuring) -> Stages:
    """The stages up to the first that needs every label to be right."""
    workspace, moves = change.editors.workspace, change.moves
    respelling = Respelling(workspace, moves, change.selects)
    renamer = RepositoryRenamer(change.editors, moves.repositories)
    respelling.renamed = renamer.rename()
    renamer.respell_expansions(respelling)
    respelling.handled |= renamer.handled | change.handled
    intent = Intent(rename=moves, files=moves.files)
    references = follow_references(workspace, intent, respelling)
    references.add(follow_paths(workspace, intent))
    references.intent = intent
    if references.refusals:
        cause = moves.cause(respelling.refused[0]) if respelling.refused else ""
        raise Refused.of(cause, references.refusals)
    respelling.all_or_none = not change.aliases
    tried: list[Stages] = []

    def complete(labels: Proposal) -> tuple[Workspace, Intent]:
        tried[:] = [_placed(change, labels, references)]
        return tried[0].now, tried[0].proposal.intent

    labels, is_as_intended = relabel(workspace, respelling, complete)
    if labels.refusals and not change.aliases:
        raise Refused.of(moves.cause(next(iter(respelling.refused), "")), labels.refusals)
    stages = tried[0] if is_as_intended else _placed(change, labels, references)
    stages.proposal.count = labels.count + references.count
    stages.proposal.refusals[:0] = labels.refusals
    if not is_as_intended and (wrong := unintended(workspace, stages.now, stages.proposal.intent)):
        raise BuildgraphError(*map(stages.at_start, wrong))
    return stages


def _placed(change: Restructuring, labels: Proposal, references: Proposal) -> Stages:
    """`labels` has the edits of label attributes, and `references` those of all else."""
    moves = change.moves
    removed = {label for each in change.removed for label in each.labels}
    for package in {package_of(label) for label in removed}:
        is_gone = change.editors.workspace.build_file(package) in change.deleted
        removed.update([package] if is_gone else ())
    first = Proposal(
        [*labels.edits, *change.editors.edits(), *follow_ignores(change.editors.workspace, moves)],
        deleted=change.deleted,
        moved=moves.files,
        intent=Intent(removed=removed, rename=moves if moves else None, files=moves.files),
    )
    first.intent.heirs, first.intent.added = change.heirs, set(change.added)
    first.created |= change.created
    first.edits += references.edits
    first.unchecked += references.unchecked
    first.intent.texts = references.intent.texts
    first.intent.values = {(moves(s), name): v for (s, name), v in labels.intent.values.items()}
    create_packages(change, first)
    stages = Stages(change.editors.workspace, moves, first)
    stages.reshaped = {each.label: each for each in change.reshaped}
    for tidy in labels.afterwards:
        stages.apply(tidy(stages.now))
    write_copies(stages, late=False)
    place_declarations(stages, change)
    join_packages(stages)
    edit_lists(stages)
    if moves:
        sort_loads(stages)
    grant_loads(stages)
    follow_exports(stages)
    follow_folders(stages)
    follow_globs(stages, change.adjust_globs)
    write_copies(stages, late=True)
    expect_lists(stages)
    allow_emptied_globs(stages)
    drop_empty_selects(stages)
    leave_aliases(stages, change.aliases)
    if moves:
        for edit_commands in references.afterwards:
            stages.apply(edit_commands(stages.now))
    if moves or change.heirs:
        keep_implicit_values(stages)
    return stages
