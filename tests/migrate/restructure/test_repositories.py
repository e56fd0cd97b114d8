import pytest

USER = 'cc_library(name = "t", deps = ["@old", "@old//a:b", "@older//a:b"])\n'
FOLLOWS = ('"@old"', '"@new//:old"', "@old//", "@new//")


@pytest.mark.parametrize(
    ("was", "becomes"),
    [
        ('bazel_dep(name = "new", repo_name = "old")', 'bazel_dep(name = "new")'),
        ('bazel_dep(name = "m", repo_name = "old")', 'bazel_dep(name = "m", repo_name = "new")'),
        ('bazel_dep(name = "old", version = "1")', 'bazel_dep(name = "old", version = "1", repo_name = "new")'),  # noqa: E501
        ('use_repo(ext, "old", "z")', 'use_repo(ext, "z", new = "old")'),
        ('use_repo(ext, old = "new")', 'use_repo(ext, "new")'),
        ('use_repo(ext, old = "x")', 'use_repo(ext, new = "x")'),
        ('fetch(name = "old")', 'fetch(name = "new")'),
    ],
)  # fmt: skip
def test_the_declaration_in_module_bazel(swap_text, was, becomes):
    head = 'ext = use_extension("@x//:e.bzl", "e")\nfetch = use_repo_rule("@x//:r.bzl", "r")\n'
    before = {"MODULE.bazel": f"{head}{was}\n", "t/BUILD": USER}
    swap_text("@old//... @new//...", before, {"MODULE.bazel": (was, becomes), "t/BUILD": FOLLOWS})


def test_a_repository_on_disk_with_its_loads_and_mappings(swap_text):
    before = {
        "WORKSPACE": 'local_repository(name = "old", path = "ext")\n'
        'local_repository(name = "z", path = "z", repo_mapping = {"@old": "@old"})\n'
        'load("@old//:defs.bzl", "X")\n',
        "ext/WORKSPACE": "",
        "ext/BUILD": 'cc_library(name = "x", visibility = ["//visibility:public"])\n',
        "ext/defs.bzl": 'X = [Label("//:x")]\n',
        "t/BUILD": 'load("@old//:defs.bzl", "X")\n'
        'cc_library(name = "t", deps = X, copts = ["-Iexternal/old/include"])\n',
    }
    edits = {
        "WORKSPACE": ('"old"', '"new"', ': "@old"', ': "@new"', "@old//", "@new//"),
        "t/BUILD": ("old", "new"),
    }
    swap_text("@old//... @new//...", before, edits)


def test_a_declaration_in_a_macro(swap_text):
    before = {
        "WORKSPACE": 'load("//:deps.bzl", "deps")\ndeps()\n',
        "BUILD": "",
        "deps.bzl": 'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n'
        'def deps():\n    if not native.existing_rule("old"):\n'
        '        http_archive(name = "old", urls = [])\n'
        'def rules():\n    native.cc_library(name = "old", tags = [])\n',
        "t/BUILD": USER,
    }
    edits = {"deps.bzl": ('("old")', '("new")', '"old", urls', '"new", urls'), "t/BUILD": FOLLOWS}
    swap_text("@old//... @new//...", before, edits)


def test_the_workspaces_own_name(swap_text):
    before = {
        "WORKSPACE": 'workspace(name = "old")\n',
        "t/BUILD": 'genrule(name = "t", srcs = ["@old//t:x"], outs = ["o"],'
        ' cmd = "cat $(location @old//t:x)")\nfilegroup(name = "x")\n',
    }
    swap_text("@old//... @new//...", before, dict.fromkeys(before, ("old", "new")))


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("@old//... @other//...", "MODULE.bazel:2:1: cannot rename @old to @other: that name is"),
        ("@olde//... @new//...", "did you mean 'old'"),
    ],
)
def test_what_cannot_be_renamed(move, names, message):
    before = {"MODULE.bazel": 'bazel_dep(name = "old")\nbazel_dep(name = "other")\n'}
    move(names, before, refused=message)
