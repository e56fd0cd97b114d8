"""Imports follow any step that gives a rule's files other names, as a new `import_prefix` does.

A search folder is no such name: which of its files a source was meant to see is not ours to say.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from buildgraph.edit.draft import Draft
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.diff import existing
from buildgraph.loading.model.attributes import DEPENDENCY_TYPES
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_WITHOUT_PREFIXES = DEPENDENCY_TYPES | {"bool", "int", "tristate"}


def follow_prefixes(start: Draft, end: Draft) -> Proposal:
    """Edits of the state `end`. No label or file may have moved since `start`."""
    if end is start or not (files := set(_renamed_files(start.workspace, end.workspace))):
        return Proposal()
    from buildgraph.migrate.restructure.imports import MovedImports
    from buildgraph.migrate.restructure.moves import Moves
    from buildgraph.migrate.restructure.stages import Stages

    since = replace(end, original=start.workspace, sources={}, renamings=())
    since = replace(since, rounds=end.rounds[len(start.rounds) :])
    stages = Stages(start.workspace, Moves(), Proposal(), since)
    if count := MovedImports(stages, files).respell():
        stages.proposal.notes.append(f"files with changed imports: {count:,}")
    return stages.proposal


def _renamed_files(before: Workspace, after: Workspace) -> Iterator[str]:
    ids = after.differing(before)
    rules = {label: x for package in existing(before, ids) for label, x in package.rules.items()}
    pairs = [
        (old, new)
        for package in existing(after, ids)
        for label, new in package.rules.items()
        if (old := rules.get(label)) and old.attrs != new.attrs and _options(old) != _options(new)
    ]
    if not pairs:
        return
    from buildgraph.languages.index import Index

    for was, now in zip(Index(before).views, Index(after).views, strict=True):
        for old, new in pairs:
            had, has = (
                {root for root in provision.roots if root.only}
                for provision in (was.provision(old.label), now.provision(new.label))
            )
            if {root[:3] for root in had} != {root[:3] for root in has}:
                yield from (file for root in had | has for file in root.only or ())


def _options(rule: Rule) -> dict[str, object]:
    """The values that can hold a prefix."""
    attributes = rule.rule_class.attributes
    return {k: x for k, x in rule.attrs.items() if attributes[k].type not in _WITHOUT_PREFIXES}
