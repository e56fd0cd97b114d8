"""The `[check]` table and the baseline with which a change is judged against its base revision.

A check or policy of either state applies, and an exemption only if both have it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Set
from typing import TYPE_CHECKING, Any

from buildgraph.check.baseline import Entry
from buildgraph.check.scope import Scope
from buildgraph.check.settings import check_settings
from buildgraph.diagnostics import BuildgraphError
from buildgraph.validate.chains import targets_of
from buildgraph.validate.settings import CheckSettings

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def bounded_table(before: Workspace, after: Workspace) -> tuple[Mapping[str, Any], list[str]]:
    """With each setting that does not count, in words."""
    import msgspec

    scope = Scope(after)
    now, base = scope.settings, base_settings(before)
    disabled = [name for name in now.disable if name not in base.disable]
    dropped = [name for name in base.enable if name not in (*now.enable, *base.disable)]
    excluded = [each for each in now.exclude if not _covers(base, each)]
    forbid = [
        each
        for each in base.forbid
        if each not in [msgspec.structs.replace(x, reason=each.reason) for x in now.forbid]
        if _can_answer(scope, each.source, each.to)
    ]
    orders = [each.order for each in now.layers]
    layers = [x for x in base.layers if x.order not in orders and _can_answer(scope, *x.order)]
    notes = [
        *(f"[check] disable has {name}" for name in disabled),
        *(f"[check] enable lacks {name}" for name in dropped),
        *(f"[check] exclude has {pattern}" for pattern in excluded),
        *(
            f"[[check.forbid]] from {each.source} to {each.to} is changed or gone"
            for each in forbid
        ),
        *(f"[[check.layers]] from {each.order[0]} down is changed or gone" for each in layers),
    ]
    bounded = now._replace(
        enable=[*now.enable, *dropped],
        disable=[name for name in now.disable if name not in disabled],
        exclude=[x for x in now.exclude if x not in excluded]
        + [x for x in base.exclude if _covers(now, x)],
        forbid=[*now.forbid, *forbid],
        layers=[*now.layers, *layers],
    )
    return msgspec.to_builtins(bounded._asdict()), notes


def base_settings(before: Workspace) -> CheckSettings:
    try:
        return check_settings(before)
    except BuildgraphError:  # The change may be what mends them.
        return CheckSettings()


def _covers(settings: CheckSettings, pattern: str) -> bool:
    if not pattern.endswith("/..."):
        return settings.excludes(pattern)
    trees = CheckSettings(exclude=[each for each in settings.exclude if each.endswith("/...")])
    return trees.excludes("//" + pattern[2:-3].rstrip("/"))


def _can_answer(scope: Scope, *queries: str) -> bool:
    """A policy goes with the targets that it names, when those are moved or deleted."""
    try:
        for query in queries:
            targets_of(scope.faults, query, ["check"])
    except BuildgraphError:
        return False
    return True


def unfounded_entries(
    now: Set[Entry], base: Set[Entry], found_at_base: Callable[[], Set[Entry]]
) -> set[Entry]:
    """The entries that a change adds to the baseline for findings that it makes itself.

    As many may come as go for each check, since a move renames the findings that it carries.
    """
    added = now - base and now - base - found_at_base()
    grown = Counter(entry.check for entry in added) - Counter(entry.check for entry in base - now)
    return {entry for entry in added if entry.check in grown}
