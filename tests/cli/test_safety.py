"""Interrupted migrations and `undo`, through the command line."""

import itertools
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.faults import control_c, full_disk, kill, stop_at
from tests.support.tree import read_tree, write_tree

MIGRATION = """
[[step]]
op = "replace_dep"
from = "//:old"
to = "//:new"

[[step]]
op = "rename_symbol"
from = "old"
to = "fresh"

[[step]]
op = "move"
from = "//here/..."
to = "//there/..."

[[step]]
op = "delete"
file = "doomed/only.txt"
"""
MIGRATE = "migrate m.toml --no-cache"


def workspace(count):
    """One in which the migration changes so many files."""
    build = '[cc_library(name = n) for n in ["old", "new"]]\n'
    build += 'cc_library(name = "user", srcs = glob(["**/*.c"]), deps = [":old"])\n'
    sources = {f"d{n % 7}/{n}.c": f"int x{n} = old();\n" for n in range(count - 2)}
    sources |= {"here/BUILD": "", "here/in/data.bin": "\0"}
    return {"WORKSPACE": "", "BUILD": build, "m.toml": MIGRATION, "doomed/only.txt": "", **sources}


@pytest.mark.parametrize("count", [4, pytest.param(40, marks=pytest.mark.slow)])
@pytest.mark.parametrize("fault", [kill, full_disk])
def test_after_the_next_command_the_tree_is_wholly_old_or_wholly_new(cli, root, fault, count):
    old = workspace(count)
    assert f"Changed {count + 2} files." in cli(MIGRATE, old).out
    new = read_tree(root)
    assert cli("undo").exit == 0
    for step in itertools.count():
        if not stop_at(step, fault, lambda: cli(MIGRATE)):
            break
        was_whole = read_tree(root) in (old, new)
        result = cli("query //:old --no-cache")
        assert result.out == "//:old\n"
        assert was_whole or "interrupted while writing migrate m.toml" in result.err
        tree = read_tree(root)
        assert tree in (old, new), f"after step {step}"
        if tree == new:
            assert cli("undo").exit == 0
    assert step > 2 * count
    assert read_tree(root) == new


def test_control_c_restores_at_once(cli, root):
    write_tree(root, old := workspace(6))
    assert stop_at(3, control_c, lambda: cli(MIGRATE), calls=["replace"])
    assert read_tree(root) == old


def start(root, command, **options):
    arguments = [sys.executable, "-m", "buildgraph", "-C", root, *command.split()]
    project = Path(__file__).parents[2]
    return subprocess.Popen(
        arguments,
        cwd=project,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def test_a_write_that_the_system_refuses(root):
    write_tree(root, old := {**workspace(4), "big.c": "int y = old();" + " " * 100_000})
    process = start(
        root,
        MIGRATE,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert "File too large" in process.communicate()[0]
    assert process.returncode == 1
    assert read_tree(root) == old


def test_two_migrations_at_once_both_land(root):
    other = '[[step]]\nop = "rewrite"\nfrom = "int"\nto = "long"'
    write_tree(root, {**workspace(20), "other.toml": other})
    for process in [start(root, MIGRATE), start(root, "migrate other.toml")]:
        said = process.communicate()[0]
        assert process.returncode == 0, said
    assert read_tree(root)["d0/0.c"] == "long x0 = fresh();\n"


def test_undo_takes_back_one_change(cli, root):
    assert cli("undo", old := workspace(4)) == (0, "Nothing to undo.\n", "")
    cli(MIGRATE)
    new = read_tree(root)
    assert "-int x0 = fresh();\n+int x0 = old();\n" in cli("undo --dry-run").out
    assert read_tree(root) == new
    assert cli("undo", cwd="d0") == (0, "Undid 'migrate m.toml', and restored 6 files.\n", "")
    assert read_tree(root) == old
    assert cli("undo").out == "Nothing to undo.\n"


def test_undo_keeps_a_later_edit(cli, root):
    cli(MIGRATE, workspace(4))
    (root / "d1/1.c").write_text("mine")
    edited = read_tree(root)
    result = cli("undo")
    assert result.exit == 1
    assert "d1/1.c: has changed since migrate m.toml" in result.err
    assert read_tree(root) == edited


def test_undo_after_a_crash_spares_the_change_before_it(cli, root):
    cli("migrate --from //:old --to //:new --labels-only", workspace(6))
    swapped = read_tree(root)
    assert stop_at(3, kill, lambda: cli(MIGRATE), calls=["replace"])
    assert "all files are as they were before" in cli("undo").err
    assert read_tree(root) == swapped
