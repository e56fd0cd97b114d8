"""Journals and undo records of each format must open in every later release."""

import os
import shutil
from pathlib import Path

import pytest

from buildgraph.transaction.state import state_folder
from tests.support.git import commit, git
from tests.support.tree import read_tree, write_tree

RELEASED = Path(__file__).parents[1] / "released"


def files(folder, label):
    return {
        "WORKSPACE": "",
        "app/BUILD": f'cc_library(name = "app", srcs = ["app.cc"], deps = ["{label}"])\n',
        "app/app.cc": f'#include "{folder}/lib.h"\n',
        f"{folder}/BUILD": 'cc_library(name = "lib", hdrs = ["lib.h"], data = ["run.sh",'
        ' "logo.bin", "alias.h"], visibility = ["//visibility:public"])\n',
        f"{folder}/lib.h": "// caf\udce9\r\n",
        f"{folder}/logo.bin": "\0\udcff\1",
        f"{folder}/run.sh": "#!/bin/sh\n",
    }


def lay_out(root, version, name):
    write_tree(root, files("core", "//core:lib"))
    (root / "core/alias.h").symlink_to("lib.h")
    os.makedirs(state_folder(root))
    shutil.copyfile(RELEASED / version / name, Path(state_folder(root), name))
    if (kept := RELEASED / version / "kept").exists():
        shutil.copytree(kept, Path(state_folder(root), "kept"))


@pytest.mark.parametrize("version", ["version_1", "version_2", "version_3"])
@pytest.mark.parametrize(("name", "command"), [("journal", "query //app"), ("last", "undo")])
def test_the_old_files_come_back(cli, root, version, name, command):
    lay_out(root, version, name)
    if version != "version_1":  # Since then a moved file is renamed, and so keeps its own mode.
        (root / "core/run.sh").chmod(0o755)
    assert cli(command).exit == 0
    others = {"lib/alias.h": "// caf\udce9\r\n", "notes/old.txt": "Old notes.\n"}
    assert read_tree(root) == files("lib", "//lib") | others
    assert os.readlink(root / "lib/alias.h") == "lib.h"
    assert [(root / x).stat().st_mode & 0o777 for x in ("notes", "lib/run.sh")] == [0o700, 0o755]


def test_a_journal_does_not_undo_a_commit(cli, root):
    lay_out(root, "version_1", "journal")
    commit(root, {})
    assert "was committed since" in cli("query //app").err
    assert git(root, "status", "--short").stdout == ""
