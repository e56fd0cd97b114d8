"""Parts leave the clone, so they hold only what git has, and rest on nothing else."""

import os
import shutil

import pytest

from tests.support.git import change, commit, git
from tests.support.landing import Lander, logging_workspace, rule
from tests.support.tree import read_tree

MOVE, TREE = "move //log:log //base:log", "move //log/... //base/log/..."


@pytest.fixture
def lander(cli, root):
    return Lander(cli, root, logging_workspace())


@pytest.mark.parametrize("output", ["--out ../parts", "--branches x"])
@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({".gitignore": "/log/key\n", "log/key": "secret\n"}, "git ignores it, but would commit"),
        ({".gitattributes": "/log/* filter=crypt\n"}, "would lose git's filter"),
        ({".gitignore": "/base\n"}, "git would ignore this file"),
    ],
)
def test_what_git_makes_unsafe_is_refused_in_parts_too(lander, root, files, message, output):
    commit(root, files)
    result = lander.cli(f"{TREE} {output}")
    assert (result.exit, message in result.err) == (1, True), result.err
    assert not lander.out.exists()
    assert git(root, "branch").stdout == "* main\n"


@pytest.mark.parametrize("ignored", ["log/x.pyc", "c/local.cc"])
def test_ignored_files_are_in_no_part(lander, root, ignored):
    commit(root, {".gitignore": "*.pyc\nlocal.cc\n", ignored: '#include "log/log.h"\n// secret\n'})
    parts = lander.split(TREE)
    assert f"left out, as git ignores them: {ignored}" in lander.result.out
    assert not any("secret" in each.read_text() for each in lander.out.iterdir())
    lander.apply(*parts, command="am")
    assert git(root, "ls-files", "log").stdout == ""
    assert (root / ignored).exists()


@pytest.mark.parametrize(
    "files",
    [
        {"a/a.cc": '#include "log/log.h"\nint more;\n'},
        {"c/BUILD": rule("cc_library", "c", srcs=["c.cc"])},
        {"c/BUILD": None},
        {"c/c.cc": ""},
        {"d/BUILD": ""},
        {".bazelrc": "build --define=a=b\n"},
    ],
    ids=["edited", "unedited", "deleted", "source", "untracked", "settings"],
)
def test_no_part_rests_on_uncommitted_files(lander, root, files):
    user = rule("cc_library", "c", srcs=["c.cc"], deps=["//log"] * ("c/BUILD" in files))
    commit(root, {"c/BUILD": user, "c/c.cc": '#include "log/log.h"\n' * ("c/c.cc" in files)})
    change(root, files | {"notes.txt": ""})
    result = lander.cli(f"{MOVE} --branches x")
    assert (result.exit, f" {min(files)} must be committed first" in result.err) == (1, True)
    assert git(root, "branch").stdout == "* main\n"
    lander.split(MOVE)
    assert f"rest on uncommitted files: {min(files)}\n" in lander.result.out


@pytest.mark.parametrize("output", ["--out ../parts", "--branches x", "--split-by folder"])
@pytest.mark.parametrize("kind", ["submodule", "ignored", "linked", "absent"])
def test_no_part_reaches_into_another_repository(cli, root, kind, output):
    folder = "base" if kind == "absent" else "sub"
    commit(root, logging_workspace() | {".gitignore": "/sub\n" * (kind == "ignored")})
    (root / folder).mkdir()
    commit(root / folder, {"x/BUILD": rule("cc_library", "x", deps=["//log"])})
    if kind == "linked":
        (root / "link").symlink_to("sub/x")
        change(root, {".bazelignore": "sub\n"})
    commit(root, {})
    if kind == "absent":
        shutil.rmtree(root / folder)
        (root / folder).mkdir()
    result = cli(f"{MOVE} {output}")
    assert result.exit == 1
    assert f"{folder} is a git submodule or repository, so no part can hold " in result.err
    assert not (root.parent / "parts").exists()
    assert git(root, "branch").stdout == "* main\n"


def test_a_submodule_that_is_left_out_keeps_a_forwarder(lander, root):
    (root / "sub").mkdir()
    commit(root / "sub", {"BUILD": rule("cc_library", "x", deps=["//log"])})
    commit(root, {})
    command = f"{MOVE} --leave-alias --scope '//... - //sub/...'"
    lander.apply(*lander.split(command), command="am")
    assert lander.cli("check").exit == 0
    lander.reset()
    change(root, {"sub/BUILD": ""})
    assert "sub/BUILD must be committed first" in lander.cli(f"{MOVE} --branches x").err


@pytest.mark.parametrize("folder", ["日本", "a b", "=?utf-8?q?x?=", "[x]"])
@pytest.mark.parametrize("output", ["patches", "branches"])
@pytest.mark.slow
def test_odd_names_stay_text(cli, root, folder, output):
    files = logging_workspace() | {f"{folder}/BUILD": rule("cc_library", "x", deps=["//log"])}
    files |= dict.fromkeys(['log/q"\\.txt', "log/new\nline\x1b[2J", "log/-t\tab "], "x\n")
    lander = Lander(cli, root, files)
    git(root, "config", "user.email", "zoë@example.org")
    whole = lander.whole(TREE)
    if output == "patches":
        lander.apply(*lander.split(TREE), command="am")
        assert "\x1b" not in (lander.out / "index.txt").read_text()
    else:
        assert cli(f"{TREE} --branches x").exit == 0
        git(root, "merge", git(root, "branch", "--list", "*clean-up").stdout.strip())
    assert read_tree(root) == whole
    assert f"Move {TREE[5:]}: {folder}" in git(root, "log", "--format=%s").stdout.splitlines()


def test_names_that_are_not_ascii_or_not_utf8(lander, root, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_EMAIL", "zoë@example.org")
    (root / ".github/CODEOWNERS").write_bytes(b"* @x/core\n/a/ j\xfcrg@example.org\n")
    (root / os.fsdecode(b"log/\xff.txt")).write_text("x\n")
    commit(root, {})
    lander.apply(*lander.split(TREE, "--split-by owners"), command="am")
    assert (root / os.fsdecode(b"base/log/\xff.txt")).exists()
    assert git(root, "log", "-1", "--format=%ae").stdout == "zoë@example.org\n"
