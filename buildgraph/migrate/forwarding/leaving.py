"""`leave_alias`: the users outside the scope stay as they are, behind forwarders."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from buildgraph.diagnostics import Diagnostic
from buildgraph.edit.draft import Draft
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.visibility import Visibility
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import PRIVATE, is_within, package_of, top_of
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.context import Context
from buildgraph.migrate.forwarding.finishing import may_change
from buildgraph.migrate.forwarding.holding import Holding
from buildgraph.migrate.forwarding.scaffold import is_source_file
from buildgraph.migrate.restructure.requests import label_exists
from buildgraph.migrate.restructure.restructuring import Restructuring


def plan_aliases(
    change: Restructuring,
    pairs: Mapping[str, str],
    outside: Sequence[tuple[Rule, str]],
    selects: Callable[[str], bool] | None,
) -> None:
    """Has the move itself alias the targets whose packages stay, so that their users can follow
    rule by rule. `leave_forwarders` holds back all other users, file by file."""
    workspace, moves = change.editors.workspace, change.moves

    def is_aliased(label: str) -> bool:
        stays = top_of(label) is None and moves(package_of(label)) == package_of(label)
        return stays and not is_source_file(workspace, label)

    following = {rule.label for rule, label in outside if not is_aliased(label)}
    named = (label for rule, label in outside if rule.label not in following)
    change.aliases = list(filter(is_aliased, dict.fromkeys([*pairs, *named])))
    if selects and change.aliases and not (moves.trees or any(map(is_bzl_file, moves.files))):
        change.selects = lambda x: selects(x) or moves(x) != x or x in following


def leave_forwarders(
    proposal: Proposal, context: Context, pairs: Mapping[str, str], aliases: Sequence[str]
) -> None:
    tops = [top for top in map(top_of, pairs) if top is not None and context.selection is None]
    named = [label for label in pairs if top_of(label) is None]
    named += (label for top in tops for label in _offered(context, top))

    def conclude(start: Draft, end: Draft) -> tuple[Draft, list[Diagnostic]]:
        holding = Holding(start, end, partial(may_change, context))
        draft = holding.run([*aliases, *(x for x in named if not label_exists(end.workspace, x))])
        if holding.held:
            proposal.notes.append(f"of those files, left to use forwarders: {len(holding.held):,}")
        proposal.notes += holding.notes()
        return draft, []

    proposal.conclusion = conclude


def _offered(context: Context, top: str) -> Iterator[str]:
    """The targets of a tree that others may use."""
    workspace, visibility = context.workspace, Visibility(context.workspace)
    for package in workspace.packages(workspace.package_ids(top)):
        for label, rule in package.rules.items():
            entries = (x for x in visibility.declared(rule) if x != PRIVATE)
            if not (rule.rule_class.test or all(is_within(package_of(x), top) for x in entries)):
                yield label
