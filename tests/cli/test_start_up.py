"""The commands that must start quickly import nothing that they can do without."""

import subprocess
import sys

import pytest

from tests.support.tree import write_tree

HEAVY = {"lark", "libcst", "networkx", "pysat", "rich", "tree_sitter", "typer"}


@pytest.mark.parametrize("arguments", [["query", "rdeps(//..., //a)"], ["check", "a/BUILD"]])
def test_a_second_run_imports_no_large_library_and_no_evaluator(root, arguments):
    write_tree(root, {"WORKSPACE": "", "a/BUILD": 'filegroup(name = "a")'})
    command = [sys.executable, "-X", "importtime", "-m", "buildgraph", "-C", root, *arguments]
    for _ in range(2):
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "buildgraph.loading.workspace" in imported
    assert not imported & {*HEAVY, "buildgraph.loading.evaluation.evaluator"}
