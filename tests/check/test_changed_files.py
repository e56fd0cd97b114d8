"""`check FILE` finds what the file broke, wherever that shows, and no old fault elsewhere."""

import shutil

import pytest

from tests.support.git import change, commit

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
LIB = PUBLIC + 'cc_library(name = "lib"%s)\nexports_files(["data.txt", "assets"])'
FILES = {
    "WORKSPACE": "",
    "lib/BUILD": LIB % "",
    "lib/data.txt": "",
    "lib/assets/one.txt": "",
    "user/BUILD": PUBLIC
    + """load("//macros:defs.bzl", "library", "tool")
library(name = "direct", deps = ["//lib"])
cc_library(name = "indirect", deps = ["//alias", "//guarded"])
filegroup(name = "files", srcs = ["//lib:data.txt", "//lib:assets", "sub/x.txt"])
tool(name = "tool")
cc_library(name = "old_fault", srcs = ["gone.cc"])
""",
    "user/sub/x.txt": "",
    "alias/BUILD": PUBLIC + 'alias(name = "alias", actual = "//far")',
    "far/BUILD": PUBLIC + 'cc_library(name = "far")',
    "guarded/BUILD": 'cc_library(name = "guarded", visibility = ["//outer:group"])',
    "outer/BUILD": 'package_group(name = "group", includes = ["//inner:group"])',
    "inner/BUILD": 'package_group(name = "group", packages = ["//user"])',
    "tools/BUILD": PUBLIC + 'filegroup(name = "helper")',
    "macros/BUILD": "",
    "macros/defs.bzl": """load(":common.bzl", "EXTRA")
def library(name, deps):
    native.cc_library(name = name, deps = deps + EXTRA)
tool = rule(lambda ctx: [], attrs = {"_helper": attr.label(default = "//tools:helper")})
""",
    "macros/common.bzl": "EXTRA = []",
    "broken/BUILD": "fail('an old fault')",
}
OLD = "missing-file user/BUILD:7"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("lib/BUILD", LIB % ', tags = ["x"]', []),
        ("lib/BUILD", (LIB % "").replace('"lib"', '"new"'), ["missing-target user/BUILD:3"]),
        ("lib/BUILD", LIB % ", visibility = []", ["visibility user/BUILD:3"]),
        ("lib/BUILD", LIB % ", testonly = True", ["testonly user/BUILD:3"]),
        ("lib/BUILD", LIB % ', deps = ["//user:direct"]', ["cycle lib/BUILD:2"]),
        ("lib/BUILD", "cc_library(", ["load-error lib/BUILD:1"]),
        ("lib/data.txt", None, ["missing-file user/BUILD:5"]),
        ("far/BUILD", None, ["missing-package alias/BUILD:2"]),
        ("far/BUILD", PUBLIC + 'cc_library(name = "far", testonly = 1)', ["testonly user/BUILD:4"]),
        ("inner/BUILD", 'package_group(name = "group")', ["visibility user/BUILD:4"]),
        ("inner/BUILD", "", ["missing-target outer/BUILD:1"]),
        ("tools/BUILD", "", ["missing-target macros/defs.bzl:4"]),
        ("macros/common.bzl", 'EXTRA = ["//no"]', ["missing-package macros/common.bzl:1", OLD]),
        ("macros/common.bzl", None, ["load-error macros/defs.bzl:1"]),
        ("macros/BUILD", None, ["load-error user/BUILD:2"]),
        ("user/sub/BUILD", "", ["load-error user/BUILD:5"]),
        ("lib/unused.bzl", "def f(", ["load-error lib/unused.bzl:1"]),
        ("README.md", "", []),
        ("user:notes/BUILD", "", []),
        ("WORKSPACE", "# A comment", []),
    ],
)
def test_what_one_file_breaks(cli, found, root, path, text, expected):
    cli("check", FILES)
    change(root, {path: text})
    assert found(path) == expected


def test_the_last_file_of_a_folder_that_is_a_source(cli, found, root):
    cli("check", FILES)
    change(root, {"lib/assets/one.txt": None})
    (root / "lib/assets").rmdir()
    assert found("lib/assets/one.txt") == ["missing-file user/BUILD:5"]


def test_folders_and_relative_paths(found):
    assert found("sub", FILES, cwd="user") == [OLD]
    assert found("../lib/", cwd="user") == []
    assert found(".") == found() == ["load-error broken/BUILD:1", OLD]


def test_a_policy_reaches_everything_when_its_own_file_changes(found):
    policy = '[[check.forbid]]\nfrom = "//user:all"\nto = "//far"'
    files = FILES | {"buildgraph.toml": policy}
    assert found("lib/BUILD", files) == []
    assert found("alias/BUILD") == found("buildgraph.toml") == ["forbidden-dep user/BUILD:4"]


def test_a_file_outside_the_workspace_is_passed_over(cli):
    result = cli("check ../elsewhere/BUILD", FILES)
    assert (result.exit, result.out) == (0, "")
    assert "../elsewhere/BUILD is outside the workspace" in result.err


def test_a_label_is_no_file(cli):
    result = cli("check //user/...", FILES)
    assert result.exit == 2
    assert "such as 'user/'" in result.err


def test_the_files_changed_since_a_revision(found, root):
    commit(root, FILES)
    assert found("--since HEAD") == []
    change(root, {"lib/data.txt": None})
    assert found("--since HEAD") == ["missing-file user/BUILD:5"]


def test_a_folder_that_is_gone(cli, found, root):
    cli("check", FILES)
    shutil.rmtree(root / "lib/assets")
    assert found("lib/assets") == ["missing-file user/BUILD:5"]
    shutil.rmtree(root / "lib")
    assert found("lib/") == [f"missing-package user/BUILD:{line}" for line in (3, 5, 5)]
    shutil.rmtree(root / "macros")
    assert found("macros") == ["load-error user/BUILD:2"]


def test_a_target_that_was_made_for_a_globbed_file(found, root):
    files = {
        "a/BUILD": PUBLIC + '[filegroup(name = f[:-4]) for f in glob(["*.txt"])]',
        "a/one.txt": "",
        "a/two.txt": "",
        "b/BUILD": 'filegroup(name = "b", srcs = ["//a:one"])',
    }
    assert found("", files) == []
    change(root, {"a/one.txt": None})
    assert found("a/one.txt") == ["missing-target b/BUILD:1"]


def test_a_new_package_that_empties_a_glob(found):
    files = {"a/BUILD": 'X = glob(["**/*.txt"], allow_empty = False)', "a/sub/x.txt": ""}
    assert found("", files) == []
    assert found("a/sub/BUILD", {"a/sub/BUILD": ""}) == ["load-error a/BUILD:1"]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("vendor/near/lib/BUILD", "", ["missing-target BUILD:2", "missing-target BUILD:3"]),
        ("vendor/near/lib/BUILD", None, ["missing-package BUILD:2", "missing-package BUILD:3"]),
        ("vendor/near/lib/name.bzl", 'NAME = "other"', ["missing-target BUILD:2"]),
        ("vendor/near/lib/x.txt", None, ["missing-file BUILD:3"]),
        ("vendor/bare.BUILD", "", ["missing-target BUILD:4"]),
        ("vendor/near/lib/x.txt", "new", []),
    ],
)
def test_a_file_of_a_repository_within_the_workspace(found, root, path, text, expected):
    files = {
        "WORKSPACE": 'local_repository(name = "near", path = "vendor/near")\n'
        'new_local_repository(name = "bare", path = "bare", build_file = "//vendor:bare.BUILD")',
        "BUILD": 'filegroup(name = "a", srcs = [\n"@near//lib",\n"@near//lib:x.txt",\n"@bare"])',
        "bare/x.txt": "",
        "vendor/BUILD": "",
        "vendor/bare.BUILD": PUBLIC + 'filegroup(name = "bare")',
        "vendor/near/WORKSPACE": "",
        "vendor/near/lib/BUILD": f'load(":name.bzl", "NAME")\n{PUBLIC}'
        'filegroup(name = NAME)\nexports_files(["x.txt"])',
        "vendor/near/lib/name.bzl": 'NAME = "lib"',
        "vendor/near/lib/x.txt": "",
    }
    assert found("", files) == []
    change(root, {path: text})
    assert found(path) == found() == expected


def test_a_registered_toolchain_that_goes_is_found_with_a_warm_cache(cli):
    files = {
        "MODULE.bazel": 'module(name = "shop")\nregister_toolchains("//tc:one")\n',
        "tc/BUILD": 'toolchain_type(name = "type")\nfilegroup(name = "impl")\n'
        'toolchain(name = "one", toolchain = ":impl", toolchain_type = ":type")\n',
    }
    assert cli("check", files).exit == 0
    result = cli("check tc/BUILD", {"tc/BUILD": ""})
    assert result.exit == 1
    assert result.out.startswith("MODULE.bazel:2:")
