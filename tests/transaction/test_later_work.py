"""Recovery and `undo` meet what was done after the transaction."""

import json
import shutil

import pytest

from tests.support.faults import kill, stop_at
from tests.support.git import change, commit, git
from tests.support.tree import read_tree

FILES = {
    "WORKSPACE": "",
    "buildgraph.toml": '[migrate]\ntest_command = ["sh", "test.sh"]\n',
    "test.sh": "kill -9 $PPID",
    "lib/BUILD": 'cc_library(name = "lib", hdrs = ["lib.h"], visibility = ["//visibility:public"])',
    "lib/lib.h": "int lib;\n",
    "lib/defs.bzl": "X = 1\n",
    "app/BUILD": 'cc_library(name = "app", deps = ["//lib"])\n',
}
MOVE = "move lib core"


@pytest.fixture
def killed(cli, root):
    """While it tested a move that it had written."""
    commit(root, FILES)
    assert stop_at(-1, kill, lambda: cli(MOVE + " --test"))
    assert (root / "core/lib.h").exists()


@pytest.mark.usefixtures("killed")
class TestRecovery:
    @pytest.mark.parametrize("paths", [["."], ["app"], ["lib", "core"]])
    def test_what_was_committed_stays(self, cli, root, paths):
        moved = read_tree(root)
        git(root, "add", *paths)
        git(root, "commit", "-m", "Move")
        assert "was committed since" in cli("query //...").err
        assert read_tree(root) == moved

    def test_another_commit_does_not_stop_it(self, cli, root):
        git(root, "commit", "--allow-empty", "-m", "Other")
        assert "as they were before" in cli("query //...").err
        assert read_tree(root) == FILES

    def test_the_old_files_were_checked_out_again(self, cli, root):
        git(root, "checkout", ".")
        assert "as they were before" in cli("query //...").err
        assert read_tree(root) == FILES

    def test_an_edit_of_a_renamed_file_stays(self, cli, root):
        change(root, {"core/lib.h": "int mine;\n"})
        edited = read_tree(root)
        assert "core/lib.h was edited on top" in cli("query //...").err
        assert read_tree(root) == edited

    def test_a_file_saved_at_the_old_path_costs_neither(self, cli, root):
        change(root, {"lib/lib.h": "int mine;\n", "app/BUILD": FILES["app/BUILD"]})
        assert "restored all files but core/lib.h" in cli("query //...").err
        assert read_tree(root) == FILES | {"lib/lib.h": "int mine;\n", "core/lib.h": "int lib;\n"}

    @pytest.mark.parametrize("has_git", [True, False])
    def test_another_checkout_at_the_same_path_is_left_alone(self, cli, root, has_git):
        moved = read_tree(root)
        shutil.rmtree(root)
        root.mkdir()
        (commit if has_git else change)(root, moved)
        assert "an earlier checkout" in cli("query //...").err
        assert (read_tree(root), cli("query //...").err) == (moved, "")


def test_a_failed_test_ends_with_the_truth_about_the_files(cli, root):
    failing = FILES | {"test.sh": "exit 3"}
    assert cli(MOVE + " --test", failing).err.endswith("No file was changed.\n")
    assert read_tree(root) == failing
    editing = {"test.sh": "echo '# Mine.' >> app/BUILD; exit 3"}
    result = cli(MOVE + " --test", editing)
    assert result.exit == 1
    assert "kept the whole change" in result.err.splitlines()[-1]
    report = json.loads(cli("move core lib --test --output=json").out)
    assert (report["status"], report["written"]) == ("refused", True)


def test_undo_belongs_to_its_own_clone(cli, root):
    commit(root, FILES)
    cli(MOVE)
    moved = read_tree(root)
    shutil.rmtree(root)
    root.mkdir()
    commit(root, moved)
    assert cli("undo").out == "Nothing to undo.\n"


@pytest.mark.parametrize(
    "late",
    [
        {"late/BUILD": 'cc_library(name = "late", deps = ["//core:lib"])'},
        {"late/BUILD": 'filegroup(name = "late", srcs = ["//core:lib.h"])'},
        {"late/BUILD": 'load("//core:defs.bzl", "X")'},
        {".bazelrc": "build --extra_toolchains=//core:lib"},
        {
            "late/BUILD": 'load(":m.bzl", "m")\nm()',
            "late/m.bzl": 'def m():\n    native.cc_library(name = "late", deps = ["//core:lib"])',
        },
    ],
)
def test_undo_does_not_strand_a_later_user(cli, root, late):
    assert cli(MOVE, FILES).exit == 0
    change(root, late)
    moved = read_tree(root)
    for command in ("undo", "undo --dry-run"):
        result = cli(command)
        assert (result.exit, result.out, any(path in result.err for path in late)) == (1, "", True)
    assert read_tree(root) == moved
    assert cli("undo --force").exit == 0
    assert read_tree(root) == FILES | late


def test_undo_does_not_strand_a_later_include(cli, root):
    build = 'cc_library(name = "app", srcs = glob(["*.cc"]), deps = ["//lib"])'
    assert cli("move lib/lib.h lib/new.h", FILES | {"app/BUILD": build, "app/a.cc": ""}).exit == 0
    change(root, {"app/late.cc": '#include "lib/new.h"\n'})
    result = cli("undo")
    assert (result.exit, "app/late.cc:1" in result.err) == (1, True)


def test_undo_brings_back_the_fault_that_the_change_mended(cli, root):
    files = FILES | {"early/BUILD": 'cc_library(name = "early", deps = ["//lib:newer"])'}
    assert cli("move //lib //lib:newer", files).exit == 0
    change(root, late := {"late/BUILD": 'cc_library(name = "late", deps = ["//nowhere"])'})
    assert cli("undo").exit == 0
    assert read_tree(root) == files | late
