"""The commands that must start quickly import nothing that they can do without."""

import inspect
import subprocess
import sys

import pytest

from buildgraph.cli import dispatch
from tests.support.tree import write_tree

HEAVY = {"lark", "libcst", "networkx", "pysat", "rich", "tree_sitter", "typer"}


def imported_by_a_second_run(root, *arguments):
    write_tree(root, {"WORKSPACE": "", "a/BUILD": 'filegroup(name = "a")'})
    command = [sys.executable, "-X", "importtime", "-m", "buildgraph", "-C", root, *arguments]
    for _ in range(2):
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "buildgraph.loading.workspace" in imported
    return imported


@pytest.mark.parametrize("arguments", [["query", "rdeps(//..., //a)"], ["check", "a/BUILD"]])
def test_a_second_run_imports_no_large_library_and_no_evaluator(root, arguments):
    imported = imported_by_a_second_run(root, *arguments)
    assert not imported & {*HEAVY, "buildgraph.loading.evaluation.evaluator"}


def test_rules_are_listed_without_the_classes_of_targets(root):
    imported = imported_by_a_second_run(root, "query", "kind(filegroup, //...)")
    assert "buildgraph.loading.model.attributes" not in imported


@pytest.mark.parametrize(
    "line", ["edit add_dep label=//a where=//b", "move //a //b", "migrate --from //a --to //b"]
)
def test_plain_words_give_the_arguments_that_typer_would(line):
    name, *words = line.split()
    module, parsed = dispatch.command_module(name), []
    with pytest.raises(SystemExit):
        dispatch.typer_command(module, parsed.append).main(words)
    bound = inspect.signature(module.command).bind(None, *module.plain_arguments(words))
    bound.apply_defaults()
    assert bound.arguments == {"session": None, **parsed[0]}


@pytest.mark.parametrize(
    "line",
    [
        "edit",
        "edit add_dep --dry-run",
        "move //a",
        "move //a -h",
        "migrate --from //a --to --check",
    ],
)
def test_other_words_go_to_typer(line):
    name, *words = line.split()
    assert dispatch.command_module(name).plain_arguments(words) is None
