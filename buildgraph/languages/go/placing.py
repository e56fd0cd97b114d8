"""Where a move puts Go's rules and files: the import path of each rule, the rule of each file."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Container
from typing import TYPE_CHECKING

from buildgraph.languages.go.header import is_test
from buildgraph.languages.go.modules import Prefix
from buildgraph.languages.rule_files import package_folder, strings_of

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.languages.go.packages import Packages

_COPIES = ("vendor", "third_party", "external")


def joining_files(change: Change, before: Packages, now: Packages) -> dict[str, str]:
    """A file that comes to another package's folder without its rule joins that package's rule."""
    residents: dict[tuple[str, bool], set[str]] = defaultdict(set)
    olds = {new: old for old, new in change.moved.items()}

    def comes_alone(path: str) -> bool:
        old = olds.get(path, path)
        homes = {package_folder(change.label(x)) for x in before.owners.get(old, ())}
        was_home = any(
            package_folder(x) == posixpath.dirname(old) for x in before.owners.get(old, ())
        )
        return was_home and posixpath.dirname(path) not in homes

    arriving = [path for path in olds if path.endswith(".go") and comes_alone(path)]
    for path, owners in now.owners.items() if arriving else ():
        if path.endswith(".go") and not comes_alone(path):
            residents[posixpath.dirname(path), is_test(path)].add(owners[0])
    rules = ((path, residents[posixpath.dirname(path), is_test(path)]) for path in arriving)
    return {path: min(labels) for path, labels in rules if len(labels) == 1}


def new_paths(
    change: Change, before: Packages, now: Packages, joining: Container[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The import paths that change, and the `importpath` that each rule must be given for it."""
    wishes: dict[str, set[str]] = defaultdict(set)
    for rule in before.libraries.rules:
        old, label = before.libraries.path(rule.label), change.label(rule.label)
        if not (old and now.index.files.rule(label)):
            continue
        if rule.label not in before.libraries.by_path.get(old, [rule.label]):
            continue
        if (new := now.libraries.path(label)) == old:
            sources = [x for x in before.index.files.of(rule) if x in before.home]
            staying = [x for x in sources if change.file(x) not in joining]
            pairs = {(posixpath.dirname(x), posixpath.dirname(change.file(x))) for x in staying}
            pairs = pairs if sources else {(package_folder(rule.label), package_folder(label))}
            if len(pairs) > 1:
                pairs &= {(package_folder(rule.label), package_folder(label))}
            new = relocated(old, *pairs.pop(), before, now) if pairs else old
        wishes[old].add(new)
    paths = {
        old: min(new) for old, new in wishes.items() if len(new) == 1 and min(new) not in (old, "")
    }
    planned = {}
    for rule in before.libraries.rules:
        moved = now.index.files.rule(change.label(rule.label))
        written = strings_of(rule, "importpath")
        if moved and written == strings_of(moved, "importpath") and "".join(written) in paths:
            planned[moved.label] = paths[written[0]]
    return paths, planned


def relocated(path: str, old: str, new: str, before: Packages, now: Packages) -> str:
    """An import path that is made from a folder follows it. Any other stays.

    A module keeps its name wherever its go.mod goes, and so does a folder with Gazelle's `prefix`.
    """
    pairs = zip(
        before.libraries.modules.prefixes(old), now.libraries.modules.prefixes(new), strict=True
    )
    known = [(was, will) for was, will in pairs if was]
    for was, will in known:
        if f"{path}/".startswith(f"{was.of(old)}/") and (old != was.folder or path == was.path):
            return will.of(new) + path[len(was.of(old)) :] if will else path
    for top in ("", old.partition("/")[0]) if not known else ():
        below = old.removeprefix(top).strip("/")
        is_inside = top not in _COPIES and f"{new}/".startswith(f"{top}/".lstrip("/"))
        if below and is_inside and f"/{path}".endswith(f"/{below}"):
            return Prefix(top, path.removesuffix(below).rstrip("/")).of(new)
    return path
