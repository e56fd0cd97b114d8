from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from buildgraph.cli.completion import complete_label
from buildgraph.cli.migration import NO_OPTIONS, EditOptions, run_migration
from buildgraph.cli.session import Session
from buildgraph.cli.shared_options import has_options
from buildgraph.diagnostics import BuildgraphError, Exit
from buildgraph.loading.files import is_file

if TYPE_CHECKING:
    from buildgraph.migrate.file import Migration

_Old = Annotated[
    str,
    typer.Argument(
        metavar="OLD",
        help="A target, a file, a tree //package/..., or a repository @name//...",
        autocompletion=complete_label,
    ),
]
_New = Annotated[
    str, typer.Argument(metavar="NEW", help="Its new name.", autocompletion=complete_label)
]
_LeaveAlias = Annotated[
    bool, typer.Option("--leave-alias", help="Keep deprecated forwarders under the old names.")
]
_AdjustGlobs = Annotated[
    bool,
    typer.Option("--adjust-globs", help="Edit a glob that would gain or lose a file."),
]
_Merge = Annotated[
    bool, typer.Option("--merge", help="Let the packages of a tree join those that exist.")
]
_Guards = Annotated[
    bool, typer.Option("--guards", help="Rename the include guards that spell a moved file's path.")
]


def plain_arguments(words: list[str]) -> list[str] | None:
    return words if len(words) == 2 and not has_options(words) else None


def command(
    session: Session,
    old: _Old,
    new: _New,
    leave_alias: _LeaveAlias = False,
    adjust_globs: _AdjustGlobs = False,
    merge: _Merge = False,
    guards: _Guards = False,
    flags: EditOptions = NO_OPTIONS,
) -> Exit:
    """Move or rename a target, a file, a tree of packages or a repository.

    Labels, loads, includes and visibility follow, and the graph is proved to be the same under
    the new names. All files change, or none does.

    Example: buildgraph move //gemm/... //math/gemm/...
    """

    def load() -> Migration:
        from buildgraph.migrate.file import Migration
        from buildgraph.migrate.steps.move import Move

        was, becomes = (_absolute(session, name) for name in _as_meant(session, old, new))
        step = Move(
            old=was,
            new=becomes,
            leave_alias=leave_alias,
            adjust_globs=adjust_globs,
            merge=merge,
            guards=guards,
        )
        migration = Migration([step])
        migration.validate()
        return migration

    return run_migration(session, load, flags, f"move {old} {new}")


def _as_meant(session: Session, old: str, new: str) -> tuple[str, str]:
    """A folder stands for its tree, and a file goes into a folder, as with `mv`."""
    if any(name.startswith(("//", "@")) or ":" in name or "..." in name for name in (old, new)):
        return old, new
    files, name = session.workspace.files, Path(old).name

    def is_dir(word: str) -> bool:
        path = session.path(word)
        return (session.directory / word).is_dir() or bool(path and files.listing(path))

    def is_plain_file(word: str) -> bool:
        return is_file(files, session.path(word) or "")

    # On a second run only the new one is there.
    if is_plain_file(old) or (not is_dir(old) and is_plain_file(f"{new}/{name}")):
        is_folder = is_dir(new) or new.endswith("/")
        return old, f"{new.rstrip('/')}/{name}" if is_folder else new
    is_tree = is_dir(old) or is_dir(new)
    return (f"{old}/...", f"{new}/...") if is_tree else (old, new)


def _absolute(session: Session, name: str) -> str:
    """An absolute name is left for the step to judge, but `//a/b.h` is taken for a file's path."""
    if name.startswith(("//", "@")):
        is_path = re.fullmatch(r"//[\w/-]*\w\.\w+", name) and not session.workspace.has_package(
            name
        )
        return (is_path and session.workspace.label_at(name[2:])) or name.removesuffix("/")
    is_tree = name == "..." or name.endswith("/...")
    path = session.path(name.removesuffix("...") if is_tree else name.partition(":")[0])
    if path is None:
        raise BuildgraphError(
            f"cannot move anything to or from {name}: it is outside the workspace"
        )
    if is_tree:
        return f"//{path}/...".replace("///", "//")
    label = session.workspace.label_at(path) or ""
    is_local_file = label.startswith("@") and ":" not in name and not (session.root / path).is_dir()
    return label if is_local_file else session.label(name)
