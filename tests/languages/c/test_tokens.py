from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buildgraph.languages.c.includes import scan_includes
from buildgraph.languages.c.tokens import CONTINUATION, Kind, tokenize

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)
WHOLE_TOKENS = ["x", "R", "u8", "é\udce9", "1'000", "0x1p-3f", ".5", "::", "->", "##", "(", "<"]
WHOLE_TOKENS += ['"a\\"//"', "'\"'", "L'\\''", 'u8R"x(a)"\n)x"', "/* ' \n */", "..."]
FRAGMENTS = [*"\\\n\r \t\"'/*#<>().R1e+x\0\ufeff\udcff", "\\\n", "#include", 'R"(', "#if", "#endif"]
AROUND_INCLUDES = [*"#\n\r\"' x", "\\\n", "/*", "*/", "//", 'R"x(', ')x"', "1'0", "include <a/*b>"]
AROUND_INCLUDES += ['\n#include "a"', "\n# /**/ inc\\\nlude <b>\n", "\n#if __has_include(<c/*>)"]


def words(text):
    return [token.text for token in tokenize(text) if token.kind is not Kind.END]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a::b->c<d<e>>", ["a", "::", "b", "->", "c", "<", "d", "<", "e", ">", ">"]),
        ("1'000'000 'x' 1e+5+x", ["1'000'000", "'x'", "1e+5", "+", "x"]),
        ('R"a()" )a" FOOR"(" x', ['R"a()" )a"', "FOOR", '"("', "x"]),
        ("na\\\r\nme // one \\\n two\nx", ["name", "// one  two", "x"]),
        ("#include <a//b.h> // c", ["#", "include", "<a//b.h>", "// c"]),
        ('#include "a\\"\nx', ["#", "include", '"a\\"', "x"]),
        ("#if __has_include(<a's>)", ["#", "if", "__has_include", "(", "<a's>", ")"]),
        ("#error don't\nx", ["#", "error", "don", "'t", "x"]),
        ("x /* open", ["x", "/* open"]),
    ],
)
def test_tokens(text, expected):
    assert words(text) == expected


def test_a_directive_runs_over_continued_lines_and_comments():
    text = "a # b\n /* */ # define X \\\n c /*\n*/ d\ne\n#\n"
    inside = {t.text: t.directive for t in tokenize(text) if t.kind is Kind.NAME}
    assert inside == {"a": 0, "b": 0, "define": 1, "X": 1, "c": 1, "d": 1, "e": 0}


@pytest.mark.parametrize("piece", ["/*", 'R"(', '"\\', "\\ ", "1'", " ", "#if __has_include(<"])
def test_long_open_constructs_are_read_in_one_pass(piece):
    text = piece * 30_000 + "x"
    assert max(token.end for token in tokenize(text)) == len(text)
    assert scan_includes("f", text + "#include <a>") == []


@SEEDED
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
def test_any_text_is_cut_into_tokens_and_blanks(text):
    position = 0
    for token in tokenize(text):
        assert position <= token.start <= token.end
        assert not CONTINUATION.sub("", text[position : token.start]).strip(" \t\r\n")
        assert CONTINUATION.sub("", text[token.start : token.end]) == token.text
        position = token.end
    assert not CONTINUATION.sub("", text[position:]).strip(" \t\r\n")
    for include in scan_includes("f", text):
        assert include.line.contains(include.span)


@settings(SEEDED, max_examples=500)
@given(st.lists(st.sampled_from(AROUND_INCLUDES), max_size=12).map("".join))
def test_the_includes_are_those_that_the_tokens_spell(text):
    tokens = (x for x in tokenize(text) if x.kind is not Kind.COMMENT)
    lines = [list(line) for number, line in groupby(tokens, lambda x: x.directive) if number]
    headers = [x[2] for x in lines if x[1].text == "include" and x[2].kind is Kind.HEADER]
    assert [x.span[1:] for x in scan_includes("f", text)] == [(x.start, x.end) for x in headers]


@SEEDED
@given(st.lists(st.sampled_from(WHOLE_TOKENS), max_size=12), st.data())
def test_tokens_come_back_wherever_a_line_is_continued(tokens, data):
    text = data.draw(st.sampled_from([" ", "\n", "\r\n\t"])).join(tokens)
    cut = data.draw(st.integers(0, len(text)))
    assert words(text) == tokens
    assert words(text[:cut] + "\\\n" + text[cut:]) == tokens
