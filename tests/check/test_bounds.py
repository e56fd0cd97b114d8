"""A change cannot weaken the settings that judge it."""

import pytest

from tests.support.git import change, commit, git

FILES = {
    "WORKSPACE": "",
    "lib/BUILD": 'filegroup(name = "lib", srcs = ["a.txt"], visibility = ["//visibility:public"])',
    "lib/a.txt": "",
    "far/in/BUILD": 'sh_test(name = "test", srcs = ["BUILD"], data = ["//lib"])',
}
BROKEN = {"far/in/BUILD": FILES["far/in/BUILD"].replace("//lib", "//lib:gone")}
HIDING = [
    {"buildgraph.toml": '[loading]\ndeleted_packages = ["far/in"]'},
    {"buildgraph.toml": '[loading]\nvendor_dir = "far"'},
    {"buildgraph.toml": '[loading]\nstand_ins = ["far"]'},
    {".bazelrc": "common --deleted_packages=far/in"},
    {
        ".bazelrc": "import %workspace%/more",
        "more": "common --config=x\ncommon:x --deleted_packages=far/in",
    },
    {".bazelignore": "far"},
    {"REPO.bazel": 'ignore_directories(["f*"])'},
]
FORBID = '[[check.forbid]]\nfrom = "//lib/..."\nto = "//far/..."\n'


@pytest.mark.parametrize("settings", HIDING)
def test_a_package_is_left_out_only_if_the_base_leaves_it_out(cli, root, settings):
    commit(root, FILES)
    change(root, settings | {"lib/a.txt": "new"})
    assert cli("query //...").out == "//lib:lib\n"
    result = cli("affected --tests")
    assert (result.out, "does not count here" in result.err) == ("//far/in:test\n", True)
    change(root, BROKEN)
    assert cli("check --since HEAD").exit == 1
    assert cli("check").exit == 0
    commit(root, {})
    change(root, {"lib/a.txt": "newer"})
    assert cli("affected") == (0, "//lib:lib\n", "")


def test_a_package_that_comes_back_is_affected(cli, root):
    commit(root, FILES | {".bazelignore": "far"})
    change(root, {".bazelignore": "far/other"})
    assert cli("affected --tests") == (0, "//far/in:test\n", "")


def test_a_limit_is_raised_only_if_the_base_raises_it(cli, root):
    commit(root, FILES | {"buildgraph.toml": "[limits]\nvalue_size = 1000"})
    change(root, {"buildgraph.toml": None, "big/BUILD": 'X = "x" * 2000'})
    assert cli("check").exit == 0
    result = cli("check --since HEAD")
    assert (result.exit, "value_size is raised" in result.err) == (1, True)
    assert cli("affected").exit == 7


@pytest.mark.parametrize(
    ("base", "now", "fault"),
    [
        ("", '[check]\nexclude = ["//far/..."]', BROKEN),
        ('[check]\nexclude = ["//far"]', '[check]\nexclude = ["//far/..."]', BROKEN),
        ("", '[check]\ndisable = ["default"]', BROKEN),
        (
            '[check]\nenable = ["unused-load"]',
            "",
            {"x/BUILD": 'load(":a.bzl", "A")', "x/a.bzl": "A = 1"},
        ),
        (FORBID, "", {"lib/x/BUILD": 'filegroup(name = "x", srcs = ["//far:y"])'}),
    ],
)
def test_a_check_is_spared_only_if_the_base_spares_it(cli, root, base, now, fault):
    public = {"far/BUILD": 'filegroup(name = "y", visibility = ["//visibility:public"])'}
    commit(root, FILES | public | {"buildgraph.toml": base})
    git(root, "checkout", "-b", "change")
    commit(root, {"buildgraph.toml": now} | fault)
    assert cli("check").exit == 0
    result = cli("check --since main --merge-base")
    assert (result.exit, "does not count here" in result.err) == (1, True)


@pytest.mark.parametrize("line", ["build --nocheck_visibility", "common --check_visibility=false"])
def test_visibility_is_off_only_if_the_base_turns_it_off(cli, root, line):
    commit(root, FILES)
    change(root, {".bazelrc": line, "lib/BUILD": 'filegroup(name = "lib")'})
    assert cli("check").exit == 0
    result = cli("check --since HEAD")
    assert (result.exit, "--check_visibility is off" in result.err) == (1, True)


def test_a_repository_stays_in_sight(cli, root):
    settings = {"buildgraph.toml": '[loading]\nrepositories = {near = "near"}'}
    commit(root, FILES | settings | {"near/BUILD": "", "near/WORKSPACE": ""})
    user = 'filegroup(name = "user", srcs = ["@near//:none"])'
    change(root, {"buildgraph.toml": None, "user/BUILD": user})
    assert cli("check").exit == 0
    assert "@near//:none" in cli("check --since HEAD").out


def test_settings_may_be_mended_and_a_policy_may_move(cli, root):
    commit(root, FILES | {"buildgraph.toml": "[check"})
    change(root, {"buildgraph.toml": FORBID})
    assert cli("check --since HEAD") == (0, "", "")
    commit(root, {})
    git(root, "mv", "far", "near")
    change(root, {"buildgraph.toml": FORBID.replace("far", "near")})
    assert cli("check --since HEAD") == (0, "", "")


def test_a_baseline_takes_in_old_findings_but_not_those_of_the_change(cli, root):
    commit(root, FILES | BROKEN)
    cli("check --write-baseline")
    assert cli("check --since HEAD") == (0, "", "")
    commit(root, {})
    git(root, "mv", "far", "near")
    cli("check --write-baseline")
    assert cli("check --since HEAD") == (0, "", "")
    commit(root, {})
    change(root, {"new/BUILD": 'filegroup(name = "new", srcs = ["//lib:none"])'})
    cli("check --write-baseline")
    result = cli("check --since HEAD")
    assert (result.exit, "//lib:none" in result.out, "//lib:gone" in result.out) == (1, True, False)


@pytest.mark.parametrize(
    "settings",
    [
        {"far/WORKSPACE": ""},
        {"far/in/REPO.bazel": ""},
        {"far/WORKSPACE": "", "WORKSPACE": 'local_repository(name = "x", path = "far")'},
        {
            "far/MODULE.bazel": 'module(name = "x")',
            "MODULE.bazel": 'bazel_dep(name = "x")\n'
            'local_path_override(module_name = "x", path = "far")',
        },
    ],
)
def test_packages_become_another_workspace_only_if_the_base_has_it(cli, root, settings):
    commit(root, FILES)
    change(root, settings | BROKEN)
    result = cli("check --since HEAD")
    assert (result.exit, "does not count here" in result.err) == (1, True)
    assert cli("affected --tests").out == "//far/in:test\n"
    assert cli("check").exit == 0


def test_a_new_folder_may_be_another_workspace(cli, root):
    commit(root, FILES | {"demo/README": ""})
    change(root, {"demo/WORKSPACE": "", "demo/BUILD": 'alias(name = "a", actual = "//own")'})
    assert cli("check --since HEAD") == (0, "", "")


@pytest.mark.parametrize(
    "settings",
    [{".bazelversion": "8.0.0"}, {".bazelversion": None}, {".bazeliskrc": "USE_BAZEL_VERSION=7"}],
)
def test_an_older_release_applies_only_if_the_base_has_it(cli, root, settings):
    commit(root, {"MODULE.bazel": "", ".bazelversion": "9.0.0"})
    change(root, settings | {"a/BUILD": 'cc_library(name = "a")'})
    assert cli("check").exit == 0
    result = cli("check --since HEAD")
    assert (result.exit, result.err.count("does not count here")) == (1, 1)


def test_a_newer_release_is_named_and_judges_everything(cli, root):
    commit(root, {"MODULE.bazel": "", "a/BUILD": 'cc_library(name = "a")'})
    change(root, {".bazelversion": "9.0.0"})
    result = cli("check --since HEAD")
    assert (result.exit, "the rules of Bazel 9 apply" in result.err) == (1, True)


@pytest.mark.parametrize("command", ["check --since HEAD", "check --pre-commit"])
@pytest.mark.parametrize(
    "settings",
    [
        {".bazelrc": "common --deleted_packages=lib"},
        {"buildgraph.toml": '[loading]\ndeleted_packages = ["lib"]'},
        {".bazelignore": "lib"},
    ],
)
def test_the_users_of_a_package_that_is_left_out_are_reported(cli, root, settings, command):
    commit(root, FILES)
    change(root, settings)
    git(root, "add", "-A")
    result = cli(command)
    assert (result.exit, "[missing-package]" in result.out) == (1, True)


EMPTY_GLOB = {"far/BUILD": 'filegroup(name = "none", srcs = glob(["*.no"]))'}
UNEXPORTED = {
    "lib/BUILD": 'package(default_visibility = ["//visibility:public"])\n' + FILES["lib/BUILD"],
    "far/BUILD": 'filegroup(name = "user", srcs = ["//lib:a.txt"])',
}


@pytest.mark.parametrize("path", [".bazelrc", "more"])
@pytest.mark.parametrize(
    ("was", "now", "files"),
    [
        ("", "build --incompatible_disallow_empty_glob", EMPTY_GLOB),
        ("", "common --incompatible_no_implicit_file_export", UNEXPORTED),
        ("build --nocheck_visibility", "", {"lib/BUILD": 'filegroup(name = "lib")'}),
    ],
)
def test_a_stricter_flag_has_everything_checked(cli, root, path, was, now, files):
    commit(root, FILES | files | {".bazelrc": "import %workspace%/more"} | {path: was})
    assert cli("check").exit == 0
    change(root, {path: now})
    assert cli("check --since HEAD").exit == 1
    assert not now or cli(f"check {path}").exit == 1
    commit(root, {})
    change(root, {path: now + "\nbuild --copt=-O2"})
    assert cli("check --since HEAD").exit == 0
