from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from buildgraph.cli.completion import complete_label
from buildgraph.cli.migration import (
    DryRunOption,
    EditOptions,
    ForceOption,
    Output,
    OutputOption,
    TestOption,
    run_migration,
)
from buildgraph.cli.session import Session
from buildgraph.cli.split_options import UNSPLIT, Split
from buildgraph.diagnostics import BuildgraphError, Exit, UsageError

if TYPE_CHECKING:
    from buildgraph.migrate.cleaning.unused import Usage
    from buildgraph.migrate.file import Migration

_Patterns = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[PATTERN]...",
        help="Where to look; by default //... The users may be anywhere.",
        autocompletion=complete_label,
    ),
]
_Roots = Annotated[
    str | None,
    typer.Option(metavar="QUERY", help="The targets that count as used, in place of the binaries."),
]
_Delete = Annotated[
    bool, typer.Option("--delete", help="Delete them, with the files that only they use.")
]
_KeepFiles = Annotated[bool, typer.Option("--keep-files", help="Delete the targets alone.")]


def command(
    session: Session,
    patterns: _Patterns = None,
    roots: _Roots = None,
    delete: _Delete = False,
    keep_files: _KeepFiles = False,
    dry_run: DryRunOption = False,
    test: TestOption = False,
    force: ForceOption = False,
    split: Split = UNSPLIT,
    output: OutputOption = Output.TEXT,
) -> Exit:
    """List the targets that nothing uses, or delete them.

    The roots are binaries, tests of what is in use, registered toolchains, what settings, scripts
    and CI files name, and 'keep' under [unused] in buildgraph.toml. A macro's call is listed once.

    Example: buildgraph unused //gemm/...
    """
    query = " + ".join(f'"{each}"' for each in patterns or ["//..."])
    if not delete:
        if keep_files or dry_run or test or force or split.is_asked:
            raise UsageError(
                "--keep-files, --dry-run, --test, --force and --split-by go with --delete"
            )
        among = _selected(session, query, [])
        _print(session, _usage(session, roots).unused(among), output)
        return Exit.OK

    def load() -> Migration:
        from buildgraph.migrate.file import Migration
        from buildgraph.migrate.steps.delete import Delete

        notes: list[str] = []
        # On a second run the packages may be gone.
        among = _selected(session, query, patterns or [])
        labels = _usage(session, roots).deletable(among, notes)
        _note(session, notes if among else [f"no target matches {query}"])
        return Migration([Delete(target=labels, with_files=not keep_files)] if labels else [])

    flags = EditOptions(dry_run=dry_run, test=test, output=output, force=force, split=split)
    return run_migration(session, load, flags, " ".join(["unused", *(patterns or ()), "--delete"]))


def _selected(session: Session, query: str, retired: list[str]) -> set[str]:
    """A wildcard's packages give their package groups too."""
    from buildgraph.loading.model.targets import PackageGroup
    from buildgraph.migrate.selection import select
    from buildgraph.query.parser import parse
    from buildgraph.query.patterns import parse_pattern
    from buildgraph.query.syntax import patterns_in

    workspace = session.workspace
    labels = select(workspace, query, session.package, retired).labels
    patterns = [parse_pattern(x, workspace, session.package) for x in patterns_in(parse(query))]
    for package in workspace.packages(workspace.editable_package_ids()):
        groups = (x for x, each in package.declared.items() if isinstance(each, PackageGroup))
        labels.update(x for x in groups if any(pattern.matches(x) for pattern in patterns))
    return labels


def _usage(session: Session, roots: str | None) -> Usage:
    from buildgraph.migrate.cleaning.unused import Usage
    from buildgraph.migrate.selection import select

    workspace, starts = session.workspace, None
    if roots is not None:
        try:
            starts = select(workspace, roots, session.package, ()).labels
        except BuildgraphError as error:
            raise UsageError(f"--roots: {error}") from None
        if not starts:
            raise UsageError(f"--roots: '{roots}' gives no target")
    broken = workspace.broken(workspace.editable_package_ids())
    _note(session, [f"{x.id} does not load, so all that it may use counts as used" for x in broken])
    with session.phase("find what is used"):
        return Usage(workspace, starts)


def _note(session: Session, notes: list[str]) -> None:
    from buildgraph.cli import abridging

    for note in abridging.sentences(notes, session.most(abridging.MOST)):
        session.note(f"note: {note}")


def _print(session: Session, labels: list[str], output: Output) -> None:
    if output is Output.JSON:
        import json

        session.lines([json.dumps({"version": 1, "unused": labels}, indent=2)])
    else:
        session.lines(labels, exact=True)
