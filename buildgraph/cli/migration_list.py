"""`migrate --list` and `migrate --check`: the known migrations, and what each has left to do."""

from __future__ import annotations

import json
import os
from typing import NamedTuple

from buildgraph.cli.migration import Flags, Output
from buildgraph.cli.session import Session
from buildgraph.cli.wording import counted
from buildgraph.diagnostics import BuildgraphError, Exit
from buildgraph.migrate.engine import plan_migration
from buildgraph.migrate.file import read_migration
from buildgraph.migrate.lookup import known_migrations
from buildgraph.migrate.report import REPORT_VERSION


class _Row(NamedTuple):
    name: str
    path: str
    bundled: bool
    description: str = ""
    status: str = "invalid"
    files: int = 0

    @property
    def state(self) -> str:
        if self.status == "pending":
            return f"{counted(self.files, 'file')} to change"
        return self.status


def list_migrations(session: Session, flags: Flags, *, with_bundled: bool) -> Exit:
    """Only the workspace's own migrations count for the exit code."""
    known = known_migrations(session.workspace).items()
    rows = [_Row(name, path, os.path.isabs(path)) for name, path in known]
    # The sample's migrations are its own, and mean nothing in another workspace.
    rows = [r for r in rows if not r.bundled or (with_bundled and not r.name.startswith("sample/"))]
    rows = [_with_status(session, row, flags.scope) for row in rows]
    if flags.output is Output.JSON:
        found = {"version": REPORT_VERSION, "migrations": [row._asdict() for row in rows]}
        session.lines([json.dumps(found, indent=2)])
    elif rows:
        names, states = max(len(row.name) for row in rows), max(len(row.state) for row in rows)
        session.lines(
            f"{row.name:{names}}  {row.state:{states}}  {row.description}"
            f"{' (comes with buildgraph)' * row.bundled}".rstrip()
            for row in rows
        )
    else:
        session.note("This workspace has no file in migrations/.")
    own = {row.status for row in rows if not row.bundled}
    if "invalid" in own:
        return Exit.USAGE
    return Exit.FAILED if flags.check and own - {"done"} else Exit.OK


def _with_status(session: Session, row: _Row, scope: str | None) -> _Row:
    workspace = session.workspace
    try:
        migration = read_migration(workspace.files, row.path)
        row = row._replace(description=" ".join(migration.description.split()))
        outcome = plan_migration(workspace, migration, scope, package=session.package)
    except BuildgraphError as error:
        session.note(error)
        return row
    status = "done" if outcome.is_done else "refused" if outcome.blocked else "pending"
    return row._replace(status=status, files=len(outcome.changes))
