"""The files of a commit or of the index, read from git's objects only when they are wanted."""

from __future__ import annotations

import os
import posixpath
import subprocess
import weakref
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from buildgraph.diagnostics import BuildgraphError
from buildgraph.loading.git.command import Git
from buildgraph.text.changes import Unread

_LINK, _SUBMODULE = "120000", "160000"
_MOST_LINKS = 40
_CHUNK = 1 << 20


class Objects:
    """Blobs by their names, from one `git cat-file` for each process that asks."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._readers: dict[int, subprocess.Popen[bytes]] = {}
        self.read = cache(self.head)

    def head(self, name: str, most: int | None = None) -> bytes:
        reader = self._reader()
        assert reader.stdin
        assert reader.stdout
        reader.stdin.write(f"{name}\n".encode())
        reader.stdin.flush()
        size = reader.stdout.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            del self._readers[os.getpid()]
            raise BuildgraphError(f"this clone lacks the object {name}: run 'git fetch'")
        data = reader.stdout.read(int(size) if most is None else min(most, int(size)))
        rest = int(size) + 1 - len(data)
        while rest and (skipped := reader.stdout.read(min(rest, _CHUNK))):
            rest -= len(skipped)
        return data

    def _reader(self) -> subprocess.Popen[bytes]:
        if os.getpid() not in self._readers:
            reader = self._readers[os.getpid()] = subprocess.Popen(
                [*self._git.words(), "cat-file", "--batch"],
                cwd=self._git.top,
                env=self._git.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            weakref.finalize(self, _stop, reader, os.getpid())
        return self._readers[os.getpid()]


def _stop(reader: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        with reader:
            reader.kill()  # A forked worker may still hold its input open.


class Entry(NamedTuple):
    path: str
    mode: str
    blob: str


class Tree:
    """The files of a commit or of the index, and the other names that its links give them."""

    def __init__(self, entries: list[Entry], objects: Objects) -> None:
        self._objects = objects
        self.files: dict[str, str] = {}
        self.links: dict[str, str] = {}
        self.submodules: dict[str, str] = {}
        for path, mode, blob in entries:
            {_LINK: self.links, _SUBMODULE: self.submodules}.get(mode, self.files)[path] = blob

    def held(self, path: str) -> Unread | None:
        blob = self.files.get(self.resolve(path))
        return Unread(self._objects, blob) if blob else None

    def resolve(self, path: str) -> str:
        """The path with its links followed."""
        for _ in range(_MOST_LINKS if self.links else 0):
            link = next((part for part in _prefixes(path) if part in self.links), None)
            if link is None:
                break
            destination = os.fsdecode(self._objects.read(self.links[link]))
            folder = posixpath.dirname(link)
            path = posixpath.normpath(posixpath.join(folder, destination) + path[len(link) :])
        return path

    def all_names(self, paths: Iterable[str]) -> set[str]:
        """These files, those under a link to a folder among them, and their names through links."""
        names = {name for path in paths for name in self._files_under(path) or [path]}
        links = self._links_to
        return names | {
            link + name[len(part) :]
            for name in (names if links else ())
            for part in _prefixes(name)
            for link in links.get(part, ())
        }

    def _files_under(self, path: str) -> list[str]:
        if path not in self.links or self.resolve(path) in self.files:
            return []
        folder = self.resolve(path) + "/"
        return [f"{path}/{file[len(folder) :]}" for file in self.files if file.startswith(folder)]

    @cached_property
    def _links_to(self) -> dict[str, list[str]]:
        links: dict[str, list[str]] = {}
        for link in self.links:
            links.setdefault(self.resolve(link), []).append(link)
        return links


def _prefixes(path: str) -> Iterator[str]:
    yield from (path[:index] for index, character in enumerate(path) if character == "/")
    yield path
