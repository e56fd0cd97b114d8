"""Which migration a name, a path or a swap of two labels stands for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from buildgraph.diagnostics import UsageError, encode, suggestion
from buildgraph.loading.labels import name_of, package_of, top_of, tree_pattern
from buildgraph.migrate.file import (
    Migration,
    bundled_migrations,
    read_migration,
    workspace_migrations,
)
from buildgraph.migrate.steps.replace_dep import ReplaceDep

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def known_migrations(workspace: Workspace) -> dict[str, str]:
    """Paths by name. The workspace's own come first, and hide those that come with buildgraph."""
    own = workspace_migrations(workspace.files)
    bundled = bundled_migrations(workspace.files)
    return own | {name: path for name, path in bundled.items() if name not in own}


def named_migration(workspace: Workspace, name: str) -> Migration:
    known = known_migrations(workspace)
    path = known.get(name.removesuffix(".toml"))
    if path is None:
        hint = suggestion(name.removesuffix(".toml"), known) or " (see 'buildgraph migrate --list')"
        raise UsageError(f"{name}: no such migration, and no such file{hint}")
    return read_migration(workspace.files, path)


def migration_of_swap(
    workspace: Workspace,
    old: str,
    new: Sequence[str],
    parse: Callable[[str], str],
    labels_only: bool,
) -> Migration:
    """The workspace's migration whose only `replace_dep` is this swap, or else the swap alone.

    `parse` makes a label canonical.
    """

    def absolute(text: str) -> str:
        top = top_of(text)
        return parse(text) if top is None else tree_pattern(package_of(parse(f"{top}:all")))

    old, new = absolute(old), list(map(absolute, new))
    step = ReplaceDep(old=old, new=new)
    found = dict(_with_swap(workspace, old, new)) if step.is_single and not labels_only else {}
    if len(found) > 1:
        raise UsageError(
            f"several migrations make this swap: {', '.join(found)}."
            " Name one of them, or pass --labels-only."
        )
    migration = next(iter(found.values()), Migration([step], labels_only=labels_only))
    migration.validate()
    return migration


def _with_swap(
    workspace: Workspace, old: str, new: Sequence[str]
) -> Iterator[tuple[str, Migration]]:
    for path in workspace_migrations(workspace.files).values():
        content = workspace.files.read(path) or b""
        # A faulty file matters only if it may be the one.
        if b"replace_dep" not in content or encode(name_of(old)) not in content:
            continue
        migration = read_migration(workspace.files, path)
        steps = [step for step in migration.steps if isinstance(step, ReplaceDep)]
        swaps = [step.labels(workspace) if step.is_single else ("", []) for step in steps]
        if [(each, set(others)) for each, others in swaps] == [(old, set(new))]:
            yield path, migration
