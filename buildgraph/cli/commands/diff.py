from enum import StrEnum
from typing import Annotated

import typer

from buildgraph.cli.revisions import KeepGoing, MergeBase, old_state, require_loaded
from buildgraph.cli.session import Session
from buildgraph.diagnostics import Exit


class Output(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


def command(
    session: Session,
    revision: Annotated[
        str, typer.Argument(metavar="[REV]", help="The git revision to compare the work tree with.")
    ] = "HEAD",
    merge_base: MergeBase = False,
    output: Annotated[Output, typer.Option(help="How to print the change.")] = Output.TEXT,
    keep_going: KeepGoing = False,
) -> Exit:
    """Show what a change does to the graph: its targets, moves, edges and attributes.

    Example: buildgraph diff origin/main --merge-base --output=markdown
    """
    from buildgraph.cli import diff_output
    from buildgraph.graph.diff import diff_subjects, existing, subjects_of
    from buildgraph.graph.moves import DetectedMoves
    from buildgraph.graph.review import review

    before, _ = old_state(session, revision, merge_base)
    with session.phase("compare"):
        ids = session.workspace.differing(before, main_only=True)
        old, new = existing(before, ids), existing(session.workspace, ids)
        earlier, subjects = subjects_of(old), subjects_of(new)
        diff = diff_subjects(earlier, subjects)
        moves = DetectedMoves(diff, earlier, subjects)
    result = require_loaded(session, [package for package in new if package.errors], keep_going)
    for package in old:
        if package.errors:
            session.note(f"{package.id} did not load at {revision}, so more of it may seem new")
    if output is Output.JSON:
        session.lines(diff_output.as_json(review(diff, subjects), moves.renamed))
    else:
        printer = diff_output.as_text if output is Output.TEXT else diff_output.as_markdown
        session.lines(printer(review(moves.diff, subjects, moves)))
    session.note_guesses(ids)
    return result
