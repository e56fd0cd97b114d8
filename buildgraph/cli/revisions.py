"""What the commands that compare the work tree with a git revision share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from buildgraph.diagnostics import BuildgraphError, Exit

if TYPE_CHECKING:
    from buildgraph.cli.session import Session
    from buildgraph.loading.model.targets import Package
    from buildgraph.loading.workspace import Workspace

MergeBase = Annotated[
    bool, typer.Option("--merge-base", help="Start where HEAD branched off from the revision.")
]
KeepGoing = Annotated[
    bool,
    typer.Option("--keep_going", "-k", help="If a package does not load, answer in part; exit 3."),
]


class UnloadedError(BuildgraphError):
    exit_code = Exit.UNANSWERED


def old_state(session: Session, revision: str, merge_base: bool) -> tuple[Workspace, list[str]]:
    """The workspace as it was at a revision, and the paths that have changed since."""
    from buildgraph.loading.git import Repository

    workspace = session.workspace
    with session.phase("read git"):
        repository = Repository(workspace.root)
        contents = repository.old_contents(repository.commit(revision, merge_base=merge_base))
    return workspace.edited(contents), list(contents)


def require_loaded(session: Session, broken: list[Package], keep_going: bool) -> Exit:
    errors = list(dict.fromkeys(error for package in broken for error in package.errors))
    if errors and not keep_going:
        hint = "the change reaches a package that does not load; --keep_going answers without it"
        raise UnloadedError(*errors, hint)
    for error in errors:
        session.note(error)
    return Exit.PARTIAL if errors else Exit.OK
