"""Which files the steps on C and C++ cover, and which includes they take for a header's."""

import pytest

from tests.support.migration import check_step, mentions

RENAME = 'op = "rename_symbol"\nfrom = "old"\nto = "fresh"\n'
OLD, FRESH = "int x = old();\n", "int x = fresh();\n"


def test_every_kind_of_source_is_covered_and_no_other_file(root):
    build = """
        filegroup(name = "files", srcs = ["grouped.c"])
        genrule(name = "made", outs = ["made.cc"], cmd = "")
        cc_library(
            name = "t",
            srcs = [":files", ":made", "//u:far.cc", "@absent//:a.cc"] + select({
                "//conditions:default": ["branch.cc"],
            }),
            hdrs = ["Dense", "notes.txt"],
            textual_hdrs = ["table.inc"],
            data = ["data.cc"],
        )
    """
    covered = ["t/grouped.c", "t/branch.cc", "t/Dense", "t/table.inc", "u/far.cc"]
    files = dict.fromkeys([*covered, "t/notes.txt", "t/data.cc", "stray.h"], OLD)
    files |= {"t/BUILD": build, "u/BUILD": 'exports_files(["far.cc"])'}
    outcome = check_step(root, RENAME, files, dict.fromkeys(covered, FRESH))
    assert sorted(mentions(outcome)) == [
        "stray.h:1:9: in a file that is no target's source",
        "t/data.cc:1:9: in a file that is no target's source",
    ]


@pytest.mark.parametrize(
    ("keys", "changed"),
    [
        ('where = "//t:a"', ["t/a.cc", "t/both.h"]),
        ('where = "//t:b.cc"', ["t/b.cc"]),
        ('files = "*.cc"', ["t/a.cc", "t/b.cc"]),
        ('files = ["t/a.*", "*.h"]\nwhere = "//t:b"', ["t/both.h"]),
    ],
)
def test_where_and_files(root, keys, changed):
    build = '[cc_library(name = n, srcs = [n + ".cc", "both.h"]) for n in ["a", "b"]]'
    files = dict.fromkeys(["t/a.cc", "t/b.cc", "t/both.h"], OLD) | {"t/BUILD": build}
    outcome = check_step(root, RENAME + keys, files, dict.fromkeys(changed, FRESH))
    notes = "".join(outcome.steps[0].proposal.notes)
    assert ("t/both.h is also a source of" in notes) == ("t/both.h" in changed)


def test_a_source_of_a_broken_package_is_not_passed_over(root):
    check_step(root, RENAME, {"t/BUILD": "cc_library(", "t/a.cc": OLD}, refused="does not load")


def test_bytes_that_are_not_utf8_stay(root):
    text = "\ufeff// caf\udce9\r\nint x = {}();\r\n\tint y;\n// end"
    files = {"BUILD": 'cc_library(name = "t", srcs = ["a b.c"])', "a b.c": text.format("old")}
    check_step(root, RENAME, files, {"a b.c": text.format("fresh")})


LIBRARIES = {
    "lib/BUILD": """
        package(default_visibility = ["//visibility:public"])
        cc_library(name = "dirs", hdrs = glob(["inc/*.h"]), includes = ["inc"])
        cc_library(name = "mid", deps = [":dirs"])
        cc_library(
            name = "virtual",
            hdrs = ["src/v.h"],
            strip_include_prefix = "src",
            include_prefix = "pre",
        )
    """,
    "app/BUILD": """
        cc_library(
            name = "app",
            srcs = ["a.cc"],
            copts = ["-I lib/private"],
            deps = ["//:n", "//lib:mid", "//lib:virtual"],
        )
    """,
    "BUILD": 'cc_library(name = "n", hdrs = ["n.h"], visibility = ["//visibility:public"])',
    **dict.fromkeys(["lib/inc/d.h", "lib/inc/e.h", "lib/src/v.h", "lib/private/p.h", "n.h"], ""),
}


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("lib/inc/d.h", "n.h", "<d.h>", '"n.h"'),
        ("lib/inc/d.h", "n.h", '"../lib/inc/d.h"', '"n.h"'),
        ("lib/src/v.h", "n.h", '"pre/v.h"', '"n.h"'),
        ("lib/private/p.h", "n.h", '"p.h"', '"n.h"'),
        ("lib/src/v.h", "n.h", '"v.h"', '"v.h"'),
        ("d.h", "e.h", "<d.h>", "<e.h>"),
        ("<d.h>", "e.h", "<d.h>", '"e.h"'),
        ("<d.h>", "e.h", '"d.h"', '"d.h"'),
        ("d.h", "<d.h>", '"d.h"', "<d.h>"),
        ("x/", "x/v2/", '"x/sub/y.h"', '"x/v2/sub/y.h"'),
        ("x/", "all.h", '"x/y.h"\n#include "x/z.h"', '"all.h"'),
        ("x/", "y/", '"xx/y.h"', '"xx/y.h"'),
    ],
)
def test_spellings_of_a_header(root, old, new, before, after):
    step = f'op = "replace_include"\nfrom = "{old}"\nto = "{new}"'
    files = {**LIBRARIES, "app/a.cc": f"#include {before}\n"}
    check_step(root, step, files, {"app/a.cc": f"#include {after}\n"})


def test_has_include_follows(root):
    text = "#if __has_include(<{0}>)\n#include <{0}>\n#endif\n"
    step = 'op = "replace_include"\nfrom = "a.h"\nto = "b.h"'
    files = {**LIBRARIES, "app/a.cc": text.format("a.h")}
    check_step(root, step, files, {"app/a.cc": text.format("b.h")})


def test_a_header_is_not_added_under_a_second_spelling(root):
    step = 'op = "add_include"\nheader = "lib/inc/d.h"\nwhere = "//app"'
    check_step(root, step, {**LIBRARIES, "app/a.cc": "#include <d.h>\n"})


def test_a_near_miss_is_named(root):
    step = 'op = "replace_include"\nfrom = "old/d.h"\nto = "e.h"'
    outcome = check_step(root, step, {**LIBRARIES, "app/a.cc": '#include "very/old/d.h"\n'})
    assert outcome.steps[0].proposal.notes == ["no include matches; the sources have very/old/d.h"]


def test_a_header_that_forwards_to_the_old_one_does_not_include_itself(root):
    files = {"t/BUILD": 'cc_library(name = "t", hdrs = ["new.h"])', "t/new.h": '#include "old.h"\n'}
    outcome = check_step(root, 'op = "replace_include"\nfrom = "old.h"\nto = "t/new.h"', files)
    assert mentions(outcome) == ["t/new.h:1:10: in the new header itself"]
