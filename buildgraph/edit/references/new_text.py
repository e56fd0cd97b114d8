"""The new text of a reference, in the style of the old."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.references.origins import UnfitError
from buildgraph.graph.references.patterns import PACKAGE, TREE, is_pattern, read_target, shown
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.options import SETTINGS_FILE

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class NewText:
    def __init__(self, workspace: Workspace, relabeling: Relabeling) -> None:
        self._workspace, self._relabeling = workspace, relabeling

    def of(self, edge: Edge, target: str, path: str, written: str, home: str) -> str:
        """`written` stands in the file at `path`, and will be read in the package `home`."""
        workspace, relabeling = self._workspace, self._relabeling
        reader, is_absolute = workspace.package_at(path), written.startswith(("//", "@"))
        if edge.kind is EdgeKind.PATH:
            return written if target == edge.target else target + "/" * written.endswith("/")
        if not is_absolute:
            is_anchored = read_target(workspace, written, reader) == edge.target
            if is_anchored and package_of(target) == home:
                return ":" * written.startswith(":") + name_of(target)
            if target == edge.target and not is_anchored:
                return written
        elif target == edge.target:  # The repository's own name may change all the same.
            return relabeling.respelt(written, reader) if written.startswith("@") else written
        is_many = is_pattern(target) or name_of(target) == PACKAGE
        label = f"{package_of(target)}:{PACKAGE}" if is_many else target
        old = written if is_absolute else ""
        if old and (is_many or is_pattern(edge.target)):
            old = old.partition("//")[0] + "//:*"
        if (text := relabeling.spell(workspace, label, path, old, reader, False)) is None:
            raise UnfitError(f"this file has no name for the repository of {shown(target)}")
        if is_many:
            return _pattern(target, package_of(text), written)
        is_baseline = edge.kind is EdgeKind.POLICY and edge.source != SETTINGS_FILE
        return target if is_baseline and ":" in written else text  # It holds labels in full.


def _pattern(target: str, package: str, written: str) -> str:
    """Only its package changes: `/...`, `:all` or the rest of a regular expression stay."""
    tail = re.search(r"/?\.\.\..*|:.*|/\.?$", written.partition("//")[2] or written)
    is_below = name_of(target) == TREE and tail and not package.endswith("//")
    return package + "/" * bool(is_below) + (tail[0].lstrip("/") if tail else "")
