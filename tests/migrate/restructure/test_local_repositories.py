"""Swaps, moves and deletions reach local repositories and modules, each under its own names."""

import pytest

from tests.support.migration import check_step

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n\n'


def group(name, *srcs):
    listed = ", ".join(f'"{each}"' for each in srcs)
    return f'filegroup(name = "{name}", srcs = [{listed}])\n'


def tree(setup, main):
    """The main repository and `ext` use each other; `main` is what `ext` calls the main one."""
    return setup | {
        "log/BUILD": PUBLIC + group("v1") + "\n" + group("v2"),
        "app/BUILD": group("app", "@ext//lib:e"),
        "ext/lib/BUILD": PUBLIC + group("e", "e.txt", f"{main}//log:v1") + "\n" + group("spare"),
        "ext/lib/e.txt": "",
        "ext/use/BUILD": group("use", "//lib:e"),
    }


MODULE = {
    "MODULE.bazel": 'module(name = "top")\nbazel_dep(name = "sub", repo_name = "ext")\n'
    'local_path_override(module_name = "sub", path = "ext")\n',
    "ext/MODULE.bazel": 'module(name = "sub")\nbazel_dep(name = "top", repo_name = "up")\n',
}
WORKSPACE = {
    "WORKSPACE": 'workspace(name = "top")\nlocal_repository(name = "ext", path = "ext")\n',
    "ext/WORKSPACE": "",
}
MAPPED = WORKSPACE | {
    "WORKSPACE": WORKSPACE["WORKSPACE"].replace('"ext")', '"ext", repo_mapping = {"@up": "@top"})')
}
TREES = {
    "module": tree(MODULE, "@up"),
    "ignored module": tree(MODULE | {".bazelignore": "ext\n"}, "@up"),
    "workspace": tree(WORKSPACE, "@"),
    "mapped": tree(MAPPED, "@up"),
}
everywhere = pytest.mark.parametrize("before", TREES.values(), ids=TREES)


def main_in(before):
    return before["ext/lib/BUILD"].partition('"e.txt", "')[2].partition("//")[0]


def swap(root, old, new, before, edits=None, **options):
    after = {path: before[path].replace(*pair) for path, pair in (edits or {}).items()}
    check_step(root, f'op = "replace_dep"\nfrom = "{old}"\nto = "{new}"', before, after, **options)


@everywhere
def test_a_swap_in_the_main_repository(root, before):
    swap(root, "//log:v1", "//log:v2", before, {"ext/lib/BUILD": ("log:v1", "log:v2")})


@everywhere
def test_a_swap_in_the_local_one(root, before):
    edits = dict.fromkeys(["app/BUILD", "ext/use/BUILD"], ("lib:e", "lib:spare"))
    swap(root, "@ext//lib:e", "@ext//lib:spare", before, edits)


def test_a_swap_to_a_repository_that_a_module_cannot_name(root):
    before = TREES["module"] | {"MODULE.bazel": MODULE["MODULE.bazel"] + 'bazel_dep(name = "z")\n'}
    swap(root, "//log:v1", "@z//:z", before, refused=["ext/lib/BUILD:3", "no name"])


@everywhere
def test_a_target_of_the_main_repository_is_renamed(swap_text, before):
    edits = {"log/BUILD": ('"v1"', '"v3"'), "ext/lib/BUILD": (":v1", ":v3")}
    swap_text("//log:v1 //log:v3", before, edits)


@everywhere
def test_a_tree_of_the_main_repository_moves(swap_text, before):
    edits, moved = {"ext/lib/BUILD": ("//log", "//old/log")}, {"log/BUILD": "old/log/BUILD"}
    swap_text("//log/... //old/log/...", before, edits, moved)


@everywhere
@pytest.mark.parametrize("names", ["@ext//lib:e @ext//lib:f", "//ext/lib:e //ext/lib:f"])
def test_a_target_of_the_local_repository_is_renamed(swap_text, before, names):
    edits = dict.fromkeys(["app/BUILD", "ext/use/BUILD"], ("lib:e", "lib:f"))
    swap_text(names, before, edits | {"ext/lib/BUILD": ('"e"', '"f"')})


@everywhere
def test_a_file_of_the_local_repository_is_renamed(swap_text, before):
    edits, moved = {"ext/lib/BUILD": ("e.txt", "f.txt")}, {"ext/lib/e.txt": "ext/lib/f.txt"}
    swap_text("@ext//lib:e.txt @ext//lib:f.txt", before, edits, moved)


@everywhere
@pytest.mark.parametrize("names", ["@ext//lib/... @ext//src/...", "//ext/lib/... //ext/src/..."])
def test_a_tree_of_the_local_repository_moves(swap_text, before, names):
    edits = dict.fromkeys(["app/BUILD", "ext/use/BUILD"], ("//lib:", "//src:"))
    moved = {f"ext/lib/{name}": f"ext/src/{name}" for name in ["BUILD", "e.txt"]}
    swap_text(names, before, edits, moved)


@everywhere
def test_a_target_goes_to_a_new_package_of_the_local_repository(move, before):
    call, rest = before["ext/lib/BUILD"].removeprefix(PUBLIC).split("\n\n")
    after = {
        path: before[path].replace("lib:e", "new:e") for path in ["app/BUILD", "ext/use/BUILD"]
    }
    after |= {"ext/lib/BUILD": PUBLIC + rest, "ext/new/BUILD": f"{PUBLIC}{call}\n"}
    move("@ext//lib:e @ext//new:e", before, after | {"ext/lib/e.txt": None, "ext/new/e.txt": ""})


@everywhere
def test_the_folder_of_the_local_repository_moves(swap_text, before):
    edits = dict.fromkeys(["MODULE.bazel", "WORKSPACE"], ('path = "ext"', 'path = "libs/ext"'))
    edits = {
        x: e for x, e in (edits | {".bazelignore": ("ext", "libs/ext")}).items() if x in before
    }
    moved = {path: f"libs/{path}" for path in before if path.startswith("ext/")}
    swap_text("//ext/... //libs/ext/...", before, edits, moved)


@everywhere
def test_the_local_repository_is_renamed(swap_text, before):
    edits = {
        x: ('name = "ext"', 'name = "new"') for x in ["MODULE.bazel", "WORKSPACE"] if x in before
    }
    swap_text("@ext//... @new//...", before, edits | {"app/BUILD": ("@ext", "@new")})


def test_a_new_name_of_the_main_module_does_not_reach_other_modules(swap_text):
    edits = {"MODULE.bazel": ('(name = "top")', '(\n    name = "top",\n    repo_name = "new",\n)')}
    swap_text("@top//... @new//...", TREES["module"], edits)


def test_a_new_name_of_the_workspace_reaches_its_repositories(swap_text):
    edits = {"WORKSPACE": ('"top"', '"new"'), "ext/lib/BUILD": ("@top", "@new")}
    swap_text("@top//... @new//...", tree(WORKSPACE, "@top"), edits)


def test_a_new_name_of_a_dependency_does_not_reach_other_modules(swap_text):
    before = {x: MODULE[x] + 'bazel_dep(name = "z", version = "1")\n' for x in MODULE}
    before |= {"app/BUILD": group("app", "@z//:a"), "ext/BUILD": group("e", "@z//:a")}
    edits = {"MODULE.bazel": ('"1"', '"1", repo_name = "y"'), "app/BUILD": ("@z", "@y")}
    swap_text("@z//... @y//...", before, edits)


def test_both_labels_of_one_target_follow_where_both_are_used(swap_text):
    before = MODULE | {
        "ext/lib/BUILD": PUBLIC + group("e"),
        "app/BUILD": group("app", "//ext/lib:e", "@ext//lib:e"),
    }
    edits = {"ext/lib/BUILD": ('"e"', '"f"'), "app/BUILD": (":e", ":f")}
    swap_text("@ext//lib:e @ext//lib:f", before, edits)


@everywhere
@pytest.mark.parametrize(
    ("target", "user"), [("//log:v1", "ext/lib/BUILD:3"), ("@ext//lib:e", "app/BUILD:1")]
)
def test_a_deletion_sees_users_across_repositories(root, before, target, user):
    check_step(root, f'op = "delete"\ntarget = "{target}"', before, refused=user)


@everywhere
def test_an_unused_target_of_the_local_repository_is_deleted(root, before):
    after = {"ext/lib/BUILD": before["ext/lib/BUILD"].replace("\n" + group("spare"), "")}
    check_step(root, 'op = "delete"\ntarget = "@ext//lib:spare"', before, after)


@everywhere
def test_a_step_writes_its_label_as_the_local_repository_does(root, before):
    main = main_in(before)
    step = 'op = "add_value"\nwhere = "@ext//use"\nattr = "srcs"\nvalue = "//log:v2"'
    after = {"ext/use/BUILD": group("use", "//lib:e", f"{main}//log:v2")}
    check_step(root, step, before, after)


ZLIB = {
    "WORKSPACE": 'http_archive(name = "zlib", build_file = "//third_party:zlib.BUILD")\n',
    "log/BUILD": PUBLIC + group("v1") + "\n" + group("v2"),
    "third_party/BUILD": "",
    "third_party/zlib.BUILD": PUBLIC + group("z", "//log:v1", "@//log:v1"),
    "app/BUILD": group("app", "@zlib//:z"),
}


def test_a_swap_in_the_build_file_of_an_absent_repository(root):
    swap(root, "//log:v1", "//log:v2", ZLIB, {"third_party/zlib.BUILD": ("@//log:v1", "@//log:v2")})


def test_a_target_in_such_a_file_is_renamed(swap_text):
    edits = {"third_party/zlib.BUILD": ('"z"', '"y"'), "app/BUILD": (":z", ":y")}
    swap_text("@zlib//:z @zlib//:y", ZLIB, edits)


def test_such_a_file_moves(swap_text):
    moved = {f"third_party/{name}": f"deps/{name}" for name in ["BUILD", "zlib.BUILD"]}
    swap_text("//third_party/... //deps/...", ZLIB, {"WORKSPACE": ("third_party", "deps")}, moved)


BESIDE = {
    "WORKSPACE": 'local_repository(name = "far", path = "../far")\n',
    "../far/WORKSPACE": "",
    "../far/BUILD": group("far", "@//log:v1"),
    "log/BUILD": PUBLIC + group("v1") + "\n" + group("v2"),
    "app/BUILD": group("app", "//log:v1"),
}


@pytest.mark.parametrize(
    "step",
    ['op = "move"\nfrom = "//log:v1"\nto = "//log:v3"', 'op = "delete"\ntarget = "//log:v1"'],
)
def test_a_repository_outside_the_workspace_is_not_stranded(root, step):
    check_step(root, step, BESIDE, refused="far/BUILD:1")


def test_a_swap_leaves_a_repository_outside_the_workspace_as_it_is(root):
    swap(root, "//log:v1", "//log:v2", BESIDE, {"app/BUILD": (":v1", ":v2")})


def test_a_macro_keeps_the_prefix_that_lets_other_repositories_call_it(root):
    macro = 'def unit(name):\n    native.filegroup(name = name, srcs = ["@top//log:v1"])\n'
    before = tree(WORKSPACE, "@") | {"log/m.bzl": macro, "ext/lib/BUILD": PUBLIC + group("e")}
    before["ext/use/BUILD"] = 'load("@top//log:m.bzl", "unit")\n\nunit("u")\n'
    swap(root, "//log:v1", "//log:v2", before, {"log/m.bzl": (":v1", ":v2")})


@everywhere
def test_visibility_is_granted_across_repositories(swap_text, before):
    main = main_in(before)
    seen = f'package(default_visibility = ["//use:__pkg__", "{main}//app:__pkg__"])\n\n'
    before = before | {"ext/lib/BUILD": seen + group("e")}
    edits = {"ext/lib/BUILD": ("//app:", "//bin:")}
    swap_text("//app/... //bin/...", before, edits, {"app/BUILD": "bin/BUILD"})


@everywhere
def test_a_target_goes_from_the_local_repository_to_the_main_one(move, before):
    main = main_in(before)
    after = {
        "app/BUILD": group("app", "//lib:e"),
        "ext/use/BUILD": group("use", f"{main}//lib:e"),
        "ext/lib/BUILD": PUBLIC + group("spare"),
        "lib/BUILD": PUBLIC + group("e", "e.txt", "@//log:v1" if main == "@" else "//log:v1"),
    }
    move("@ext//lib:e //lib:e", before, after | {"ext/lib/e.txt": None, "lib/e.txt": ""})


@everywhere
def test_a_tree_goes_from_the_main_repository_to_the_local_one(swap_text, before):
    main = main_in(before)
    before = before | {
        "log/BUILD": PUBLIC + group("v1", "//base"),
        "base/BUILD": PUBLIC + group("base"),
    }
    edits = {"ext/lib/BUILD": (f"{main}//log", "//log"), "log/BUILD": ("//base", f"{main}//base")}
    swap_text("//log/... @ext//log/...", before, edits, {"log/BUILD": "ext/log/BUILD"})


@everywhere
def test_a_bzl_file_that_the_local_repository_loads_moves(swap_text, before):
    main = main_in(before)
    before = before | {"log/m.bzl": "X = []\n", "ext/BUILD": f'load("{main}//log:m.bzl", "X")\n'}
    moved = {"log/m.bzl": "app/m.bzl"}
    swap_text("//log:m.bzl //app:m.bzl", before, {"ext/BUILD": ("//log", "//app")}, moved)


@everywhere
def test_a_load_is_replaced_under_each_repositorys_names(root, before):
    main = main_in(before)
    uses = 'load("{}//log:{}.bzl", "X")\n\nfilegroup(name = "x", srcs = X)\n'.format
    files = {"log/m.bzl": "X = []\n", "log/n.bzl": "X = []\n"}
    files |= {"BUILD": uses("", "m"), "ext/BUILD": uses(main, "m")}
    step = 'op = "replace_load"\nfrom = "//log:m.bzl"\nto = "//log:n.bzl"'
    check_step(root, step, before | files, {"BUILD": uses("", "n"), "ext/BUILD": uses(main, "n")})


@everywhere
def test_includes_follow_a_header_of_the_local_repository(swap_text, before):
    before = before | {
        "ext/c/BUILD": PUBLIC + 'cc_library(name = "c", hdrs = ["a.h"])\n',
        "ext/c/a.h": "",
        "ext/d/BUILD": 'cc_library(name = "d", srcs = ["d.cc"], deps = ["//c"])\n',
        "ext/d/d.cc": '#include "c/a.h"\n',
        "d/BUILD": 'cc_library(name = "d", srcs = ["d.cc"], deps = ["@ext//c"])\n',
        "d/d.cc": '#include "c/a.h"\n',
    }
    edits = dict.fromkeys(["ext/c/BUILD", "ext/d/d.cc", "d/d.cc"], ("a.h", "b.h"))
    swap_text("@ext//c:a.h @ext//c:b.h", before, edits, {"ext/c/a.h": "ext/c/b.h"})


@everywhere
def test_includes_in_the_local_repository_follow_a_header_of_the_main_one(swap_text, before):
    main = main_in(before)
    before = before | {
        "c/BUILD": PUBLIC + 'cc_library(name = "c", hdrs = ["a.h"])\n',
        "c/a.h": "",
        "ext/d/BUILD": f'cc_library(name = "d", srcs = ["d.cc"], deps = ["{main}//c"])\n',
        "ext/d/d.cc": '#include "c/a.h"\n',
    }
    edits = dict.fromkeys(["c/BUILD", "ext/d/d.cc"], ("a.h", "b.h"))
    swap_text("//c:a.h //c:b.h", before, edits, {"c/a.h": "c/b.h"})


BARE = {
    "WORKSPACE": 'new_local_repository(name = "bare", path = "libs/bare",'
    ' build_file = "//:b.BUILD")\n',
    "BUILD": "",
    "b.BUILD": PUBLIC + group("b", "b.txt"),
    "libs/bare/b.txt": "",
    "app/BUILD": group("app", "@bare//:b"),
}


def test_a_file_of_a_folder_without_a_build_file_is_renamed(swap_text):
    moved = {"libs/bare/b.txt": "libs/bare/c.txt"}
    swap_text("@bare//:b.txt @bare//:c.txt", BARE, {"b.BUILD": ("b.txt", "c.txt")}, moved)


def test_such_a_folder_moves(swap_text):
    moved = {"libs/bare/b.txt": "deps/bare/b.txt"}
    swap_text("//libs/... //deps/...", BARE, {"WORKSPACE": ("libs/", "deps/")}, moved)


def test_a_file_that_such_a_folder_needs_is_deleted_with_its_entry(root):
    after = {"libs/bare/b.txt": None, "b.BUILD": PUBLIC + 'filegroup(name = "b")\n'}
    check_step(root, 'op = "delete"\nfile = "libs/bare/b.txt"', BARE | {"libs/bare/k": ""}, after)


@pytest.mark.parametrize("on_disk", [{}, {"bare/a": ""}], ids=["absent", "on disk"])
def test_a_label_in_build_file_content_follows(swap_text, on_disk):
    content = group("b", "@//log:v1").strip()
    declaration = (
        f"new_local_repository(name = 'b', path = 'bare', build_file_content = '{content}')"
    )
    before = on_disk | {"WORKSPACE": declaration, "log/BUILD": PUBLIC + group("v1")}
    swap_text("//log:v1 //log:v3", before, dict.fromkeys(["WORKSPACE", "log/BUILD"], ("v1", "v3")))


def test_a_moved_module_stays_hidden_from_the_main_repository(swap_text):
    before = {
        f"mods/{x}" if x.startswith("ext/") else x: text for x, text in TREES["module"].items()
    }
    before["MODULE.bazel"] = before["MODULE.bazel"].replace('path = "', 'path = "mods/')
    before[".bazelignore"] = "mods\r\n"
    edits = {"MODULE.bazel": ("mods/", ""), ".bazelignore": ("mods", "ext\r\nmods")}
    moved = {path: path.removeprefix("mods/") for path in before if path.startswith("mods/")}
    swap_text("//mods/ext/... //ext/...", before, edits, moved)


def test_a_repository_takes_the_name_that_another_gives_up(swap_text):
    before = {
        "WORKSPACE": 'local_repository(name = "a", path = "x")\n'
        'local_repository(name = "b", path = "y")\n',
        "x/WORKSPACE": "",
        "x/BUILD": PUBLIC + group("x", "@b//:y"),
        "y/WORKSPACE": "",
        "y/BUILD": PUBLIC + group("y"),
        "app/BUILD": group("app", "@a//:x"),
    }
    step = 'names = {"@a//..." = "@b//...", "@b//..." = "@c//..."}'
    edits = {
        "WORKSPACE": ('"b"', '"c"', '"a"', '"b"'),
        "x/BUILD": ("@b", "@c"),
        "app/BUILD": ("@a", "@b"),
    }
    swap_text(step, before, edits)


def test_an_edit_in_a_macro_suits_every_repository_that_calls_it(root):
    macro = 'def unit(name):\n    native.filegroup(name = name, srcs = ["@z//:z"])\n'
    before = tree(WORKSPACE, "@") | {"log/m.bzl": macro}
    before["ext/use/BUILD"] = 'load("@top//log:m.bzl", "unit")\n\nunit("u")\n'
    before["app/BUILD"] = 'load("//log:m.bzl", "unit")\n\nunit("u")\n'
    swap(root, "@z//:z", "//log:v2", before, {"log/m.bzl": ("@z//:z", "@//log:v2")})


def test_a_repository_outside_the_workspace_is_renamed(move):
    before = BESIDE | {"../far/BUILD": PUBLIC + group("a", "//:b", ":c") + group("b") + group("c")}
    before["app/BUILD"] = group("app", "@far//:a")
    after = {"WORKSPACE": BESIDE["WORKSPACE"].replace('"far"', '"near"')}
    move("@far//... @near//...", before, after | {"app/BUILD": group("app", "@near//:a")})


def test_it_is_not_renamed_if_it_names_itself(root):
    before = BESIDE | {"../far/BUILD": group("a", "@far//:b") + group("b")}
    check_step(
        root, 'op = "move"\nfrom = "@far//..."\nto = "@near//..."', before, refused="far/BUILD:1"
    )


def test_a_bzl_file_that_it_loads_is_not_moved(root):
    before = BESIDE | {"../far/BUILD": 'load("@//log:m.bzl", "X")\n', "log/m.bzl": "X = 1\n"}
    step = 'op = "move"\nfrom = "//log:m.bzl"\nto = "//log:n.bzl"'
    check_step(root, step, before, refused="far/BUILD:1")


def test_a_swap_in_build_file_content(root):
    content = group("b", "@//log:v1").strip()
    declaration = (
        f"new_local_repository(name = 'b', path = 'bare', build_file_content = '{content}')"
    )
    before = {"bare/a": "", "WORKSPACE": declaration, "log/BUILD": ZLIB["log/BUILD"]}
    swap(root, "//log:v1", "//log:v2", before, {"WORKSPACE": ("v1", "v2")})


def test_a_file_follows_under_both_its_labels(swap_text):
    before = BARE | {"libs/bare/BUILD": group("own", "b.txt")}
    edits = dict.fromkeys(["b.BUILD", "libs/bare/BUILD"], ("b.txt", "c.txt"))
    moved = {"libs/bare/b.txt": "libs/bare/c.txt"}
    swap_text("//libs/bare:b.txt //libs/bare:c.txt", before, edits, moved)


def test_a_file_does_not_leave_a_repository_that_names_it(move):
    before = BARE | {"libs/bare/BUILD": group("own", "b.txt")}
    move("//libs/bare:b.txt //app:b.txt", before, refused="b.BUILD:3")


@pytest.mark.parametrize(
    ("name", "marker"), [("workspace", "WORKSPACE"), ("module", "MODULE.bazel")]
)
def test_the_file_that_marks_a_local_repository_stays(move, name, marker):
    before = TREES[name] | {"BUILD": ""}
    move(f"//:ext/{marker} //:ext/other", before, refused="Bazel looks for it there")
