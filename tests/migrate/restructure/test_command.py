import os
import subprocess

import pytest

from tests.support.tree import read_tree

FILES = {
    "old/lib/BUILD": 'sh_library(name = "lib", srcs = ["run.sh"])\n# See //old/lib:lib.\n',
    "old/lib/run.sh": "#!/bin/sh\necho one two three\n",
    "old/lib/tool.py": "VALUE = 1\n",
    ".bazelrc": "build --platforms=//old/lib:board\n",
    ".github/ci.yml": "steps:\n  - run: bazel test //old/...\n  - run: $ROOT/old/lib/run.sh\n",
    "docs/a.md": "An old lib, and gold/lib/run.sh, and //older.\nSee old/lib.\n",
    "use.pyx": "from old.lib import tool\n",
}


def git(root, *arguments):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", *arguments]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def test_it_lists_the_tracked_files_that_still_spell_an_old_name(cli, root):
    cli("query //...", FILES)
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "start")
    (root / "notes.txt").write_text("//old/lib")
    result = cli("move //old/... //new/...")
    assert result.exit == 0, result.err
    assert [line.strip() for line in result.out.splitlines() if "left:" in line] == [
        ".github/ci.yml:2:21: left: still says //old/...",
        ".github/ci.yml:3:11: left: still says ROOT/old/lib/run.sh",
        "docs/a.md:2:5: left: still says old/lib",
        "new/lib/BUILD:2:7: left: still says //old/lib:lib",
        "use.pyx:1:6: left: still says old.lib",
    ]
    assert os.access(root / "new/lib/run.sh", os.X_OK)
    assert not (root / "old").exists()
    git(root, "add", ".")
    assert "R  old/lib/run.sh -> new/lib/run.sh" in git(root, "status", "--short")
    again = cli("move //old/... //new/...")
    assert (again.exit, "Nothing to do" in again.out) == (0, True)


def test_names_may_be_relative_paths(cli, root):
    assert cli("move run.sh go.sh", FILES, cwd="old/lib").exit == 0
    assert cli("move lib/... ../new/...", cwd="old").exit == 0
    assert cli("move //new/go.sh //new/bin/go.sh").exit == 0
    for _ in range(2):
        assert cli("move new/ tools/new").exit == 0
    assert '"bin/go.sh"' in (root / "tools/new/BUILD").read_text()


def test_a_dry_run_writes_nothing_and_undo_takes_a_move_back(cli, root):
    result = cli("move //old/... //new/... --dry-run", FILES)
    before = read_tree(root)
    assert "rename to new/lib/run.sh" in result.out
    assert "old/lib/BUILD" in before
    cli("move //old/... //new/...")
    assert cli("undo").exit == 0
    assert read_tree(root) == before


@pytest.mark.parametrize("new", ["../elsewhere/...", "/tmp/...", "//../x/...", "@r//x/..."])
def test_a_destination_outside_the_workspace_exits_1(cli, root, new):
    result = cli(f"move //old/... {new}", FILES)
    assert result.exit == 1
    assert "outside the workspace" in result.err
    assert (root / "old/lib/BUILD").exists()


def test_a_link_to_a_file_that_moves_is_not_left_dangling(cli, root):
    cli("query //...", FILES)
    (root / "link.sh").symlink_to("old/lib/run.sh")
    result = cli("move //old/... //new/...")
    assert result.exit == 1
    assert "link.sh" in result.err


@pytest.mark.parametrize("folder", ["other", "other/", "other/bin/"])
def test_a_file_goes_into_a_folder_under_its_own_name(cli, root, folder):
    assert cli(f"move old/lib/run.sh {folder}", FILES | {"other/BUILD": ""}).exit == 0
    assert (root / folder / "run.sh").is_file()
    assert "Nothing to do" in cli(f"move old/lib/run.sh {folder}").out


@pytest.mark.parametrize("names", ["old/lib out/lib", "//old/lib //out:lib", "old .git/old"])
def test_a_destination_that_bazel_ignores_is_refused(cli, names):
    result = cli(f"move {names}", FILES | {".bazelignore": "out\n"})
    assert result.exit == 1
    assert "which Bazel ignores" in result.err


def test_what_stays_behind_in_a_tree_is_named(cli, root):
    cli("query //...", FILES | {".bazelignore": "old/lib/out\n", "old/lib/out/log": ""})
    (root / "old/lib/broken").symlink_to("nowhere")
    said = cli("move old new").out
    assert "not moved, as Bazel does not see them: old/lib/broken, old/lib/out" in said
