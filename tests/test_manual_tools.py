"""The manual's commands that are not in `console` blocks, because they need Bazel or take long."""

import shlex
import shutil

import pytest

from benchmarks import monorepo
from tests.support.bazel import real_bazel
from tests.support.manual import PROJECT, Terminal, blocks
from tests.support.tree import write_tree


@pytest.fixture
def run(root, tmp_path):
    """Runs a script that must succeed, and gives its output."""
    terminal = Terminal(root, tmp_path)

    def run_script(script):
        done = terminal.run(f"set -e\n{script}")
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run_script


@pytest.fixture
def offline_bazel(root, tmp_path):
    """Puts a `bazel` that downloads nothing first on the terminal's PATH."""
    with real_bazel(root) as bazel:
        write_tree(tmp_path, {"bin/bazel": f'#!/bin/sh\nexec {shlex.join(bazel.command)} "$@"\n'})
        yield


def script_of(page):
    (script,) = (
        each.text for each in blocks((PROJECT / page).read_text()) if each.language == "sh"
    )
    return script


@pytest.mark.slow
def test_the_samples_own_readme(run):
    run("buildgraph sample .")
    assert "Changed 12 files." in run(script_of("fixtures/sample/README.md"))


@pytest.mark.bazel
def test_affected_hands_its_tests_to_bazel(run, offline_bazel):
    run("buildgraph sample . && git init -q && git add . && git commit -qm 'Add the sample'")
    run("git update-ref refs/remotes/origin/main HEAD && echo '// A change' >> linalg/clock.c")
    assert "Executed 1 out of 1 test: 1 test passes" in run(script_of("docs/affected.md"))


@pytest.mark.bazel
def test_the_generator_of_queries(run, offline_bazel):
    run("buildgraph sample . && touch WORKSPACE")
    assert "5 of 5 queries agree" in run("python -m tests.query.generator . 5")


@pytest.mark.slow
def test_the_benchmark_of_growth(run):
    assert "\n| 20 | " in run("python -m benchmarks scaling 20 --runs 1")


@pytest.mark.slow
def test_the_benchmark_of_ten_times_the_input(run):
    assert "| 40 and 400 |" in run("python -m benchmarks growth 'one target'")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("buildozer"), reason="needs buildozer")
def test_the_benchmark_of_edits(run):
    command = "python -m benchmarks peers --packages 20 --runs 1 --no-queries --attributes"
    table = run(f"{command} --move //base/clock/... //clock/...")
    assert [line.count("we change") for line in table.splitlines()[2:]] == [1, 1, 1, 1, 0]


@pytest.mark.bazel
def test_the_benchmark_beside_bazel(run, root, offline_bazel):
    monorepo.write(root / "made", 20)
    table = run(f"python -m benchmarks peers made --runs 1 --target //{monorepo.folder(3)}:unit0")
    assert "rdeps" in table
