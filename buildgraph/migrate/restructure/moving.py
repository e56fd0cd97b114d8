"""Plans the `move` step: everything that must move with the names it gives, then the pipeline."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Note
from buildgraph.edit.draft import Draft
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.languages.index import Index
from buildgraph.loading.labels import name_of, package_of, repository_of, top_of
from buildgraph.loading.model.targets import GeneratedFile
from buildgraph.migrate.context import Context
from buildgraph.migrate.forwarding.additions import added_targets
from buildgraph.migrate.forwarding.finishing import finish, left_by
from buildgraph.migrate.forwarding.leaving import leave_forwarders, plan_aliases
from buildgraph.migrate.restructure import requests
from buildgraph.migrate.restructure.by_hand import former_paths, transfer, unfinished
from buildgraph.migrate.restructure.conflicts import conflicts, uses_outside
from buildgraph.migrate.restructure.joining import join
from buildgraph.migrate.restructure.leftovers import leftovers
from buildgraph.migrate.restructure.local_repositories import add_twins
from buildgraph.migrate.restructure.moves import Moves, Refused
from buildgraph.migrate.restructure.new_packages import add_enclosed_files
from buildgraph.migrate.restructure.pipeline import restructure
from buildgraph.migrate.restructure.repositories import check_repository
from buildgraph.migrate.restructure.restructuring import Restructuring
from buildgraph.migrate.restructure.targets import Targets
from buildgraph.migrate.restructure.trees import add_tree_files, left_behind

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace
    from buildgraph.migrate.steps.move import Move


def plan_move(step: Move, context: Context, later: list[dict[str, str]]) -> Proposal:
    """A move that is refused is left out, and the others are planned again without it."""
    workspace, notes = context.workspace, list[str]()
    refusals: list[Diagnostic] = []
    given = step.pairs()
    if step.pattern and step.new:
        given = requests.matching(context, step.pattern, step.new, notes)
    pairs: dict[str, str] = {}
    for old, new in given.items():
        try:
            old, new = requests.canonical_pair(workspace, old, new)
            for was, now in requests.expanded(workspace, old, new).items():
                if pairs.setdefault(was, now) != now:
                    raise Refused(was, f"{was} cannot become both {pairs.pop(was)} and {now}")
        except Refused as error:
            refusals += error.diagnostics
    begun = left_by(workspace, pairs)
    notes += added_targets(workspace, pairs, begun)
    pairs = {old: new for old, new in pairs.items() if all(x.cause != old for x in begun)}
    pending = requests.pending(workspace, pairs, later)
    by_hand = unfinished(workspace, {x: pairs[x] for x in pairs.keys() - pending.keys()})
    companions = companions_of(workspace, pending)
    notes += (f"with it: {old} -> {new}" for old, new in companions.items() if old not in pairs)
    pairs = companions | pending | by_hand
    if given and not (pairs or refusals or begun):
        notes.append("it has been moved already")
    proposal = Proposal()
    while pairs:
        try:
            proposal = _proposal(step, context, pairs, by_hand)
            break
        except* Refused as group:
            refused = [each for each in group.exceptions if isinstance(each, Refused)]
            causes = {each.old: each for each in reversed(refused)}
            errors = [error for each in reversed(causes.values()) for error in each.diagnostics]
            if causes.keys().isdisjoint(pairs):
                # What is left may fail only because the refused moves are missing from it.
                raise BuildgraphError(*refusals, *errors) from None
            pairs = {old: new for old, new in pairs.items() if old not in causes}
            refusals += errors
    proposal.refusals += refusals
    if begun:
        finish(proposal, begun, Context(workspace) if step.pattern else context, step.leave_alias)
    proposal.notes[:0] = notes
    return proposal


def companions_of(workspace: Workspace, pairs: dict[str, str]) -> dict[str, str]:
    """The rules that a language keeps together with those that change their package."""
    index = Index(workspace)
    leaving = {x: package_of(new) for x, new in pairs.items() if ":" in x and ":" in new}
    rules = (index.files.rule(x) for x, home in leaving.items() if home != package_of(x))
    return {
        label: f"{leaving[rule.label]}:{name_of(label)}"
        for rule in filter(None, rules)
        for language in index.languages
        for label in language.companions(rule)
    }


def _proposal(
    step: Move, context: Context, pairs: dict[str, str], by_hand: dict[str, str]
) -> Proposal:
    workspace = context.workspace
    by_hand = {old: new for old, new in by_hand.items() if old in pairs}
    if back := former_paths(workspace, by_hand):
        workspace = Draft.of(workspace).applied(Proposal(moved=back)).workspace
    renamed = {
        x: by_hand[x] for x in by_hand if not (top_of(x) or requests.label_exists(workspace, x))
    }
    asked = {old: new for old, new in pairs.items() if old not in renamed}
    change = gather(Restructuring(Editors(workspace)), asked, merge=step.merge)
    change.moves.targets |= renamed
    moves, change.adjust_globs = change.moves, step.adjust_globs
    moves.guards = step.guards
    selects = None if step.pattern or context.selection is None else context.selects
    outside = list(uses_outside(workspace, moves, selects)) if selects else []
    if step.leave_alias:
        plan_aliases(change, pairs, outside, selects)
    elif outside:
        rule, label = outside[0]
        message = f"{rule.label} names {label}, and is outside the scope"
        hint = Note("widen the scope, or use --leave-alias")
        raise Refused(moves.cause(label), message, rule.span, hint)
    if not (back or step.leave_alias):
        change.start_proof = context.start_proof
    stages = restructure(change)
    proposal = stages.proposal
    if not proposal.refusals and requests.takes_back(workspace, pairs, stages):
        return Proposal(notes=["the last change made this trade; 'buildgraph undo' takes it back"])
    proposal.count = len(pairs)
    proposal.notes[1:1] = _followers(workspace, moves, pairs)
    if staying := list(left_behind(workspace, moves)):
        proposal.notes.append(f"not moved, as Bazel does not see them: {', '.join(staying)}")

    def mention_leftovers() -> None:
        proposal.mentions[:] = dict.fromkeys([*leftovers(stages), *proposal.mentions])

    proposal.reporting.append(mention_leftovers)
    if back:
        proposal.complete_report()
        transfer(proposal, back)
    elif step.leave_alias:
        leave_forwarders(
            proposal, context if selects else Context(workspace), pairs, change.aliases
        )
    return proposal


def gather(change: Restructuring, pairs: dict[str, str], merge: bool = False) -> Restructuring:
    """Adds these moves, and all that goes with them. Raises a group of `Refused`."""
    workspace, moves, labels = change.editors.workspace, change.moves, {}
    for old, new in pairs.items():
        if requests.is_repository(old) and requests.is_repository(new):
            moves.repositories[repository_of(old)] = repository_of(new)
        elif (top := top_of(old)) is not None:
            moves.trees[top] = top_of(new) or top
        else:
            labels[old] = new
    for name in moves.repositories:
        check_repository(workspace, moves, name)
    for top in moves.trees:
        add_tree_files(workspace, moves, top, merge)
    refused = list(join(change)) if merge else []
    if not (refused := refused or Targets(change, labels).add_all()):
        add_enclosed_files(workspace, moves)
        add_twins(workspace, moves)
    if refused := refused or list(conflicts(workspace, moves)):
        raise ExceptionGroup("refused moves", refused)
    return change


def _followers(workspace: Workspace, moves: Moves, asked: dict[str, str]) -> Iterator[str]:
    for old, new in sorted(moves.targets.items()):
        if old not in asked and not isinstance(workspace.target(old), GeneratedFile):
            guess = "" if requests.label_exists(workspace, old) else " (a guess: it is unseen)"
            yield f"with it: {old} -> {new}{guess}"
