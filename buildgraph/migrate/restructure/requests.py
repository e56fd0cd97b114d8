"""From the names that a step gives to the moves that are still to be made."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING

from buildgraph.loading.files import folders_above, is_file
from buildgraph.loading.labels import (
    LabelError,
    is_within,
    parse_label,
    repository_of,
    top_of,
    tree_pattern,
)
from buildgraph.loading.model.targets import Rule, UnseenTarget
from buildgraph.migrate.context import Context
from buildgraph.migrate.label_patterns import fits, has_new_form
from buildgraph.migrate.mistakes import check_idle_pattern
from buildgraph.migrate.restructure.local_repositories import owned_name, repositories_in
from buildgraph.migrate.restructure.moves import Moves, Refused
from buildgraph.migrate.restructure.naming import stated_outputs
from buildgraph.migrate.restructure.repositories import is_named
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.text.changes import Held, head_of
from buildgraph.transaction.disk import TransactionError
from buildgraph.transaction.undo import plan_undo

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def is_repository(name: str) -> bool:
    return name.startswith("@") and name.endswith("//...")


def canonical_pair(workspace: Workspace, old: str, new: str) -> tuple[str, str]:
    """A repository keeps its spelling, as the workspace's own name can change too."""
    if is_repository(old) and is_repository(new):
        return old, new
    old = _canonical(workspace, old)
    try:
        new = _canonical(workspace, new)
    except LabelError as error:
        outside = ".." in re.split("[/:]", new)
        cause = "that may be outside the workspace" if outside else error
        raise Refused(old, f"cannot move {old} to {new}: {cause}") from None
    for name in (old, new):
        if not workspace.may_edit(name):
            message = f"cannot move {old} to {new}: @{repository_of(name)} is outside the workspace"
            raise Refused(old, f"{message} (replace_dep changes the users of a label)")
    if is_repository(old):
        raise Refused(old, f"cannot move all of {old}: move its folder, or its packages one by one")
    return old, new


def expanded(workspace: Workspace, old: str, new: str) -> dict[str, str]:
    """A folder that holds no package stands for its files, where they are or where they went."""
    top, destination = top_of(old), top_of(new)
    if not top or not destination or is_repository(old) or is_within(destination, top):
        return {old: new}
    if workspace.package_ids(top) or repositories_in(workspace, top):
        return {old: new}
    starts = [workspace.own_path(f"{x}:x").removesuffix("x") for x in (top, destination)]
    paths = workspace.all_files()
    names = [x.removeprefix(starts[0]) for x in paths if x.startswith(starts[0])]
    if not (names or workspace.package_ids(destination) or repositories_in(workspace, destination)):
        names = [x.removeprefix(starts[1]) for x in paths if x.startswith(starts[1])]
    top_folder = workspace.root / starts[0]
    if any((top_folder / x).is_symlink() for x in folders_above(names)):
        raise Refused(old, f"cannot move {old}: it is, or holds, a link to a folder")
    sides = ([workspace.label_at(start + name) or "" for name in names] for start in starts)
    olds, news = sides
    # As for a single file, the root package is made if none is above the new place.
    news = [label or f"//:{starts[1]}{name}" for label, name in zip(news, names, strict=True)]
    pairs = list(zip(olds, news, strict=True))
    return dict(pairs) if pairs and all(map(all, pairs)) else {old: new}


def _canonical(workspace: Workspace, name: str) -> str:
    top = top_of(name)
    if top is None:
        return owned_name(workspace, workspace.parse_label(name))
    top = workspace.parse_label(top + ":x").removesuffix(":x")
    owned = owned_name(workspace, top)
    # The folder of a whole repository moves as a folder of the main one.
    return tree_pattern(top if owned.endswith("//") else owned)


def matching(context: Context, pattern: str, template: str, notes: list[str]) -> dict[str, str]:
    """The selected targets whose whole labels match, each with its new label."""
    regex = re.compile(pattern)
    pairs, passed = {}, []
    for label in filter(context.selects, _labels(context)):
        if (found := regex.fullmatch(label)) and (new := found.expand(template)) != label:
            if has_new_form(pattern, template, label):
                passed.append(label)
            else:
                pairs[label] = new
    if passed and pairs:
        notes.append(f"these have the new form already, and stay: {', '.join(passed)}")
    if not pairs:
        is_known = partial(fits, context.workspace, pattern, template)
        check_idle_pattern(context, "pattern", pattern, is_known)
        notes.append("no label that matches the pattern is left")
    return pairs


def _labels(context: Context) -> Iterator[str]:
    """BUILD files and implicit outputs have no names of their own to change."""
    for package in context.packages():
        build_file = f"{package.id}:{package.build_file.rpartition('/')[2]}"
        implicit = (set(r.outputs).difference(stated_outputs(r)) for r in package.rules.values())
        others = {build_file}.union(*implicit)
        yield from (label for label in package.targets if label not in others)


def pending(
    workspace: Workspace, pairs: Mapping[str, str], later: list[dict[str, str]]
) -> dict[str, str]:
    """Those that are not made yet. In a chain (a to b, b to c) the first tells for all.

    `later` holds the moves of later steps, which take a new name further.
    """
    left = dict(pairs)
    for old in pairs.keys() - pairs.values():
        names = accumulate(later, _moved_on, initial=pairs[old])
        if any(is_made(workspace, old, new) for new in names):
            while old in left:
                old = left.pop(old)
    return {old: new for old, new in left.items() if old != new}


def _moved_on(name: str, pairs: dict[str, str]) -> str:
    trees = {top: top_of(new) or top for old, new in pairs.items() if (top := top_of(old))}
    if name in pairs:
        return pairs[name]
    with suppress(LabelError):
        targets = {
            parse_label(old): parse_label(new) for old, new in pairs.items() if not top_of(old)
        }
        moves, top = Moves(trees=trees, targets=targets), top_of(name)
        return moves(name) if top is None else tree_pattern(moves(top))
    return name


def is_made(workspace: Workspace, old: str, new: str) -> bool:
    if is_repository(old):
        return is_named(workspace, repository_of(new)) and not is_named(
            workspace, repository_of(old)
        )
    top, destination = top_of(old), top_of(new)
    if top is not None and destination is not None:
        inward = is_within(destination, top)
        left = (p for p in workspace.package_ids(top) if not (inward and is_within(p, destination)))
        if any(left) or (repositories_in(workspace, top) and not inward):
            return False
        return bool(workspace.package_ids(destination) or repositories_in(workspace, destination))
    target = workspace.target(old)
    is_alias = isinstance(target, Rule) and target.rule_class.kind == "alias"
    if isinstance(target, Rule) and is_alias and target.attrs.get("actual") == new:
        return "deprecation" in target.attrs
    return not label_exists(workspace, old) and label_exists(workspace, new)


def label_exists(workspace: Workspace, label: str) -> bool:
    """As a target or a file. A file that a rule names, and that is missing, does not."""
    target = workspace.target(label)
    if target is None or isinstance(target, UnseenTarget) or target.kind == "source file":
        return is_file(workspace.files, workspace.path_of(label) or "")
    return True


def takes_back(workspace: Workspace, pairs: Mapping[str, str], stages: Stages) -> bool:
    """Whether names trade places, and did so in the last change, whose files are as it left them.

    The files alone cannot tell: every trade is as possible afterwards as it was before.
    """
    if pairs.keys() != set(pairs.values()):
        return False
    try:
        last = plan_undo(workspace.root)
    except TransactionError:
        return False
    earlier = {change.path: change.after for change in last.changes} if last else {}
    changes = stages.changes()
    return all(change.path in earlier for change in changes) and any(
        _words(change.after) == _words(earlier[change.path]) for change in changes
    )


def _words(held: Held) -> list[bytes]:
    return sorted((head_of(held, 1 << 20) or b"").split())
