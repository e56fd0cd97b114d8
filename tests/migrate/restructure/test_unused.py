import json

import pytest

from tests.support.tree import read_tree

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
APP = {"app/BUILD": 'cc_binary(name = "app", deps = ["//lib:used"])\n'}
LIBRARIES = PUBLIC + 'cc_library(name = "used")\ncc_library(name = "old", deps = [":used"])\n'
MACROS = """
def family(name):
    native.cc_binary(name = name + "_gen")
    native.genrule(name = name, outs = [name + ".out"], tools = [name + "_gen"], cmd = "")
    native.filegroup(name = name + "_files")
"""


@pytest.fixture
def unused(cli):
    def run(files, words=""):
        result = cli(f"unused {words}", {**APP, "lib/BUILD": LIBRARIES, **files})
        assert result.exit == 0, result.err
        return result.out.split()

    return run


@pytest.mark.parametrize(
    "files",
    [
        {"ci.sh": "bazel build //lib:old\n"},
        {".github/workflows/ci.yml": "\ufeffjobs:\r\n  run: bazel build lib:old"},
        {"lib/run.sh": "bazel build :old\n"},
        {"release.sh": 'bazel build "//lib:o${SUFFIX}"\n'},
        {"Makefile": "all:\n\tcp bazel-bin/lib/old .\n"},
        {".bazelrc": "build --custom_malloc=//lib:old\n"},
        {"t/BUILD": "", "t/m.bzl": 'def m():\n    return ["//lib:old"]\n'},
        {"broken/BUILD": 'cc_library(name = "b", deps = ["//lib:old"] + NOWHERE)\n'},
        {"buildgraph.toml": '[unused]\nkeep = ["attr(visibility, public, //...)"]\n'},
        {"x/BUILD": 'load("@far//:d.bzl", "app")\napp(name = "x", deps = ["//lib:old"])\n'},
    ],
)
def test_what_keeps_a_library(unused, files):
    assert unused(files) == []


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": "Run bazel build //lib:old\n"},
        {"ci.sh": "# bazel build //lib:old\nbazel test //... //lib/... //lib:older\n"},
        {"t/BUILD": "", "t/m.bzl": '"""As in deps = ["//lib:old"]."""\n'},
    ],
)
def test_what_does_not(unused, files):
    assert unused(files) == ["//lib:old"]


def test_a_pattern_in_a_script_must_go_on_matching(unused):
    files = {"dist/BUILD": 'filegroup(name = "zip")', "ci.sh": "bazel build //dist/..."}
    assert unused(files) == ["//lib:old"]


def test_a_test_goes_with_what_it_tests(unused):
    tests = """
cc_library(name = "fixture", testonly = True, deps = [":used"])
cc_test(name = "old_test", deps = [":old", ":used"])
cc_test(name = "through_test", deps = [":fixture"])
cc_test(name = "alone_test")
test_suite(name = "everything")
"""
    assert unused({"lib/BUILD": LIBRARIES + tests}) == ["//lib:old", "//lib:old_test"]


def test_a_call_counts_as_a_whole_and_its_own_tool_is_no_root(unused):
    build = PUBLIC + 'load(":m.bzl", "family")\n[family(name = x) for x in ["a", "b"]]\n'
    user = 'sh_binary(name = "u", data = ["//m:b_files"])'
    assert unused({"m/BUILD": build, "m/m.bzl": MACROS, "u/BUILD": user}, "//m/...") == ["//m:a"]


def test_only_registered_toolchains_count(unused):
    call = 'toolchain(name = "{0}", toolchain = ":{0}_impl", toolchain_type = "@x//:t")\n'
    build = "".join((call + 'filegroup(name = "{0}_impl")\n').format(x) for x in "ab")
    files = {"tc/BUILD": build, "WORKSPACE": 'register_toolchains("//tc:a")'}
    assert unused(files, "tc:all") == ["//tc:b", "//tc:b_impl"]


def test_roots_take_the_place_of_the_binaries(unused):
    assert unused({}, "--roots //lib:old") == ["//app:app"]


def test_a_rule_stays_while_it_alone_declares_a_file_that_is_used(unused):
    files = {
        "d/BUILD": PUBLIC + 'filegroup(name = "f", srcs = ["a.txt"])',
        "d/a.txt": "",
        "u/BUILD": 'sh_binary(name = "u", data = ["//d:a.txt"])',
    }
    assert unused(files, "//d:all") == []


def test_an_include_counts_without_a_dependency(unused):
    build = 'cc_library(name = "a", hdrs = ["a.h"])\ncc_library(name = "b", hdrs = ["b.h"])'
    build = 'filegroup(name = "f", srcs = ["b.h"])\n' + build
    files = {"h/BUILD": build, "h/a.h": '#include "h/b.h"', "h/b.h": ""}
    assert unused(files, "//h/...") == ["//h:a", "//h:b", "//h:f"]
    assert unused({"loose.cc": '#include "h/a.h"'}, "//h/...") == ["//h:f"]


def test_what_is_written_for_another_repository_counts_as_used(unused):
    call = 'load("@x//:h.bzl", "h")\nh(name = "z", build_file = "//z:BUILD")'
    assert unused({"WORKSPACE": call, "z/BUILD": 'cc_library(name = "z")'}, "//z:all") == []


def test_a_program_keeps_its_alias_and_its_helper(unused):
    build = 'java_binary(name = "j", main_class = "J")\nalias(name = "run", actual = ":j")'
    assert unused({"j/BUILD": build}, "//j:all") == []


def test_json(cli):
    result = cli("unused --output=json", {**APP, "lib/BUILD": LIBRARIES})
    assert json.loads(result.out)["unused"] == ["//lib:old"]


@pytest.mark.parametrize(
    ("words", "files", "message"),
    [
        ("//lbi/...", {}, "lbi"),
        ("--roots //lib:none", {}, "--roots: "),
        ("--roots 'kind(test, //...)'", {}, "gives no target"),
        ("--dry-run", {}, "go with --delete"),
        ("--delete", {"buildgraph.toml": '[unused]\nkeep = ["//x:y"]'}, "buildgraph.toml:2"),
    ],
)
def test_wrong_input(cli, words, files, message):
    result = cli(f"unused {words}", {**APP, "lib/BUILD": LIBRARIES, **files})
    assert (result.exit, message in result.err) == (2, True), result.err


def test_deleting_takes_files_loads_and_packages(cli, root):
    files = {
        **APP,
        "lib/BUILD": PUBLIC
        + 'load(":m.bzl", "family")\ncc_library(name = "used")\nfamily(name = "f")\n',
        "lib/m.bzl": MACROS,
        "gone/BUILD": 'package_group(name = "g")\n'
        'cc_library(name = "a", hdrs = ["a.h"], visibility = [":g"])',
        "gone/a.h": "",
    }
    for each in (files, None):
        result = cli("unused //gone/... //lib/... --delete", each)
        assert result.exit == 0, result.err
    assert not (root / "gone").exists()
    assert (root / "lib/BUILD").read_text() == PUBLIC + 'cc_library(name = "used")\n'
    assert "Nothing to do" in result.out


def test_what_cannot_be_deleted_stays_with_what_it_needs(cli, root):
    loop = (
        '[cc_library(name = a + b, deps = ["//lib:old"]) for a in ["x", "y"] for b in ["1", "2"]]'
    )
    files = {
        **APP,
        "lib/BUILD": LIBRARIES,
        "m/BUILD": PUBLIC + loop,
        "ci.sh": "bazel build //m:x1 //m:y2",
    }
    result = cli("unused --delete", files)
    assert result.exit == 0, result.err
    assert "//m:x2 stays" in result.err
    assert cli("query //m:x1+//lib:old").exit == 0


def test_a_user_outside_the_pattern_keeps_its_library(cli, root):
    files = {**APP, "lib/BUILD": LIBRARIES, "o/BUILD": 'alias(name = "o", actual = "//lib:old")'}
    assert cli("unused //lib:all", files).out == "//lib:old\n"
    before, result = read_tree(root), cli("unused //lib:all --delete")
    assert (result.exit, read_tree(root)) == (0, before)
    assert "//lib:old stays" in result.err
