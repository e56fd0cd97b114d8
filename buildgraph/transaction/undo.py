"""Takes back the last transaction, as a transaction of its own."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from buildgraph.loading.files import DiskFiles
from buildgraph.loading.git.checkout import work_tree_of
from buildgraph.text.changes import FileChange, Held
from buildgraph.transaction.commit import Root, exclusive, run
from buildgraph.transaction.disk import Content, Form, TransactionError, Tree, problem
from buildgraph.transaction.journal import LAST, DamagedJournalError, read_journal
from buildgraph.transaction.state import state_folder
from buildgraph.transaction.writes import Writes, read_only


class Undoing(NamedTuple):
    description: str
    writes: Writes
    changes: list[FileChange]
    """What the files hold now, and what they would hold again."""
    written_ns: int
    """When the transaction was made, by the file system's clock."""


def plan_undo(root: Root) -> Undoing | None:
    """None if there is nothing to undo. Raises unless the files are as they were left."""
    tree = Tree(os.path.realpath(root))
    try:
        last = read_journal(tree.root, LAST)
    except DamagedJournalError as error:
        raise TransactionError(f"the record of the last change is damaged: {error}") from error
    # Without git's folder, a few edits at the root could pass for another checkout.
    if last is None or last.is_undo or (work_tree_of(root) and last.start.is_elsewhere(tree.root)):
        return None
    writes = last.writes.reversed()
    problems = [
        problem(write.path, f"has changed since {last.description}")
        for write in writes.files
        if not tree.holds(write.path, write.old)
    ] or list(read_only(tree, writes.files))
    if problems:
        raise TransactionError(*problems, "nothing was undone")
    written = os.stat(os.path.join(state_folder(root), LAST)).st_mtime_ns
    return Undoing(last.description, writes, _changes(tree, writes), written)


def undo(
    root: Root, *, dry_run: bool = False, check: Callable[[Undoing], None] | None = None
) -> Undoing | None:
    """`check` may raise, to refuse."""
    with exclusive(root):
        undoing = plan_undo(root)
        if undoing and check:
            check(undoing)
        if undoing and not dry_run:
            run(Tree(os.path.realpath(root)), undoing.writes, undoing.description, is_undo=True)
    return undoing


def _changes(tree: Tree, writes: Writes) -> list[FileChange]:
    """As a workspace sees them, in which a link holds what its file holds."""
    disk, kept = DiskFiles(Path(tree.root)), DiskFiles(Path(tree.kept_folder))
    restored = {write.path: write.new for write in writes.files}

    def held(path: str, content: Content | None) -> Held:
        if content is None or content.form is Form.BYTES:
            return content and content.data
        if content.form is Form.KEPT:
            return kept.held(os.path.basename(tree.kept_path(content)))
        if content.form is Form.RENAMED or path in writes.sources:
            return disk.held(writes.sources[path])
        target = posixpath.join(posixpath.dirname(path), os.fsdecode(content.data))
        target = posixpath.normpath(target)
        behind = restored.get(target)
        return held(target, behind) if behind and not behind.is_link else disk.held(target)

    return [
        FileChange(path, disk.held(path), held(path, new), writes.sources.get(path))
        for path, _, new in writes.files
    ]
