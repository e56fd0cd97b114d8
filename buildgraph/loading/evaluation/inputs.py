"""What an evaluation read, so that it is known when its result no longer holds.

An input is a string: a letter, then a path. Looking for one name in a folder is an input of its
own kind, so that a file that comes or goes upsets only the evaluations that could have seen it.
"""

from __future__ import annotations

from _blake2 import blake2b  # What `hashlib` gives, after 4 ms spent on loading OpenSSL.
from collections.abc import ItemsView, Iterable, Iterator, Mapping

from buildgraph.diagnostics import BuildgraphError, encode
from buildgraph.loading.files import Files, Listing, join

CONTENT, LISTING, ENTRY = "c", "l", "e"
UNCACHEABLE = "u\0"
"""An input whose stored mark never holds, though it has no state that differs."""


class RecordingFiles:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.inputs: set[str] = set()

    def read(self, path: str) -> bytes | None:
        self.inputs.add(CONTENT + path)
        return self._files.read(path)

    def listing(self, folder: str) -> Listing:
        return _RecordingListing(self, self._files, folder)


class _RecordingListing(Mapping[str, int]):
    def __init__(self, recorder: RecordingFiles, files: Files, folder: str) -> None:
        self._recorder = recorder
        self._files = files
        self._folder = folder

    def __getitem__(self, name: str) -> int:
        self._recorder.inputs.add(ENTRY + join(self._folder, name))
        return self._files.listing(self._folder)[name]

    def _whole(self) -> Listing:
        self._recorder.inputs.add(LISTING + self._folder)
        return self._files.listing(self._folder)

    def items(self) -> ItemsView[str, int]:
        return self._whole().items()

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self._whole())


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()


def state_of(files: Files, name: str) -> bytes | int | None:
    """A short value that changes when an input does."""
    kind, path = name[0], name[1:]
    try:
        if kind == CONTENT:
            content = files.read(path)
            return None if content is None else digest(content)
        if kind == LISTING:
            entries = sorted(files.listing(path).items())
            return digest(encode("/".join([f"{kind}{entry}" for entry, kind in entries])))
        folder, _, entry = path.rpartition("/")
        return files.listing(folder).get(entry)
    except BuildgraphError as error:
        return digest(encode(str(error)))


def inputs_at(paths: Iterable[str]) -> set[str]:
    """The inputs that may change when these files are written, made or deleted."""
    found = set()
    for path in paths:
        found.add(CONTENT + path)
        while path and ENTRY + path not in found:
            found.add(ENTRY + path)
            path = path.rpartition("/")[0]
            found.add(LISTING + path)
    return found
