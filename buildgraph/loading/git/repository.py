"""What git has of a workspace, and how the files differ from that, read with no checkout.

Another state of a workspace is its present state with the differing files put back. So the two
share everything that a change cannot reach, and files that git ignores count as unchanged.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path

from buildgraph.diagnostics import UsageError
from buildgraph.loading.files import Files, folders_above, join
from buildgraph.loading.git.command import INDEX_VARIABLE, Git, failure, fields, joined
from buildgraph.loading.git.filters import only_touched
from buildgraph.loading.git.objects import Entry, Objects, Tree
from buildgraph.text.changes import Held

_DIFF = ("diff", "-z", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=dirty")


class GitRepository:
    """The repository around a folder. Paths are relative to that folder, or absolute outside it.

    Only private members, and the trees, use git's own paths from the top of the work tree.
    """

    def __init__(self, root: Path, *, is_inner: bool = False) -> None:
        self._git = Git(root, is_inner=is_inner)
        self._top = self._git.top
        self._objects = Objects(self._git)
        self._tree = cache(self._read_tree)
        self.prefix = "".join(f"{x}/" for x in root.resolve().relative_to(self._top).parts)
        """The folder's path from the top of the work tree, with its slash; empty at the top."""

    def own_path(self, path: str) -> str:
        """For one that git gives, from the top of the work tree."""
        inside = path.startswith(self.prefix)
        return path[len(self.prefix) :] if inside else Path(self._top, path).as_posix()

    def _all_ours(self, paths: Iterable[str]) -> list[str]:
        return sorted({self.own_path(path.rstrip("/")) for path in paths})

    # Revisions

    def find_commit(self, revision: str) -> str | None:
        found = self._git.run(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )
        return None if found.returncode else found.stdout.decode().strip()

    def commit(self, revision: str, *, merge_base: bool = False) -> str:
        """The commit that a revision names, or the one where HEAD branched off from it."""
        commit = self.find_commit(revision)
        if commit is None:
            raise UsageError(f"unknown revision '{revision}': {self._advice(revision)}")
        if merge_base:
            commit = self._git.run("merge-base", commit, "HEAD").stdout.decode().strip()
            if not commit:
                raise UsageError(f"'{revision}' and HEAD share no commit: {self._advice(revision)}")
        return commit

    def _advice(self, revision: str) -> str:
        if self._git.output("rev-parse", "--is-shallow-repository").strip() == b"true":
            return (
                "this is a shallow clone; get its history with 'git fetch --unshallow' "
                "(in GitHub Actions, check out with 'fetch-depth: 0')"
            )
        if self.find_commit("HEAD") is None:
            return "this repository has no commit yet; commit the old state first"
        if ".." in revision:
            return "name one commit, not a range; --merge-base starts where HEAD branched off it"
        return "name a branch, tag or commit of this clone, after 'git fetch' if it is new"

    def _read_tree(self, commit: str) -> Tree:
        lines = (x.partition("\t") for x in fields(self._git.output("ls-tree", "-r", "-z", commit)))
        return Tree([Entry(path, *x.split()[::2]) for x, _, path in lines], self._objects)

    @cached_property
    def _index(self) -> Tree:
        lines = (x.partition("\t") for x in fields(self._git.output("ls-files", "-z", "-s")))
        return Tree([Entry(path, *x.split()[:2]) for x, _, path in lines], self._objects)

    @cached_property
    def _marks(self) -> dict[str, str]:
        """By path, the tags other than H: S for skip-worktree, lower case for assume-unchanged."""
        lines = self._git.output("ls-files", "-z", "-v").split(b"\0")
        return {os.fsdecode(x[2:]): chr(x[0]) for x in lines if x and x[:1] != b"H"}

    # Which files

    def tracked(self) -> list[str]:
        return self._all_ours(fields(self._git.output("ls-files", "-z")))

    def submodules(self) -> list[str]:
        """With those that are not checked out."""
        return self._all_ours(self._index.submodules)

    def untracked(self) -> list[str]:
        """With those that git ignores. A folder that has no tracked file stands for all in it."""
        return self._listed("--others", "--directory")

    def ignored_files(self, *, by_folder: bool = False) -> list[str]:
        options = ["--others", "--ignored", "--exclude-standard"] + ["--directory"] * by_folder
        return self._listed(*options)

    def _listed(self, *options: str) -> list[str]:
        within = [f":(literal){self.prefix}"] * bool(self.prefix)
        return self._all_ours(fields(self._git.output("ls-files", "-z", *options, "--", *within)))

    def ignored(self, paths: Iterable[str], files: Files) -> set[str]:
        """Those that git's patterns match, given the .gitignore files of a state of the folder."""
        wanted = [self.prefix + path for path in paths]
        if not wanted:
            return set()
        rules = (join(folder, ".gitignore") for folder in {"", *folders_above(wanted)})
        contents = {path: found for path in rules if (found := files.read(self.own_path(path)))}
        request = joined(f"./{path}" for path in wanted)
        with self._git.scratch_tree(contents) as env:
            options = ("-z", "--no-index", "--stdin")
            done = self._git.run("check-ignore", *options, request=request, env=env)
        if done.returncode > 1:
            raise failure("check-ignore", done)
        return {self.own_path(path.removeprefix("./")) for path in fields(done.stdout)}

    def filters(self, paths: Iterable[str], files: Files) -> dict[str, str]:
        """The filter of each that has one, given the .gitattributes files of a state."""
        wanted = [self.prefix + path for path in paths]
        if not wanted:
            return {}
        rules = (join(folder, ".gitattributes") for folder in {"", *folders_above(wanted)})
        # git would take a missing one from the index.
        contents = {path: files.read(self.own_path(path)) or b"" for path in rules}
        with self._git.scratch_tree(contents) as env:
            options = ("-z", "--stdin", "filter")
            answer = self._git.output("check-attr", *options, paths=wanted, env=env).split(b"\0")
        names = zip(wanted, map(os.fsdecode, answer[2::3]), strict=True)
        return {self.own_path(path): x for path, x in names if x not in ("unspecified", "unset")}

    def changed(self, commit: str, *, untracked: bool = True) -> list[str]:
        """The paths at which the work tree differs from a commit. A rename gives both."""
        return self._all_ours(self._changed(commit, untracked))

    def staged(self, commit: str) -> list[str]:
        return self._all_ours(fields(self._git.output(*_DIFF, "--cached", commit, "--")))

    def changed_between(self, old: str, new: str) -> list[str]:
        return self._all_ours(fields(self._git.output(*_DIFF, old, new, "--")))

    def _changed(self, commit: str | None, untracked: bool) -> set[str]:
        """None compares with the index."""
        with self._index_without_promises() as env:
            paths = set(fields(self._git.output(*_DIFF, *filter(None, [commit]), "--", env=env)))
        if self._git.filters and paths:
            staged, old = self._index.files, (self._tree(commit) if commit else self._index).files
            same = {path: staged[path] for path in paths if staged.get(path, "") == old.get(path)}
            paths -= only_touched(self._git, same)
        if untracked:
            others = fields(self._git.output("ls-files", "-z", "--others", "--exclude-standard"))
            paths.update(path.rstrip("/") for path in others)
        return paths

    @contextmanager
    def _index_without_promises(self) -> Iterator[dict[str, str]]:
        """git does not look at a file that is marked assume-unchanged or skip-worktree.

        So it is given a copy of the index without those marks, which it may also refresh.
        """
        marked = [pair for pair in self._marks.items() if pair[0] not in self._absent]
        cleared = {
            "--no-assume-unchanged": [path for path, tag in marked if tag.islower()],
            "--no-skip-worktree": [path for path, tag in marked if tag in "Ss"],
        }
        with tempfile.TemporaryDirectory(prefix="buildgraph") as folder:
            env = {INDEX_VARIABLE: os.path.join(folder, "index")}
            if os.path.exists(self._git.index):
                shutil.copy2(self._git.index, env[INDEX_VARIABLE])
            for option in filter(cleared.get, cleared):
                options = (option, "-z", "--stdin")
                self._git.output("update-index", *options, paths=cleared[option], env=env)
            yield env

    @cached_property
    def _absent(self) -> set[str]:
        skipped = (path for path, tag in self._marks.items() if tag in "Ss")
        is_there = cache(lambda path: os.path.lexists(os.path.join(self._top, path)))
        return {x for x in skipped if not (is_there(os.path.dirname(x)) and is_there(x))}

    # What they hold

    def absent_contents(self) -> dict[str, Held]:
        """The files that a sparse checkout leaves out, as the index has them."""
        return {path: x for path, x in self._contents(self._index, self._absent).items() if x}

    def unstaged_contents(self) -> dict[str, Held]:
        """What the index has for each tracked file that differs from it."""
        paths = self._changed(None, untracked=False)
        if not (paths and (paths := paths - self._index.submodules.keys())):
            return {}
        announced = fields(self._git.output(*_DIFF, "--diff-filter=A"))  # By `git add -N`.
        return self._contents(self._index, paths) | dict.fromkeys(map(self.own_path, announced))

    def old_contents(self, commit: str) -> dict[str, Held]:
        """What each changed file held at a commit; None for a new one."""
        tree = self._tree(commit)
        changed = [*self._changed(commit, untracked=True), *self._changed_submodules(tree)]
        paths = {file for path in changed for file in self._files_at(path)}
        return self._contents(tree, paths | (tree.links.keys() & changed))

    def _contents(self, tree: Tree, paths: Iterable[str]) -> dict[str, Held]:
        return {self.own_path(path): tree.held(path) for path in sorted(tree.all_names(paths))}

    def _changed_submodules(self, tree: Tree) -> Iterator[str]:
        """Uncommitted work in submodules, whose own settings name the commands to leave out."""
        for folder in tree.submodules:
            if Path(self._top, folder, ".git").exists():
                inner = GitRepository(Path(self._top, folder), is_inner=True)
                yield from (f"{folder}/{path}" for path in inner.old_contents("HEAD"))

    def _files_at(self, path: str) -> Iterator[str]:
        """git names a submodule, or a link to a folder, as one path. All in it count as new."""
        location = Path(self._top, path)
        if not location.is_dir():
            yield path
        elif location.resolve().is_relative_to(self._top):
            for folder, folders, names in os.walk(location):
                folders[:] = [name for name in folders if name != ".git"]
                yield from (Path(folder, name).relative_to(self._top).as_posix() for name in names)
