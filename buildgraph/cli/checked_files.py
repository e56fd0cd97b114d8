"""The changed files that `check` starts from. None stands for the whole workspace."""

from __future__ import annotations

import os
from collections.abc import Iterator

from buildgraph.cli.session import Session
from buildgraph.diagnostics import UsageError
from buildgraph.loading.files import FILE, FOLDER, Files, join


def given_files(session: Session, words: list[str], since: str | None) -> set[str] | None:
    if not words and since is None:
        return None
    paths = set() if since is None else _changed(session, since)
    files = session.workspace.files
    for word in words:
        if word.startswith(("//", "@")) and not os.path.exists(word):
            folder = word.lstrip("/").partition(":")[0].removesuffix("...") or "."
            raise UsageError(
                f"{word}: check takes files and folders, such as '{folder}', not labels"
            )
        path = session.path(word)
        if path is None:
            session.note(f"note: {word} is outside the workspace, and was passed over")
        elif not path:
            return None
        elif (session.root / path).is_dir():
            paths.update(_files_under(files, path))
        else:
            if not os.path.lexists(session.root / path):
                session.note(f"note: {word} does not exist, and was checked as a deleted file")
            paths.add(path)
    return paths


def hook_files(session: Session, markers: list[str]) -> set[str] | None:
    """pre-commit would split a long list of files into batches, and never names a deleted one.
    So the hook asks git itself, and has pre-commit pass only the files that mark a workspace.
    One of those that has not changed means `--all-files`, as does a run with no change at all,
    unless git is making a commit.
    """
    from buildgraph.loading.git import Repository

    repository = Repository(session.root)
    start = os.environ.get("PRE_COMMIT_FROM_REF")
    commit = repository.commit(start, merge_base=True) if start else repository.find_commit("HEAD")
    changed = repository.changed(commit, untracked=False) if commit else []
    is_commit = "GIT_INDEX_FILE" in os.environ
    if commit is None or not (changed or is_commit) or not set(markers) <= set(changed):
        return None
    return _inside(map(repository.workspace_path, changed))


def _changed(session: Session, revision: str) -> set[str]:
    from buildgraph.loading.git import Repository

    repository = Repository(session.root)
    return _inside(map(repository.workspace_path, repository.changed(repository.commit(revision))))


def _inside(paths: Iterator[str]) -> set[str]:
    return {path for path in paths if not os.path.isabs(path)}


def _files_under(files: Files, folder: str) -> Iterator[str]:
    for name, kind in files.listing(folder).items():
        if kind == FILE:
            yield join(folder, name)
        elif kind == FOLDER:
            yield from _files_under(files, join(folder, name))
