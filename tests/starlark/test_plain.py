"""The lexer's fast path gives the tree, or the error, that the ordinary path gives."""

import random

import pytest

from buildgraph import parse_tables
from buildgraph.starlark import syntax
from buildgraph.starlark.builtin import Builtin
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.limits import Limits
from buildgraph.starlark.module import execute
from buildgraph.starlark.parser import parse
from buildgraph.starlark.resolver import Dialect, resolve
from buildgraph.starlark.thread import Thread
from tests.support.starlark import run

TEXT = """load(":a.bzl", "a", b = "c")
Y = ["y", "z"]
N = 1
X = ["x"] + []
rule(name = "a", srcs = ["a.c",  # "quoted"
    "b.c"], deps = X + select({":on": [":b"], "//conditions:default": X}) + [], on = True)  # end

rule("first", X, size = 10, last = select({":a": "b",},),)
[rule(name = n) for n in X]
def f():
    rule(name = "inner", deps = X + ["y"])
rule()
"""
PIECES = [
    *'()[]{},:=+#"\n\t\r ;*.\\',
    "if",
    "not ",
    "lambda",
    "==",
    "+=",
    "1",
    "0",
    "x",
    "é",
    '"""',
    "r",
]


def normal(node, top=False):
    """What a coarse tree and a fine one have in common."""
    if type(node) is syntax.File:
        return [normal(statement, top=True) for statement in node.body]
    if top and type(node) is syntax.ExpressionStatement and type(node.expression) is syntax.Call:
        start, end, function, arguments = node.expression
        named = {x.keyword: literal(x.value) for x in arguments if x.keyword}
        others = [x for x in arguments if named.get(x.keyword) is None]
        named = {key: "" if value is None else value for key, value in named.items()}
        node = syntax.PlainCall(start, end, function, others, named)
    if type(node) is syntax.List and literal(node):
        node = syntax.PlainList(node.start, node.end, literal(node))
    if type(node) is dict:
        return list(node.items())
    if isinstance(node, tuple):
        return (type(node).__name__, *map(normal, node))
    return [normal(item) for item in node] if isinstance(node, list) else node


def literal(node):
    if type(node) is syntax.List and all(type(item) is syntax.String for item in node.items):
        return [item.value for item in node.items]
    return node[2] if type(node) in (syntax.String, syntax.PlainList) else None


def outcome(text, **options):
    try:
        return parse(text, "BUILD", **options)
    except StarlarkError as error:
        return error.diagnostic


@pytest.mark.parametrize("seed", range(5))
def test_both_paths_agree_on_mutated_text(seed):
    rng, parsed = random.Random(seed), 0
    for _ in range(300):
        start = rng.randrange(rng.choice([60, len(TEXT)]))
        text = TEXT[:start] + rng.choice(["", *PIECES]) + TEXT[start + rng.randrange(3) :]
        expected = outcome(text, plain=False)
        assert repr(outcome(text)) == repr(expected), text
        assert normal(outcome(text, coarse=True)) == normal(expected), text
        parsed += type(expected) is syntax.File
    assert parsed > 20


def test_plain_calls_reach_the_parser_whole():
    call = parse(TEXT, "BUILD", coarse=True).body[4]
    assert call.named == {"name": "a", "srcs": ["a.c", "b.c"], "deps": "", "on": ""}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ('a = "x", a = "y"', "given twice"),
        ('a = X, a = "y"', "given twice"),
        ('a = "x", X', "order"),
    ],
)
def test_a_plain_call_is_checked_as_any_other(arguments, message):
    with pytest.raises(StarlarkError, match=message):
        run(f"X = 1\ndict({arguments})\n", coarse=True)


def test_a_plain_call_keeps_its_order_and_gives_new_lists():
    seen = []

    def note(thread, **given):
        seen.append(repr(given))
        given["b"].append("more")

    text, names = 'X = 1\nnote(c = X, b = ["x"], a = "")\n', {"note": Builtin(note)}
    program = resolve(parse(text, "BUILD", coarse=True), "BUILD", Dialect())
    for _ in range(2):
        execute(program, Thread(Limits(), {}), path="BUILD", name="", predeclared=names, load=None)
    assert seen == ["{'c': 1, 'b': ['x'], 'a': ''}"] * 2


@pytest.mark.parametrize("package", parse_tables.GRAMMARS)
def test_the_shipped_table_is_that_of_the_grammar(package):
    table = parse_tables.table_path(package).read_text()
    advice = "run: python -m buildgraph.parse_tables"
    assert table.startswith(f'{{"checksum":{parse_tables.checksum(package)},'), advice


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("package", parse_tables.GRAMMARS)
def test_the_installed_lark_loads_the_shipped_table(package, monkeypatch):
    monkeypatch.setattr(parse_tables, "_built", lambda *_: pytest.fail("it was built again"))
    parse_tables.parser_of(package, None)


def test_a_lark_that_cannot_load_the_table_is_reported(monkeypatch):
    monkeypatch.delattr("lark.Lark._load_from_dict")
    with pytest.warns(RuntimeWarning, match="cannot load .*grammar.json.*_load_from_dict"):
        assert parse_tables.parser_of("query", None).rules


def test_a_plain_file_needs_no_parser(monkeypatch):
    text = '# Top.\n\nload(":a.bzl", "a", b = "c")\nY = ["y"]  # Why.\n\na(name = "a", n = 1)\n'
    expected = parse(text, "BUILD", plain=False)
    monkeypatch.delattr("buildgraph.starlark.parser.prepare")
    assert repr(parse(text, "BUILD")) == repr(expected)
