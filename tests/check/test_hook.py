"""The hooks, through the real pre-commit."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.git import change, commit, git

PROJECT = Path(__file__).parents[2]
FILES = {
    "WORKSPACE": "",
    "a/BUILD": 'filegroup(name = "a", srcs = ["//b:base"])\n',
    "b/BUILD": 'filegroup(name = "base", srcs = ["b.txt"], visibility = ["//a:__pkg__"])\n',
    "b/b.txt": "",
}
MISSPELT = {"a/BUILD": FILES["a/BUILD"].replace("base", "bsae")}
OLD_FAULT = {"old/BUILD": 'filegroup(name = "old", srcs = ["gone.txt"])\n'}


def pre_commit(root, *arguments):
    command = [sys.executable, "-m", "pre_commit", *map(str, arguments)]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


@pytest.fixture
def install(root, tmp_path, monkeypatch):
    """Installs a hook as it is published, but for running this checkout and no copy of it."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PYTHONPATH", str(PROJECT), prepend=os.pathsep)

    def install_hook(name, files):
        hooks = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
        (hook,) = (each for each in hooks if each["id"] == name)
        hook |= {"language": "system", "entry": f"{shlex.quote(sys.executable)} -m {hook['entry']}"}
        config = yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook]}]})
        commit(root, files | {".pre-commit-config.yaml": config})
        assert pre_commit(root, "install").returncode == 0

    return install_hook


def try_commit(root, files):
    git(root, "reset", "-q", "--hard")
    change(root, files)
    git(root, "add", "-A")
    done = git(root, "commit", "--allow-empty", "-m", "Change", check=False)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.slow
def test_commits_are_checked_for_what_they_break(root, install):
    install("buildgraph-check", FILES | OLD_FAULT)
    for harmless in ({"b/b.txt": "new"}, {}, {"WORKSPACE": "# A comment"}):
        assert try_commit(root, harmless)[0] == 0
    code, output = try_commit(root, MISSPELT)
    assert (code, "did you mean '//b:base'" in output, "old/BUILD" in output) == (1, True, False)
    code, output = try_commit(root, {"b/b.txt": None})
    assert (code, "[missing-file]" in output) == (1, True)
    assert "old/BUILD:1" in pre_commit(root, "run", "--all-files").stdout


@pytest.mark.slow
def test_a_commit_of_many_files_is_checked_once(root, install):
    install("buildgraph-check", FILES)
    many = {f"a/{'long' * 30}{number}.txt": "" for number in range(2000)}
    assert try_commit(root, MISSPELT | many)[1].count("1 finding") == 1


@pytest.mark.slow
def test_a_range_of_commits_is_checked(root, install):
    commit(root, FILES | OLD_FAULT)
    install("buildgraph-check", MISSPELT)
    output = pre_commit(root, "run", "--from-ref", "HEAD~", "--to-ref", "HEAD").stdout
    assert "1 finding: 1 missing-target" in output


@pytest.mark.slow
def test_the_fixing_hook_mends_the_file_and_stops_the_commit(root, install):
    install("buildgraph-fix", FILES)
    assert try_commit(root, {"a/BUILD": FILES["a/BUILD"].replace("]", ', "@//b:base"]')})[0]
    assert (root / "a/BUILD").read_text() == FILES["a/BUILD"]


@pytest.mark.slow
def test_a_commit_is_judged_without_what_was_never_added(root, install):
    install("buildgraph-check", FILES)
    change(root, {"b/BUILD": FILES["b/BUILD"].replace("b.txt", "c.txt"), "b/c.txt": ""})
    done = git(root, "commit", "-am", "Change", check=False)
    assert (done.returncode, "[missing-file]" in done.stderr) == (1, True)
    git(root, "add", "b/c.txt")
    git(root, "commit", "-m", "Only the new file", "b/c.txt")
    git(root, "commit", "-am", "Change")


@pytest.mark.slow
def test_all_files_means_all_whatever_is_edited(root, install):
    install("buildgraph-check", FILES | OLD_FAULT)
    change(root, {"WORKSPACE": "# A comment"})
    assert "old/BUILD:1" in pre_commit(root, "run", "--all-files").stdout
    git(root, "add", "WORKSPACE")
    assert "old/BUILD:1" in pre_commit(root, "run", "--all-files").stdout


@pytest.mark.slow
def test_a_checkout_fixes_nothing(root, install):
    install("buildgraph-fix", FILES | {"a/BUILD": FILES["a/BUILD"].replace("]", ', "@//b:base"]')})
    assert pre_commit(root, "install", "--hook-type", "post-checkout").returncode == 0
    git(root, "checkout", "-b", "other")
    assert git(root, "status", "--short").stdout == ""


@pytest.mark.install
def test_the_published_hook_installs_and_runs(root, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    commit(root, FILES)
    done = pre_commit(root, "try-repo", PROJECT, "buildgraph-check", "--all-files")
    assert done.returncode == 0, done.stdout
    change(root, MISSPELT)
    git(root, "add", "-A")
    done = pre_commit(root, "try-repo", PROJECT, "buildgraph-check")
    assert (done.returncode, "did you mean '//b:base'" in done.stdout) == (1, True)
