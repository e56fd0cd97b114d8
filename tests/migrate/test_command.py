"""The command line of `migrate`: its outputs, its exit codes, and migration files."""

import json
import subprocess

import pytest

from tests.support.tree import read_tree

SWAP = "migrate --from //log:v1 --to //trace:api"
USER = 'cc_library(name = "app", deps = ["//log:v1"])\n'
MIXED = 'cc_library(name = "lib", deps = ["//log:" + n for n in ["v1", "v1_lite"]])\n'


def step(old="//log:v1", new="//trace:api", more=""):
    return f'[[step]]\nop = "replace_dep"\nfrom = "{old}"\nto = "{new}"\n{more}\n'


@pytest.fixture
def run(cli, libraries):
    def run_command(command, files=None, **options):
        return cli(command, libraries | {"app/BUILD": USER} | (files or {}), **options)

    return run_command


def is_untouched(root):
    return read_tree(root)["app/BUILD"] == USER


def test_summary_and_second_run(run, cli):
    text = 'cc_library(\n    name = "lib",\n    deps = [\n        "//log:v1",\n'
    text += '        "//trace:api",\n    ],\n)\n# Was //log:v1.\n'
    assert run(SWAP, {"lib/BUILD": text}) == (
        0,
        "replace_dep //log:v1 -> //trace:api: 2 uses in 2 files\n"
        "  lib/BUILD:7:7: left: in a comment\n"
        "Changed 2 files.\n"
        "Proved: the graph changes only as asked (2 targets in 2 packages), with no new fault.\n",
        "",
    )
    again = cli(SWAP)
    assert again.exit == 0
    assert "nothing uses //log:v1\n" in again.out


def test_dry_run_is_a_patch(run, root):
    result = run(f"{SWAP} --dry-run")
    assert result.exit == 0
    assert "Would change 1 file" in result.err
    assert is_untouched(root)
    subprocess.run(["git", "apply"], input=result.out, text=True, cwd=root, check=True)
    assert read_tree(root)["app/BUILD"] == USER.replace("//log:v1", "//trace:api")


@pytest.mark.parametrize("output", ["text", "json"])
@pytest.mark.parametrize(
    ("flags", "code", "writes"),
    [
        ("", 1, False),
        ("--partial", 3, True),
        ("--partial --dry-run", 3, False),
        ("--check", 1, False),
    ],
)
def test_exit_codes(run, root, output, flags, code, writes):
    assert run(f"{SWAP} {flags} --output={output}", {"lib/BUILD": MIXED}).exit == code
    assert is_untouched(root) != writes


def test_json(run):
    result = run(f"{SWAP} --partial --output=json", {"lib/BUILD": f"{MIXED}# //log:v1"})
    report = json.loads(result.out)
    assert (report["status"], report["written"]) == ("partial", True)
    assert report["files"] == [{"path": "app/BUILD", "change": "edited"}]
    (only,) = report["steps"]
    assert only["edits"] == [
        {"path": "app/BUILD", "line": 1, "column": 34, "old": '"//log:v1"', "new": '"//trace:api"'}
    ]
    assert [(each["path"], each["line"]) for each in only["refusals"]] == [("lib/BUILD", 1)]
    assert [(each["line"], each["message"]) for each in only["mentions"]] == [(2, "in a comment")]


def test_json_of_a_file_that_does_not_parse(run):
    result = run(f"{SWAP} --output=json", {"lib/BUILD": USER[:-3]})
    assert result.exit == 1
    assert json.loads(result.out)["faults"][0]["path"] == "lib/BUILD"


def test_relative_labels_and_scope(run, root):
    result = run("migrate --from ../log:v1 --to //trace/ --scope :all", cwd="app")
    assert result.exit == 0, result.err
    assert '["//trace"]' in read_tree(root)["app/BUILD"]


def test_several(run, root):
    assert run(f"{SWAP} --to //trace:sink").exit == 0
    assert "//trace:sink" in read_tree(root)["app/BUILD"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give --from LABEL --to LABEL"),
        ("--from //log:v1", "--to is missing"),
        ("--from //log:v1 --to //a:b:c", "invalid label '//a:b:c'"),
        ("--from //log:v1 --to @shop//log:v1", "cannot be replaced by itself"),
        ("--from //log:v1 --to //trace --scope 'deps('", "--scope"),
        ("--from //log:v1 --to //trace --scope //apq/...", "did you mean '//app'"),
        ("--from //log:v1 --to //trace --test --dry-run", "--test needs"),
        ("tracing --list", "only one of"),
        ("tracign", "did you mean 'tracing'"),
        ("missing.toml", "no such migration"),
    ],
)
def test_wrong_command_line(run, root, arguments, message):
    result = run(f"migrate {arguments}", {"migrations/tracing.toml": step()})
    assert (result.exit, result.out) == (2, "")
    assert message in result.err
    assert is_untouched(root)


def test_no_workspace(cli):
    result = cli(SWAP)
    assert result.exit == 2
    assert "not in a Bazel workspace" in result.err


def test_unwritable_file(run, cli, root):
    run("migrate --list", {"lib/BUILD": USER})
    (root / "lib/BUILD").chmod(0o444)
    result = cli(SWAP)
    assert result.exit == 1
    assert "lib/BUILD" in result.err
    assert is_untouched(root)


def test_strict_writes_nothing_on_a_guess(run, root):
    opaque = 'load("@gpu//:defs.bzl", "kernel")\nkernel(name = "k", deps = ["//log:v1"])'
    assert run(f"{SWAP} --strict", {"lib/BUILD": opaque}).exit == 1
    assert is_untouched(root)


def test_steps_run_in_order_under_one_proof(run, root):
    steps = step(new="//not:yet") + step("//not:yet", "//trace:sink")
    assert run("migrate m.toml", {"m.toml": steps}).exit == 0
    assert "//trace:sink" in read_tree(root)["app/BUILD"]


def test_later_refusal_undoes_all(run, root):
    assert run("migrate m.toml", {"m.toml": step() + step("//trace:api", "//no:such")}).exit == 1
    assert is_untouched(root)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (
            step().replace("replace_dep", "replace_deps"),
            ["m.toml:2:", "did you mean 'replace_dep'"],
        ),
        (step() + step(more="wher = '//a'"), ["m.toml:10:", "step 2", "did you mean 'where'"]),
        (step().replace('"//trace:api"', "7"), ["m.toml:4:", "step 1", "'to'", "int"]),
        (step().replace('to = "//trace:api"', ""), ["step 1", "'to' is missing"]),
        (step(new="api"), ["m.toml:4:", "must start with '//'"]),
        (step(more="where = 'dep(//a)'"), ["m.toml:5:", "step 1", "did you mean 'deps'"]),
        (step(more="where = '//app:apps'"), ["m.toml:5:", "did you mean '//app:app'"]),
        ("version = 2\n" + step(), ["m.toml:1:", "version 1 only"]),
        (step().replace("[[step]]", "[step]"), ["m.toml:1:", "two pairs of brackets"]),
        (step().replace("[[step]]", "[[steps]]"), ["m.toml:1:", "did you mean 'step'"]),
        (step().replace('"//log:v1"', "\u201c//log:v1\u201d"), ["m.toml:3:", "curly quotes"]),
        ('version = "1"\n' + step(), ["m.toml:1:", "expected `int`, got `str`"]),
        (step().replace("\n", "\r"), ["m.toml:1:", "lone carriage return"]),
        ("```toml\n" + step(), ["m.toml:1:", "Markdown fence"]),
        ("", ["m.toml", "no [[step]]"]),
    ],
)
def test_wrong_file(run, root, text, parts):
    result = run("migrate m.toml", {"m.toml": text})
    assert result.exit == 2
    assert [part for part in parts if part not in result.err] == [], result.err
    assert is_untouched(root)


def test_file_as_windows_saves_it(run, root):
    text = "\ufeffversion = 1\n" + step(more="# café")
    assert run("migrate m.toml", {"m.toml": text.replace("\n", "\r\n")}).exit == 0
    assert not is_untouched(root)


def test_query_passes_over_old_faults(run, root):
    result = run(f"{SWAP} --scope //...", {"broken/BUILD": "fail('no')"})
    assert result.exit == 0
    assert "may give too few targets" in result.out
    assert not is_untouched(root)


def test_list_and_check(run, cli):
    files = {
        "migrations/tracing.toml": 'description = "Trace."\n' + step(),
        "migrations/old/lite.toml": step("//log:v1_lite"),
    }
    listed = run("migrate --list", files)
    assert listed.exit == 0
    assert [line.split() for line in listed.out.splitlines()[:2]] == [
        ["old/lite", "done"],
        ["tracing", "1", "file", "to", "change", "Trace."],
    ]
    assert [cli(f"migrate {name} --check").exit for name in ("", "tracing", "old/lite")] == [
        1,
        1,
        0,
    ]
    assert cli("migrate tracing", cwd="app").exit == 0
    assert cli("migrate --check").exit == 0
    rows = json.loads(cli("migrate --list --output=json").out)["migrations"]
    assert {row["status"] for row in rows if not row["bundled"]} == {"done"}


def test_list_goes_on_after_a_wrong_file(run):
    result = run("migrate --list", {"migrations/a.toml": "[[step]]", "migrations/b.toml": step()})
    assert result.exit == 2
    assert "migrations/a.toml:1" in result.err
    assert "1 file to change" in result.out


@pytest.mark.parametrize(("flag", "runs_file"), [("", True), ("--labels-only", False)])
def test_swap_runs_the_file_that_holds_it(run, root, flag, runs_file):
    text = step(old="@shop//log:v1", more="where = '//lib:all'")
    result = run(f"{SWAP} {flag}", {"migrations/tracing.toml": text, "lib/BUILD": USER})
    assert result.exit == 0
    assert ("migrations/tracing.toml" in result.err) == runs_file
    assert is_untouched(root) == runs_file


def test_two_files_hold_the_swap(run, root):
    result = run(SWAP, {"migrations/a.toml": step(), "migrations/b.toml": step()})
    assert result.exit == 2
    assert "migrations/a.toml, migrations/b.toml" in result.err
    assert is_untouched(root)


def test_files_with_other_swaps_do_not_run(run):
    files = {"migrations/a.toml": step() + step("//a", "//b"), "migrations/users.toml": "not toml"}
    result = run(SWAP, files)
    assert (result.exit, result.err) == (0, "")


def test_schema_needs_no_workspace(cli):
    assert "step" in json.loads(cli("migrate --schema").out)["properties"]


def test_lines_of_a_refusal_are_those_on_disk(run):
    files = {
        "lib/BUILD": 'cc_library(\n    name = "a",\n    deps = [\n        "//log:v1",\n'
        '        "//trace:api",\n    ],\n)\ncc_library(name = "b", deps = ["//conf:base"])\n',
        "hidden/BUILD": 'cc_library(name = "hidden")',
        "m.toml": step() + step("//conf:base", "//hidden"),
    }
    assert "lib/BUILD:8:32: //lib:b depends on //hidden:hidden" in run("migrate m.toml", files).err
