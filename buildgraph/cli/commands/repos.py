from __future__ import annotations

import json
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from buildgraph.cli.migration import Output, OutputOption
from buildgraph.cli.session import Session
from buildgraph.diagnostics import Exit, Span, UsageError, counted, some_of, suggestion

if TYPE_CHECKING:
    from buildgraph.graph.repositories.inventory import InventoryEntry

_COLUMNS = ("name", "status", "targets", "place", "rule", "version", "source")
_Names = Annotated[
    list[str] | None,
    typer.Argument(metavar="[NAME...]", help="Show these repositories, each with its users."),
]


def command(session: Session, names: _Names = None, output: OutputOption = Output.TEXT) -> Exit:
    """List the external repositories: their sources, their users, and the unused and undeclared.

    Example: buildgraph repos
    """
    from buildgraph.graph.repositories.inventory import Inventory
    from buildgraph.loading.repositories.errors import setup_errors

    workspace = session.workspace
    inventory = Inventory(workspace)
    entries = {each.name: each for each in (*inventory.declared(), *inventory.undeclared())}
    wanted = [name.lstrip("@") for name in names or sorted(entries)]
    for name in wanted:
        if name not in entries:
            raise UsageError(f"nothing declares or names @{name}{suggestion(name, entries)}")
    rows = [_row(session, entries[name]) for name in wanted]
    macros = [{"name": x.symbol, **_place(session, x.stack[-1])} for x in inventory.unseen_macros]
    if output is Output.JSON:
        found = {"version": 1, "repositories": rows, "unseen_macros": macros}
        session.lines([json.dumps(found, indent=2)])
    else:
        _print(session, rows, with_users=bool(names))
        if macros:
            called = some_of([f"{each['name']}()" for each in macros])
            session.note(f"note: macros that are not on disk may declare or need others: {called}")
    errors = setup_errors(workspace)
    errors += [package.errors[0] for package in workspace.broken()]
    for error in errors:
        session.note(error)
    if errors:
        session.note("The list may be incomplete, since these files do not load.")
    return Exit.UNANSWERED if errors else Exit.OK


def _place(session: Session, span: Span | None) -> dict[str, Any]:
    text = session.read_text(span.path) if span else None
    line = span.position(text)[0] if span and text is not None else None
    return {"path": span.path if span else None, "line": line}


def _row(session: Session, entry: InventoryEntry) -> dict[str, Any]:
    targets = sorted({use.user for use in entry.uses if use.is_target})
    files = {use.user for use in entry.uses if not use.is_target}
    return {
        "name": entry.name,
        "status": str(entry.status),
        **_place(session, entry.span),
        "rule": entry.rule,
        "version": entry.version,
        "source": entry.source,
        "targets": len(targets),
        "users": [*targets, *sorted(files | {entry.mention.path} if entry.mention else files)],
    }


def _print(session: Session, rows: list[dict[str, Any]], *, with_users: bool) -> None:
    from buildgraph.loading.repositories.downloads import short_version

    table = [[title.upper() for title in _COLUMNS]]
    for row in rows:
        version = short_version(row["version"])
        shown = {"name": f"@{row['name']}", "place": f"{row['path']}:{row['line']}"}
        table.append([str({**row, **shown, "version": version}[key]) for key in _COLUMNS])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table]
    session.lines(lines[:1] if rows else [])
    for line, row in zip(lines[1:], rows, strict=True):
        session.lines([line, *(f"  {user}" for user in row["users"] if with_users)])
    if not with_users:
        counts = sorted(Counter(row["status"] for row in rows).items())
        total = counted(len(rows), "repository")
        session.note(", ".join([total, *(f"{count:,} {status}" for status, count in counts)]))
