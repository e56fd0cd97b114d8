from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from buildgraph.cli.completion import complete_label
from buildgraph.cli.migration import NO_OPTIONS, EditOptions, migration_named, run_migration
from buildgraph.cli.session import Session
from buildgraph.cli.shared_options import has_options
from buildgraph.diagnostics import Exit, UsageError

if TYPE_CHECKING:
    from buildgraph.migrate.file import Migration

_Name = Annotated[
    str | None,
    typer.Argument(
        metavar="[FILE.toml | NAME]",
        help="A migration file, or the name of one in migrations/ or among buildgraph's own.",
        show_default=False,
    ),
]
_Old = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="LABEL",
        help="The dependency to replace, or a tree such as @old//...",
        autocompletion=complete_label,
    ),
]
_New = Annotated[
    list[str] | None,
    typer.Option(
        "--to",
        metavar="LABEL",
        help="The one to use instead. Repeat it to split one into several.",
        autocompletion=complete_label,
    ),
]
_LabelsOnly = Annotated[
    bool,
    typer.Option(
        "--labels-only",
        help="Swap the labels alone: run no migration file, and do not prove includes.",
    ),
]
_List = Annotated[
    bool, typer.Option("--list", help="Show each migration, and whether it has anything to do.")
]
_Registry = Annotated[
    str | None,
    typer.Option(metavar="DIR", help="A registry of modules on disk, as for 'migrate bzlmod'."),
]
_Schema = Annotated[
    bool, typer.Option("--schema", help="Print the JSON Schema of migration files.")
]


def plain_arguments(words: list[str]) -> tuple[None, str, list[str]] | None:
    is_swap = len(words) == 4 and words[::2] == ["--from", "--to"]
    return (None, words[1], words[3:]) if is_swap and not has_options(words[1::2]) else None


def command(
    session: Session,
    name: _Name = None,
    old: _Old = None,
    new: _New = None,
    labels_only: _LabelsOnly = False,
    registry: _Registry = None,
    list_all: _List = False,
    schema: _Schema = False,
    flags: EditOptions = NO_OPTIONS,
) -> Exit:
    """Swap a dependency, or run a migration file, and prove that only that changes.

    Labels are edited where they are written: in lists, variables, select() and macros. All files
    change, or none does.

    Example: buildgraph migrate --from //third_party/gemmlowp:profiler --to //profiler:instrumentation
    """  # noqa: E501
    is_swap = old is not None or bool(new)
    if sum([name is not None, is_swap, list_all, schema]) > 1:
        raise UsageError("give only one of: a migration, --from with --to, --list, --schema")
    if flags.split.is_asked and not (is_swap or name):
        raise UsageError("--split-by and its options go with a migration, or --from and --to")
    if labels_only and not is_swap:
        raise UsageError("--labels-only goes with --from and --to")
    if registry is not None and name is None:
        raise UsageError("--registry goes with a migration, such as 'bzlmod'")
    if schema:
        from buildgraph.migrate.manual import schema_text

        session.out(schema_text())
        return Exit.OK
    if name is not None:
        return run_migration(
            session, lambda: _named(session, name, registry), flags, f"migrate {name}"
        )
    if is_swap:
        if old is None or not new:
            raise UsageError(f"{'--from' if old is None else '--to'} is missing")
        description = " ".join([f"migrate --from {old}", *(f"--to {label}" for label in new)])
        return run_migration(
            session, lambda: _swap(session, old, new, labels_only), flags, description
        )
    if not (list_all or flags.check):
        raise UsageError("give --from LABEL --to LABEL, a migration, or --list to see those known")

    from buildgraph.cli.migration_list import list_migrations

    return list_migrations(session, flags, with_bundled=list_all)


def _named(session: Session, name: str, registry: str | None) -> Migration:
    migration = migration_named(session, name)
    if registry is None:
        return migration
    return migration.with_registry(str(session.directory / registry.removeprefix("file://")))


def _swap(session: Session, old: str, new: list[str], labels_only: bool) -> Migration:
    from buildgraph.migrate.lookup import migration_of_swap

    migration = migration_of_swap(session.workspace, old, new, session.label, labels_only)
    if file := migration.file:
        session.note(f"Running {file.path}, which holds this swap (--labels-only declines).")
    return migration
