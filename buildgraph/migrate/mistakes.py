"""Tells a mistyped name or pattern from one that an earlier run has taken away.

Neither matches anything, and a second run must succeed. So one counts as a mistake only if there is
no trace of an earlier run, in the workspace, in git or in the undo record.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

from buildgraph.graph.references.files import setting_references
from buildgraph.graph.references.packages import references_in
from buildgraph.loading.git.history import may_have_held
from buildgraph.loading.labels import name_of, package_of, shorten
from buildgraph.migrate.context import Context
from buildgraph.migrate.step import BadKey
from buildgraph.text.changes import head_of
from buildgraph.text.matching import shared_start
from buildgraph.transaction.disk import TransactionError
from buildgraph.transaction.undo import plan_undo

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_SHORTEST = 4
"""Among shorter names, most are one slip from another."""


def check_absent_rules(context: Context, key: str, texts: list[str], kept: str = "") -> None:
    """Raises for each that is one slip from a rule, and never existed. `kept` is no such rule: it
    takes the place of the others, and is often named like them."""
    workspace, errors = context.workspace, []
    for text in texts if not context.is_repeat else ():
        label = workspace.parse_label(text)
        if workspace.may_edit(label) and workspace.target(label) is None:
            meant = next((x for x in _near_rules(workspace, label) if x != kept), None)
            if meant and not _may_have_existed(workspace, label):
                message = f"there is no {text} (did you mean '{shorten(meant)}'?)"
                errors.append(BadKey(key, message, text))
    if errors:
        raise ExceptionGroup("mistyped labels", errors)


def check_idle_pattern(context: Context, key: str, text: str, fits: Callable[[str], bool]) -> None:
    """For a pattern that changes nothing. A label `fits` if it matches, or may be a result."""
    workspace = context.workspace
    if context.is_repeat or any(step.retired() for step in context.later):
        return
    packages = workspace.packages(workspace.editable_package_ids())
    edges = chain(*map(references_in, packages), setting_references(workspace))
    labels = chain(*(chain(x.targets, x.loads) for x in packages), (x.target for x in edges))
    if not (any(x.errors for x in packages) or any(map(fits, labels))):
        raise BadKey(key, f"'{text}' matches no label, and none has the form of 'to'")


def _near_rules(workspace: Workspace, label: str) -> Iterator[str]:
    """Only those whose names are written out: computed names are alike, and git cannot find one."""
    home = package_of(label)
    ids = [x for x in workspace.editable_package_ids() if x == home or _is_slip(home, x)]
    for package in workspace.packages(ids):
        text = workspace.read_text(package.build_file) or ""
        for each in package.rules:
            if _is_slip(shorten(label), shorten(each)) or _is_slip(label, each):
                yield from [each] * bool(re.search(_quoted(each), text))


def _is_slip(typed: str, meant: str) -> bool:
    """One character is wrong, extra or missing, or two trade places. Digits tell siblings apart."""
    start = shared_start(typed, meant)
    end = shared_start(reversed(typed[start:]), reversed(meant[start:]))
    ours, theirs = typed[start : len(typed) - end], meant[start : len(meant) - end]
    is_near = max(len(ours), len(theirs)) == 1 or (len(ours) == 2 and ours == theirs[::-1])
    word = re.split("[/:]", meant)[len(re.findall("[/:]", meant[:start]))]
    return is_near and len(word) >= _SHORTEST and not re.search(r"\d", ours + theirs)


def _quoted(label: str) -> str:
    """A regular expression that git reads as Python does."""
    return "[\"']" + re.sub(r"[^\w-]", ".", name_of(label)) + "[\"']"


def _may_have_existed(workspace: Workspace, label: str) -> bool:
    home = package_of(label)
    if workspace.has_package(home) and workspace.package(home).errors:
        return True
    paths = [workspace.own_path(f"{home}:{name}") for name in ("BUILD", "BUILD.bazel")]
    try:
        last = plan_undo(workspace.root)
    except TransactionError:
        return True
    earlier = (head_of(x.after, 1 << 24) for x in last.changes if x.path in paths) if last else ()
    is_undone = any(re.search(_quoted(label).encode(), x or b"") for x in earlier)
    return is_undone or may_have_held(workspace.root, paths, _quoted(label))
