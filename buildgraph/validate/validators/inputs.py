"""A file or a program that a rule gives up, though a command or a script names it by its path."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.graph.filegroups import provided
from buildgraph.graph.references.paths import (
    PathFinder,
    commands,
    path_words,
    pieces_in,
    scripts_beside,
)
from buildgraph.graph.users import Users
from buildgraph.graph.walk import reachable
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import is_native
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.delta import Delta
    from buildgraph.validate.region import Region

_ALL_OUTPUTS = re.compile(r"(?<!\$)\$(?:@|\((?:@|OUTS)\))")
_EXPANDED = re.compile(r"(?<!\$)\$\([^()]*\)")


def find(region: Region) -> Iterator[Fault | Unchecked]:
    if region.delta:
        yield from _lost_inputs(region.delta)
        yield from _pieced_paths(region.delta)
        yield from _pieced_in_commands(region.delta)


def _lost_inputs(delta: Delta) -> Iterator[Fault]:
    before, after, known = delta.draft.original, delta.draft.workspace, delta.after.likely
    paths = provided(before, {x for rule in delta.rules for x in delta.dropped(rule.label)})
    if not paths:
        return

    def inputs(label: str) -> list[str]:
        rule = known.target(label)
        return [*known.labels(rule), *rule.outputs] if isinstance(rule, Rule) else []

    finder = PathFinder(after, paths.__contains__, paths)
    for rule in delta.region.rules:
        for attribute, text in commands(rule):
            for word in finder.in_command(rule, text):
                old = delta.old_rule(rule.label)
                was_input = old and word.path in provided(before, old.dependencies())
                if was_input and paths[word.path] not in reachable([rule.label], inputs):
                    message = f"{rule.label} has {word.path} in '{attribute}'"
                    yield Fault.at(
                        FaultKind.LOSS, f"{message}, and would no longer get it", rule.span
                    )
    for script in scripts_beside(before, paths.values()):
        for edge in finder.in_script(script):
            had, has = (script in scripts_beside(x, [paths[edge.target]]) for x in (before, after))
            if had and not has and any(Users(after).of(after.labels_at(script))):
                message = f"this names {edge.target}, which it would no longer get"
                yield Fault.at(FaultKind.LOSS, message, edge.origin and edge.origin.span)


def _pieced_paths(delta: Delta) -> Iterator[Unchecked]:
    """The scripts that still spell a piece of the path of a file that moves, or that they lose."""
    draft, before, after = delta.draft, delta.draft.original, delta.draft.workspace
    names = [
        *delta.changed,
        *(x for path in draft.sources.values() for x in before.labels_at(path)),
    ]
    moved = {x for x in names if ":" in x and delta.renamed(x) != x and before.target(x)}
    dropped = (x for rule in delta.rules for x in delta.dropped(rule.label))
    paths = provided(before, sorted(moved.union(dropped)))
    by_piece = defaultdict(list)
    for path in sorted(paths):
        for piece in _pieces(path):
            by_piece[piece].append(path)
    beside = cache(lambda workspace, label: set(scripts_beside(workspace, [label])))
    new_names = {old: new for new, old in draft.sources.items()}
    for script in scripts_beside(before, paths.values()):
        now = new_names.get(script, script)
        for piece in sorted(pieces_in(after.files, now) & by_piece.keys()):
            for path in by_piece[piece]:
                label = delta.renamed(paths[path])
                new, is_name = after.own_path(label) or path, piece == posixpath.basename(path)
                if new == path:
                    is_stale = is_name and now not in beside(after, label)
                else:  # A base name holds if the file stays where it was, seen from the script.
                    has_left = _folder_from(script, path) != _folder_from(now, new)
                    is_stale = piece not in _pieces(new) or (is_name and has_left)
                if is_stale and script != path and script in beside(before, paths[path]):
                    if any(Users(after).of(after.labels_at(now))):
                        yield Unchecked(now, f"may put together the path {path}")
                    break


def _pieced_in_commands(delta: Delta) -> Iterator[Unchecked]:
    """A genrule whose command still spells a piece of a moved input, or no longer an output."""
    before, after = delta.draft.original, delta.draft.workspace
    for rule in (x for x in delta.region.rules if is_native(x, "genrule")):
        if (old := delta.old_rule(rule.label)) is None:
            continue
        command = _command(rule)
        for name in sorted(_unspelt_outputs(rule) - _unspelt_outputs(old)):
            yield Unchecked(rule.label, f"its command may not make {name}")
        words = path_words(_EXPANDED.sub(" ", command)) if delta.draft.renamings else set()
        homes = [
            before.own_path(f"{package_of(old.label)}:_"),
            after.own_path(f"{package_of(rule.label)}:_"),
        ]
        for path, label in sorted(provided(before, old.dependencies()).items()) if words else ():
            new = after.own_path(delta.renamed(label)) or path
            stale = _pieces(path) - _pieces(new)
            if "dirname" in words and _folder_from(homes[0], path) != _folder_from(homes[1], new):
                stale.add(posixpath.basename(path))
            if new != path and not words.isdisjoint(stale):
                yield Unchecked(rule.label, f"may put together the path {path}")
                break


def _command(rule: Rule) -> str:
    return "\n".join(text for name, text in commands(rule) if name.startswith("cmd"))


def _unspelt_outputs(rule: Rule) -> set[str]:
    """Those that only a tool which knows their names can make."""
    command = _command(rule)
    names = () if _ALL_OUTPUTS.search(command) else map(name_of, rule.outputs)
    return {name for name in names if posixpath.basename(name) not in command}


def _pieces(path: str) -> set[str]:
    """Every run of its parts, with and without the file's suffix."""
    lists = (each.split("/") for each in (path, posixpath.splitext(path)[0]))
    return {"/".join(x[i:j]) for x in lists for j in range(len(x) + 1) for i in range(j)}


def _folder_from(script: str, path: str) -> str:
    return posixpath.relpath(posixpath.dirname(f"/{path}"), posixpath.dirname(f"/{script}"))
