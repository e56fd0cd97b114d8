"""What the commands that compare the work tree with a git revision share."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from buildgraph.diagnostics import BuildgraphError, Exit
from buildgraph.loading.releases.version import VERSION_FILES
from buildgraph.loading.repositories.root import ROOT_MARKERS
from buildgraph.starlark.errors import StarlarkError

if TYPE_CHECKING:
    from buildgraph.cli.session import Session
    from buildgraph.loading.model.targets import Package
    from buildgraph.loading.settings.bounds import Bounds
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
    """The workspace as it was at a revision, and the paths that have changed since.

    From here on, the session's workspace has no setting that would hide the change.
    """
    from buildgraph.loading.git.repository import GitRepository

    workspace = session.workspace
    with session.phase("read git"):
        repository = GitRepository(workspace.root)
        contents = repository.old_contents(repository.commit(revision, merge_base=merge_base))
    with suppress(StarlarkError):  # The command itself will meet and report that.
        if workspace.is_set_up_by(contents) or any(x.endswith(ROOT_MARKERS) for x in contents):
            from buildgraph.loading.files import EditedFiles
            from buildgraph.loading.settings.bounds import bounds_of

            old, new = EditedFiles(workspace.files, contents), workspace.files
            found = bounds_of(workspace.root, workspace.options, old, new, contents)
            overrule(session, *found, revision)
    before = session.workspace.edited(contents)
    if not contents.keys().isdisjoint(VERSION_FILES):
        was, now = (each.version.release.major for each in (before, session.workspace))
        if was != now:
            session.note(f"note: the rules of Bazel {now} apply, which is not so at {revision}")
    return before, list(contents)


def overrule(session: Session, bounds: Bounds, notes: list[str], revision: str) -> None:
    from buildgraph.loading.workspace import Workspace

    for note in notes:
        session.note(f"note: {note}, which does not count here, as it is not so at {revision}")
    if notes:
        options = session.options._replace(cache=False, bounds=bounds)
        session.use(Workspace(session.root, options, bounds.over(session.workspace.files)))


def require_loaded(session: Session, broken: list[Package], keep_going: bool) -> Exit:
    errors = list(dict.fromkeys(error for package in broken for error in package.errors))
    if errors and not keep_going:
        hint = "the change reaches a package that does not load; --keep_going answers without it"
        raise UnloadedError(*errors, hint)
    for error in errors:
        session.note(error)
    return Exit.PARTIAL if errors else Exit.OK
