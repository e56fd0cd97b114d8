"""Where a move puts Go's rules and files: the import path of each rule, the rule of each file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container
from posixpath import dirname
from typing import TYPE_CHECKING

from buildgraph.languages.go.header import is_test
from buildgraph.languages.go.modules import Prefix
from buildgraph.languages.rule_files import package_folder, strings_of
from buildgraph.loading.files import is_under

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.languages.go.packages import Packages
    from buildgraph.loading.model.targets import Rule

_COPIES = ("vendor", "third_party", "external")


def joining_files(change: Change, before: Packages, now: Packages) -> dict[str, str]:
    """A file that comes to another package's folder without its rule joins that package's rule."""
    residents: dict[tuple[str, bool], set[str]] = defaultdict(set)
    olds = change.old_paths
    parts = {part.label for _, part in _parts(change)}

    def comes_alone(path: str) -> bool:
        old = olds.get(path, path)
        homes = {package_folder(change.label(x)) for x in before.owners.get(old, ())}
        was_home = any(package_folder(x) == dirname(old) for x in before.owners.get(old, ()))
        return (
            was_home and dirname(path) not in homes and parts.isdisjoint(now.owners.get(path, ()))
        )

    arriving = [path for path in olds if path.endswith(".go") and comes_alone(path)]
    for path, owners in now.owners.items() if arriving else ():
        if path.endswith(".go") and not comes_alone(path):
            residents[dirname(path), is_test(path)].add(owners[0])
    rules = ((path, residents[dirname(path), is_test(path)]) for path in arriving)
    return {path: min(labels) for path, labels in rules if len(labels) == 1}


def new_paths(
    change: Change, before: Packages, now: Packages, joining: Container[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The import paths that change, and the `importpath` that each rule must be given for it."""
    wishes: dict[str, set[str]] = defaultdict(set)
    for rule in before.libraries.rules:
        old = before.libraries.path(rule.label)
        moved = now.index.files.rule(change.label(rule.label))
        if old and moved and rule.label in before.libraries.by_path.get(old, [rule.label]):
            new = now.libraries.path(moved.label)  # A macro may make it from the package's name.
            folders = _folders(change, before, rule, moved, joining) if new == old else None
            wishes[old].add(relocated(old, *folders, before, now) if folders else new or old)
    paths = {old: min(new) for old, new in wishes.items() if len(new) == 1 and old not in new}
    planned = {}
    for rule in before.libraries.rules:
        moved = now.index.files.rule(change.label(rule.label))
        written = strings_of(rule, "importpath")
        if moved and written == strings_of(moved, "importpath") and "".join(written) in paths:
            planned[moved.label] = paths[written[0]]
    for whole, part in _parts(change):
        written = strings_of(part, "importpath")
        if written and written == strings_of(whole, "importpath"):
            folders = package_folder(whole.label), package_folder(part.label)
            planned[part.label] = relocated(written[0], *folders, before, now)
    return paths, planned


def _parts(change: Change) -> list[tuple[Rule, Rule]]:
    """Each new rule of a split, after the rule that it comes from."""
    pairs = ((old, new) for old, new in change.rules if not change.before.files.rule(new.label))
    return [(old, new) for old, new in pairs if old and change.label(old.label) != new.label]


def _folders(
    change: Change, before: Packages, old: Rule, new: Rule, joining: Container[str]
) -> tuple[str, str] | None:
    """Where a rule's sources were and will be; None if they go different ways."""
    own = package_folder(old.label), package_folder(new.label)
    sources = [x for x in change.before.files.of(old) if x in before.home]
    kept = change.after.files.of(new)
    moves = ((path, change.file(path)) for path in sources)
    pairs = {(dirname(a), dirname(b)) for a, b in moves if b in kept and b not in joining}
    if own in pairs or not sources:
        return own
    return pairs.pop() if len(pairs) == 1 else None


def relocated(path: str, old: str, new: str, before: Packages, now: Packages) -> str:
    """An import path that is made from a folder follows it. Any other stays.

    A module keeps its name wherever its go.mod goes, and so does a folder with Gazelle's `prefix`.
    """
    pairs = zip(
        before.libraries.modules.prefixes(old), now.libraries.modules.prefixes(new), strict=True
    )
    known = [(was, will) for was, will in pairs if was]
    for was, will in known:
        if is_under(path, was.of(old)) and (old != was.folder or path == was.path):
            return will.of(new) + path[len(was.of(old)) :] if will else path
    for top in ("", old.partition("/")[0]) if not known else ():
        below = old.removeprefix(top).strip("/")
        is_inside = top not in _COPIES and f"{new}/".startswith(f"{top}/".lstrip("/"))
        if below and is_inside and f"/{path}".endswith(f"/{below}"):
            return Prefix(top, path.removesuffix(below).rstrip("/")).of(new)
    return path
