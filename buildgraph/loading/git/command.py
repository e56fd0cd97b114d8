"""Runs git in one work tree, with no hook, monitor or filter, since a workspace can name those."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from buildgraph.diagnostics import BuildgraphError, UsageError

INDEX_VARIABLE = "GIT_INDEX_FILE"
_PLACE_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", INDEX_VARIABLE)
"""In a hook, git exports the place of its repository, which holds for no other."""
_OPTIONS = ("core.fsmonitor=false", f"core.hooksPath={os.devnull}", "core.splitIndex=false")


class NoRepository(UsageError):
    pass


class FilterSetting(NamedTuple):
    key: str
    value: str
    origin: str

    @property
    def driver(self) -> str:
        return self.key.removeprefix("filter.").rpartition(".")[0]


class Git:
    def __init__(self, folder: Path, *, is_inner: bool = False) -> None:
        """`is_inner` is for a submodule, to which an index that the caller chose never belongs."""
        self.top = os.path.realpath(folder)
        self.filters: list[FilterSetting] = []
        self.environment = {k: v for k, v in os.environ.items() if k not in _PLACE_VARIABLES}
        self.environment |= {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "BUILDGRAPH_EMPTY": ""}
        found = self.run("rev-parse", "--show-toplevel", "--absolute-git-dir")
        if found.returncode:
            reason = os.fsdecode(found.stderr).strip()
            if "not a git repository" not in reason:
                raise UsageError(f"git cannot read {folder}: {reason}")
            raise NoRepository(
                f"{folder} is not in a git repository: run this in a clone, "
                "or start one with 'git init' and commit the old state"
            )
        places = os.fsdecode(found.stdout).rstrip("\r\n").rsplit("\n", 1)
        self.top, self.folder = map(os.path.realpath, places)
        self.index = os.path.join(self.folder, "index")
        if not is_inner and (chosen := self._chosen_index()):
            self.index = self.environment[INDEX_VARIABLE] = chosen
        settings = fields(self.output("config", "-z", "--show-origin", "--list"))
        for origin, setting in zip(settings[::2], settings[1::2], strict=True):
            key, _, value = setting.partition("\n")
            if key.startswith("filter."):
                self.filters.append(FilterSetting(key, value, origin))

    def _chosen_index(self) -> str | None:
        path = os.path.realpath(os.path.join(self.top, os.environ.get(INDEX_VARIABLE, "")))
        folder = os.path.dirname(path)
        is_foreign = folder != self.folder and os.path.exists(os.path.join(folder, "HEAD"))
        return path if os.path.isfile(path) and not is_foreign else None

    def output(
        self, *arguments: str, paths: Iterable[str] = (), env: Mapping[str, str] = {}
    ) -> bytes:
        """`paths` go to standard input, each with a NUL after it."""
        done = self.run(*arguments, request=joined(paths), env=env)
        if done.returncode:
            raise failure(arguments[0], done)
        return done.stdout

    def run(
        self,
        *arguments: str,
        request: bytes = b"",
        env: Mapping[str, str] = {},
        drivers: Collection[str] = (),
    ) -> subprocess.CompletedProcess[bytes]:
        """`drivers` are the filters that may run."""
        try:
            return subprocess.run(
                [*self.words(drivers), *arguments],
                cwd=env.get("GIT_WORK_TREE", self.top),
                env={**self.environment, **env},
                input=request,
                capture_output=True,
            )
        except OSError as error:
            raise UsageError(f"cannot run git: {error.strerror}; is it installed?") from None

    def words(self, drivers: Collection[str] = ()) -> list[str]:
        words = ["git", *(word for option in _OPTIONS for word in ("-c", option))]
        for key in (each.key for each in self.filters if each.driver not in drivers):
            words += [f"--config-env={key}=BUILDGRAPH_EMPTY"] if "=" in key else ["-c", f"{key}="]
        return words

    @contextmanager
    def scratch_tree(self, files: Mapping[str, bytes | Path]) -> Iterator[dict[str, str]]:
        """The environment for a work tree that has only these files, or links for paths."""
        with tempfile.TemporaryDirectory(prefix="buildgraph") as top:
            for path, content in files.items():
                file = Path(top, path)
                file.parent.mkdir(parents=True, exist_ok=True)
                if isinstance(content, Path):
                    file.symlink_to(content)
                else:
                    file.write_bytes(content)
            yield {"GIT_DIR": self.folder, "GIT_WORK_TREE": top}


def failure(name: str, done: subprocess.CompletedProcess[bytes]) -> BuildgraphError:
    return BuildgraphError(f"git {name} failed: {os.fsdecode(done.stderr).strip()}")


def fields(output: bytes) -> list[str]:
    return list(filter(None, os.fsdecode(output).split("\0")))


def joined(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
