"""A fast path for finding packages, which lists only the folders whose status has changed."""

from __future__ import annotations

import marshal
from typing import Any

from buildgraph.loading.cache.entries import Entries
from buildgraph.loading.files import FILE, DiskFiles, Listing, Status
from buildgraph.loading.packages.layout import BUILD_FILES, Layout
from buildgraph.loading.setup import Setup

_LAST_SEARCH, _LISTINGS = b"last search", b"listings"
_Search = tuple[Any, list[str], list[Status | None], dict[str, str]]
"""What the setup left out, the folders and links that were met, their statuses, and the result."""


def find_packages(files: DiskFiles, setup: Setup, entries: Entries) -> dict[str, str]:
    """The BUILD file of each package of the main repository."""
    if data := entries.shared(_LAST_SEARCH):
        search: _Search = marshal.loads(data)
        left_out, paths, statuses, found = search
        if left_out == setup.left_out and list(map(files.status, paths)) == statuses:
            return found
    outline = _Outline(files, entries)
    found = Layout(outline, setup).packages("//")
    if outline.learnt:
        entries.share(_LISTINGS, marshal.dumps(outline.stored | outline.learnt))
    paths = outline.listed + [link for x in outline.listed for link in files.links.get(x, ())]
    statuses = list(map(files.status, paths))
    if all(map(files.is_settled, filter(None, statuses))):
        entries.share(_LAST_SEARCH, marshal.dumps((setup.left_out, paths, statuses, found)))
    entries.flush()
    return found


class _Outline:
    """Files whose listings may leave out every file that is no BUILD file."""

    def __init__(self, files: DiskFiles, entries: Entries) -> None:
        self._files = files
        data = entries.shared(_LISTINGS)
        self.stored: dict[str, tuple[Status, Listing]] = marshal.loads(data) if data else {}
        self.learnt: dict[str, tuple[Status, Listing]] = {}
        self.listed: list[str] = []

    def read(self, path: str) -> bytes | None:
        return self._files.read(path)

    def listing(self, folder: str) -> Listing:
        self.listed.append(folder)
        stored = self.stored.get(folder)
        if stored and stored[0] == self._files.status(folder):
            return stored[1]
        listing = self._files.listing(folder)
        if signature := self._files.signature(folder):
            kept = {n: kind for n, kind in listing.items() if kind != FILE or n in BUILD_FILES}
            self.learnt[folder] = signature, kept
        return listing
