import contextlib
import gc
import io
import os
import shlex
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

from buildgraph.cli.main import run
from buildgraph.diagnostics import decode
from buildgraph.loading.options import Options
from tests.support.tree import write_workspace


class Result(NamedTuple):
    exit: int
    out: str
    err: str


def pytest_configure():
    gc.set_threshold(200_000)  # As for a command: loading makes many objects, and few cycles.


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """`mktemp` lists all its earlier folders at each call."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def _private_folders(homes, monkeypatch):
    home = Path(tempfile.mkdtemp(dir=homes))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    for name in ("BAZELRC", "USE_BAZEL_VERSION", "USE_BAZEL_FALLBACK_VERSION"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    """A killed process loses nothing that it has written, and no test cuts the power."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def root(tmp_path):
    folder = tmp_path.resolve() / "workspace"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture
def make_workspace(root):
    def make(files, **options):
        from buildgraph.loading.workspace import Workspace

        write_workspace(root, files)
        return Workspace(root, Options(**options))

    return make


@pytest.fixture
def cli(root):
    """Runs a command in this process, in `root` or its folder `cwd`, after writing `files`."""

    def run_command(command, files=None, cwd=None):
        if files is not None:
            write_workspace(root, files)
        out, err = (
            io.TextIOWrapper(io.BytesIO(), "utf-8", "surrogateescape", "\n", write_through=True)
            for _ in range(2)
        )
        arguments = shlex.split(command) if isinstance(command, str) else list(map(str, command))
        with (
            contextlib.chdir(root / (cwd or "")),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            code = run(arguments)
        return Result(code, decode(out.buffer.getvalue()), decode(err.buffer.getvalue()))

    return run_command
