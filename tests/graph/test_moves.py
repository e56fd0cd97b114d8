import json

import pytest

from tests.support.git import change, commit

LIB = 'cc_library(name = "lib", srcs = ["lib.cc"], hdrs = ["lib.h"]%s)\n'


@pytest.fixture
def diff(cli, root):
    def run(old, new, arguments=""):
        commit(root, {"WORKSPACE": "", **old})
        change(root, dict.fromkeys(old) | new)
        return cli(f"diff {arguments}").out

    return run


def user_of(package):
    return {"app/BUILD": f'cc_library(name = "app", deps = ["//{package}:lib"])'}


def tree(top):
    build = """
package(default_visibility = ["//{top}:__subpackages__"])
go_library(name = "go_default_library", srcs = ["a.go"], importpath = "x.test/m/{top}/p{n}",
    deps = select({{"//{top}:on": ["//{top}/p{m}:go_default_library"]}}))
genrule(name = "p{n}", outs = ["out"], srcs = ["//{top}:in"], cmd = "cp $(location //{top}:in) $@")
"""
    load = 'load("@rules_go//go:def.bzl", "go_library")'
    files = {f"{top}/p{n}/BUILD": load + build.format(top=top, n=n, m=n // 2) for n in range(30)}
    setting = 'config_setting(name = "on", values = {"cpu": "k8"})\nexports_files(["in"])\n'
    group = f'package_group(name = "us", packages = ["//{top}/..."])'
    return files | {f"{top}/BUILD": setting + group}


def test_a_move_and_the_labels_that_follow_it(diff):
    out = diff({"a/BUILD": LIB % "", **user_of("a")}, {"b/BUILD": LIB % "", **user_of("b")})
    assert out.splitlines() == [
        "> //a:lib moved to //b:lib (cc_library rule)",
        "Targets: 0 added, 0 removed, 0 changed, 1 moved. Edges: 0 added, 0 removed."
        " Labels follow the moves in 1 other target.",
    ]


def test_a_whole_tree_is_one_line(diff):
    assert diff(tree("old"), tree("lib/new")).splitlines()[:-1] == [
        "> //old/... moved to //lib/new/... (63 targets in 31 packages)"
    ]


def test_what_else_changes_in_a_moved_target_is_shown(diff):
    old = {"a/BUILD": "package(default_testonly = True)\n" + LIB % ""}
    new = {"a/BUILD": "package(default_testonly = True)", "b/BUILD": LIB % ', defines = ["X"]'}
    assert diff(old, new).splitlines()[1:-1] == [
        "> //a:lib moved to //b:lib (cc_library rule)",
        '    + defines: "X"',
        "    - testonly: True",
        "    + testonly: False",
    ]


@pytest.mark.parametrize(
    ("new", "is_move"),
    [
        ({"a/BUILD": LIB.replace('"lib"', '"core"') % ""}, True),
        ({"b/BUILD": LIB.replace('"lib"', '"core"') % ""}, True),
        ({"b/BUILD": LIB.replace("lib.", "other.") % ""}, False),
        ({"b/BUILD": LIB.replace("cc_", "objc_") % ""}, False),
        ({"a/BUILD": LIB % "", "b/BUILD": LIB % ""}, False),
        ({"b/BUILD": LIB % "", "c/BUILD": LIB % ""}, False),
    ],
    ids=["renamed", "both", "a namesake", "another kind", "a copy", "two copies"],
)
def test_what_counts_as_a_move(diff, new, is_move):
    assert ("moved to" in diff({"a/BUILD": LIB % ""}, new)) == is_move


def test_a_move_that_leaves_an_alias(diff):
    new = {"a/BUILD": 'alias(name = "lib", actual = "//b:lib")', "b/BUILD": LIB % ""}
    assert diff({"a/BUILD": LIB % ""}, new).splitlines() == [
        "+ //b (package)",
        "> //a:lib moved to //b:lib (cc_library rule)",
        "Targets: 0 added, 0 removed, 0 changed, 1 moved. Edges: 0 added, 0 removed."
        " An alias stays at 1 old label.",
    ]


def test_a_user_that_takes_another_library_has_changed(diff):
    old = {"a/BUILD": LIB % "", "c/BUILD": LIB % "", **user_of("a")}
    assert "+ deps: //c:lib" in diff(
        old, {"b/BUILD": LIB % "", "c/BUILD": LIB % "", **user_of("c")}
    )


def test_json_has_the_moves_beside_every_label_that_comes_or_goes(diff):
    found = json.loads(diff({"a/BUILD": LIB % ""}, {"b/BUILD": LIB % ""}, "--output json"))
    assert {"from": "//a:lib", "to": "//b:lib"} in found["moved"]
    statuses = {each["label"]: each["status"] for each in found["targets"]}
    assert (statuses["//a:lib"], statuses["//b:lib"]) == ("removed", "added")


def test_markdown_fits_in_a_comment_and_says_what_it_leaves_out(diff):
    build = "[filegroup(name = 'g%d' % n, tags = ['é' * 400] * 30) for n in range(30)]"
    out = diff({}, {"a/BUILD": build}, "--output markdown")
    assert 40_000 < len(out.encode()) < 65_536
    assert out.startswith("**Targets: 30 added")
    assert out.count("```") % 2 == 0
    assert "Left out, to fit in a comment: " in out
