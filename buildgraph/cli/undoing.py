"""Whether taking a change back would break what has been written since."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.edit.draft import Draft
from buildgraph.graph.diff import existing
from buildgraph.proof.new_faults import new_faults
from buildgraph.validate.delta import Delta

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace
    from buildgraph.transaction.undo import Undoing


def refuse_to_strand(workspace: Workspace, undoing: Undoing) -> None:
    """The faults that the change itself mended come back with it, and are no reason to refuse."""
    contents = {change.path: change.after for change in undoing.changes}
    sources = {each.path: each.moved_from for each in undoing.changes if each.moved_from}

    def is_later(path: str) -> bool:
        try:
            changed = os.stat(workspace.root / path).st_ctime_ns
        except OSError:
            return False
        return changed >= undoing.written_ns and path not in contents

    def is_in_later_work(fault: Diagnostic) -> bool:
        spans = (fault.span, *(note.span for note in fault.notes))
        return any(is_later(span.path) for span in spans if span)

    restored = workspace.edited(contents)
    try:
        faults = list(_faults(Draft(workspace, restored, contents, sources)))
    except BuildgraphError:  # The setup of one of the two states does not load.
        return
    if stranded := list(filter(is_in_later_work, dict.fromkeys(faults))):
        raise BuildgraphError(
            *stranded,
            f"this was written after {undoing.description}, and undoing that would break it",
            "nothing was undone; --force undoes it anyway",
        )


def _faults(draft: Draft) -> Iterator[Diagnostic]:
    now, restored = draft.original, draft.workspace
    yield from new_faults(Delta(draft), every=True)
    for package in existing(restored, restored.differing(now)):
        if now.has_package(package.id) and not now.package(package.id).errors:
            yield from package.errors
