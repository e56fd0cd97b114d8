"""`migrate --test`."""

import json

import pytest

from tests.support.bazel import real_bazel
from tests.support.tree import read_tree, write_tree

FILES = {
    "lib/BUILD": """package(default_visibility = ["//visibility:public"])
cc_library(name = "old", defines = ["ANSWER=0"])
cc_library(name = "same", defines = ["ANSWER=0"])
cc_library(name = "wrong", defines = ["ANSWER=1"])
cc_library(name = "empty")
""",
    "app/BUILD": """
cc_library(name = "app", deps = ["//lib:old"], visibility = ["//visibility:public"])
cc_library(name = "untouched", srcs = ["broken.c"])
""",
    "app/broken.c": "not C",
    "tests/BUILD": """
cc_test(name = "t", srcs = ["t.c"], deps = ["//app"])
cc_test(name = "manual", srcs = ["//app:broken.c"], deps = ["//app"], tags = ["manual"])
""",
    "tests/t.c": "int main(void) { return ANSWER; }",
}


def swap(cli, new, files=None):
    return cli(f"migrate --from //lib:old --to //lib:{new} --test", files=files)


def test_only_what_the_edit_affects_is_built_and_tested(cli, root):
    result = swap(cli, "same", FILES)
    assert result.exit == 0, result.err
    assert "1 test passes" in result.err
    assert "//lib:same" in (root / "app/BUILD").read_text()


@pytest.mark.parametrize(("new", "cause"), [("wrong", "FAILED"), ("empty", "ANSWER")])
def test_a_failed_test_or_build_restores_every_file(cli, root, new, cause):
    write_tree(root, {**FILES, "WORKSPACE": ""})
    before = read_tree(root)
    result = swap(cli, new)
    assert result.exit == 1
    assert cause in result.err
    assert read_tree(root) == before
    assert cli("test //tests:t").exit == 0


def test_a_source_edit_affects_the_targets_of_that_source(cli, root):
    step = '[[step]]\nop = "rewrite"\nfrom = "ANSWER"\nto = "3"\n'
    result = cli("migrate m.toml --test", files={**FILES, "m.toml": step})
    assert (result.exit, "exit status 3" in result.err) == (1, True)
    assert (root / "tests/t.c").read_text() == FILES["tests/t.c"]


@pytest.mark.parametrize(("bazel_exit", "kept"), [(0, True), (4, True), (3, False)])
def test_a_setting_hands_the_targets_to_bazel(cli, root, bazel_exit, kept):
    files = {
        "buildgraph.toml": '[migrate]\ntest_command = ["sh", "bazel.sh", "test"]',
        "bazel.sh": f'cat "${{3#--target_pattern_file=}}" > asked; exit {bazel_exit}',
    }
    assert swap(cli, "wrong", {**FILES, **files}).exit == (0 if kept else 1)
    assert (root / "asked").read_text().split() == ["//app:app", "//tests:t"]
    assert ("//lib:wrong" in (root / "app/BUILD").read_text()) == kept


def test_a_rule_that_needs_bazel_points_to_the_setting(cli, root):
    result = swap(cli, "same", {**FILES, "py/BUILD": 'py_library(name = "py", deps = ["//app"])'})
    assert (result.exit, "test_command" in result.err) == (1, True)
    assert (root / "app/BUILD").read_text() == FILES["app/BUILD"]


@pytest.mark.parametrize(("setting", "code"), [('["no-such-bazel"]', 1), ('"bazel test"', 2)])
def test_a_wrong_test_command_changes_nothing(cli, root, setting, code):
    result = swap(cli, "same", {**FILES, "buildgraph.toml": f"[migrate]\ntest_command = {setting}"})
    assert result.exit == code
    assert (root / "app/BUILD").read_text() == FILES["app/BUILD"]


@pytest.mark.bazel
def test_real_bazel_takes_what_is_handed_over(cli, root):
    write_tree(root, {**FILES, "WORKSPACE": ""})
    with real_bazel(root) as bazel:
        command = json.dumps([*bazel.command, "test"])
        files = {"buildgraph.toml": f"[migrate]\ntest_command = {command}"}
        assert "exit status 3" in swap(cli, "wrong", files).err
        assert swap(cli, "same").exit == 0
