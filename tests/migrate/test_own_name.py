"""A new label has the workspace's own name where its neighbours do."""

import pytest

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
FILES = {
    "MODULE.bazel": 'module(name = "shop")\n',
    "lib/BUILD": PUBLIC + "".join(f'cc_library(name = "{x}")\n' for x in "abcd"),
    "lib/m.bzl": "X = 1\n",
}
OTHER = 'cc_library(name = "other", deps = ["@shop//lib:a", "@shop//lib:b"])\n'
LOAD = 'load("@shop//lib:m.bzl", "X")\n'
ADD, SWAP = "add_dep label=//lib:d", "replace_dep from=%s to=//lib:d"


@pytest.mark.parametrize(
    ("words", "start", "deps", "written"),
    [
        (ADD, "", '"@shop//lib:a"', "@shop//lib:d"),
        (ADD, OTHER, "", "@shop//lib:d"),
        (ADD, OTHER, '"@zlib//:z"', "@shop//lib:d"),
        (ADD, OTHER, '"//lib:c"', "//lib:d"),
        (ADD, LOAD, "", "//lib:d"),
        ("add_dep label=//app:other", OTHER, '"@shop//lib:a"', ":other"),
        (SWAP % "//lib:c", OTHER, '"@shop//lib:c"', "//lib:d"),
        ("add_value attr=visibility value=//visibility:public", OTHER, "", "//visibility:public"),
    ],
)
def test_a_label_follows_its_list_or_else_its_file(cli, root, words, start, deps, written):
    build = f'{start}cc_library(name = "app", deps = [{deps}])\n'
    done = cli(f"edit {words} where=//app:app", {**FILES, "app/BUILD": build})
    assert done.exit == 0, done.err
    assert f'"{written}"' in (root / "app/BUILD").read_text()


def test_a_new_package_follows_the_one_above(cli, root):
    files = {**FILES, "app/BUILD": OTHER}
    done = cli("edit create target=//app/new rule=cc_library attrs.deps=//lib:d", files)
    assert done.exit == 0, done.err
    assert '"@shop//lib:d"' in (root / "app/new/BUILD").read_text()
