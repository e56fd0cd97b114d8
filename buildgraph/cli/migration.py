"""What `migrate`, `edit` and `move` share: their options, and running a migration."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from buildgraph.cli.session import Session
from buildgraph.cli.split_options import UNSPLIT, Split
from buildgraph.diagnostics import BuildgraphError, Exit, UsageError, decode

if TYPE_CHECKING:
    from buildgraph.cli.landing import Landing
    from buildgraph.migrate.engine import Outcome
    from buildgraph.migrate.file import Migration


class Output(StrEnum):
    TEXT = "text"
    JSON = "json"


DryRunOption = Annotated[
    bool, typer.Option("--dry-run", help="Write nothing, and print a patch for 'git apply'.")
]
TestOption = Annotated[
    bool,
    typer.Option("--test", help="Build and test what is affected; restore the files on a failure."),
]
ForceOption = Annotated[
    bool,
    typer.Option("--force", help="Delete work that git does not have; write where git ignores."),
]
OutputOption = Annotated[Output, typer.Option("--output", help="How to print the result.")]


class EditOptions(NamedTuple):
    scope: Annotated[
        str | None,
        typer.Option(metavar="QUERY", help="Change only the targets that this query gives."),
    ] = None
    mentions: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Also edit old names in these docs or scripts."),
    ] = None
    dry_run: DryRunOption = False
    partial: Annotated[
        bool,
        typer.Option("--partial", help="Apply the rest if some places are refused, and exit 3."),
    ] = False
    test: TestOption = False
    force: ForceOption = False
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit 1 if anything is left to do.")
    ] = False
    split: Split = UNSPLIT
    output: OutputOption = Output.TEXT

    @property
    def writes(self) -> bool:
        return not (self.dry_run or self.check or self.split.is_asked)


NO_OPTIONS = EditOptions()


def migration_named(session: Session, name: str) -> Migration:
    from buildgraph.migrate.file import read_migration
    from buildgraph.migrate.lookup import named_migration

    file = session.directory / name
    # A script may have the name of a migration, so a file counts only if this is plainly a path.
    if (name.endswith(".toml") or "/" in name) and file.is_file():
        return read_migration(session.workspace.files, session.path(name) or str(file))
    return named_migration(session.workspace, name)


def run_migration(
    session: Session, load: Callable[[], Migration], flags: EditOptions, description: str
) -> Exit:
    """`load` runs under the lock. `description` names the change in the messages of `undo`."""
    from buildgraph.migrate.engine import Finding, plan_migration
    from buildgraph.transaction.commit import exclusive
    from buildgraph.transaction.settle import FilesChangedError

    landing, session.abridges = None, True
    if flags.split.is_asked:
        from buildgraph.cli.landing import Landing

        if flags.test or flags.check:
            raise UsageError("--split-by changes no file: it cannot go with --test or --check")
        landing = Landing(session, flags.split, dry_run=flags.dry_run)
    if flags.test and not flags.writes:
        raise UsageError("--test needs the files written: it cannot go with --dry-run or --check")
    with exclusive(session.root, session.note) if flags.writes else contextlib.nullcontext():
        workspace = session.workspace
        with session.progress(), session.phase("plan and prove"):
            outcome = plan_migration(
                workspace, load(), flags.scope, flags.partial, session.package, flags.mentions or ()
            )
        try:
            with session.phase("write"):
                written = _write(session, outcome, flags, description, landing)
        except FilesChangedError as error:
            if flags.output is Output.TEXT:
                raise
            outcome.faults += [Finding(each, outcome.draft.workspace) for each in error.diagnostics]
            written = True
    _print(session, outcome, flags, written, landing)
    if flags.check:
        return Exit.OK if outcome.is_done else Exit.FAILED
    return outcome.exit_code


def _write(
    session: Session,
    outcome: Outcome,
    flags: EditOptions,
    description: str,
    landing: Landing | None,
) -> bool:
    """Whether files were changed. What prevents that is added to the outcome's faults."""
    from buildgraph.migrate.engine import Finding
    from buildgraph.transaction.commit import check_writable
    from buildgraph.transaction.settle import FilesChangedError

    if outcome.blocked or not outcome.changes or flags.check:
        return False
    session.check_strict()
    try:
        if landing:
            draft, labels_only = outcome.draft, outcome.migration.labels_only
            landing.run(
                draft, outcome.steps, description, labels_only=labels_only, force=flags.force
            )
        elif flags.dry_run:
            check_writable(session.root, outcome.changes, force=flags.force)
        elif flags.test:
            from buildgraph.cli.migration_tests import verifier

            outcome.write(description, verifier(session, outcome), force=flags.force)
        else:
            outcome.write(description, force=flags.force)
    except (UsageError, FilesChangedError):
        raise
    except BuildgraphError as error:
        outcome.faults += [Finding(each, outcome.draft.workspace) for each in error.diagnostics]
        return False
    return flags.writes


def _print(
    session: Session, outcome: Outcome, flags: EditOptions, written: bool, landing: Landing | None
) -> None:
    draft, patch = outcome.draft, None
    # The verdict names what else the change reaches and the proof cannot see.
    session.note_guesses(filter(None, map(draft.original.package_at, draft.contents)))
    if flags.dry_run and not (outcome.blocked or landing):
        from buildgraph.transaction.patch import unified_diff

        patch = decode(unified_diff(outcome.changes, session.root))
    if flags.output is Output.JSON:
        import json

        from buildgraph.migrate.report import report

        data = {**report(outcome, written=written), "patch": patch}
        session.lines([json.dumps(data | (landing.index() if landing else {}), indent=2)])
        return

    from buildgraph.cli.migration_summary import Summary

    parts = list(landing.lines()) if landing else []
    summary = Summary(outcome, written=written, verbose=session.verbose, parts=parts)
    for problem in summary.problems():
        session.note(problem)
    advice = "\n".join(filter(None, (each.proposal.advice for each in outcome.steps)))
    if advice and not outcome.blocked:
        (session.note if patch else session.out)(advice)
    if patch is not None or outcome.blocked or advice:
        session.patch(patch or "")
        session.note("\n".join(summary.lines()))
    else:
        session.lines(summary.lines())
