"""`migrate bazel9` and `check --bazel 9 --fix`."""

import shutil

import pytest

from buildgraph import bundled
from tests.support.bazel import real_bazel
from tests.support.tree import read_tree

OLD = {
    ".bazelversion": "6.5.0\n",
    "WORKSPACE": 'workspace(name = "shop")\nlocal_repository(name = "words", path = "words")\n'
    'bind(name = "list", actual = "@words//:list.txt")\n',
    "words/WORKSPACE": "",
    "words/BUILD": 'exports_files(["list.txt"])\n',
    "words/list.txt": "",
    "a/defs.bzl": "packed = rule(\n    lambda ctx: [],\n"
    '    attrs = {"tool": attr.label(cfg = "host")},\n'
    "    incompatible_use_toolchain_transition = True,\n)\n\n"
    'def script(name):\n    native.sh_library(name = name, data = native.glob(["*.md"]))\n',
    "a/BUILD": 'load("@shop//a:defs.bzl", "packed", "script")\n\n'
    'filegroup(name = "bound", srcs = ["//external:list"])\n\n'
    'config_setting(name = "linux", constraint_values = ["@bazel_tools//platforms:linux"])\n\n'
    'packed(name = "packed")\n\nscript(name = "script")\n',
}


def test_one_command_leaves_nothing_for_bazel_9_to_refuse(cli, root):
    assert cli("check --bazel 9", OLD).exit == 1
    result = cli("migrate bazel9")
    assert result.exit == 0, result.err
    assert "not declared" not in result.out
    after = read_tree(root)
    assert (
        '"platforms", version = "1.0.0")\nbazel_dep(name = "rules_shell"' in after["MODULE.bazel"]
    )
    checked = cli("check --bazel 9")
    assert checked.exit == 0, checked.out
    assert (cli("migrate bazel9").exit, read_tree(root)) == (0, after)


def test_the_fixes_do_the_same_under_modules(cli, root):
    files = {
        **OLD,
        "MODULE.bazel": 'module(name = "shop")\n',
        "WORKSPACE": 'bind(name = "list", actual = "//a:packed")',
    }
    result = cli("check --bazel 9 --fix", files)
    assert result.exit == 0, result.out + result.err
    assert "allow_empty = True" in (root / "a/defs.bzl").read_text()
    assert '["//a:packed"]' in (root / "a/BUILD").read_text().replace('":packed"', '"//a:packed"')


def test_versions_come_from_the_registry(cli, root, registry):
    flag = registry({f"rules_android@{x}": {} for x in ("0.1.1", "0.9.0", "1.0.0")})
    files = {"MODULE.bazel": "", "a/BUILD": 'android_library(name = "a")\n'}
    assert cli(f"migrate bazel9 {flag}", files).exit == 0
    assert 'name = "rules_android", version = "0.9.0"' in (root / "MODULE.bazel").read_text()
    assert (root / "a/BUILD").read_text().startswith('load("@rules_android//rules:rules.bzl"')


def test_a_removed_flag_is_refused_at_its_line(cli):
    result = cli("migrate bazel9", {**OLD, ".bazelrc": "\nbuild --incompatible_remote_symlinks\n"})
    assert result.exit == 1
    assert ".bazelrc:2:7: Bazel 9 has no flag --incompatible_remote_symlinks" in result.err


@pytest.mark.bazel
def test_bazel_9_builds_the_result(cli, root):
    assert cli("migrate bazel9", OLD).exit == 0
    with real_bazel(root, release=9) as bazel:
        bazel.lines("build", "--incompatible_autoload_externally=", "//...")


@pytest.mark.bazel
def test_the_sample_loads_under_bazel_9(cli, root):
    shutil.copytree(bundled.folder("fixtures") / "sample", root, dirs_exist_ok=True)
    assert cli("check --bazel 9").exit == 0
    module = (root / "MODULE.bazel").read_text().splitlines()
    kept = (line.partition(", version")[0] + ', version = "99")' for line in module[2:])
    (root / "MODULE.bazel").write_text("\n".join([module[0], *kept]))  # The registry's one version.
    stub = "def %s(name, **_):\n    native.filegroup(name = name)\n"
    rules_cc = {f"cc/{x}.bzl": stub % x for x in ("cc_binary", "cc_library", "cc_test")}
    rules_shell = {"shell/sh_test.bzl": stub % "sh_test"}
    with real_bazel(root, {"rules_cc": rules_cc, "rules_shell": rules_shell}, release=9) as bazel:
        assert "//gemm:gemm" in bazel.lines("query", "--incompatible_autoload_externally=", "//...")


def test_a_renamed_attribute_is_mended(cli, root):
    build = 'genrule(name = "g", outs = ["o"], cmd = "", exec_tools = ["BUILD"])\n'
    result = cli("migrate bazel9", {**OLD, "b/BUILD": build})
    assert result.exit == 0, result.err
    assert (root / "b/BUILD").read_text() == build.replace("exec_tools", "tools")


def test_what_bazel_9_would_still_not_load_is_refused_unless_it_was_broken(cli):
    build = 'filegroup(name = "f", srcs = glob(["*.md"]))\n\nj2objc_library(name = "j")\n'
    result = cli("migrate bazel9", {**OLD, "b/BUILD": build, "c/BUILD": "fail()"})
    assert result.exit == 1
    assert "b/BUILD:3:1: Bazel 9 has no 'j2objc_library'" in result.err
    assert "c/BUILD" not in result.err
