"""Changes all files or none.

Under the workspace's lock, a transaction checks that every file is still as it was read, and
writes a journal with both sides of each change. It then writes each new content to a spare file
beside its target. That is where a full disk shows, and so far the workspace is untouched. Only
then are the spare files and the moved files renamed into place, each after a last look at both
ends. A rename is atomic, so every file is at all times wholly old or wholly new, and `settle` can
tell either from someone's later edit.

No original is replaced or deleted until the journal, the new content and its folder are fsynced.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.text.changes import FileChange
from buildgraph.transaction import settle
from buildgraph.transaction.disk import Form, TransactionError, Tree, problem
from buildgraph.transaction.git_refusals import git_refusals
from buildgraph.transaction.history import Start
from buildgraph.transaction.journal import Journal, Phase
from buildgraph.transaction.lock import state_error, workspace_lock
from buildgraph.transaction.recovery import recover
from buildgraph.transaction.writes import CHANGED_SINCE_READ, Write, Writes, plan_writes

Root = str | os.PathLike[str]
_MOST_OPEN = 200


@contextmanager
def exclusive(root: Root, tell: Callable[[str], None] = lambda message: None) -> Iterator[bool]:
    """Keep other writers out. Held from the first read on, it lets two migrations take turns.

    Gives whether an interrupted change had to be settled first.
    """
    told = False

    def keep_waiting() -> bool:
        nonlocal told
        if not told:
            tell("waiting for another migration in this workspace to end")
        told = True
        return True

    with workspace_lock(root, keep_waiting):
        if message := recover(root):
            tell(message)
        yield bool(message)


def check_writable(root: Root, changes: Iterable[FileChange], *, force: bool = False) -> Writes:
    """Raise what `commit` would refuse, and write nothing: for a dry run."""
    tree, wanted = Tree(os.path.realpath(root)), list(changes)
    if problems := git_refusals(Path(tree.root), wanted, force=force):
        raise TransactionError(*problems, "nothing was written")
    return plan_writes(tree, wanted)


def commit(
    root: Root,
    changes: Iterable[FileChange],
    description: str,
    verify: Callable[[], None] | None = None,
    *,
    force: bool = False,
) -> None:
    """Write the changes, and keep what `undo` needs. `description` names them in messages.

    `verify` runs once all is written. If it raises, the files are restored first.
    """
    tree = Tree(os.path.realpath(root))
    with exclusive(tree.root):
        writes = check_writable(root, changes, force=force)
        if writes.files:
            run(tree, writes, description, verify)
        elif verify:
            verify()


def run(
    tree: Tree,
    writes: Writes,
    description: str,
    verify: Callable[[], None] | None = None,
    *,
    is_undo: bool = False,
) -> None:
    """The caller holds the lock."""
    journal = Journal(tree, description, writes, Start.now(tree.root, writes.paths()), is_undo)
    try:
        journal.begin()
    except OSError as error:
        raise state_error(tree.root, error) from error
    try:
        with _reporting(tree):
            _stage(tree, journal)
            _swap(tree, journal)
        if verify:
            _verify(tree, journal, verify)
        with _reporting(tree):
            journal.commit()
    except BaseException as error:
        if not os.path.exists(journal.path):
            raise  # Ctrl-C came just after the commit.
        causes = error.diagnostics if isinstance(error, BuildgraphError) else []
        try:
            outcome = settle.settle(journal)
        except settle.FilesChangedError as failure:
            raise settle.FilesChangedError(*causes, *failure.diagnostics) from error
        if not outcome.is_restored:
            stopped = f"{description} stopped: {outcome.message}"
            raise settle.FilesChangedError(*causes, stopped) from error
        causes.append(Diagnostic(outcome.message))
        raise


def _stage(tree: Tree, journal: Journal) -> None:
    staged = []
    try:
        for path, old, _ in journal.writes.files:
            if old and old.form is Form.KEPT:
                staged.append(tree.keep(path, old))
    except OSError as error:
        raise state_error(tree.root, error) from error
    sources = journal.writes.sources
    tree.make_folders(journal.writes.new_folders)
    for write, spare in journal.writes_and_spares():
        if write.new is not None:
            with _reporting(tree, write.path):
                tree.stage(spare, write.new, None if write.path in sources else write.path)
            staged.append(spare)
    tree.sync(staged, folders_of=[*staged, *journal.writes.new_folders])


def _swap(tree: Tree, journal: Journal) -> None:
    def look_at(write: Write) -> None:
        if not tree.holds(write.path, write.old):
            raise TransactionError(problem(write.path, CHANGED_SINCE_READ))

    journal.enter(Phase.SWAPPING)
    writes = journal.writes_and_spares()
    arriving = [(write, spare) for write, spare in writes if write.new is not None]
    for start in range(0, len(arriving), _MOST_OPEN):
        some = arriving[start : start + _MOST_OPEN]
        with tree.keeping_open(write.path for write, _ in some):
            for write, spare in some:
                look_at(write)
                tree.rename(spare, write.path)
    for source, write in journal.writes.renames():
        look_at(write)
        look_at(Write(source, write.new, None))
        tree.rename(source, write.path)
    # Deletions go last, so that a moved file is in at least one of its places at all times.
    tree.sync(folders_of=(write.path for write in journal.writes.files if write.new))
    for write, _ in writes:
        if write.new is None:
            look_at(write)
            tree.remove(write.path)
    tree.remove_folders(journal.writes.emptied_folders)
    gone = (write.path for write in journal.writes.files if write.new is None)
    tree.sync(folders_of=[*gone, *journal.writes.emptied_folders])


def _verify(tree: Tree, journal: Journal, verify: Callable[[], None]) -> None:
    with _reporting(tree):
        journal.enter(Phase.VERIFYING)
    settle.VERIFYING_HERE.add(tree.root)
    try:
        verify()
    finally:
        settle.VERIFYING_HERE.discard(tree.root)


@contextmanager
def _reporting(tree: Tree, path: str | None = None) -> Iterator[None]:
    """Turn a failed system call into a message, about `path` instead of its spare file."""
    try:
        yield
    except OSError as error:
        cause = f"{path}: {error.strerror}" if path else settle.describe(tree.root, error)
        raise TransactionError(f"cannot write {cause}") from error
