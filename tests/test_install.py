"""Each installer, from each kind of source, gives a command that works far from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.git import commit
from tests.support.manual import PROJECT
from tests.support.tree import read_tree

pytestmark = pytest.mark.install

PYTHON = [sys.executable, "-m"]
OLD, NEW = "//third_party/gemmlowp:profiler", "//profiler:instrumentation"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a command that must succeed. The installers share a cache, and see no checkout."""
    home = tmp_path_factory.mktemp("home")
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith("PYTHON")},
        "UV_PYTHON": sys.executable,
        "XDG_CACHE_HOME": str(home / "cache"),
        "XDG_STATE_HOME": str(home / "state"),
    }

    def run_command(*command, cwd=home, **variables):
        env = environment | {name: str(value) for name, value in variables.items()}
        done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run_command


@pytest.fixture(scope="module")
def sources(run, tmp_path_factory):
    """The work tree as it is now, as a repository, an sdist, and a wheel made from that sdist."""
    clone = tmp_path_factory.mktemp("clone")
    listing = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=PROJECT)
    for path in listing.split("\0"):
        if (PROJECT / path).is_file():
            (clone / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / path, clone / path)
    commit(clone, {})
    run(*PYTHON, "uv", "build", cwd=clone)
    (wheel,), (sdist,) = clone.glob("dist/*.whl"), clone.glob("dist/*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{clone.as_uri()}"}


def with_pip(run, source, folder):
    run(*PYTHON, "venv", "--without-pip", folder)
    run(*PYTHON, "pip", "--python", folder / "bin/python", "install", "--no-compile", source)


def with_pipx(run, source, folder):
    places = {"PIPX_HOME": folder, "PIPX_BIN_DIR": folder / "bin", "PIPX_MAN_DIR": folder / "man"}
    run(*PYTHON, "pipx", "install", "--python", sys.executable, source, **places)


def with_uv(run, source, folder):
    places = {"UV_TOOL_DIR": folder / "tools", "UV_TOOL_BIN_DIR": folder / "bin"}
    run(*PYTHON, "uv", "tool", "install", source, **places)


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
@pytest.mark.parametrize("install", [with_pip, with_pipx, with_uv])
def test_an_installation_does_the_main_job(run, sources, install, source, tmp_path, root):
    install(run, sources[source], tmp_path / "installed")

    def buildgraph(*arguments):
        return run(tmp_path / "installed/bin/buildgraph", *arguments, cwd=root)

    buildgraph("sample", ".")
    migrations = read_tree(PROJECT / "migrations/sample")
    assert read_tree(root) == read_tree(PROJECT / "fixtures/sample") | {
        f"migrations/{name}": text for name, text in migrations.items()
    }
    buildgraph("migrate", "--from", OLD, "--to", NEW)
    dependencies = buildgraph("query", "deps", "//gemm").split()
    assert NEW in dependencies
    assert OLD not in dependencies
    buildgraph("migrate", "bazel9-loads")
    assert "libpack.a" in buildgraph("build", "//gemm:pack")
