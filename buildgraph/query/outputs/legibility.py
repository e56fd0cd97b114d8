"""Tells when a picture is too large to read, and finds a grouping that is not."""

from __future__ import annotations

from collections.abc import Callable

from buildgraph.loading.labels import folder_of, package_of
from buildgraph.query.answer import Answer
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.picture import Picture, groups_of, of_groups

_MOST_BOXES = 100
_MOST_ARROWS = 250


def crowding(picture: Picture) -> str:
    """Empty if it can be read."""
    boxes, arrows = len(picture.boxes), picture.arrow_count
    if boxes <= _MOST_BOXES and arrows <= _MOST_ARROWS:
        return ""
    return f"a picture of {boxes:,} boxes and {arrows:,} arrows is too large to read"


def note_fault(
    answer: Answer, form: Format, picture: Picture, fault: Callable[[Picture], str] = crowding
) -> None:
    if found := fault(picture):
        answer.graph.notes.add(f"{found}: {remedy(answer, form, fault)}")


def remedy(answer: Answer, form: Format, fault: Callable[[Picture], str] = crowding) -> str:
    """The finest grouping whose picture has no fault."""
    folders = {folder_of(package_of(node)) for node in answer.nodes}
    deepest = max(folder.count("/") + 1 for folder in folders)
    for grouping in ["package", *(f"dir:{depth}" for depth in range(deepest - 1, 0, -1))]:
        count = len(set(groups_of(answer.nodes, grouping).values()))
        if count == 1:
            return f"narrow the query, since --group-by {grouping} leaves one box"
        if count <= _MOST_BOXES and not fault(of_groups(answer, grouping, all_arrows=False)):
            thinned = " without --all-arrows" * form.all_arrows
            return f"--group-by {grouping}{thinned} gives {count} boxes"
    return "narrow the query, or use 'buildgraph explore'"
