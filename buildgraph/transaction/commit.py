"""Changes all files or none.

Under the workspace's lock, a transaction checks that every file is still as it was read, and
writes a journal with both sides of each change. It then writes each new content to a spare file
beside its target. That is where a full disk shows, and so far the workspace is untouched. Only
then are the spare files renamed into place, each after a last look at the file that it replaces.
A rename is atomic, so every file is at all times wholly old or wholly new, and `settle` can tell
either from someone's later edit.

Only the journal is forced to disk. A killed process loses nothing that it has handed to the
system, and forcing every file would take longer than the rest of a large migration.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.text.changes import FileChange
from buildgraph.transaction import settle
from buildgraph.transaction.disk import TransactionError, Tree, problem
from buildgraph.transaction.journal import (
    LAST,
    DamagedJournalError,
    Journal,
    Phase,
    read_journal,
)
from buildgraph.transaction.lock import state_error, workspace_lock
from buildgraph.transaction.plan import CHANGED_SINCE_READ, Plan, plan_writes, read_only
from buildgraph.transaction.recovery import recover

Root = str | os.PathLike[str]


class Undone(NamedTuple):
    description: str
    changes: list[FileChange]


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


def check_writable(root: Root, changes: Iterable[FileChange]) -> None:
    """Raise what `commit` would refuse, and write nothing: for a dry run."""
    plan_writes(Tree(os.path.realpath(root)), changes)


def commit(
    root: Root,
    changes: Iterable[FileChange],
    description: str,
    verify: Callable[[], None] | None = None,
) -> None:
    """Write the changes, and keep what `undo` needs. `description` names them in messages.

    `verify` runs once all is written. If it raises, the files are restored first.
    """
    tree = Tree(os.path.realpath(root))
    with exclusive(tree.root):
        plan = plan_writes(tree, changes)
        if plan.writes:
            _run(tree, Journal(tree.root, description, plan), verify)
        elif verify:
            verify()


def undo(root: Root, *, dry_run: bool = False) -> Undone | None:
    """Take back the last transaction, if its files are as it left them. None if there is none."""
    tree = Tree(os.path.realpath(root))
    with exclusive(tree.root):
        try:
            last = read_journal(tree.root, LAST)
        except DamagedJournalError as error:
            raise TransactionError(f"the record of the last change is damaged: {error}") from error
        if last is None or last.is_undo:
            return None
        plan = last.plan.reversed()
        _check_as_left(tree, plan, last.description)
        if not dry_run:
            _run(tree, Journal(tree.root, last.description, plan, is_undo=True), None)
    changes = [
        FileChange(path, old.data if old else None, new.data if new else None)
        for path, old, new in plan.writes
    ]
    return Undone(last.description, changes)


def _check_as_left(tree: Tree, plan: Plan, description: str) -> None:
    problems = [
        problem(write.path, f"has changed since {description}")
        for write in plan.writes
        if not tree.holds(write.path, write.old)
    ] or list(read_only(tree, plan.writes))
    if problems:
        raise TransactionError(*problems, "nothing was undone")


def _run(tree: Tree, journal: Journal, verify: Callable[[], None] | None) -> None:
    try:
        journal.begin()
    except OSError as error:
        raise state_error(tree.root, error) from error
    try:
        with _reporting(tree):
            _write(tree, journal)
        if verify:
            _verify(tree, journal, verify)
        with _reporting(tree):
            journal.commit()
    except BaseException as error:
        if not os.path.exists(journal.path):
            raise  # Ctrl-C came just after the commit.
        outcome = settle.settle(journal)
        if isinstance(error, BuildgraphError):
            error.diagnostics.append(Diagnostic(outcome.message))
        elif not outcome.is_restored:
            raise TransactionError(f"{journal.description} stopped: {outcome.message}") from error
        raise


def _write(tree: Tree, journal: Journal) -> None:
    writes = journal.writes_and_spares()
    tree.make_folders(journal.plan.new_folders)
    for write, spare in writes:
        if write.new is not None:
            with _reporting(tree, write.path):
                tree.stage(spare, write.new, replaces=write.path)
    journal.enter(Phase.SWAPPING)
    # Deletions go last, so that a moved file is in at least one of its places at all times.
    for write, spare in sorted(writes, key=lambda pair: pair[0].new is None):
        if not tree.holds(write.path, write.old):
            raise TransactionError(problem(write.path, CHANGED_SINCE_READ))
        if write.new is None:
            tree.remove(write.path)
        else:
            tree.rename(spare, write.path)
    tree.remove_folders(journal.plan.emptied_folders)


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
