"""The changed files that `check` starts from. None stands for the whole workspace."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from buildgraph.cli.session import Session
from buildgraph.diagnostics import UsageError
from buildgraph.loading.files import FILE, FOLDER, Files, is_file, join


def given_files(session: Session, words: list[str], changed: list[str] | None) -> set[str] | None:
    if not words and changed is None:
        return None
    paths = _inside(changed or ())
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
        elif files.listing(path) or (session.root / path).is_dir():
            paths.update(_files_under(files, path))
        else:
            if not (is_file(files, path) or os.path.lexists(session.root / path)):
                session.note(f"note: {word} does not exist, and was checked as a deleted file")
            paths.add(path)
    return paths


def hook_files(session: Session, markers: list[str], start: str | None) -> set[str] | None:
    """Also leaves the session with only the files that are being committed.

    pre-commit would split a long list of files into batches, and never names a deleted one. So the
    hook asks git itself, and has pre-commit pass only the files that mark a workspace. Those come
    with every `--all-files`, but with a commit only if they are staged. `start` begins a range.
    """
    from buildgraph.loading.git.checkout import committed_files
    from buildgraph.loading.git.repository import GitRepository
    from buildgraph.loading.workspace import Workspace

    repository = GitRepository(session.workspace.root)
    commit = repository.commit(start, merge_base=True) if start else repository.find_commit("HEAD")
    changed = repository.staged(commit) if commit else []
    if start:
        is_whole = False
    elif "GIT_INDEX_FILE" in os.environ:  # git is making a commit.
        is_whole = not set(map(repository.own_path, markers)) <= set(changed)
    else:
        # pre-commit puts unstaged edits aside, unless it is given `--all-files` or `--files`.
        is_unstashed = "PRE_COMMIT" in os.environ and repository.unstaged_contents()
        is_whole = bool(markers or is_unstashed or not changed)
    files = committed_files(session.root, repository, staged=not is_whole)
    session.use(Workspace(session.root, session.options, files))
    return None if is_whole or commit is None else _inside(changed)


def _inside(paths: Iterable[str]) -> set[str]:
    return {path for path in paths if not os.path.isabs(path)}


def _files_under(files: Files, folder: str) -> Iterator[str]:
    for name, kind in files.listing(folder).items():
        if kind == FILE:
            yield join(folder, name)
        elif kind == FOLDER:
            yield from _files_under(files, join(folder, name))
