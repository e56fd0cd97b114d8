import pytest

from buildgraph.starlark import syntax
from buildgraph.starlark.origins import origin_of
from buildgraph.starlark.parser import parse
from tests.support.starlark import run


def written(text, span):
    return text[span.start : span.end]


@pytest.mark.parametrize(
    "text",
    [
        'x = "//a"',
        'A = ["//b", "//a"]\nx = (A + [])[1]',
        'def f(a = "//a"):\n    return a\nx = f()',
        'def f(**kwargs):\n    return kwargs.pop("k")\nx = f(**dict(k = "//a"))',
        'x = {"//a": 1}.keys()[0]',
        'x = sorted([y for y in ("//b", "//a")])[0]',
        'x = "" or ("//a" if True else "//b")',
        'x = str("//a")',
    ],
)
def test_a_literal_keeps_its_place_on_its_way(text):
    origin = origin_of(run(text, trace=True)["x"])
    assert (written(text, origin.span), origin.literal) == ('"//a"', True)


@pytest.mark.parametrize(
    ("text", "expression", "parts"),
    [
        ('P = "//a"\nx = P + ":b"', 'P + ":b"', ['"//a"', '":b"']),
        ('x = "//%s:%s" % ("a", "b")', '"//%s:%s" % ("a", "b")', ['"//%s:%s"', '"a"', '"b"']),
        ('x = "//{}".format("a")', '"//{}".format("a")', ['"//{}"', '"a"']),
        ('x = ":".join(["//a", "b"])', '":".join(["//a", "b"])', ['":"', '"//a"', '"b"']),
        ('x = "//a //b".split(" ")[1]', '"//a //b".split(" ")', ['"//a //b"', '" "']),
        ('x = "//a:b"[:3]', '"//a:b"[:3]', ['"//a:b"']),
        ('def f():\n  y = "//a"\n  y += ":b"\n  return y\nx = f()', 'y += ":b"', ['"//a"', '":b"']),
    ],
)
def test_a_computed_string_knows_its_expression_and_parts(text, expression, parts):
    origin = origin_of(run(text, trace=True)["x"])
    assert (written(text, origin.span), origin.literal) == (expression, False)
    assert [written(text, part.origin.span) for part in origin.parts] == parts


def test_a_string_remembers_where_it_was_listed_and_passed():
    text = 'A = "//a"\ndef f(dep):\n    return [dep]\nx = f(A)[0]'
    assert [written(text, use) for use in origin_of(run(text, trace=True)["x"]).uses] == [
        "A",
        "dep",
    ]


def test_an_ordinary_evaluation_knows_no_origins():
    assert origin_of(run('x = "a"')["x"]) is None


def test_every_node_lies_within_its_parent():
    text = 'load(":a.bzl", b = "c")\ndef f(a, *b, c = 1):\n  for d, e in a[1:]:\n    if not d: return {e: -c.g(h = (1,))}\nx = [lambda: y for y in z if y]'  # noqa: E501
    for node in syntax.walk(parse(text, "a.bzl")):
        assert all(node.start <= n.start < n.end <= node.end for n in syntax.children(node))
