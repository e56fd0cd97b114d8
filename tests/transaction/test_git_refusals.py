"""What git makes unsafe about a move or a deletion, and the patches that git must apply."""

import subprocess

import pytest

import buildgraph
from tests.support.git import change, commit, git
from tests.support.tree import read_tree, write_tree

FILES = {
    "WORKSPACE": "",
    "lib/BUILD": 'filegroup(name = "lib", srcs = ["a.txt"], visibility = ["//app:__pkg__"])\n',
    "lib/a.txt": "a\n",
    "app/BUILD": 'filegroup(name = "app", srcs = ["//lib"])\n',
    "drop.toml": '[[step]]\nop = "delete"\nfile = "lib/notes.md"\n',
}


def refuses(cli, root, command, *words):
    before = read_tree(root)
    for flags in (" --dry-run", ""):
        result = cli(command + flags)
        assert (result.exit, result.out) == (1, "")
        assert all(word in result.err for word in words), result.err
    assert read_tree(root) == before


@pytest.mark.parametrize(
    ("rules", "command"),
    [
        ({".gitignore": "out/"}, "move lib out/lib"),
        ({".gitignore": "*.tmp"}, "move lib/a.txt lib/a.tmp"),
        ({".gitignore": "/out"}, "move //app //out:app"),
        ({"app/.gitignore": "lib"}, "move lib app/lib"),
        ({".gitignore": "*.txt\n!/lib/a.txt"}, "move lib core"),
    ],
)
def test_a_destination_that_git_ignores(cli, root, rules, command):
    commit(root, FILES | rules)
    refuses(cli, root, command, "git would ignore")
    assert cli(command + " --force").exit == 0


@pytest.mark.parametrize(
    ("rules", "secret"),
    [
        ({".gitignore": "/lib/*.key"}, "lib/my.key"),
        ({".git/info/exclude": "lib/keys/"}, "lib/keys/my"),
        ({"lib/.gitignore": "cache", ".bazelignore": "lib/cache"}, "lib/cache/my"),
    ],
)
def test_an_ignored_file_never_becomes_committable(cli, root, rules, secret):
    commit(root, FILES)
    commit(root, rules | {secret: "secret"})
    refuses(cli, root, "move lib core --force", secret, "would commit it")


@pytest.mark.parametrize("rules", [{".gitignore": "*.key"}, {"lib/.gitignore": "/my.key"}])
def test_a_file_that_stays_ignored_moves_along(cli, root, rules):
    commit(root, FILES | rules | {"lib/my.key": "secret"})
    assert cli("move lib core").exit == 0
    assert (root / "core/my.key").exists()
    assert "key" not in git(root, "status", "--short", "-uall").stdout


@pytest.mark.parametrize("state", ["edited", "staged", "untracked", "ignored", "assumed"])
def test_work_that_git_does_not_have_is_deleted_only_by_force(cli, root, state):
    old = {"untracked": {}, "ignored": {".gitignore": "*.md"}}.get(state, {"lib/notes.md": "old"})
    commit(root, FILES | old)
    if state == "assumed":
        git(root, "update-index", "--assume-unchanged", "lib/notes.md")
    change(root, {"lib/notes.md": "a day's work"})
    if state == "staged":
        git(root, "add", ".")
    refuses(cli, root, "migrate drop.toml", "lib/notes.md", "--force")
    plan = buildgraph.open_workspace(root).plan_migration(root / "drop.toml")
    assert plan.blocked
    with pytest.raises(buildgraph.BuildgraphError, match=r"notes\.md"):
        plan.apply()
    assert cli("migrate drop.toml --force").exit == 0
    assert cli("undo").exit == 0
    plan = buildgraph.open_workspace(root).plan_migration(root / "drop.toml")
    plan.apply(force=True)
    assert not (root / "lib/notes.md").exists()


def test_committed_work_is_deleted_and_uncommitted_work_moves(cli, root):
    commit(root, FILES | {"lib/notes.md": "old"})
    change(root, {"lib/a.txt": "edited", "lib/new.txt": "untracked"})
    assert cli("migrate drop.toml").exit == cli("move lib core").exit == 0


def test_a_repository_that_tracks_none_of_the_workspace_has_no_say(cli, root):
    commit(root.parent, {"home.txt": "", ".gitignore": "/workspace"})
    assert cli("migrate drop.toml", FILES | {"lib/notes.md": "mine"}).exit == 0
    assert cli("move lib core").exit == 0


def test_a_repository_with_no_commit_yet_has_no_file_and_still_ignores(cli, root):
    write_tree(root, FILES | {".gitignore": "/lib/*.md", "lib/notes.md": "mine"})
    git(root, "init")
    refuses(cli, root, "migrate drop.toml", "is not in git")
    refuses(cli, root, "move lib core", "would commit it")


def test_a_submodule_judges_its_own_files(cli, root):
    write_tree(root, FILES)
    commit(root / "lib", {"notes.md": "old"})
    commit(root, {})
    change(root, {"lib/notes.md": "new"})
    refuses(cli, root, "migrate drop.toml", "uncommitted")
    commit(root / "lib", {})
    assert cli("migrate drop.toml").exit == 0


@pytest.mark.parametrize("command", ["move lib core", "move //lib //lib:new", "migrate drop.toml"])
def test_patches_apply_in_a_workspace_below_the_top(cli, root, command):
    def apply(patch):
        subprocess.run(["git", "apply"], cwd=root, input=patch, text=True, check=True)

    write_tree(root, old := FILES | {"lib/notes.md": ""})
    commit(root.parent, {})
    patch = cli(command + " --dry-run").out
    cli(command)
    new = read_tree(root)
    apply(cli("undo --dry-run").out)
    assert read_tree(root) == old != new
    apply(patch)
    assert read_tree(root) == new
