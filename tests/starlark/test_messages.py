"""Files as people save them, and what is said about their mistakes."""

import pytest

from buildgraph.diagnostics import decode, file_text
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.parser import comments
from buildgraph.starlark.values import to_unicode
from tests.support.starlark import run

CLEAN = b'''def f(**kwargs):
    # A comment.
    return kwargs

x = f(
    name = "a",  # Another.
    srcs = [
        "a.cc",
    ],
    cmd = """one
two \\
three""",
) | \\
    {}
'''
FORMS = {
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "mixed line ends": CLEAN.replace(b",\n", b",\r\n"),
    "tabs in brackets": CLEAN.replace(b'        "a', b'\t\t"a').replace(b"name = ", b"name\t=\t"),
    "no last newline": CLEAN.rstrip(),
    "last comment": CLEAN + b"  # The end",
    "trailing blanks": CLEAN.replace(b":\n", b": \t\n \t\n"),
    "byte-order mark": b"\xef\xbb\xbf" + CLEAN,
    "latin-1 comments": CLEAN.replace(b"Another", b"Caf\xe9 \x85").replace(b"comment", b"\xff"),
    "emoji": CLEAN.replace(b"Another", "\U0001f680 \u2028 \u201c".encode()),
}


@pytest.mark.parametrize("coarse", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(form, coarse):
    found = run(file_text(FORMS[form]), coarse=coarse)["x"]
    assert found == {"name": "a", "srcs": ["a.cc"], "cmd": "one\ntwo three"}


@pytest.mark.parametrize("text", ["café \U0001f680", decode(b"caf\xe9")])
def test_the_bytes_of_a_string_survive(text):
    assert to_unicode(run(f'x = ["{text}"][0] + ""', coarse=True)["x"]) == text


def rendered(text):
    with pytest.raises(StarlarkError) as raised:
        run(text, coarse=True)
    return raised.value.diagnostic.render(lambda path: text, excerpt=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('x = [\n<<<<<<< HEAD\n"a",\n=======\n"b",\n>>>>>>> b\n]', "2:1: this is an unresolved"),
        ("x = 1\r\n=======\r\n", "2:1: this is an unresolved merge"),
        ("x = [\u201ca\u201d]", "1:6: curly quotes"),
        ('x = ["a\u201d]', "1:6: curly quotes"),
        ('x = [\n    "a"\n    "b",\n]', '2:8: syntax error: a comma is missing before "b"'),
        ('x = [\n"a"\n"b",\n]', '2:4: syntax error: a comma is missing before "b"'),
        ('dict(\n    a = ["x"]\n    b = 1,\n)', "2:14: syntax error: a comma is missing before b"),
        ('x = {\n    "a": 1\n    "b": 2,\n}', "2:11: syntax error: a comma is missing"),
        ("dict(\n    a = 1,\n\ndict(b = 2)\n", "1:5: this '(' is never closed"),
        ("dict(\n    a = 1\n\ndict(b = 2)\n", "1:5: this '(' is not closed before 'dict'"),
        ("# a\rx = 1\r", "1:1: the lines of this file end in a lone CR"),
        ("x = 1)\n", "1:6: syntax error at ')'"),
        ('x = """a\n\n', "1:5: this string is never closed"),
        ("x =\u00a01", "1:4: this is a no-break space"),
        ("x = 1\u200b", "1:6: unexpected character '\\u200b' (zero width space)"),
        ("def f():\n\treturn 1\n", "2:1: a tab may not indent"),
        ("def f():\nreturn 1\n", "2:1: expected an indented block"),
        ("def f():\n    x = 1\n  y = 2\n", "3:1: this indentation matches no outer block"),
        ("x = 1\n  y = 2\n", "2:3: unexpected indentation"),
        (file_text("\ufeffx = y".encode()), "1:5: 'y' is not defined"),
        (decode("x = 1".encode("utf-16")), "1:1: this file is in UTF-16"),
        ('load(":a.bzl", "_a")', "1:16: '_a' is private"),
        ('load(":a.bzl")', "1:1: load() needs a file, then at least one symbol"),
    ],
)  # fmt: skip
def test_a_message_names_the_cause(text, message):
    assert rendered(text).startswith(f"test.bzl:{message}")


def test_an_error_shows_the_calls_that_led_to_it():
    text = "def inner():\n    return 1 + []\ndef outer():\n    inner()\nouter()\n"
    assert rendered(text).splitlines() == [
        "test.bzl:2:12: unsupported operation: int + list",
        "  test.bzl:4:5: in this call of inner()",
        "  test.bzl:5:1: in this call of outer()",
    ]


def test_a_hash_in_a_string_is_no_comment():
    text = 'x = "#a"  # b\r\n"""\n# c"""\n#d'
    assert [text[start:end] for start, end in comments(text)] == ["# b", "#d"]
