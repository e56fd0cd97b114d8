from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from buildgraph.cli.completion import complete_label
from buildgraph.cli.revisions import MergeBase
from buildgraph.cli.session import Session
from buildgraph.diagnostics import BuildgraphError, Exit, UsageError

PASSES_FLAGS = True


def command(
    session: Session,
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[QUERY] [FLAG...]",
            help="By default //..., in every configuration. Flags choose one, as in cquery.",
            autocompletion=complete_label,
        ),
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="REV", help="Mark what the changes since then affect.")
    ] = None,
    merge_base: MergeBase = False,
    migration: Annotated[
        str | None, typer.Option(metavar="NAME", help="Show the graph before and after it.")
    ] = None,
    out: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Where to write; by default a temporary file."),
    ] = None,
    opens: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the page, when run on a terminal.")
    ] = True,
) -> Exit:
    """Write one HTML page on which to explore the graph, and open it.

    The page needs no server and no network. Nothing in the workspace is changed.

    Example: buildgraph explore //delegates/... --since origin/main --out graph.html
    """
    import webbrowser

    from buildgraph.cli.exploring import Exploration

    if since is not None and migration is not None:
        raise UsageError("give --since or --migration, not both")
    if merge_base and since is None:
        raise UsageError("--merge-base goes with --since")
    if out is not None and not out.lower().endswith((".html", ".htm")):
        raise UsageError(f"--out {out}: the name must end in .html")
    exploration = Exploration(session, arguments or [])
    text = exploration.page(since, merge_base, migration)
    session.check_strict()
    path = _written(session, text, out)
    for gap in exploration.gaps:
        session.note(f"note: {gap}")
    if exploration.errors:
        session.note(BuildgraphError(*exploration.errors))
        session.note("The page is partial, and says so.")
    session.lines([str(path)], exact=True)
    if opens and sys.stdout.isatty():
        webbrowser.open(path.as_uri())
    return Exit.PARTIAL if exploration.errors else Exit.OK


def _written(session: Session, text: str, out: str | None) -> Path:
    from tempfile import mkdtemp

    path = session.directory / out if out else Path(mkdtemp(prefix="buildgraph-"), "graph.html")
    try:
        path.write_bytes(text.encode())
    except OSError as error:
        raise UsageError(f"cannot write {out or path}: {error.strerror}") from None
    return path
