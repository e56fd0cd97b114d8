from __future__ import annotations

from functools import partial
from typing import Annotated

import typer

from buildgraph.cli.migration import DryRunOption
from buildgraph.cli.session import Session
from buildgraph.diagnostics import counted, decode
from buildgraph.text.changes import count_files

_Force = Annotated[
    bool, typer.Option("--force", help="Undo even if that breaks something written since.")
]


def command(session: Session, dry_run: DryRunOption = False, force: _Force = False) -> None:
    """Take back the last migration, move or fix, if its files are still as it left them.

    One change is kept for each workspace. If any of its files has been edited since, or later
    work needs it, nothing is undone.

    Example: buildgraph undo --dry-run
    """
    from buildgraph.cli.undoing import refuse_to_strand
    from buildgraph.transaction.commit import exclusive
    from buildgraph.transaction.patch import unified_diff
    from buildgraph.transaction.undo import undo

    session.abridges = True
    with exclusive(session.root, session.note) as was_interrupted:
        # Whoever types this after a crash means the change that was cut short, not the one before.
        if was_interrupted:
            session.lines(["Nothing more was undone; to go further back, run this again."])
            return
        check = None if force else partial(refuse_to_strand, session.workspace)
        undone = undo(session.root, dry_run=dry_run, check=check)
    session.note_guesses([])  # What is restored rests on no guess.
    if undone is None:
        session.lines(["Nothing to undo."])
        return
    files = counted(count_files(undone.changes), "file")
    if dry_run:
        restored = {each.path: each.new for each in undone.writes.files if each.new}
        session.patch(decode(unified_diff(undone.changes, session.root, restored=restored)))
        session.note(f"Would undo '{undone.description}', and restore {files}.")
    else:
        session.lines([f"Undid '{undone.description}', and restored {files}."])
