"""Makes the workspace whole again after a transaction that did not reach its end.

The journal says what each file held before and what it should hold after. A file that holds
neither has been edited since, and is never written; nor is one that has been committed since. As a
rule the other files get their old contents back. But if all such later work was done on top of the
migrated text, going back would leave those files as the only migrated ones, so the migration is
finished instead. A journal of another checkout, which this one has replaced, touches nothing.

Each step here can itself be cut short and run again: the journal goes last.
"""

from __future__ import annotations

import os
from typing import NamedTuple

from buildgraph.diagnostics import some_of
from buildgraph.transaction.disk import Access, TransactionError, Tree, remove_file, write_new
from buildgraph.transaction.journal import (
    DamagedJournalError,
    Journal,
    Phase,
    is_being_verified,
    read_journal,
)
from buildgraph.transaction.lock import workspace_lock
from buildgraph.transaction.state import JOURNAL, state_folder
from buildgraph.transaction.writes import Write


class Settlement(NamedTuple):
    message: str
    is_restored: bool
    """Whether no trace of the transaction is left in any file."""


class FilesChangedError(TransactionError):
    """A transaction failed, and files are changed all the same. The last diagnostic says how."""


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
        spares = (spare for _, spare in journal.writes_and_spares())
        if journal.start.is_elsewhere(root) and not any(map(journal.tree.exists, spares)):
            os.replace(journal.path, journal.path + ".foreign")
            outcome = "that was in an earlier checkout at this path, so no file was touched"
        else:
            outcome = settle(journal).message
        return f"interrupted while {what} {journal.description}: {outcome}"


VERIFYING_HERE: set[str] = set()
"""Workspaces whose lock and journal belong to a caller further up this process's stack."""


def settle(journal: Journal) -> Settlement:
    """Restore or finish. The caller holds the lock."""
    try:
        return _settle(journal.tree, journal)
    except OSError as error:
        raise FilesChangedError(
            f"{journal.description} is only partly written, and cannot be taken back yet:"
            f" {describe(journal.tree.root, error)}",
            "once that is mended, any buildgraph command restores the files",
        ) from error


def describe(root: str, error: OSError) -> str:
    path = error.filename2 or error.filename
    if path is None:
        return error.strerror or str(error)
    return f"{os.fsdecode(path).removeprefix(os.path.join(root, ''))}: {error.strerror}"


def _settle(tree: Tree, journal: Journal) -> Settlement:
    writes, reached = journal.writes.files, _reached(tree, journal)
    new = {write.path for write in writes if tree.holds(write.path, write.new)}
    old = {write.path for write in writes if tree.holds(write.path, write.old)}
    edited = {write.path for write in writes} - new - old
    committed = journal.start.committed_since(tree.root, reached - old)
    on_top = (edited & reached) | committed

    reverted = old & reached
    undisturbed = all(write.new is None or write.path not in reverted for write in writes)
    if on_top and edited <= on_top and undisturbed and journal.phase is not Phase.RESTORING:
        _finish(tree, journal, old)
        cause = "was committed since" if committed else "was edited on top of it"
        names = some_of(sorted(committed or on_top))
        return Settlement(f"kept the whole change, because {names} {cause}", False)

    stuck = _restore(tree, journal, reached, new - committed if reached else set(), committed)
    left = [write for write, _ in journal.writes_and_spares() if write.path in on_top]
    copies = f"; the originals are in {_save_originals(tree, journal, left)}" if left else ""
    journal.discard()
    if names := ", ".join([*(write.path for write in left), *stuck]):
        cause = "edited or committed" if committed else "edited"
        return Settlement(f"restored all files but {names}, {cause} since{copies}", False)
    return Settlement("all files are as they were before", True)


def _reached(tree: Tree, journal: Journal) -> set[str]:
    """The paths that the transaction may have got as far as."""
    if journal.phase is Phase.STAGING:
        return set()
    if journal.phase is not Phase.SWAPPING:
        return {write.path for write in journal.writes.files}
    writes = journal.writes_and_spares()
    reached = {
        write.path for write, spare in writes if not tree.exists(spare if write.new else write.path)
    }
    for source, write in journal.writes.renames():
        if not tree.exists(source) or tree.holds(write.path, write.new):
            reached.update([source, write.path])
    return reached


def _finish(tree: Tree, journal: Journal, still_old: set[str]) -> None:
    for source, write in journal.writes.renames():
        if source in still_old:
            _carry(tree, source, write.path)
    for write, spare in sorted(journal.writes_and_spares(), key=lambda pair: not pair[0].new):
        if write.path not in still_old:
            tree.remove(spare)
        elif write.new is None:
            tree.remove(write.path)
        else:
            tree.rename(spare, write.path)
    tree.remove_folders(journal.writes.emptied_folders)
    tree.sync(folders_of=journal.writes.paths())
    journal.commit()


def _restore(
    tree: Tree, journal: Journal, reached: set[str], changed: set[str], committed: set[str]
) -> list[str]:
    """A renamed file goes back with any edit that it has had. Gives those that cannot."""
    writes, moved = journal.writes_and_spares(), set(journal.writes.sources.values())
    if journal.phase is not Phase.STAGING:
        journal.enter(Phase.RESTORING)
    for _, spare in writes:  # First, since the disk may be full.
        tree.remove(spare)
    tree.make_folders(journal.writes.emptied_folders)
    stuck = [
        write.path
        for source, write in journal.writes.renames()
        if write.path in reached and tree.exists(write.path)
        if write.path in committed or not _carry(tree, write.path, source)
    ]
    for write, spare in sorted(writes, key=lambda pair: not pair[0].old):
        if write.path in changed and write.old:
            os.makedirs(os.path.dirname(tree.absolute(write.path)), exist_ok=True)
            tree.stage(spare, write.old, replaces=None if write.path in moved else write.path)
            tree.sync([spare])
            tree.rename(spare, write.path)
        elif write.path in changed:
            tree.remove(write.path)
    tree.remove_folders(journal.writes.new_folders)
    tree.sync(folders_of=journal.writes.paths())
    return stuck


def _carry(tree: Tree, source: str, path: str) -> bool:
    """Rename a file, unless another with other bytes is in its way."""
    if not (tree.is_direct(source) and tree.is_direct(path)):
        return False
    if not tree.exists(path):
        os.makedirs(os.path.dirname(tree.absolute(path)), exist_ok=True)
        tree.rename(source, path)
    elif tree.are_equal(source, path):
        tree.remove(source)
    return not tree.exists(source)


def _save_originals(tree: Tree, journal: Journal, writes: list[Write]) -> str:
    folder = os.path.join(journal.folder, f"originals-{journal.token}")
    for path, old, _ in writes:
        copy = os.path.join(folder, path)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        if old is not None:
            remove_file(copy)
            write_new(copy, tree.chunks(old), Access(0o600))
    return folder
