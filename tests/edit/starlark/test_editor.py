import random
import subprocess

import pytest

from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.order import label_order, load_order
from buildgraph.starlark import syntax
from buildgraph.starlark.parser import parse
from buildgraph.text.edits import apply_edits


def edited(text, *changes, path="defs.bzl"):
    """Each change is an editor's method, the text that its node starts with, and its arguments."""
    file = parse(text, path)
    editor = Editor(path, text, file)
    for method, *arguments in changes:
        if method not in ("add_load", "append_statement", "insert_statement"):
            start = text.index(arguments[0])
            nodes = [n for n in syntax.walk(file) if n.start == start and n is not file]
            arguments[0] = next(
                n for n in nodes if method != "add_argument" or type(n) is syntax.Call
            )
        getattr(editor, method)(*arguments)
    result = apply_edits(text, editor.edits())
    parse(result, path)
    return result


def tall(*lines):
    return "x = [\n" + "".join(f"    {line}\n" if line else "\n" for line in lines) + "]\n"


def swap(old, *new):
    return ("replace_string", f'"{old}"', *new)


CASES = {
    "quotes stay": ("x = ['a']", [("replace_string", "'a'", "it's")], r"x = ['it\'s']"),
    "raw and triple quotes stay": ('x = r"""a"""', [("replace_string", 'r"', "b")], 'x = r"""b"""'),
    "one line stays sorted": ('x = ["b","c","d"]', [swap("d", "a")], 'x = ["a","b","c"]'),
    "an unsorted run": ('x = ["c", "b", "d"]', [swap("d", "a")], 'x = ["c", "b", "a"]'),
    "a comment travels": (
        tall('"a",  # first', '"b",  # second', '"c",'),
        [swap("a", "d")],
        tall('"b",  # second', '"c",', '"d",  # first'),
    ),
    "comment lines stay": (
        tall("# one", '"b",', '"c",', "# two", '"a",', "", '"0",'),
        [swap("b", "z")],
        tall("# one", '"c",', '"z",', "# two", '"a",', "", '"0",'),
    ),
    "no trailing comma": (tall('"a",', '"b"  # b'), [swap("a", "c")], tall('"b",  # b', '"c"')),
    "a comment forces a break": (
        'x = [\n    "a",  # a\n    "b"]', [swap("a", "c")], 'x = [\n    "b",\n    "c"  # a\n    ]'
    ),
    "a variable divides runs": ('x = ["b", V, "c"]', [swap("c", "a")], 'x = ["b", V, "a"]'),
    "an expression becomes a string": (
        'x = ["b", V + "z"]', [("replace_string", "V", "a")], 'x = ["a", "b"]'
    ),
    "do not sort, inside": (
        tall("# Do not sort.", '"b",', '"c",'),
        [swap("c", "a")],
        tall("# Do not sort.", '"b",', '"a",')
    ),
    "do not sort, above": (
        '# do not sort\nx = ["b", "c"]', [swap("c", "a")], '# do not sort\nx = ["b", "a"]'
    ),
    "one into several": (
        tall('"b",  # why', '"c",'), [swap("b", "d", "a")], tall('"a",  # why', '"c",', '"d",')
    ),
    "one into several, unsorted": (
        'x = ["z", "b", "c"]', [swap("b", "e", "a")], 'x = ["z", "e", "a", "c"]'
    ),
    "several at once": (
        tall('"a",', '"c",', '"e",', '"g",'),
        [swap("a", "f"), ("remove", '"e"'), ("add_string", "[", "b"), swap("g", "d")],
        tall('"b",', '"c",', '"d",', '"f",'),
    ),
    "a new entry joins the run most like it": (
        tall('"//a:x",', '"//a:z",', "", '"@b//:y",'),
        [("add_string", "[", "//a:y")],
        tall('"//a:x",', '"//a:y",', '"//a:z",', "", '"@b//:y",'),
    ),
    "into an empty list": ("x = []", [("add_string", "[", "a")], 'x = ["a"]'),
    "under a lone comment": (tall("# none"), [("add_string", "[", "a")], tall("# none", '"a",')),
    "hanging indentation": (
        'x = ["a",\n     "c"]', [("add_string", "[", "b")], 'x = ["a",\n     "b",\n     "c"]'
    ),
    "tabs": ('x = [\n\t"b",\n]', [("add_string", "[", "a")], 'x = [\n\t"a",\n\t"b",\n]'),
    "remove the first": ("x = [1, 2, 3]", [("remove", "1")], "x = [2, 3]"),
    "remove the last": ("x = [ 1, 2, 3 ]", [("remove", "3")], "x = [ 1, 2 ]"),
    "remove all": (tall("1,  # one", "2,"), [("remove", "1"), ("remove", "2")], "x = []\n"),
    "remove under a comment": (tall("# caf\udce9", "1,"), [("remove", "1")], tall("# caf\udce9")),
    "remove a whole run": (tall("1,", "", "2,", "", "3,"), [("remove", "2")], tall("1,", "", "3,")),
    "remove from a shared line": (tall("1, 2,  # both"), [("remove", "2")], tall("1,  # both")),
    "leading commas": ("x = [1  # one\n   , 2]", [("remove", "2")], "x = [1  # one\n   ]"),
    "a tuple stays a tuple": ("x = (1, 2)", [("remove", "2")], "x = (1,)"),
    "a dict entry, and an edit in its neighbour": (
        'x = {\n    "a": [1],\n    "b": [2, 3],\n}',
        [("remove", '"a"'), ("remove", "2"), ("remove", "1")],
        'x = {\n    "b": [3],\n}',
    ),
    "what Python would reject": ("f(async = 1, b = 2)", [("remove", "b =")], "f(async = 1)"),
    "arguments go in buildifier's order": (
        "f(\n    name = 1,\n    deps = 2,\n    **kw\n)",
        [("add_argument", "f", "tags", "[\n    3,\n]"), ("add_argument", "f", "srcs", "4")],
        "f(\n    name = 1,\n    srcs = 4,\n    tags = [\n        3,\n    ],\n"
        "    deps = 2,\n    **kw\n)",
    ),
    "tight arguments": ("f(a=1)", [("add_argument", "f", "b", "2")], "f(a=1, b=2)"),
    "a blank line goes too": ("a = 1\n\nb = 2\n\nc = 3\n", [("remove", "b")], "a = 1\n\nc = 3\n"),
    "the last statements": ("a = 1\n\nb = 2\n\nc = 3", [("remove", "b"), ("remove", "c")], "a = 1"),
    "a statement's comments stay": ("# b\nb = 2\nc = 3\n", [("remove", "b =")], "# b\nc = 3\n"),
    "semicolons": ("a = 1; b = 2; c = 3\n", [("remove", "a"), ("remove", "c")], "b = 2\n"),
    "a block is never empty": ("def f():\n    g()\n", [("remove", "g")], "def f():\n    pass\n"),
    "a first load": (
        "# Copyright\n\n# About x.\nx = 1\n",
        [("add_load", ":a.bzl", "a")],
        '# Copyright\n\nload(":a.bzl", "a")\n\n# About x.\nx = 1\n',
    ),
    "a load follows the docstring": (
        '"""Doc."""\n\nx = 1\n',
        [("add_load", ":a.bzl", "a")],
        '"""Doc."""\n\nload(":a.bzl", "a")\n\nx = 1\n',
    ),
    "loads are sorted": (
        'load("//b:b.bzl", "b")\n',
        [("add_load", ":c.bzl", "c", "d"), ("add_load", "@a//:a.bzl", "a")],
        'load("@a//:a.bzl", "a")\nload("//b:b.bzl", "b")\nload(":c.bzl", d = "c")\n',
    ),
    "a load stays apart from the next one's comment": (
        '# Licence\n\n# Why.\nload(":c.bzl", "c")\n',
        [("add_load", ":a.bzl", "a"), ("add_load", ":b.bzl", "b")],
        '# Licence\n\nload(":a.bzl", "a")\nload(":b.bzl", "b")\n\n# Why.\nload(":c.bzl", "c")\n',
    ),
    "a load is extended once": (
        'load(":a.bzl", "a", z = "b", "c")\n',
        [("add_load", ":a.bzl", "b"), ("add_load", ":a.bzl", "c")],
        'load(":a.bzl", "a", z = "b", "c")\n'.replace('"a", ', '"a", "b", '),
    ),
    "a load comes before its use": (
        'b()\n\nload(":a.bzl", "a")\n',
        [("add_load", ":a.bzl", "b")],
        'load(":a.bzl", "b")\n\nb()\n\nload(":a.bzl", "a")\n',
    ),
    "an emptied load goes": ('load(":a.bzl", "a")\n\nx = 1\n', [("remove", '"a"')], "x = 1\n"),
    "a new load takes an emptied one's place": (
        'load(":a.bzl", "a")\n\nx = 1\n',
        [("remove", '"a"'), ("add_load", ":b.bzl", "b")],
        'load(":b.bzl", "b")\n\nx = 1\n',
    ),
    "a first statement": (
        'load(":a.bzl", "a")\n\nx = 1\n',
        [("insert_statement", "y = 2")],
        'load(":a.bzl", "a")\n\ny = 2\n\nx = 1\n',
    ),
    "a new term": ("x = A if b else C", [("add_operand", "A", "D")], "x = (A if b else C) + D"),
    "terms go": ("x = f() + A + B + C", [("remove", "A"), ("remove", "C")], "x = f() + B"),
    "a comment between terms stays": (
        "x = (A +  # why\n  B)", [("remove", "B")], "x = (A +  # why\n  [])"
    ),
    "a last statement": ("x = 1\n", [("append_statement", "y = 2")], "x = 1\n\ny = 2\n"),
}  # fmt: skip


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", CASES)
def test_edit(name, newline):
    before, changes, after = CASES[name]
    assert edited(before.replace("\n", newline), *changes) == after.replace("\n", newline)


def test_a_build_file_keeps_buildifiers_format():
    before = 'f(\n    deps = [":a"],\n)\n\ng(name = "g")\n\nh(name = "h", deps = [":c"])\n'
    changes = [("add_string", '[":a', ":b"), ("add_argument", "g(", "x", "1")]
    assert edited(before, *changes, ("add_string", '[":c', ":d"), path="BUILD") == (
        'f(\n    deps = [\n        ":a",\n        ":b",\n    ],\n)\n\n'
        'g(\n    name = "g",\n    x = 1,\n)\n\nh(name = "h", deps = [":c", ":d"])\n'
    )


def test_the_only_argument_of_a_call_spreads_or_moves_in():
    tall_list = 'f(b = [\n    "a",\n    "b",\n])\n'
    assert edited('f(b = ["a"])\n', ("add_string", "[", "b"), path="BUILD") == tall_list
    assert edited(tall_list, ("add_argument", "f", "a", "1"), path="BUILD") == (
        'f(\n    a = 1,\n    b = [\n        "a",\n        "b",\n    ],\n)\n'
    )


def test_a_sum_stays_lined_up_under_a_renamed_argument():
    before = "f(\n    a = A +\n        B + [\n        1,\n    ],\n    z = 1,\n)\n"
    after = "f(\n    abc = A +\n          B + [\n        1,\n    ],\n    z = 1,\n)\n"
    assert edited(before, ("rename_argument", "a =", "abc"), path="BUILD") == after


def test_a_renamed_argument_keeps_a_sorted_call_sorted():
    before = "f(\n    name = 1,\n    tags = 2,\n    deps = 3,  # why\n)\n"
    after = "f(\n    name = 1,\n    data = 3,  # why\n    tags = 2,\n)\n"
    assert edited(before, ("rename_argument", "deps", "data"), path="BUILD") == after
    assert edited(before, ("rename_argument", "deps", "data")) == before.replace("deps", "data")


@pytest.mark.parametrize("seed", range(40))
def test_any_layout_keeps_its_entries_and_comment_lines(seed):
    rng = random.Random(seed)
    gaps = ["", " ", "\n", "  # end\n  ", "\n\n  ", "\n  # line\n  "]
    values = [f"v{number}" for number in range(rng.randint(1, 6))]
    entries = [f'{rng.choice(gaps)}"{value}"{rng.choice(["", "", *gaps])}' for value in values]
    text = f"x = [{','.join(entries)}{rng.choice(['', ','])}{rng.choice(gaps)}]\n"
    changes, expected = [("add_string", "[", "v2a")], ["v2a"]
    for value in values:
        new = rng.choice([[], [value], [value], ["a" + value], ["z" + value, "b" + value]])
        changes += (
            [] if new == [value] else [swap(value, *new) if new else ("remove", f'"{value}"')]
        )
        expected += new
    result = edited(text, *changes)
    assert sorted(item.value for item in parse(result, "x").body[0].value.items) == sorted(expected)
    assert result.count("# line") == text.count("# line")


def test_every_entry_of_a_long_list():
    text = tall(*(f'"a{number:04}",' for number in range(5000)))
    file = parse(text, "BUILD")
    editor = Editor("BUILD", text, file)
    for item in file.body[0].value.items[::2]:
        editor.replace_string(item, item.value.replace("a", "b"))
    names = [f"a{n:04}" for n in range(1, 5000, 2)] + [f"b{n:04}" for n in range(0, 5000, 2)]
    assert apply_edits(text, editor.edits()) == tall(*(f'"{name}",' for name in names))


@pytest.mark.bazel
def test_orders_are_buildifiers():
    rng = random.Random(1)

    def word():
        return "a" + "".join(rng.choices("aB_-./0", k=rng.randint(0, 3))) + "z"

    packages = [
        rng.choice(["", "//" + word(), f"@r{rng.randint(1, 3)}//{word()}"]) for _ in range(200)
    ]
    labels = sorted({f"{package}:x{word()}" for package in packages} | {word() for _ in range(20)})
    modules = list(
        {f"{label}.bzl".lower(): f"{label}.bzl" for label in labels if ":" in label}.values()
    )
    text = "".join(f'load("{module}", "s{number}")\n' for number, module in enumerate(modules))
    text += f"cc_library(deps = {labels})\n"
    formatted = subprocess.run(
        ["buildifier", "-type=build"], input=text, capture_output=True, text=True, check=True
    )
    *loads, call = parse(formatted.stdout, "BUILD").body
    assert [load.module.value for load in loads] == sorted(modules, key=load_order)
    items = call.expression.arguments[0].value.items
    assert [item.value for item in items] == sorted(labels, key=label_order)
