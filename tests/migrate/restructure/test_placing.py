import pytest

from tests.support.migration import check_step, problems

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
LINT = """def lint():
    for name in native.existing_rules():
        native.filegroup(name = name + "_lint")
"""


@pytest.mark.parametrize(
    ("text", "both", "first", "second"),
    [
        ("[{} for n in {}]\n", '["a", "b"]', '["a"]', '["b"]'),
        ("NAMES = {1}\n\n[{0} for n in NAMES]\n", '["a", "b"]', '["a"]', '["b"]'),
        ("[{} for n, _ in {}]\n", '[("a", 1), ("b", 2)]', '[("a", 1)]', '[("b", 2)]'),
        ("[{} for n, _ in {}.items()]\n", '{"a": 1, "b": 2}', '{"a": 1}', '{"b": 2}'),
    ],
)
def test_a_target_leaves_its_loop(move, text, both, first, second):
    body = 'cc_test(name = n, srcs = [n + ".cc"], deps = ["{}:base"])'
    head = PUBLIC + 'cc_library(name = "base")\n'
    before = {"t/BUILD": head + text.format(body.format(""), both), "t/a.cc": "a", "t/b.cc": "b"}
    after = {
        "t/BUILD": head + text.format(body.format(""), second),
        "n/BUILD": f"{PUBLIC}\n" + text.format(body.format("//t"), first),
        "t/a.cc": None,
        "n/a.cc": "a",
    }
    move("//t:a //n:a", before, after)


def test_a_loop_goes_with_its_last_entry(move):
    loop = '[filegroup(name = n) for n in ["a"]]\n'
    move("//t:a //n:a", {"t/BUILD": loop}, {"t/BUILD": "", "n/BUILD": loop})


def test_names_that_mean_something_else_in_the_new_file_get_a_suffix(move):
    load, rule = 'load(":d.bzl", "X")\n\n', 'filegroup(name = "{}", tags = {})\n'
    there = 'Y = X + ["y"]\n\n' + rule.format("b", "Y")
    before = {
        "t/d.bzl": 'X = ["t"]',
        "t/BUILD": load + 'Y = X + ["y"]\n\n' + rule.format("a", "Y"),
        "n/d.bzl": 'X = ["n"]',
        "n/BUILD": load + there,
    }
    arrived = '\nY_T = X_T + ["y"]\n\n' + rule.format("a", "Y_T")
    after = {"t/BUILD": "", "n/BUILD": 'load("//t:d.bzl", X_T = "X")\n' + load + there + arrived}
    move("//t:a //n:a", before, after)


def test_a_variable_goes_with_what_changes_it(move):
    text = 'TAGS = []\n\nTAGS.append("x")\n\nfilegroup(name = "a", tags = TAGS)\n'
    move("//t:a //n:a", {"t/BUILD": text}, {"t/BUILD": "", "n/BUILD": text})


def test_what_existing_rules_makes_of_a_target_goes_with_it(move):
    load, a, b = (
        'load("//m:m.bzl", "lint")\n\n',
        'filegroup(name = "a")\n\n',
        'filegroup(name = "b")\n\n',
    )
    before = {
        "m/BUILD": "",
        "m/m.bzl": LINT,
        "t/BUILD": f"{load}{a}lint()\n",
        "n/BUILD": f"{load}{b}lint()\n",
    }
    move("//t:a //n:a", before, {"t/BUILD": f"{load}lint()\n", "n/BUILD": f"{load}{b}{a}lint()\n"})


def test_what_existing_rules_makes_of_a_target_is_deleted_with_it(root):
    load = 'load(":m.bzl", "lint")\n\n'
    before = {"t/m.bzl": LINT, "t/BUILD": f'{load}filegroup(name = "a")\n\nlint()\n'}
    check_step(root, 'op = "delete"\ntarget = "//t:a"', before, {"t/BUILD": f"{load}lint()\n"})


def test_a_macros_inner_target_is_refused_once(root):
    before = {
        "t/m.bzl": 'def some(name):\n  [native.filegroup(name = name + x) for x in ("a","b","c")]',
        "t/BUILD": 'load(":m.bzl", "some")\nsome(name = "x")\n',
    }
    outcome = check_step(root, 'op = "delete"\ntarget = "//t:xa"', before, refused="//t:xb, //t:xc")
    assert problems(outcome).count("cannot delete") == 1


def test_a_shared_file_that_a_macro_names_after_the_target_goes_too(move):
    other = 'filegroup(name = "f", srcs = ["{}a.cc"])\n'
    before = {
        "t/m.bzl": 'def lib(name):\n    native.cc_library(name = name, srcs = [name + ".cc"])\n',
        "t/BUILD": f'load(":m.bzl", "lib")\n\n{PUBLIC}\nlib("a")\n\n' + other.format(""),
        "t/a.cc": "",
    }
    after = {
        "t/BUILD": f"{PUBLIC}\n" + other.format("//n:"),
        "n/BUILD": f'load("//t:m.bzl", "lib")\n\n{PUBLIC}\nlib("a")\n',
        "t/a.cc": None,
        "n/a.cc": "",
    }
    move("//t:a //n:a", before, after)


def test_a_new_package_takes_over_the_files_in_its_folder(move):
    rule, other = (
        'filegroup(name = "a", srcs = ["{}a.txt"])\n',
        'filegroup(name = "f", srcs = ["{}f.txt"])\n',
    )
    before = {
        "WORKSPACE": 'load("//t:sub/d.bzl", "X")\n',
        "t/BUILD": rule.format("sub/") + other.format("sub/"),
        "t/sub/d.bzl": "X = 1\n",
        **dict.fromkeys(["t/sub/a.txt", "t/sub/f.txt"], ""),
    }
    export = '\nexports_files(\n    ["f.txt"],\n    visibility = ["//t:__pkg__"],\n)\n'
    after = {
        "WORKSPACE": 'load("//t/sub:d.bzl", "X")\n',
        "t/BUILD": other.format("//t/sub:"),
        "t/sub/BUILD": rule.format("") + export,
    }
    move("//t:a //t/sub:a", before, after)


def test_a_file_leaves_a_glob_of_exports(move):
    before = {"t/BUILD": 'exports_files(glob(["*.h"]))\n', "t/x.h": "x", "t/y.h": ""}
    after = {"t/x.h": None, "n/x.h": "x", "n/BUILD": 'exports_files(["x.h"])\n'}
    move("//t:x.h //n:x.h", before, after)


@pytest.mark.parametrize(
    "setup",
    [{".bazelversion": "8.1.0\n"}, {".bazelrc": "common --incompatible_disallow_empty_glob"}],
)
def test_a_glob_may_be_empty_where_bazel_would_refuse_it(root, setup):
    text = 'filegroup(name = "f", srcs = glob(["*.h"]{}))\n'
    after = {"t/BUILD": text.format(", allow_empty = True"), "t/x.h": None}
    before = {"t/BUILD": text.format(""), "t/x.h": "", **setup}
    check_step(root, 'op = "delete"\nfile = "t/x.h"', before, after)


def test_the_moved_call_is_edited_although_it_is_outside_the_scope(move):
    rule = 'filegroup(name = "a", srcs = ["{}:b"])\n'
    head = PUBLIC + '\nfilegroup(name = "b")\n\n'
    alias = 'alias(\n    name = "a",\n    actual = "//n:a",\n'
    alias += '    deprecation = "Use //n:a instead.",\n)\n'
    alias += "\n# buildgraph: forwarders left by the move of //t:a\n#   a -> //n:a\n"
    before = {"t/BUILD": head + rule.format(""), "u/BUILD": 'filegroup(name = "u")\n'}
    after = {"t/BUILD": head + alias, "n/BUILD": f"{PUBLIC}\n" + rule.format("//t")}
    move("//t:a //n:a", before, after, keys="leave_alias = true", scope="//u:all")


@pytest.mark.parametrize(
    ("names", "edits"),
    [
        ("//old/... //new/...", {"u/BUILD": ("//old", "//new"), "u/u.cc": ("old/", "new/")}),
        ("//t:was.h //t:is.h", {"t/BUILD": ("was.h", "is.h"), "u/u.cc": ("was.h", "is.h")}),
        ("//t:was //t:is", {"v/BUILD": ("was", "is")}),
    ],
)
def test_what_is_left_of_a_move_by_hand_is_finished(swap_text, names, edits):
    before = {
        "new/BUILD": PUBLIC + 'cc_library(name = "x", hdrs = ["x.h"])\n',
        "new/d.bzl": "X = []\n",
        "t/BUILD": PUBLIC + 'cc_library(name = "is", hdrs = ["was.h"])\n',
        "u/BUILD": 'load("//old:d.bzl", "X")\n'
        'cc_library(name = "u", srcs = ["u.cc"], deps = ["//old:x", "//t:is"])\n',
        "u/u.cc": '#include "old/x.h"\n#include "t/was.h"\n',
        "v/BUILD": 'filegroup(name = "v", srcs = ["//t:was"])\n',
        **dict.fromkeys(["new/x.h", "t/is.h"], ""),
    }
    if "..." not in names:
        before["u/BUILD"] = ""
    swap_text(names, before, edits)


def test_a_list_of_exports_may_also_feed_a_rule(swap_text):
    before = {
        "t/BUILD": 'H = ["a.h"]\nexports_files(H)\nfilegroup(name = "f", srcs = H)\n',
        "t/a.h": "",
    }
    swap_text("//t:a.h //t:b.h", before, {"t/BUILD": ("a.h", "b.h")}, {"t/a.h": "t/b.h"})


def test_a_call_that_is_named_after_none_of_its_targets_moves_with_any(move):
    macro = (
        'def two(name):\n  native.filegroup(name = name + "_a")\n  native.exports_files([name])\n'
    )
    macro += '  native.filegroup(name = name + "_b")\n'
    text = 'load("//m:m.bzl", "two")\n\ntwo(name = "x")\n'
    before = {"m/BUILD": "", "m/m.bzl": macro, "t/BUILD": text, "t/x": ""}
    move("//t:x_a //n:x_a", before, {"t/BUILD": "", "n/BUILD": text, "t/x": None, "n/x": ""})


def test_what_moves_along_gets_an_alias_if_a_user_outside_the_scope_names_it(swap_text):
    macro = (
        'def two(name):\n  native.filegroup(name = name)\n  native.filegroup(name = name + "_x")\n'
    )
    before = {
        "t/m.bzl": macro,
        "t/BUILD": f'load(":m.bzl", "two")\n{PUBLIC}two(name = "a")\n',
        "u/BUILD": 'filegroup(name = "u", srcs = ["//t:a_x"])\n',
    }
    alias = '\nalias(\n    name = "a{0}",\n    actual = ":b{0}",\n'
    alias += '    deprecation = "Use //t:b{0} instead.",\n)\n'
    record = "\n# buildgraph: forwarders left by the move of //t:a\n#   a -> //t:b\n"
    record += "#   a_x -> //t:b_x\n#     //u:u\n"
    edits = {"t/BUILD": ('"a")\n', '"b")\n' + alias.format("") + alias.format("_x") + record)}
    swap_text("//t:a //t:b", before, edits, keys="leave_alias = true", scope="//t:all")


GLOBBED = {
    "t/BUILD": '[cc_test(name = x[:-3], srcs = [x]) for x in glob(["*.cc"])]\n',
    "t/a.cc": "",
    "t/z.cc": "",
}


@pytest.mark.parametrize("target", ["", 'target = "//t:a"'])
def test_a_target_that_a_glob_makes_is_deleted_with_its_file(root, target):
    check_step(root, f'op = "delete"\nfile = "t/a.cc"\n{target}', GLOBBED, {"t/a.cc": None})


def test_a_target_that_a_glob_makes_is_renamed_with_its_file(swap_text):
    before = GLOBBED | {"u/BUILD": 'test_suite(name = "u", tests = ["//t:a"])\n'}
    swap_text("//t:a.cc //t:b.cc", before, {"u/BUILD": ("t:a", "t:b")}, {"t/a.cc": "t/b.cc"})


def test_a_file_that_goes_along_may_land_in_a_subpackage_or_stay_behind(move):
    rule = 'filegroup(name = "a", srcs = [{}])\n'
    export = 'exports_files(\n    ["{}"],\n    visibility = ["//n:__pkg__"],\n)\n'
    before = {"t/BUILD": rule.format('"sub/x", "y"'), "t/sub/x": "x", "t/y": "y"}
    after = {
        "t/BUILD": export.format("y"),
        "n/BUILD": rule.format('"//n/sub:x", "//t:y"'),
        "n/sub/BUILD": export.format("x"),
        "t/sub/x": None,
        "n/sub/x": "x",
    }
    move("//t:a //n:a", before | {"n/BUILD": "", "n/y": "other", "n/sub/BUILD": ""}, after)
