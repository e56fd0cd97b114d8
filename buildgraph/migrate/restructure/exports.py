"""Keeps `exports_files` in step with the files that move or go."""

from __future__ import annotations

from collections import defaultdict

from buildgraph.diagnostics import Diagnostic
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.targets import SourceFile
from buildgraph.migrate.restructure.code import call_code, label_text
from buildgraph.migrate.restructure.declarations import entry_at, remove_entries
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.starlark import syntax
from buildgraph.starlark.origins import origin_of


def follow_exports(stages: Stages) -> None:
    """An exported file is exported from its new package, to the same users."""
    before, now, moves, intent = stages.before, stages.now, stages.moves, stages.proposal.intent
    deleted = {label for path in stages.proposal.deleted if (label := before.label_at(path))}
    stale, missing, arriving = [], {}, set(moves.targets.values())
    for old in sorted({*moves.targets, *deleted}):
        file, new = before.target(old), moves(old)
        left = f"{moves(package_of(old))}:{name_of(old)}"
        if not (isinstance(file, SourceFile) and file.exported):
            if old not in deleted and _is_exported(now.target(new)):  # By a glob.
                intent.added.add(new)
            continue
        if _is_exported(now.target(left)) and left not in arriving:
            stale.append(left)
        entries = file.visibility and list(map(moves, file.visibility))
        comes_home = entries == [f"{package_of(new)}:__pkg__"] and stale[-1:] == [left]
        if old in deleted or comes_home:
            intent.removed.add(new)
        elif not _is_exported(now.target(new)):
            missing[new] = entries
    unexport(stages, stale)
    export(stages, missing)


def export(stages: Stages, files: dict[str, list[str] | None]) -> None:
    """`files` gives the visibility of each; None is the default, which is public."""
    names = defaultdict(list)
    for label, entries in files.items():
        names[package_of(label), None if entries is None else tuple(entries)].append(name_of(label))
        stages.proposal.intent.expect(label, "visibility", entries, ordered=False)
    statements = []
    for (home, visibility), own in names.items():
        spelt = (
            None
            if visibility is None
            else [label_text(stages.now, entry, home) for entry in visibility]
        )
        statements.append((home, call_code("exports_files", {"": own, "visibility": spelt})))
    stages.append(statements)


def unexport(stages: Stages, labels: list[str]) -> None:
    entries: dict[str, list[syntax.Node]] = defaultdict(list)
    with stages.editing() as editors:
        for label in labels:
            file = stages.now.traced(package_of(label)).declared[label]
            origin = origin_of(file.label)
            is_listed = origin and origin.literal and stages.now.label_at(origin.span.path)
            entry = is_listed and origin and entry_at(editors[origin.span.path], origin.span)
            if not (origin and entry):
                message = f"this exports {label}, but not by its name"
                span = stages.at_start(Diagnostic("", file.span)).span
                raise Refused(stages.moves.cause(label), message, span)
            entries[origin.span.path].append(entry)
        for path, own in entries.items():
            for index in remove_entries(editors[path], own):
                editors[path].remove(editors[path].tree.file.body[index], with_comments=True)


def _is_exported(target: object) -> bool:
    return isinstance(target, SourceFile) and target.exported
