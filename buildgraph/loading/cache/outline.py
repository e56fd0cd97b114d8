"""A fast path for finding packages: a folder whose `stat` is unchanged is not listed again."""

from __future__ import annotations

import marshal
from typing import Any

from buildgraph.loading.cache.entries import Entries
from buildgraph.loading.files import FILE, DiskFiles, Listing
from buildgraph.loading.layout import BUILD_FILES

_KEY = b"outline"


class Outline:
    """Files whose listings may leave out every file that is no BUILD file."""

    def __init__(self, files: DiskFiles, entries: Entries) -> None:
        self._files, self._entries = files, entries
        data = entries.shared(_KEY)
        self._stored: dict[str, Any] = marshal.loads(data) if data else {}
        self._learnt: dict[str, Any] = {}

    def read(self, path: str) -> bytes | None:
        return self._files.read(path)

    def listing(self, folder: str) -> Listing:
        signature, stored = self._files.folder_signature(folder), self._stored.get(folder)
        if stored and stored[0] == signature:
            return stored[1]  # type: ignore[no-any-return]
        listing = self._files.listing(folder)
        # What a link leads to can change while its folder does not.
        if signature and folder not in self._files.folders_with_links:
            kept = {n: kind for n, kind in listing.items() if kind != FILE or n in BUILD_FILES}
            self._learnt[folder] = signature, kept
        return listing

    def save(self) -> None:
        if self._learnt:
            self._entries.share(_KEY, marshal.dumps(self._stored | self._learnt))
            self._entries.save(self._entries.packed([]))
