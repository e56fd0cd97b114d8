"""`migrate --list` and `migrate --check`: the known migrations, and what each has left to do."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from buildgraph.cli.migration import EditOptions, Output
from buildgraph.cli.session import Session
from buildgraph.diagnostics import BuildgraphError, Exit, counted
from buildgraph.graph.forwarders import all_forwarders
from buildgraph.migrate.engine import plan_migration
from buildgraph.migrate.file import read_migration
from buildgraph.migrate.forwarding.uses import forwarder_uses
from buildgraph.migrate.landing.owners import Owners, owners_to_show
from buildgraph.migrate.lookup import known_migrations
from buildgraph.migrate.report import REPORT_VERSION


class _Row(NamedTuple):
    name: str
    path: str
    bundled: bool
    description: str = ""
    status: str = "invalid"
    files: int = 0
    owners: Mapping[str, int] = {}
    """How many of those files each owner has."""

    @property
    def state(self) -> str:
        if self.status == "pending":
            return f"{counted(self.files, 'file')} to change"
        return self.status


class _Move(NamedTuple):
    moved: str
    forwarders: int
    uses: int
    owners: dict[str, int]


def list_migrations(session: Session, flags: EditOptions, *, with_bundled: bool) -> Exit:
    """Only the workspace's own migrations count for the exit code."""
    known = known_migrations(session.workspace).items()
    rows = [_Row(name, path, os.path.isabs(path)) for name, path in known]
    # The sample's migrations are its own, and mean nothing in another workspace.
    rows = [r for r in rows if not r.bundled or (with_bundled and not r.name.startswith("sample/"))]
    owners = owners_to_show(session.workspace, session.note) if with_bundled else None
    rows = [_with_status(session, row, flags.scope, owners) for row in rows]
    moves = list(_unfinished_moves(session, owners)) if with_bundled else []
    if flags.output is Output.JSON:
        found = {"version": REPORT_VERSION, "migrations": [row._asdict() for row in rows]}
        found["forwarders"] = [move._asdict() for move in moves]
        session.lines([json.dumps(found, indent=2)])
    elif rows:
        names, states = max(len(row.name) for row in rows), max(len(row.state) for row in rows)
        for row in rows:
            about = row.description + " (comes with buildgraph)" * row.bundled
            session.lines([f"{row.name:{names}}  {row.state:{states}}  {about}".rstrip()])
            session.lines(_by_owner(row.owners, "file"))
        for move in moves:
            left = f"{counted(move.uses, 'use')} left"
            session.lines([f"{counted(move.forwarders, 'forwarder')} of {move.moved}: {left}"])
            session.lines(_by_owner(move.owners, "use"))
    else:
        session.note("This workspace has no file in migrations/.")
    own = {row.status for row in rows if not row.bundled}
    if "invalid" in own:
        return Exit.USAGE
    return Exit.FAILED if flags.check and own - {"done"} else Exit.OK


def _with_status(session: Session, row: _Row, scope: str | None, owners: Owners | None) -> _Row:
    workspace = session.workspace
    try:
        migration = read_migration(workspace.files, row.path)
        row = row._replace(description=" ".join(migration.description.split()))
        outcome = plan_migration(workspace, migration, scope, package=session.package)
    except BuildgraphError as error:
        session.note(error)
        return row
    status = "done" if outcome.is_done else "refused" if outcome.blocked else "pending"
    paths = [change.path for change in outcome.changes]
    return row._replace(status=status, files=len(paths), owners=_counts(paths, owners))


def _unfinished_moves(session: Session, owners: Owners | None) -> Iterator[_Move]:
    forwarders = all_forwarders(session.workspace)
    uses = list(forwarder_uses(session.workspace, forwarders)) if forwarders else []
    for cause, count in sorted(Counter(each.cause for each in forwarders).items()):
        paths = [use.path for use in uses if use.forwarder.cause == cause]
        yield _Move(cause, count, len(paths), _counts(paths, owners))


def _counts(paths: list[str], owners: Owners | None) -> dict[str, int]:
    names = (name for path in paths for name in owners(path) or ["no owner"]) if owners else ()
    return dict(sorted(Counter(names).items()))


def _by_owner(counts: Mapping[str, int], unit: str) -> Iterator[str]:
    return (f"  {owner}: {counted(count, unit)}" for owner, count in counts.items())
