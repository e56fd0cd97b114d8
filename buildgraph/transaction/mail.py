"""Patches for others to merge: as mail files in a folder, or as local branches.

Neither touches the work tree or the index, and neither overwrites anything.
"""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
from collections.abc import Collection, Mapping, Sequence
from email.header import Header
from pathlib import Path
from typing import NamedTuple

from buildgraph.diagnostics import BuildgraphError, UsageError, decode, encode
from buildgraph.loading.git.command import INDEX_VARIABLE, Git, NoRepository, failure, fields
from buildgraph.text.changes import FileChange, bytes_of
from buildgraph.transaction.patch import unified_diff


class Commit(NamedTuple):
    name: str
    """Fit for a file and for a branch."""
    subject: str
    body: str
    changes: Sequence[FileChange]
    after: Sequence[int]
    """The positions of the commits that it needs."""


def check_folder(folder: Path) -> None:
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        what = "is not empty" if folder.is_dir() else "is not a folder"
        raise UsageError(f"--out: {folder} {what}; give a new folder, or empty this one")


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    check_folder(folder)
    try:
        with contextlib.ExitStack() as undo:
            for each in reversed([x for x in (folder, *folder.parents) if not x.exists()]):
                each.mkdir()
                undo.callback(each.rmdir)
            for name, content in files.items():
                with (folder / name).open("xb") as file:
                    undo.callback((folder / name).unlink)
                    file.write(content)
            undo.pop_all()
    except OSError as error:
        raise BuildgraphError(f"--out: cannot write to {folder}: {error.strerror}") from None


class Mailer:
    def __init__(self, root: Path, commits: Sequence[Commit]) -> None:
        self._root, self._commits = root, commits
        self._author = ("buildgraph", "buildgraph@localhost")
        self._converted: Collection[str] = ()
        """The files whose line ends are CRLF only in the work tree."""
        with contextlib.suppress(NoRepository):
            self._git = git = Git(root)
            self._prefix = "".join(f"{x}/" for x in root.resolve().relative_to(git.top).parts)
            author = decode(git.run("var", "GIT_AUTHOR_IDENT").stdout)
            if found := re.match(r"(.+) <(\S+)> ", author):
                self._author = found[1], found[2]
            changes = (change for each in commits for change in each.changes)
            if any(isinstance(x.before, bytes) and b"\r\n" in x.before for x in changes):
                rows = (x.split("\t", 1) for x in fields(git.output("ls-files", "--eol", "-z")))
                paths = (path for ends, path in rows if ends.split()[:2] == ["i/lf", "w/crlf"])
                self._converted = {path.removeprefix(self._prefix) for path in paths}

    def _diff(self, commit: Commit) -> bytes:
        def stored(change: FileChange) -> FileChange:
            if change.path not in self._converted and change.moved_from not in self._converted:
                return change
            was, now = ((x := bytes_of(each)) and x.replace(b"\r\n", b"\n") for each in change[1:3])
            return change._replace(before=was, after=now)

        return unified_diff(map(stored, commit.changes), self._root, for_mail=True)

    def patches(self) -> dict[str, bytes]:
        found = {}
        for number, commit in enumerate(self._commits, 1):
            subject = _header(f"[PATCH {number}/{len(self._commits)}] {commit.subject}")
            head = [
                f"From {'0' * 40} Mon Sep 17 00:00:00 2001",
                f"From: {_header(self._author[0])} <{self._author[1]}>",
                f"Subject: {subject}",
                "MIME-Version: 1.0",
                "Content-Type: text/plain; charset=UTF-8",
                "Content-Transfer-Encoding: 8bit",
            ]
            text = "\n".join([*head, "", commit.body, "---", ""])
            found[f"{commit.name}.patch"] = encode(text) + self._diff(commit)
        return found

    def make_branches(self, prefix: str) -> None:
        """All of them or none. One that needs several others starts from a merge of those."""
        head, diffs = self._run("rev-parse", "HEAD"), list(map(self._diff, self._commits))
        made: list[str] = []
        with tempfile.TemporaryDirectory(prefix="buildgraph") as folder:
            index = {INDEX_VARIABLE: os.path.join(folder, "index")}

            def commit_with(start: str, patch: bytes, message: str, parents: list[str]) -> str:
                self._run("read-tree", start, env=index)
                self._run("apply", "--cached", "--whitespace=nowarn", request=patch, env=index)
                tree, words = self._run("write-tree", env=index), (("-p", x) for x in parents)
                arguments = [word for each in words for word in each]
                return self._run("commit-tree", tree, *arguments, request=encode(message))

            for commit, diff in zip(self._commits, diffs, strict=True):
                implied = {x for each in commit.after for x in self._commits[each].after}
                nearest = [each for each in commit.after if each not in implied]
                base = made[nearest[0]] if nearest else head
                if others := b"".join(diffs[each] for each in nearest[1:]):
                    message = "Merge the parts that the clean-up needs\n"
                    base = commit_with(base, others, message, [made[each] for each in nearest])
                made.append(commit_with(base, diff, f"{commit.subject}\n\n{commit.body}\n", [base]))
        pairs = zip(self._commits, made, strict=True)
        lines = "".join(f"create refs/heads/{prefix}{x.name} {commit}\n" for x, commit in pairs)
        self._run("update-ref", "--stdin", request=encode(lines))

    def _run(self, *words: str, request: bytes = b"", env: Mapping[str, str] = {}) -> str:
        author = dict(zip(("NAME", "EMAIL"), self._author, strict=True))
        people = {f"GIT_{x}_{key}": y for x in ("AUTHOR", "COMMITTER") for key, y in author.items()}
        done = self._git.run(*words, request=request, env={**people, **env})
        if done.returncode:
            raise failure(words[0], done)
        return decode(done.stdout).strip()


def _header(text: str) -> str:
    """`git am` would decode what only looks like an encoded word."""
    is_plain = text.isascii() and "=?" not in text
    return text if is_plain else Header(encode(text).decode(errors="replace"), "utf-8").encode()


def branch_prefix(root: Path, given: str) -> str:
    """What the branches' names start with. Raises `UsageError` if they cannot be made."""
    git, prefix = Git(root), given if given.endswith(("/", "-", "_")) else f"{given}/"
    if prefix[0] == "-" or git.run("check-ref-format", f"refs/heads/{prefix}1").returncode:
        raise UsageError(f"--branches: no branch's name can start with '{given}'")
    if git.run("rev-parse", "--verify", "HEAD").returncode:
        raise UsageError("--branches starts from HEAD: commit the workspace first")
    listed = git.output("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    for name in decode(listed).splitlines():
        if re.match(re.escape(prefix) + r"\d{4}-", name) or prefix.startswith(f"{name}/"):
            cause = f"the branch {name} exists already; give another prefix, or delete it"
            raise UsageError(f"--branches: {cause}")
    return prefix
