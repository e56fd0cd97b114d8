import pytest

from buildgraph.languages.c.include_edits import (
    Header,
    add_include,
    remove_includes,
    replace_includes,
)
from buildgraph.languages.c.includes import scan_includes
from buildgraph.text.edits import apply_edits

PATH = "lib/own.cc"


def source(sketch, newline="\n"):
    """Lines are parted by `|`, and one that starts with a header's name is an include."""
    lines = sketch.split("|") if sketch else []
    return "".join(
        f"{'#include ' * line.startswith(('<', chr(34)))}{line}{newline}" for line in lines
    )


def header(spelling):
    return Header(spelling[1:-1], spelling[0] == "<")


def replace(text, new):
    def replacement(include):
        return header(new) if include.names("lib/old.h") or include.header == "old" else None

    return apply_edits(text, replace_includes(PATH, text, replacement))


def test_only_real_includes_are_found():
    text = source(
        '// #include "a"|/*|"b"|*/|s = R"(|"c"|)";|  #  include <d> // e|#include NAME'
        '|#if 0|#import \\|  "f"|#endif|#define G #include "g"'
    )
    found = scan_includes(PATH, text)
    assert [(i.header, i.angled, bool(i.branch)) for i in found] == [
        ("d", True, False),
        ("f", False, True),
    ]
    assert text[found[0].line.start : found[0].line.end] == "  #  include <d> // e\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        ('"a"|"old" // why|"p"|"z"', '"q"', '"a"|"p"|"q" // why|"z"'),
        ('"z"|"old"|"a"', '"zz"', '"z"|"zz"|"a"'),
        ('"a"|"B"|"old"|"Z"', '"aa"', '"a"|"aa"|"B"|"Z"'),
        ('"b"|// note|"old"|"p"||"c"', '"a"', '"b"|// note|"a"|"p"||"c"'),
        ('// Do not sort.|"old"|"p"', '"z"', '// Do not sort.|"z"|"p"'),
        ('<x>|<y>|"b"|"old"', '"a"', '<x>|<y>|"a"|"b"'),
        ('"old.h"', '"n"', '"n"'),
        ('"n"||"old"||int x;', '"n"', '"n"||int x;'),
        ('"old"|"old"', '"n"', '"n"'),
        ('"old"|#undef X|"old"', '"n"', '"n"|#undef X|"n"'),
        ('"old"|int x;|"n"', '"n"', '"n"|int x;'),
        ('#if A|"n"|#endif|"old"', '"n"', '#if A|#endif|"n"'),
        ('#if A|"n"|#else|"old"|#endif', '"n"', '#if A|"n"|#else|"n"|#endif'),
        ('<b.h>||<a>|<z>||"a"|"old"', "<m>", '<b.h>||<a>|<m>|<z>||"a"'),
        ('"own.h"||"a"|"old"', "<m>", '"own.h"||<m>||"a"'),
        ('"own.h"||"old"||int x;', "<m>", '"own.h"||<m>||int x;'),
        ('"own.h"||<a>|<old>', '"n"', '"own.h"||<a>||"n"'),
        ('<a>|#if A|"old"|#endif', "<m>", "<a>|#if A|<m>|#endif"),
    ],
)
def test_replace(before, new, after, newline):
    assert replace(source(before, newline), new) == source(after, newline)


def test_a_missing_last_newline_stays_missing():
    assert replace('#include "b"\r\n#include "old"', '"a"') == ('#include "a"\r\n#include "b"')


@pytest.mark.parametrize(("before", "after"), [('"a"|"b"', '"y"|"z"'), ('"b"|"a"', '"y"|"z"')])
def test_several_at_once(before, after):
    text = source(before)
    edits = replace_includes(PATH, text, lambda i: Header({"a": "z", "b": "y"}[i.header]))
    assert apply_edits(text, edits) == source(after)


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        ('"own.h"||"a/a"||"b/a"|"b/z"', '"b/m"', '"own.h"||"a/a"||"b/a"|"b/m"|"b/z"'),
        ('"z"|"a"', '"m"', '"z"|"a"|"m"'),
        ('"own.h"||int x;', "<m>", '"own.h"||<m>||int x;'),
        ('"a"|#if A|"m"|#endif', '"m"', '"a"|"m"|#if A|#endif'),
        ('#ifndef G|#define G|"z"|#endif', '"m"', '#ifndef G|#define G|"m"|"z"|#endif'),
        ("#ifndef G|#define G||int x;|#endif", "<m>", "#ifndef G|#define G||<m>||int x;|#endif"),
        ("#ifndef G|#define G|#endif|int x;", "<m>", "<m>||#ifndef G|#define G|#endif|int x;"),
        ("#ifndef G|#define G|#else|#endif", "<m>", "<m>||#ifndef G|#define G|#else|#endif"),
        ("// (c)||#pragma once|int x;", "<m>", "// (c)||#pragma once||<m>||int x;"),
        ('// (c)||// Doc.|int x;|"z"', '"m"', '// (c)||"m"||// Doc.|int x;|"z"'),
        ("", "<m>", "<m>"),
    ],
)
def test_add(before, new, after):
    text = source(before)
    assert apply_edits(text, add_include(PATH, text, header(new))) == source(after)
    assert add_include(PATH, source(after), header(new)) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('"a"|// note|"old" // goes|"z"', '"a"|// note|"z"'),
        ('"a"||"old"||"old"||int x;', '"a"||int x;'),
        ('"old"||int x;', "int x;"),
        ('"a"||"old"', '"a"'),
    ],
)
def test_remove(before, after):
    text = source(before)
    edits = remove_includes(PATH, text, lambda include: include.header == "old")
    assert apply_edits(text, edits) == source(after)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_an_include_knows_its_branch_and_what_comes_before_it(newline):
    lines = ["#ifndef A_H", "#define A_H", "#include <a>", "#if X", '#include "b"', "#else"]
    lines += ['#include "c"', "#endif", "#define Y", "#include <d>", "int x;", "int y;"]
    found = scan_includes("a.h", newline.join([*lines, '#include "e"', "#endif"]))
    assert [(x.header, len(x.branch), x.section, x.after_code) for x in found] == [
        ("a", 0, 0, False),
        ("b", 1, 0, False),
        ("c", 1, 0, False),
        ("d", 0, 1, False),
        ("e", 0, 2, True),
    ]
    assert found[1].branch != found[2].branch
