import pytest

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'


def moving(before, old, new):
    return {path: new + path.removeprefix(old) for path in before if path.startswith(old)}


def test_labels_of_every_kind_follow(swap_text):
    before = {
        "MODULE.bazel": 'module(name = "own")\nregister_toolchains("//old/sub:all")\n',
        "old/BUILD": PUBLIC + 'cc_library(name = "old", deps = [":b", "//old/sub:sub"])\n'
        'cc_library(name = "b")\n',
        "old/README": "text",
        "old/sub/BUILD": 'cc_library(name = "sub", visibility = ["//old:__pkg__", "//u:pals"])\n',
        "old/defs.bzl": 'visibility(["//old/...", "//u"])\n'
        'def dep(n):\n    return "//old:" + n\n'
        'def own(n):\n    return "//%s:%s" % (native.package_name(), n)\n'
        'def unused():\n    return ["@own//old:b", "//old/%s" % "sub"]\n',
        "older/BUILD": PUBLIC + 'cc_library(name = "older")\n',
        "u/BUILD": 'load("//old:defs.bzl", "dep")\n'
        'package_group(name = "pals", packages = ["-//old/sub", "//old/..."])\n'
        'genrule(name = "u", srcs = ["//old", dep("b"), "//older"], outs = ["o"],'
        ' cmd = "cat $(location //old)")\n',
        "third_party/zlib.BUILD": 'cc_library(name = "z", deps = ["//old:b", "@own//old:b"])\n',
    }
    edits = {
        "MODULE.bazel": ("//old", "//a/new"),
        "old/BUILD": ("//old", "//a/new"),
        "old/sub/BUILD": ("//old", "//a/new"),
        "old/defs.bzl": ("//old", "//a/new"),
        "u/BUILD": (
            *('["//old", d', '["//a/new:old", d', "n //old)", "n //a/new:old)"),
            *("//old/", "//a/new/", "//old:", "//a/new:"),
        ),
        "third_party/zlib.BUILD": ("@own//old", "@own//a/new"),
    }
    swap_text("//old/... //a/new/...", before, edits, moving(before, "old/", "a/new/"))


def test_a_computed_label_is_edited_only_if_it_does_not_follow(swap_text):
    before = {
        "old/defs.bzl": 'def own(n):\n    return "//%s:%s" % (native.package_name(), n)\n',
        "old/BUILD": 'load(":defs.bzl", "own")\n' + PUBLIC + 'cc_library(name = "b")\n'
        'cc_library(name = "a", deps = [own("b")])\n',
        "u/BUILD": 'cc_library(name = "u", deps = ["//" + "old" + ":a"])\n',
    }
    edits = {"u/BUILD": ('"old"', '"new"')}
    swap_text("//old/... //new/...", before, edits, moving(before, "old/", "new/"))


def test_includes_imports_and_search_paths_follow(swap_text):
    before = {
        "old/BUILD": PUBLIC + 'genrule(name = "g", outs = ["made.h"], cmd = "")\n'
        'proto_library(name = "p", srcs = ["m.proto"])\n'
        'cc_library(name = "old", srcs = ["a.cc"], hdrs = ["inc/a.h"], copts = ["-Iold/inc"],'
        ' strip_include_prefix = "/old/inc")\n',
        "old/a.cc": '#include "../u/u.h"\n#include "a.h"\n#include "inc/a.h"\n',
        "old/inc/a.h": "",
        "old/m.proto": "",
        "u/BUILD": "",
        "u/u.h": '#include "old/made.h"\n#include "old/m.pb.h"\n#include "old/foreign.h"\n',
        "u/u.proto": 'import "old/m.proto";\n',
    }
    edits = {
        "old/BUILD": ("old/inc", "x/new/inc"),
        "old/a.cc": ("../u", "../../u"),
        "u/u.h": ("old/m", "x/new/m"),
        "u/u.proto": ("old/", "x/new/"),
    }
    swap_text("//old/... //x/new/...", before, edits, moving(before, "old/", "x/new/"))


def test_the_root_package_moves_into_a_folder_and_back(move, swap_text):
    before = {
        "WORKSPACE": 'load("//:deps.bzl", "X")\n',
        "README.md": "",
        "ci/run.sh": "",
        "deps.bzl": "X = 1\n",
        "BUILD": PUBLIC + 'cc_library(name = "a", hdrs = ["time.h"], deps = ["//sub"])\n',
        "time.h": '#include <time.h>\n\n#include "sub/s.h"\n',
        "sub/BUILD": 'cc_library(name = "sub", hdrs = ["s.h"], visibility = ["//:__pkg__"])\n',
        "sub/s.h": '#include "time.h"\n',
    }
    edits = {
        "WORKSPACE": ("//:", "//lib:"),
        "BUILD": ("//sub", "//lib/sub"),
        "time.h": ("sub/", "lib/sub/"),
        "sub/BUILD": ("//:", "//lib:"),
        "sub/s.h": ("time.h", "lib/time.h"),
    }
    moved = {path: f"lib/{path}" for path in [*edits, "deps.bzl"] if path != "WORKSPACE"}
    swap_text("//... //lib/...", before, edits, moved)
    move_back = dict.fromkeys(moved.values()) | before
    move("//lib/... //...", {"WORKSPACE": 'load("//lib:deps.bzl", "X")\n'}, move_back)


def test_a_tree_moves_into_a_folder_of_its_own(swap_text):
    before = {
        "a/BUILD": 'filegroup(name = "f", srcs = ["//a/b"])\n',
        "a/b/BUILD": PUBLIC + 'filegroup(name = "b")\n',
    }
    swap_text(
        "//a/... //a/v1/...",
        before,
        {"a/BUILD": ("//a/", "//a/v1/")},
        moving(before, "a/", "a/v1/"),
    )


def test_a_tree_that_leaves_a_visibility_is_let_in_again(swap_text):
    before = {
        "app/BUILD": 'package_group(name = "all_of", packages = ["//app/..."])\n'
        'cc_library(name = "x", visibility = [":all_of"])\n'
        'cc_library(name = "y", visibility = [":__subpackages__"])\n'
        'cc_library(name = "unused", visibility = [":__subpackages__"])\n',
        "app/old/BUILD": 'cc_library(name = "old", deps = ["//app:x", "//app:y"])\n',
    }
    edits = {
        "app/BUILD": (
            *('"//app/..."', '"//app/...", "//new/..."'),
            *('"y", visibility = [":__subpackages__"', '"y", visibility = [":__subpackages__", "//new:__subpackages__"'),  # noqa: E501
        )
    }  # fmt: skip
    swap_text("//app/old/... //new/...", before, edits, moving(before, "app/old/", "new/"))


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("//a/... //b/...", "b/BUILD.bazel:1:1: cannot move //a to //b: that package exists"),
        ("//a/... //c/...", "the name c/x.h is taken"),
        ("//a/... //c/x.h/...", "the name c/x.h is taken"),
        ("//a/... @other//a/...", "outside the workspace"),
        ("//none/... //new/...", "there is no package"),
        ("//... //lib/...", "it uses WORKSPACE, which must stay"),
    ],
)
def test_what_cannot_be_moved(move, names, message):
    before = dict.fromkeys(["a/BUILD", "a/x.h", "b/BUILD.bazel", "c/x.h"], "")
    move(names, before | {"BUILD": 'exports_files(["WORKSPACE"])'}, refused=message)


def test_a_setting_behind_an_alias_stays_visible(swap_text):
    before = {
        "app/BUILD": 'alias(name = "key", actual = ":opt", visibility = ["//visibility:public"])\n'
        'config_setting(name = "opt", values = {"cpu": "a"}, visibility = ["//app:__subpackages__"])\n',  # noqa: E501
        "app/old/BUILD": 'filegroup(name = "f", srcs = select({"//app:key": []}))\n',
    }
    edits = {"app/BUILD": ('ages__"', 'ages__", "//new:__subpackages__"')}
    swap_text("//app/old/... //new/...", before, edits, moving(before, "app/old/", "new/"))


def test_what_a_macro_makes_of_a_label_follows_with_it(swap_text):
    before = {
        "old/BUILD": PUBLIC + 'filegroup(name = "x")\nfilegroup(name = "x_cc")\n',
        "u/defs.bzl": "def both(name, dep):\n"
        '    native.filegroup(name = name + "_cc", srcs = [dep + "_cc"])\n'
        '    native.filegroup(name = name + "_again", srcs = [":" + name])\n'
        '    native.genrule(name = name, srcs = [dep], outs = ["o"], cmd = "ls " + dep[2:])\n',
        "u/BUILD": 'load(":defs.bzl", "both")\nboth("u", "//old:x")\n',
    }
    edits = {"u/BUILD": ("//old", "//new")}
    outcome = swap_text("//old/... //new/...", before, edits, moving(before, "old", "new"))
    assert "made from a name, so changed too: 'cmd' of //u:u" in outcome.steps[0].proposal.notes


def test_a_text_that_only_spells_a_dependency_stays_while_loads_follow(swap_text):
    before = {
        "old/BUILD": PUBLIC + 'filegroup(name = "x")\n',
        "old/defs.bzl": "NAME = 'u'\n",
        "u/BUILD": 'load("//old:defs.bzl", "NAME")\n'
        'sh_test(name = NAME, srcs = ["//old:x"], args = ["//old:x"])\n',
    }
    edits = {"u/BUILD": ("//old:defs", "//new:defs", 'srcs = ["//old', 'srcs = ["//new')}
    swap_text("//old/... //new/...", before, edits, moving(before, "old", "new"))


def test_the_targets_of_one_macro_call_become_visible_together(swap_text):
    before = {
        "a/old/BUILD": 'filegroup(name = "user", srcs = ["//lib:x_cc"])\n',
        "lib/defs.bzl": "def both(name, visibility):\n"
        "    native.filegroup(name = name, visibility = visibility)\n"
        '    native.filegroup(name = name + "_cc", visibility = visibility)\n'
        '    native.filegroup(name = name + "_own", visibility = ["//visibility:private"])\n',
        "lib/BUILD": 'load(":defs.bzl", "both")\n'
        'both(name = "x", visibility = ["//a:__subpackages__"])\n'
        'both(name = "y", visibility = ["//a:__pkg__"])\n',
    }
    edits = {"lib/BUILD": ('s__"]', 's__", "//new:__subpackages__"]')}
    outcome = swap_text("//a/old/... //new/...", before, edits, moving(before, "a/old", "new"))
    assert (
        "added to visibility of //lib:x: //new:__subpackages__" in outcome.steps[0].proposal.notes
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("before", "after"), [("abc", "bca"), ("acb", "acb"), ("a bc", "a bc")])
def test_sorted_loads_stay_sorted(move, newline, before, after):
    def build(order, home):
        lines = {x: f'load("//{x}:defs.bzl", "{x}")  # {x}' for x in "bc"}
        lines |= {"a": f'load(\n    "//{home}:defs.bzl",\n    "a",\n)', " ": ""}
        return "".join(f"{lines[x]}\n" for x in order).replace("\n", newline)

    files = {f"{x}/defs.bzl": f"{x} = 1\n" for x in "abc"} | {f"{x}/BUILD": "" for x in "abc"}
    moved = {"a/defs.bzl": None, "a/BUILD": None, "z/defs.bzl": "a = 1\n", "z/BUILD": ""}
    files["user/BUILD"] = build(before, "a")
    files["user/x.bzl"] = "\ufeff" * (newline == "\r\n") + build(before, "a")
    moved["user/x.bzl"] = files["user/x.bzl"].replace(build(before, "a"), build(after, "z"))
    move("//a/... //z/...", files, moved | {"user/BUILD": build(after, "z")})
