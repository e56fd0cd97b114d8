"""`buildgraph repos`."""

import json

import pytest

HTTP = 'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n'
RULE = 'archive = use_repo_rule("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n'


def listed(cli, files, arguments=""):
    result = cli(f"repos --output=json {arguments}", files)
    assert result.exit == 0, result.err
    return {row["name"]: row for row in json.loads(result.out)["repositories"]}


def test_each_kind_of_declaration_has_its_place_version_source_and_users(cli):
    rows = listed(cli, {
        "MODULE.bazel": 'bazel_dep(name = "fmt", version = "11.0.2", repo_name = "format")\n'
        + RULE + 'archive(name = "font", urls = ["https://example.org/font-2.1.zip"])\n'
        'bazel_dep(name = "re2")\ngit_override(module_name = "re2", remote = "r", tag = "v1.2")\n',
        "a/BUILD": 'filegroup(name = "a", srcs = ["@format//:x", "@format//:y", "@typo//:x"])\n'
        'filegroup(name = "b", srcs = select({"@re2//:on": ["@format//:x"]}))\n',
    })  # fmt: skip
    keys = ("status", "targets", "path", "line", "rule", "version", "source")
    assert {name: tuple(map(row.get, keys)) for name, row in rows.items() if row["rule"]} == {
        "font": ("unused", 0, "MODULE.bazel", 3, "http_archive", "2.1", "https://example.org/font-2.1.zip"),
        "format": ("used", 2, "MODULE.bazel", 1, "bazel_dep", "11.0.2", "fmt"),
        "re2": ("used", 1, "MODULE.bazel", 4, "bazel_dep", "1.2", "r"),
    }  # fmt: skip
    assert tuple(map(rows["typo"].get, keys[:4])) == ("undeclared", 1, "a/BUILD", 1)
    assert cli("repos @format").out.splitlines()[2:] == ["  //a:a", "  //a:b"]
    assert "did you mean 'format'" in cli("repos formt").err


@pytest.mark.parametrize(
    "files",
    [
        {"a/BUILD": 'load("@kit//:defs.bzl", "x")'},
        {"a/BUILD": 'filegroup(name = "a", srcs = ["@%s//:x" % "kit"])'},
        {"a/BUILD": "", "a/uncalled.bzl": 'def f():\n    return "@kit//:x"\n'},
        {"ci/run.sh": "bazel build @kit//...\n"},
        {".bazelrc": "build --@kit//:fast\n"},
        {"WORKSPACE": 'register_toolchains("@kit//:all")'},
        {"WORKSPACE": 'load("@kit//:deps.bzl", "deps")\ndeps()'},
        {"WORKSPACE": 'bind(name = "k", actual = "@kit//:k")'},
        {"WORKSPACE": 'http_archive(name = "b", repo_mapping = {"@k": "@kit"})'},
        {"WORKSPACE": 'http_archive(name = "b", build_file_content = "f(deps = [\'@kit//:k\'])")'},
    ],
)
def test_every_way_to_name_a_repository_is_a_use(cli, files):
    setup = HTTP + 'http_archive(name = "kit")\n' + files.get("WORKSPACE", "")
    assert listed(cli, {**files, "WORKSPACE": setup})["kit"]["status"] == "used"


def test_comments_docs_and_its_own_files_are_no_use(cli):
    rows = listed(cli, {
        "WORKSPACE": HTTP + 'http_archive(name = "kit")\n',
        "a/BUILD": '# filegroup(name = "a", srcs = ["@kit//:x"])\n',
        "README.md": "Run @kit//:x.\n",
    })  # fmt: skip
    assert rows["kit"]["status"] == "unused"


def test_what_bazel_supplies_to_a_workspace_file_is_undeclared_under_modules(cli, root):
    build = {"a/BUILD": 'platform(name = "a", constraint_values = ["@platforms//os:linux"])'}
    assert listed(cli, build)["platforms"]["status"] == "built-in"
    (root / "WORKSPACE").rename(root / "MODULE.bazel")
    assert listed(cli, build)["platforms"]["status"] == "undeclared"


def test_the_last_declaration_before_a_load_holds(cli):
    rows = listed(cli, {
        "WORKSPACE": HTTP + 'http_archive(name = "a", url = "first")\n'
        'http_archive(name = "a", url = "second")\n' + HTTP + 'http_archive(name = "a", url = "z")'
    })  # fmt: skip
    assert rows["a"]["source"] == "second"


def test_a_file_that_does_not_evaluate_is_reported(cli):
    result = cli("repos", {"WORKSPACE": '\nhttp_archive(name = "a")\n'})
    assert result.exit == 7
    assert "WORKSPACE:2:1: 'http_archive' is not defined" in result.err
