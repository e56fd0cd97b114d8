"""Makes the workspace whole again after a transaction that did not reach its end.

The journal says what each file held before and what it should hold after. A file that holds
neither has been edited since, and is never written. As a rule the other files get their old
contents back. But if every such edit was made on top of the migrated text, going back would leave
those files as the only migrated ones, so the migration is finished instead.

Each step here can itself be cut short and run again: the journal goes last.
"""

from __future__ import annotations

import os
from typing import NamedTuple

from buildgraph.transaction.disk import Content, TransactionError, Tree, write_new
from buildgraph.transaction.journal import (
    DamagedJournalError,
    Journal,
    Phase,
    is_being_verified,
    read_journal,
)
from buildgraph.transaction.lock import workspace_lock
from buildgraph.transaction.plan import Write
from buildgraph.transaction.recovery import JOURNAL, state_folder


class Outcome(NamedTuple):
    message: str
    is_restored: bool
    """Whether no trace of the transaction is left in any file."""


def settle_abandoned(root: str) -> str | None:
    """Settle the journal of a process that died. One that is still writing is waited for."""
    with workspace_lock(root, keep_waiting=lambda: not is_being_verified(root)) as held:
        if not held or root in VERIFYING_HERE:
            return None
        try:
            journal = read_journal(root, JOURNAL)
        except DamagedJournalError as error:
            path = os.path.join(state_folder(root), JOURNAL)
            os.replace(path, path + ".damaged")
            raise TransactionError(
                f"a migration was interrupted, and its journal cannot be read ({error})."
                f" Some files may be migrated and others not; the journal is now {path}.damaged"
            ) from error
        if journal is None:
            return None
        what = "undoing" if journal.is_undo else "writing"
        return f"interrupted while {what} {journal.description}: {settle(journal).message}"


VERIFYING_HERE: set[str] = set()
"""Workspaces whose lock and journal belong to a caller further up this process's stack."""


def settle(journal: Journal) -> Outcome:
    """Restore or finish. The caller holds the lock."""
    try:
        return _settle(Tree(journal.root), journal)
    except OSError as error:
        raise TransactionError(
            f"{journal.description} is only partly written, and cannot be taken back yet:"
            f" {describe(journal.root, error)}",
            "once that is mended, any buildgraph command restores the files",
        ) from error


def describe(root: str, error: OSError) -> str:
    path = error.filename2 or error.filename
    if path is None:
        return error.strerror or str(error)
    return f"{os.fsdecode(path).removeprefix(os.path.join(root, ''))}: {error.strerror}"


def _settle(tree: Tree, journal: Journal) -> Outcome:
    writes = journal.writes_and_spares()
    reached = {write.path for write, spare in writes if _was_reached(tree, journal, write, spare)}
    new = {write.path for write, _ in writes if tree.holds(write.path, write.new)}
    old = {write.path for write, _ in writes if tree.holds(write.path, write.old)}
    edited = [write for write, _ in writes if write.path not in new and write.path not in old]
    on_top = [write for write in edited if write.path in reached]
    names = ", ".join(write.path for write in on_top)

    undisturbed = all(write.new is None or write.path not in old & reached for write, _ in writes)
    if on_top and on_top == edited and undisturbed and journal.phase is not Phase.RESTORING:
        _finish(tree, journal, old)
        return Outcome(f"kept the whole change, because {names} was edited on top of it", False)

    _restore(tree, journal, set() if journal.phase is Phase.STAGING else new)
    if not on_top:
        journal.discard()
        return Outcome("all files are as they were before", True)
    copies = _save_originals(journal, on_top)
    journal.discard()
    left = f"restored all files but {names}, edited since; the originals are in {copies}"
    return Outcome(left, False)


def _was_reached(tree: Tree, journal: Journal, write: Write, spare: str) -> bool:
    """Whether the transaction may have got as far as this write."""
    if journal.phase is Phase.STAGING:
        return False
    if journal.phase is Phase.SWAPPING:
        if write.new is None:
            return tree.holds(write.path, None)
        return not os.path.lexists(tree.absolute(spare))
    return True


def _finish(tree: Tree, journal: Journal, still_old: set[str]) -> None:
    for write, spare in journal.writes_and_spares():
        if write.path not in still_old:
            tree.remove(spare)
        elif write.new is None:
            tree.remove(write.path)
        else:
            tree.rename(spare, write.path)
    tree.remove_folders(journal.plan.emptied_folders)
    journal.commit()


def _restore(tree: Tree, journal: Journal, changed: set[str]) -> None:
    if journal.phase is not Phase.STAGING:
        journal.enter(Phase.RESTORING)
    writes = journal.writes_and_spares()
    for _, spare in writes:  # First, since the disk may be full.
        tree.remove(spare)
    tree.make_folders(journal.plan.emptied_folders)
    for write, spare in writes:
        if write.path in changed:
            _put(tree, write.path, write.old, spare)
    tree.remove_folders(journal.plan.new_folders)


def _put(tree: Tree, path: str, content: Content | None, spare: str) -> None:
    if content is None:
        tree.remove(path)
    else:
        os.makedirs(os.path.dirname(tree.absolute(path)), exist_ok=True)
        tree.stage(spare, content, replaces=path)
        tree.rename(spare, path)


def _save_originals(journal: Journal, writes: list[Write]) -> str:
    copies = Tree(os.path.join(state_folder(journal.root), f"originals-{journal.token}"))
    for path, old, _ in writes:
        os.makedirs(os.path.dirname(copies.absolute(path)), exist_ok=True)
        if old is not None:
            copies.remove(path)
            write_new(copies.absolute(path), old.data, 0o600)
    return copies.root
