"""Keeps `exports_files` in step with the files that move or go."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from buildgraph.diagnostics import Diagnostic
from buildgraph.edit.starlark.tree import Tree, is_call_of
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.targets import SourceFile
from buildgraph.migrate.restructure.code import call_code, label_text
from buildgraph.migrate.restructure.declarations import entry_at, remove_entries
from buildgraph.migrate.restructure.glob_matches import takes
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
            continue
        if _is_exported(now.target(left)) and left not in arriving:
            stale.append(left)
        entries = file.visibility and list(map(moves, file.visibility))
        comes_home = entries == [f"{package_of(new)}:__pkg__"] and stale[-1:] == [left]
        if old in deleted or comes_home:
            intent.removed.add(new)
        elif not _is_exported(now.target(new)):
            missing[new] = entries
    intent.added.update(_exported_by_globs(stages))
    unexport(stages, stale)
    export(stages, missing)


def _exported_by_globs(stages: Stages) -> Iterator[str]:
    """The files that come under a glob of an `exports_files`, as the old patterns tell."""
    before, moves = stages.before, stages.moves
    arriving = {moves.targets[x]: x for x in moves.targets if before.own_path(x) in moves.files}
    homes = {package_of(label) for label in arriving}
    together = [*moves.joined, *map(moves, moves.joined)]
    for path in before.all_files() if together else ():
        if (label := before.label_at(path)) and package_of(label) in together:
            arriving.setdefault(moves(label), label)
    homes.update(map(moves, together))
    for package in before.packages(x for x in stages.near if moves(x) in homes):
        traced = before.traced(package.id) if package.globs else package
        origins = (origin_of(x.label) for x in traced.declared.values() if _is_exported(x))
        spans = {origin.span for origin in origins if origin}
        for glob in traced.globs:
            calls = Tree(before.syntax(glob.span.path)).covering(glob.span)
            if glob.span in spans or any(is_call_of(x, "exports_files") for x in calls):
                yield from (
                    new
                    for new, old in arriving.items()
                    if package_of(new) == moves(package.id) and takes(glob, name_of(new))
                    if not _is_exported(before.target(old))
                )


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
