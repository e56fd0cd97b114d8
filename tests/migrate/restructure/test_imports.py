"""A move keeps each import on the file that it meant."""

import pytest

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'


def user(source, deps='"//t"', more=""):
    return {
        "u/BUILD": f'cc_library(name = "u", srcs = ["u.cc"], deps = [{deps}]{more})\n',
        "u/u.cc": source,
    }


def library(attributes):
    return {"t/BUILD": PUBLIC + f'cc_library(name = "t", {attributes})\n'}


@pytest.mark.parametrize(
    "source",
    [
        '#define HEADER "t/old.h"\n#include HEADER\n',
        '#if 0\n#include "t/old.h"\n#endif\n',
        '#include_next "t/old.h"\r\n',
        '\ufeff#import "t/old.h"',
        "#include <t/old.h>\n",
    ],
)
def test_every_kind_of_include_follows(swap_text, source):
    before = {**library('hdrs = ["old.h"]'), "t/old.h": "", **user(source)}
    edits = dict.fromkeys(["t/BUILD", "u/u.cc"], ("old.h", "new.h"))
    swap_text("//t:old.h //t:new.h", before, edits, {"t/old.h": "t/new.h"})


def test_an_angle_include_gets_quotes_when_its_file_leaves_the_search_path(swap_text):
    before = {
        **library('hdrs = ["i/x.h", "i/y.h"], includes = ["i"]'),
        "t/i/x.h": "",
        "t/i/y.h": "",
    }
    edits = {"t/BUILD": ('"i/y.h"', '"y.h"'), "u/u.cc": ("<y.h>", '"t/y.h"')}
    swap_text("//t:i/y.h //t:y.h", before | user("#include <y.h>\n"), edits, {"t/i/y.h": "t/y.h"})


@pytest.mark.parametrize("deps", ['"//t"', '"//t", ":x"'])
def test_an_include_that_a_moved_header_would_capture_is_spelt_out(swap_text, deps):
    before = {**library('hdrs = ["c.h"], includes = ["."]'), **user('#include "c.h"\n', deps)}
    before |= {"t/c.h": "", "u/x.h": ""}
    before["u/BUILD"] += 'cc_library(name = "x", hdrs = ["x.h"])\n'
    edits = {"u/BUILD": ("x.h", "c.h"), "u/u.cc": ("c.h", "t/c.h")}
    swap_text("//u:x.h //u:c.h", before, edits, {"u/x.h": "u/c.h"})


def test_a_header_does_not_move_over_one_of_the_system(move):
    before = {**library('hdrs = ["x.h"], includes = ["."]'), "t/x.h": ""}
    move("//t:x.h //t:zlib.h", before | user("#include <zlib.h>\n"), refused="would get t/zlib.h")


def test_a_namesake_in_a_library_that_is_not_used_stays(swap_text):
    before = {**library('hdrs = ["c.h"], includes = ["."]'), "t/c.h": ""}
    before |= user('#include "c.h"\n', '"@far//:lib"')
    swap_text("//t:c.h //t:d.h", before, {"t/BUILD": ("c.h", "d.h")}, {"t/c.h": "t/d.h"})


def test_the_outputs_of_an_opaque_macro_follow_it(cli, root):
    files = {
        "t/BUILD": 'load("@far//:defs.bzl", "tables")\n\n'
        'tables(name = "t", made = {"t.inc": []}, visibility = ["//visibility:public"])\n',
        **user('#include "t/t.inc"\n'),
    }
    assert cli("move //t:t //n:t", files).exit == 0
    assert (root / "u/u.cc").read_text() == '#include "n/t.inc"\n'


def test_a_prefixed_proto_and_its_header_follow(swap_text):
    before = {
        "t/BUILD": PUBLIC
        + 'proto_library(name = "p", srcs = ["m.proto"], strip_import_prefix = "/t",'
        ' import_prefix = "api")\n'
        'proto_library(name = "q", srcs = ["q.proto"], deps = [":p"])\n'
        'cc_proto_library(name = "t", deps = [":q"])\n',
        "t/m.proto": "",
        "t/q.proto": 'import "api/m.proto";\n',
        **user('#include "api/m.pb.h"\n'),
    }
    edits = {"t/BUILD": ("m.p", "n.p"), "t/q.proto": ("/m.", "/n."), "u/u.cc": ("/m.", "/n.")}
    swap_text("//t:m.proto //t:n.proto", before, edits, {"t/m.proto": "t/n.proto"})


def test_a_header_of_a_local_repository_follows(swap_text):
    before = {
        "WORKSPACE": 'local_repository(name = "e", path = "vendor/e")\n',
        "vendor/e/WORKSPACE": "",
        "vendor/e/t/BUILD": library('srcs = ["t.cc"], hdrs = ["old.h"]')["t/BUILD"],
        "vendor/e/t/old.h": "",
        "vendor/e/t/t.cc": '#include "t/old.h"\n',
        **user('#include "t/old.h"\n#if A\n#include "external/e/t/old.h"\n#endif\n', '"@e//t"'),
    }
    edits = dict.fromkeys(["vendor/e/t/BUILD", "vendor/e/t/t.cc", "u/u.cc"], ("old.h", "new.h"))
    moved = {"vendor/e/t/old.h": "vendor/e/t/new.h"}
    swap_text("@e//t:old.h @e//t:new.h", before, edits, moved)


def test_a_forced_include_follows(swap_text):
    before = {**library('hdrs = ["old.h"]'), "t/old.h": ""}
    before |= user("", more=', copts = ["-include", "t/old.h"]')
    edits = dict.fromkeys(["t/BUILD", "u/BUILD"], ("old.h", "new.h"))
    swap_text("//t:old.h //t:new.h", before, edits, {"t/old.h": "t/new.h"})
