import json

import pytest

from tests.support.git import commit, git
from tests.support.tree import read_tree

FILES = {
    "my app/BUILD": 'load(":defs.bzl", "tool")\n\ntool(name = "a")\n\ntool(name = "b")\n',
    "my app/defs.bzl": 'def tool(name):\n    native.filegroup(name = name, srcs = ["5%,é.txt"])\n',
}
MESSAGE = "//my app:a names //my app:5%,é.txt, but there is no such file"
TWICE = 'filegroup(name = "a", srcs = ["BUILD", ":BUILD"])\n'


def test_text_shows_the_line_the_call_and_the_other_targets(cli):
    result = cli("check", FILES)
    assert result.out.splitlines() == [
        f"my app/defs.bzl:2:43: {MESSAGE} [missing-file]",
        '        native.filegroup(name = name, srcs = ["5%,é.txt"])',
        "                                              ^^^^^^^^^^",
        "  my app/BUILD:3:1: in this call of tool",
        "  the same holds for //my app:b",
    ]
    assert result.err == "1 finding: 1 missing-file.\n"


def test_json(cli):
    (finding,) = json.loads(cli("check --output json", FILES).out)["findings"]
    assert finding.pop("notes")[0]["line"] == 3
    assert finding == {
        "check": "missing-file",
        "message": MESSAGE,
        "path": "my app/defs.bzl",
        "line": 2,
        "column": 43,
        "end_line": 2,
        "end_column": 53,
        "subjects": ["//my app:a", "//my app:b"],
        "detail": "//my app:5%,é.txt",
        "fixable": False,
    }


def test_sarif(cli):
    (run,) = json.loads(cli("check --output sarif", FILES).out)["runs"]
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == "missing-file"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20app/defs.bzl"},
        "region": {"startLine": 2, "startColumn": 43, "endLine": 2, "endColumn": 53},
    }


def test_github_annotations_are_escaped_and_start_at_the_checkout(cli, root, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(root.parent))
    (line,) = cli("check --output github", FILES).out.splitlines()
    assert line.startswith("::error file=workspace/my app/defs.bzl,line=2,endLine=2,col=43,")
    assert MESSAGE.replace("%", "%25") + "%0Amy app/BUILD:3:1" in line


@pytest.mark.parametrize("output", ["text", "json", "sarif", "github"])
def test_the_exit_code_is_the_same_in_every_form(cli, output):
    assert cli(f"check --output {output}", {}).exit == 0
    assert cli(f"check --output {output}", FILES).exit == 1


def test_a_byte_order_mark_is_noted(cli):
    result = cli("check", {"BUILD": "\ufefffilegroup(name = 'a')"})
    assert (result.exit, result.out) == (0, "")
    assert result.err.startswith("BUILD:1:1: note: this file starts with a byte-order mark")


def test_a_dry_run_prints_the_patch_of_a_fix_which_undo_takes_back(cli, root, tmp_path):
    commit(root, {"WORKSPACE": "", "BUILD": TWICE})
    before = read_tree(root)
    result = cli("check --fix --dry-run")
    assert (result.exit, read_tree(root)) == (1, before)
    (tmp_path / "patch").write_text(result.out)
    assert cli("check --fix").exit == 0
    git(root, "apply", "--check", "--reverse", tmp_path / "patch")
    assert cli("undo").exit == 0
    assert read_tree(root) == before


def test_a_fix_that_the_proof_rejects_says_why_and_stops_no_other(cli, root):
    files = {
        "BUILD": """
cc_library(name = "a", hdrs = ["a.h"])
cc_library(name = "b", hdrs = ["b.h"], deps = [":a"])
cc_library(name = "c", hdrs = ["c.h"])""",
        "a.h": '#include "b.h"',
        "b.h": "",
        "c.h": '#include "a.h"',
    }
    result = cli("check --select missing-dep --fix", files)
    assert result.exit == 1
    assert "not fixed:" in result.out
    assert "cycle" in result.out
    assert (root / "BUILD").read_text() == files["BUILD"].replace('c.h"]', 'c.h"], deps = [":a"]')


def test_a_check_whose_fixes_all_fail_stops_no_later_one(cli, root):
    twice = 'X = ["BUILD"]\nfilegroup(name = "a", srcs = X + X)\n'
    result = cli("check --select duplicate-dep,byte-order-mark --fix", {"BUILD": "\ufeff" + twice})
    assert (result.exit, (root / "BUILD").read_text()) == (1, twice)


def test_json_lists_what_the_fixes_leave_not_proved(cli):
    library = 'cc_library(name = "b", hdrs = ["b.h"], deps = ["@far//:x"])\n'
    user = 'cc_library(name = "a", srcs = ["a.cc"])\n'
    files = {"MODULE.bazel": "", "BUILD": user + library, "b.h": "", "a.cc": '#include "b.h"'}
    command = "check --select missing-dep --output json"
    assert json.loads(cli(command, files).out)["unchecked"] == []
    result = cli(command + " --fix")
    (item,) = json.loads(result.out)["unchecked"]
    verdict = f"Made 1 fix, with no finding left. Not proved: @far ({item['reason']}).\n"
    assert (item["subject"], result.err.endswith(verdict)) == ("@far", True)
