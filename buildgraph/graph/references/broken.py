"""What a package that does not load may use, going by its text. This is the one such guess.

Wherever a label is computed, its package's last folder is written in the BUILD file or in one that
it loads, unless it is the package's own. So is its name, or else a template for it.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.graph.references.text import holding, scan, search
from buildgraph.graph.walk import reachable
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import folder_of, name_of, package_of, repository_of

if TYPE_CHECKING:
    from buildgraph.loading.model.targets import Package
    from buildgraph.loading.workspace import Workspace

_LABEL_START = r"""#.*|(?<=["'\s=])([:/@])"""
_NAME = r"""#.*|(?:["'}\s]|%s):?([\w@./+~-]+)(?=["')]|\s(?!=))"""
_OPEN_PACKAGE = r"""#.*|(?<![\w:/])(?:@[\w.~+-]*)?//([\w./+-]*):(?:[\w./-]*[%{]|["'])"""


class BrokenPackage:
    def __init__(self, workspace: Workspace, package: Package) -> None:
        self._workspace, self.package, self.id = workspace, package, package.id
        self.may_name = cache(self._may_name)

    @cached_property
    def paths(self) -> list[str]:
        """Its BUILD file, what that loads, and where it fails. It may not have got to a load."""
        workspace, package = self._workspace, self.package

        def loaded(path: str) -> Iterable[str]:
            words = scan(workspace, [path], re.compile(r"\.bzl|\.scl").search)
            return filter(None, (workspace.path_of(x.label) for x in words if is_bzl_file(x.label)))

        spans = (span for e in package.errors for span in (e.span, *(n.span for n in e.notes)))
        known = [*map(workspace.path_of, package.loads), *(span.path for span in spans if span)]
        return sorted(reachable([package.build_file, *filter(None, known)], loaded))

    @cached_property
    def spelt(self) -> set[str]:
        """The labels that stand whole in its strings."""
        workspace = self._workspace
        quoted = {span[:2] for span, _ in search(workspace, self.paths, _LABEL_START)}
        words = scan(workspace, self.paths, bool)
        return {word.label for word in words if word.label and word.span[:2] in quoted}

    @cached_property
    def _pieces(self) -> tuple[set[str], set[str]]:
        """The names that it has, and the folders to which it may add one."""
        names, folders = (search(self._workspace, self.paths, x) for x in (_NAME, _OPEN_PACKAGE))
        return {text for _, text in names}, {text for _, text in folders}

    def _may_name(self, package_id: str) -> bool:
        """Whether it may use any target of a package."""
        word = posixpath.basename(folder_of(package_id)) or repository_of(package_id).lstrip("@")
        paths = (
            holding(self._workspace, self.paths, [word])
            if word
            else search(self._workspace, self.paths, "//:")
        )
        return package_id == self.id or any(paths)

    def may_use(self, label: str) -> bool:
        names, folders = self._pieces
        has_name = name_of(label) in names or folder_of(label) in folders
        return label in self.spelt or (has_name and self.may_name(package_of(label)))


def broken_packages(workspace: Workspace, ids: Iterable[str] | None = None) -> list[BrokenPackage]:
    """By default, among those that may be edited."""
    found = workspace.broken(workspace.editable_package_ids() if ids is None else ids)
    return [BrokenPackage(workspace, package) for package in found]
