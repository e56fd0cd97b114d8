import pytest

from tests.support.migration import check_step, mentions

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'


def test_includes_follow_in_every_input_however_they_are_spelt(swap_text):
    before = {
        "t/BUILD": PUBLIC
        + 'cc_library(name = "t", srcs = ["t.cc"], hdrs = ["old.h"])\n'
        + 'genrule(name = "g", srcs = ["p.y"], outs = ["p.cc"], cmd = "")\n',
        "t/old.h": "",
        "t/t.cc": '#include "old.h"\n// #include "t/other.h"\n',
        "t/p.y": "%{\n#include \"t/old.h\"\n%}\n%%\nsum: '+';\n",
        "u/BUILD": 'cc_library(name = "u", srcs = ["u.cc", "v.cc", "old.h"], deps = ["//t"])\n',
        "u/old.h": "",
        "u/u.cc": '#include "../t/old.h"\n',
        "u/w.cc": '#if __has_include("t/old.h")\n#include /* Why. */ "t/old.h"\n#endif\n',
        "u/v.cc": '#include "old.h"\n#include <old.h>\n',
    }
    edits = dict.fromkeys(["t/BUILD", "t/t.cc", "t/p.y", "u/u.cc", "u/w.cc"], ("old.h", "new.h"))
    swap_text("//t:old.h //t:new.h", before, edits, {"t/old.h": "t/new.h"})


def test_a_header_that_includes_itself_goes_on_doing_so(swap_text):
    before = {
        "t/BUILD": 'cc_library(name = "t", textual_hdrs = ["old.h"])\n',
        "t/old.h": '#if MORE\n#include "t/old.h"\n#endif\n',
    }
    edits = dict.fromkeys(before, ("old.h", "new.h"))
    swap_text("//t:old.h //t:new.h", before, edits, {"t/old.h": "t/new.h"})


@pytest.mark.parametrize(
    ("attributes", "include"),
    [
        ('includes = ["inc"]', "<old.h>"),
        ('strip_include_prefix = "inc", include_prefix = "lib"', '"lib/old.h"'),
    ],
)
def test_an_include_keeps_its_search_path(swap_text, attributes, include):
    before = {
        "t/BUILD": PUBLIC + f'cc_library(name = "t", hdrs = ["inc/old.h"], {attributes})\n',
        "t/inc/old.h": "",
        "u/BUILD": 'cc_library(name = "u", srcs = ["u.cc"], deps = ["//t"])\n',
        "u/u.cc": f"#include {include}\n",
    }
    edits = dict.fromkeys(["t/BUILD", "u/u.cc"], ("old.h", "new.h"))
    swap_text("//t:inc/old.h //t:inc/new.h", before, edits, {"t/inc/old.h": "t/inc/new.h"})


def test_imports_and_generated_headers_follow_a_proto(swap_text):
    before = {
        "t/BUILD": 'proto_library(name = "p", srcs = ["a.proto", "m.proto"])\n',
        "t/a.proto": 'import public "t/m.proto";\nimport "google/protobuf/any.proto";\n',
        "t/m.proto": "",
        "t/x.cc": '#include "t/m.grpc.pb.h"\n#include "t/m.pb.h"\n',
    }
    edits = {"t/BUILD": ("m.p", "n.p"), "t/a.proto": ("t/m.", "t/n."), "t/x.cc": ("t/m.", "t/n.")}
    swap_text("//t:m.proto //t:n.proto", before, edits, {"t/m.proto": "t/n.proto"})


def test_loads_follow_a_bzl_file(swap_text):
    before = {
        "t/BUILD": 'load(":a.bzl", "A")\n',
        "t/a.bzl": 'load(":b.bzl", "B")\nA = B\n',
        "t/b.bzl": "B = 1\n",
        "u/BUILD": 'load("//t:a.bzl", "A")\n',
    }
    edits = {
        "t/BUILD": (":a.bzl", "//u:c.bzl"),
        "t/a.bzl": (":b.bzl", "//t:b.bzl"),
        "u/BUILD": ("//t:a.bzl", ":c.bzl"),
    }
    swap_text("//t:a.bzl //u:c.bzl", before, edits, {"t/a.bzl": "u/c.bzl"})


def test_a_load_without_a_colon_follows(swap_text):
    before = {"t/BUILD": 'load("a.bzl", "A")\n', "t/a.bzl": "A = 1\n"}
    swap_text("//t:a.bzl //t:b.bzl", before, {"t/BUILD": ("a.b", "b.b")}, {"t/a.bzl": "t/b.bzl"})


def test_a_file_in_another_package_is_exported_from_there(swap_text):
    before = {"t/BUILD": 'cc_library(name = "t", hdrs = ["x.h"])\n', "t/x.h": "", "u/BUILD": ""}
    export = 'exports_files(\n    ["x.h"],\n    visibility = ["//t:__pkg__"],\n)\n'
    edits = {"t/BUILD": ("x.h", "//u:x.h"), "u/BUILD": ("", export)}
    swap_text("//t:x.h //u:x.h", before, edits, {"t/x.h": "u/x.h"})


def test_an_export_moves_with_its_file(move):
    before = {"t/BUILD": 'exports_files(["a.txt"])\n', "t/a.txt": "a"}
    after = {
        "t/BUILD": "",
        "t/a.txt": None,
        "u/BUILD": 'exports_files(["b.txt"])\n',
        "u/b.txt": "a",
    }
    move("//t:a.txt //u:b.txt", before, after)


GLOBS = {
    "t/BUILD": 'cc_library(name = "t", srcs = glob(["*.cc"], exclude = ["main.cc"]))\n'
    'cc_binary(name = "b", srcs = ["extra.c", "main.cc"])\n',
    **dict.fromkeys(["t/a.cc", "t/z.cc", "t/main.cc", "t/extra.c"], ""),
}


def test_a_file_may_be_renamed_within_a_glob(swap_text):
    swap_text("//t:a.cc //t:b.cc", GLOBS, {}, {"t/a.cc": "t/b.cc"})


def test_a_name_in_a_glob_follows(swap_text):
    edits = {"t/BUILD": ('"main.cc"', '"run.cc"')}
    swap_text("//t:main.cc //t:run.cc", GLOBS, edits, {"t/main.cc": "t/run.cc"})


@pytest.mark.parametrize(
    ("old", "new", "message", "edit"),
    [
        ("a.cc", "a.cpp", "fall out of", ('cc"]))', 'cc"]) + ["a.cpp"])')),
        ("extra.c", "extra.cc", "fall into", ('a.c"', 'a.cc"', 'e = ["', 'e = ["extra.cc", "')),
    ],
)
def test_a_glob_that_would_change_stops_it_or_is_adjusted(move, swap_text, old, new, message, edit):
    names = f"//t:{old} //t:{new}"
    move(names, GLOBS, refused=f"t/BUILD:1:31: t/{new} would {message} this glob")
    moved = {f"t/{old}": f"t/{new}"}
    swap_text(names, GLOBS, {"t/BUILD": edit}, moved, keys="adjust_globs = true")


@pytest.mark.parametrize(("new", "count"), [("old.h", 1), ("new.hh", 0)])
def test_a_pattern_that_loses_its_last_file_is_listed(swap_text, new, count):
    before = {"t/BUILD": 'filegroup(name = "f", srcs = glob(["*.h", "*.hh"]))', "t/old.hh": ""}
    outcome = swap_text(f"//t:old.hh //t:{new}", before, {}, {"t/old.hh": f"t/{new}"})
    assert sum("'*.hh' now matches nothing" in line for line in mentions(outcome)) == count


def test_a_header_that_joins_another_library_brings_the_dependencies_of_both(swap_text):
    library = 'cc_library(name = "{}", srcs = {}, hdrs = glob(["*.h"]), deps = [{}])\n'.format
    before = {
        "low/BUILD": PUBLIC + library("low", "[]", ""),
        "a/BUILD": PUBLIC + library("a", '["a.cc"]', '"//low"'),
        "b/BUILD": PUBLIC + library("b", "[]", ""),
        "a/a.cc": '#include "a/x.h"\n',
        "a/x.h": '#include "low/low.h"\n',
        **dict.fromkeys(["low/low.h", "a/a.h", "b/b.h"], ""),
    }
    edits = {
        "a/BUILD": ('"//low"', '"//b", "//low"'),
        "b/BUILD": ("deps = []", 'deps = ["//low"]'),
        "a/a.cc": ("a/x", "b/x"),
    }
    swap_text("//a:x.h //b:x.h", before, edits, {"a/x.h": "b/x.h"})


def test_a_folder_without_packages_moves_file_by_file(root):
    build = 'filegroup(name = "a", srcs = ["{0}/x.txt"], data = ["{0}/deep/y.txt"])\n'
    texts = {"x.txt": "x", "deep/y.txt": "y"}
    before = {"a/BUILD": build.format("old")} | {f"a/old/{x}": y for x, y in texts.items()}
    after = dict.fromkeys(before) | {f"a/new/{x}": y for x, y in texts.items()}
    after["a/BUILD"] = build.format("new")
    check_step(root, 'op = "move"\nfrom = "//a/old/..."\nto = "//a/new/..."', before, after)


@pytest.mark.parametrize(
    ("line", "named"), [('.ascii "a/x.inc"', ["a/a.S"]), ("nop // See a/x.inc.", [])]
)
def test_the_verdict_names_a_source_whose_code_has_the_old_path(root, line, named):
    build = 'cc_library(name = "a", srcs = ["a.S"], textual_hdrs = ["{}.inc"])\n'
    before = {"a/BUILD": build.format("x"), "a/a.S": line, "a/x.inc": ""}
    after = {"a/BUILD": build.format("y"), "a/x.inc": None, "a/y.inc": ""}
    outcome = check_step(root, 'op = "move"\nfrom = "//a:x.inc"\nto = "//a:y.inc"', before, after)
    assert [each.subject for each in outcome.unchecked] == named


def test_a_file_stays_in_a_folder_that_is_a_source(root):
    before = {"a/BUILD": 'filegroup(name = "a", srcs = ["d"])', "a/d/x.txt": "", "a/d/y.txt": ""}
    step = 'op = "move"\nfrom = "//a:d/x.txt"\nto = "//a:x.txt"'
    check_step(root, step, before, refused="out of //a:d, which is used as a whole")


def test_the_files_behind_a_link_do_not_move_with_a_folder(cli, root):
    cli("query //...", {"a/BUILD": "", "a/d/x.txt": "", "far/y.txt": ""})
    (root / "a/d/link").symlink_to("../../far")
    assert "a link to a folder" in cli("move a/d a/e").err
