"""Sparse checkouts, filters, marks in the index, and the view that a hook has."""

import os
import shutil

import pytest

from tests.support.git import change, commit, git
from tests.support.tree import read_tree

FILES = {
    "WORKSPACE": "",
    "oven/BUILD": 'filegroup(name = "heat", srcs = ["heat.txt"], visibility = ["//shop:__pkg__"])\n'
    'filegroup(name = "door")\n',
    "oven/heat.txt": "warm\n",
    "shop/BUILD": 'load(":defs.bzl", "DATA")\n'
    'sh_test(name = "taste", srcs = glob(["*.sh"]), data = DATA + glob(["*.txt"]))',
    "shop/defs.bzl": 'DATA = ["//oven:heat"]\n',
    "shop/taste.sh": "true\n",
}
USERS = ["//oven:heat", "//shop:taste"]


@pytest.fixture(autouse=True)
def _committed(root):
    commit(root, FILES)


@pytest.mark.parametrize(
    "options", [["oven"], ["--sparse-index", "oven"], ["--no-cone", "/*", "!/shop"]]
)
def test_a_sparse_checkout_is_read_whole(cli, root, options):
    (root / "shop/link.txt").symlink_to("../oven/heat.txt")
    commit(root, {})
    whole = cli("query 'deps(//...)' --noimplicit_deps")
    git(root, "sparse-checkout", "set", *options)
    assert not (root / "shop").exists()
    assert cli("query 'deps(//...)' --noimplicit_deps --no-cache") == whole
    assert cli("check")[:2] == cli("affected")[:2] == (0, "")
    for path in ("shop", "shop/BUILD"):
        assert cli(f"affected {path} --tests") == (0, f"{USERS[-1]}\n", "")
    change(root, {"oven/heat.txt": "hot\n"})
    assert cli("affected").out.split() == USERS


def test_the_cache_follows_the_index_of_a_sparse_checkout(cli, root):
    commit(root, {"shop/defs.bzl": "DATA = []"})
    git(root, "sparse-checkout", "set", "oven")
    assert cli("query 'rdeps(//..., //oven:heat)'").out.split() == USERS[:1]
    git(root, "checkout", "HEAD~")
    assert cli("query 'rdeps(//..., //oven:heat)'").out.split() == USERS


def test_workers_read_absent_packages(cli, root):
    commit(root, {f"far/{n}/BUILD": f'filegroup(name = "n{n}")' for n in range(60)})
    git(root, "sparse-checkout", "set", "oven")
    expected = sorted(f"//far/{n}:n{n}" for n in range(60))
    assert sorted(cli("query //far/... --jobs=2").out.split()) == expected


def test_an_edit_outside_the_cone_says_how_to_widen_it(cli, root):
    git(root, "sparse-checkout", "set", "oven")
    before = read_tree(root)
    for command in ("move //oven:heat //oven:fire --force", "move shop store --dry-run"):
        result = cli(command)
        assert result.exit == 1
        assert "git sparse-checkout add shop" in result.err
    assert read_tree(root) == before
    assert cli("move //oven:door //oven:lid").exit == 0


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_a_mark_in_the_index_hides_no_edit(cli, root, mark):
    git(root, "update-index", mark, "oven/heat.txt")
    index = (root / ".git/index").read_bytes()
    assert cli("affected").out == ""
    for path in ("shop", "shop/BUILD"):
        assert cli(f"affected {path} --tests") == (0, f"{USERS[-1]}\n", "")
    change(root, {"oven/heat.txt": "hot\n"})
    assert cli("affected").out.split() == USERS
    assert (root / ".git/index").read_bytes() == index


class TestFilters:
    @pytest.fixture
    def filtered(self, root):
        def set_up(command):
            git(root, "config", "filter.turn.clean", command)
            change(root, {".gitattributes": "*.txt filter=turn"})
            git(root, "add", "--renormalize", ".")
            commit(root, {})
            os.utime(root / "oven/heat.txt", (1, 1))

        return set_up

    def test_a_touched_file_is_unchanged_and_an_edited_one_is_not(self, cli, root, filtered):
        filtered("tr a-z n-za-m")
        assert cli("affected").out == ""
        change(root, {"oven/heat.txt": "cold\n"})
        assert cli("affected").out.split() == USERS

    @pytest.mark.parametrize("script", ["turn.sh", "{root}/turn.sh"])
    def test_a_script_of_the_workspace_is_not_run(self, cli, root, filtered, script):
        change(root, {"turn.sh": f"touch {root.parent}/ran; tr a-z n-za-m"})
        filtered("sh " + script.format(root=root))
        (root.parent / "ran").unlink()
        assert cli("affected").out.split() == USERS
        assert not (root.parent / "ran").exists()

    def test_settings_that_came_with_a_copy_are_not_run(self, cli, root, filtered):
        filtered(f"touch {root.parent}/ran; tr a-z n-za-m")
        (root.parent / "ran").unlink()
        shutil.copytree(root, root.parent / "unpacked")
        assert cli("affected", cwd="../unpacked").exit == 0
        assert not (root.parent / "ran").exists()


@pytest.mark.parametrize("index", [".git/index", "{root}/.git/index"])
def test_the_index_of_a_hook_is_not_that_of_a_submodule(cli, root, monkeypatch, index):
    (root / "mill").mkdir()
    commit(root / "mill", {"BUILD": 'filegroup(name = "mill")'})
    commit(root, {})
    change(root, {"oven/heat.txt": "hot\n"})
    monkeypatch.setenv("GIT_INDEX_FILE", index.format(root=root))
    assert cli("affected").out.split() == USERS
    change(root, {"mill/WORKSPACE": "", "mill/BUILD": 'filegroup(name = "mill", tags = ["a"])'})
    assert cli("affected", cwd="mill").out.split() == ["//:mill"]


class TestWhatIsCommitted:
    @pytest.fixture
    def hook(self, cli, root, monkeypatch):
        def run(staged, unstaged):
            change(root, staged)
            git(root, "add", "-A")
            change(root, unstaged)
            monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
            return cli("check --pre-commit")

        return run

    @pytest.mark.parametrize("rules", ["", "new*"])
    @pytest.mark.parametrize(
        ("build", "forgotten"),
        [
            ('filegroup(name = "x", srcs = ["new.txt"])', "shop/new.txt"),
            ('filegroup(name = "x", srcs = ["new/in/a.txt"])', "shop/new/in/a.txt"),
            ('filegroup(name = "x", srcs = ["//new/in:a"])', "new/in/BUILD"),
            ('load(":new.bzl", "X")', "shop/new.bzl"),
        ],
    )
    def test_what_was_never_added_is_missing(self, cli, hook, build, forgotten, rules):
        text = "X = 1\n" + 'filegroup(name = "a", visibility = ["//shop:__pkg__"])' * (
            "BUILD" in forgotten
        )
        assert hook({"shop/BUILD": build, ".gitignore": rules}, {forgotten: text}).exit == 1
        assert cli("check").exit == 0

    def test_unstaged_work_neither_hides_a_fault_nor_makes_one(self, root, hook):
        good, bad = FILES["oven/BUILD"] + "# More.", "fail()"
        assert hook({"oven/BUILD": good}, {"oven/BUILD": bad, "oven/heat.txt": None}).exit == 0
        assert hook({"oven/BUILD": bad}, {"oven/BUILD": good}).exit == 1

    def test_a_file_that_is_only_announced_is_missing(self, cli, root, hook):
        hook({"shop/BUILD": 'filegroup(name = "x", srcs = ["new.txt"])'}, {"shop/new.txt": ""})
        git(root, "add", "-N", "shop/new.txt")
        assert cli("check --pre-commit").exit == 1

    def test_a_staged_marker_below_the_top_does_not_mean_all_files(self, cli, root, hook):
        commit(root, {"src/WORKSPACE": "", "src/old/BUILD": "fail()"})
        hook({"src/WORKSPACE": "# More."}, {})
        assert cli("check --pre-commit -C src src/WORKSPACE").exit == 0
        assert cli("check --pre-commit -C src src/WORKSPACE WORKSPACE").exit == 1

    def test_an_ignored_repository_that_the_setup_names_stays(self, hook):
        staged = {
            ".gitignore": "/deps",
            "buildgraph.toml": '[loading]\nrepositories = {far = "deps/far"}',
            "shop/BUILD": 'load("@far//:defs.bzl", "X")',
        }
        assert hook(staged, {"deps/far/BUILD": "", "deps/far/defs.bzl": "X = 1"})[:2] == (0, "")


def test_a_move_keeps_a_file_under_its_filter(cli, root):
    commit(root, {".gitattributes": "oven/*.txt filter=secret\n"})
    before = read_tree(root)
    result = cli("move oven stove --force")
    assert (result.exit, read_tree(root)) == (1, before)
    assert "oven/heat.txt: would lose git's filter 'secret' as stove/heat.txt" in result.err
    commit(root, {".gitattributes": None, "oven/.gitattributes": "*.txt filter=secret\n"})
    assert cli("move oven/heat.txt shop/heat.txt").exit == 1
    assert cli("move oven stove").exit == 0
