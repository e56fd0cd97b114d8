"""What has changed since a git revision, read with no checkout.

The old state of a workspace is its present state with the changed files put back. So the two share
everything that the change cannot reach, and files that git ignores count as unchanged.

git is told to run no hook, filter or monitor, since a repository's files can name those.
"""

from __future__ import annotations

import os
import posixpath
import subprocess
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from buildgraph.diagnostics import BuildgraphError, UsageError

_LINK, _SUBMODULE = "120000", "160000"
_MOST_LINKS = 40


class Repository:
    """The git repository around a workspace. Paths are git's own, from the top of the work tree."""

    def __init__(self, root: Path) -> None:
        self._root = self._top = os.path.realpath(root)
        self._options = ["core.fsmonitor=false", f"core.hooksPath={os.devnull}"]
        found = self._run("rev-parse", "--show-toplevel")
        if found.returncode:
            reason = os.fsdecode(found.stderr).strip()
            if "not a git repository" not in reason:
                raise UsageError(f"git cannot read {root}: {reason}")
            raise UsageError(
                f"{root} is not in a git repository: run this in a clone, "
                "or start one with 'git init' and commit the old state"
            )
        self._top = os.path.realpath(os.fsdecode(found.stdout).rstrip("\r\n"))
        for key in _fields(self._run("config", "-z", "--name-only", "--list").stdout):
            if key.startswith("filter."):
                self._options.append(f"{key}={'false' if key.endswith('.required') else ''}")

    def find_commit(self, revision: str) -> str | None:
        found = self._run(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )
        return None if found.returncode else found.stdout.decode().strip()

    def commit(self, revision: str, *, merge_base: bool = False) -> str:
        """The commit that a revision names, or the one where HEAD branched off from it."""
        commit = self.find_commit(revision)
        if commit is None:
            raise UsageError(f"unknown revision '{revision}': {self._advice(revision)}")
        if merge_base:
            commit = self._run("merge-base", commit, "HEAD").stdout.decode().strip()
            if not commit:
                raise UsageError(f"'{revision}' and HEAD share no commit: {self._advice(revision)}")
        return commit

    def _advice(self, revision: str) -> str:
        if self._output("rev-parse", "--is-shallow-repository").strip() == b"true":
            return (
                "this is a shallow clone; get its history with 'git fetch --unshallow' "
                "(in GitHub Actions, check out with 'fetch-depth: 0')"
            )
        if self.find_commit("HEAD") is None:
            return "this repository has no commit yet; commit the old state first"
        if ".." in revision:
            return "name one commit, not a range; --merge-base starts where HEAD branched off it"
        return "name a branch, tag or commit of this clone, after 'git fetch' if it is new"

    def changed(self, commit: str, *, untracked: bool = True) -> list[str]:
        """The paths at which the work tree differs from a commit. A rename gives both."""
        options = [
            "-z",
            "--name-only",
            "--no-renames",
            "--no-relative",
            "--ignore-submodules=dirty",
        ]
        paths = _fields(self._output("diff", *options, commit, "--"))
        if untracked:
            paths += _fields(self._output("ls-files", "-z", "--others", "--exclude-standard"))
        return sorted({path.rstrip("/") for path in paths})

    def tracked(self) -> list[str]:
        """The files of the index, by their workspace paths."""
        return [self.workspace_path(path) for path in _fields(self._output("ls-files", "-z"))]

    def workspace_path(self, path: str) -> str:
        """The loader's name for a path: relative to the workspace, or absolute outside it."""
        location = Path(self._top, path)
        inside = location.is_relative_to(self._root)
        return (location.relative_to(self._root) if inside else location).as_posix()

    def old_contents(self, commit: str) -> dict[str, bytes | None]:
        """What each changed file held at a commit, by its workspace path; None for a new one."""
        tree = _Tree(_fields(self._output("ls-tree", "-r", "-z", commit)))
        changed = self.changed(commit) + list(self._changed_submodules(tree))
        links = self._blobs(tree.links.values())
        tree.destinations = {path: os.fsdecode(links[blob]) for path, blob in tree.links.items()}
        paths = {file for path in changed for file in (*self._files_at(path), *tree.files_at(path))}
        paths.update(list(tree.other_names(paths)))
        old = {path: tree.files.get(tree.resolve(path)) for path in sorted(paths)}
        contents = self._blobs(blob for blob in old.values() if blob)
        return {self.workspace_path(path): contents.get(blob or "") for path, blob in old.items()}

    def _changed_submodules(self, tree: _Tree) -> Iterator[str]:
        """Uncommitted work in submodules, whose own settings name the commands to leave out."""
        for folder in tree.submodules:
            if Path(self._top, folder, ".git").exists():
                inner = Repository(Path(self._top, folder))
                yield from (f"{folder}/{path}" for path in inner.changed("HEAD"))

    def _files_at(self, path: str) -> Iterator[str]:
        """git names a submodule, or a link to a folder, as one path. All in it count as new."""
        location = Path(self._top, path)
        if not location.is_dir():
            yield path
        elif location.resolve().is_relative_to(self._top):
            for folder, folders, names in os.walk(location):
                folders[:] = [name for name in folders if name != ".git"]
                yield from (Path(folder, name).relative_to(self._top).as_posix() for name in names)

    def _blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        wanted = sorted(set(names))
        request = "".join(f"{name}\n" for name in wanted).encode()
        answer = self._output("cat-file", "--batch", request=request) if wanted else b""
        blobs, offset = {}, 0
        for name in wanted:
            start = answer.index(b"\n", offset) + 1
            size = answer[offset:start].split()[-1]
            if not size.isdigit():
                raise BuildgraphError(f"this clone lacks the object {name}: run 'git fetch'")
            blobs[name] = answer[start : start + int(size)]
            offset = start + int(size) + 1
        return blobs

    def _output(self, *arguments: str, request: bytes = b"") -> bytes:
        done = self._run(*arguments, request=request)
        if done.returncode:
            raise BuildgraphError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
        return done.stdout

    def _run(self, *arguments: str, request: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        options = [word for option in self._options for word in ("-c", option)]
        try:
            return subprocess.run(
                ["git", *options, *arguments],
                cwd=self._top,
                env=self._environment,
                input=request,
                capture_output=True,
            )
        except OSError as error:
            raise UsageError(f"cannot run git: {error.strerror}; is it installed?") from None

    @cached_property
    def _environment(self) -> dict[str, str]:
        """In a hook, git exports the place of its repository, which holds only at the top."""
        placed = ("GIT_DIR", "GIT_WORK_TREE")
        return {k: v for k, v in os.environ.items() if k not in placed} | {"LC_ALL": "C"}


class _Tree:
    """The files of a commit, and the other names that its symbolic links give them."""

    def __init__(self, entries: list[str]) -> None:
        self.files: dict[str, str] = {}
        self.links: dict[str, str] = {}
        self.submodules: dict[str, str] = {}
        self.destinations: dict[str, str] = {}
        for entry in entries:
            details, _, path = entry.partition("\t")
            mode, _, name = details.split()
            {_LINK: self.links, _SUBMODULE: self.submodules}.get(mode, self.files)[path] = name

    def resolve(self, path: str) -> str:
        """The path with its links followed."""
        for _ in range(_MOST_LINKS):
            link = next((part for part in _prefixes(path) if part in self.links), None)
            if link is None:
                break
            destination = posixpath.join(posixpath.dirname(link), self.destinations[link])
            path = posixpath.normpath(destination + path[len(link) :])
        return path

    def files_at(self, path: str) -> list[str]:
        """The files under a link to a folder."""
        if path not in self.links:
            return []
        folder = self.resolve(path) + "/"
        return [f"{path}/{file[len(folder) :]}" for file in self.files if file.startswith(folder)]

    def other_names(self, paths: Iterable[str]) -> Iterator[str]:
        links: dict[str, list[str]] = {}
        for link in self.links:
            links.setdefault(self.resolve(link), []).append(link)
        for path in paths:
            for part in _prefixes(path):
                yield from (link + path[len(part) :] for link in links.get(part, ()))


def _prefixes(path: str) -> Iterator[str]:
    yield from (path[:index] for index, character in enumerate(path) if character == "/")
    yield path


def _fields(output: bytes) -> list[str]:
    return [os.fsdecode(field) for field in output.split(b"\0") if field]
