import pytest

from buildgraph.edit.starlark.scopes import global_uses
from buildgraph.starlark.parser import parse


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("y = x + x.x + f(x = 1)", 2),
        ("x = 1", 0),
        ("x[0] = 1", 1),
        ("def f(x = x):\n  return x", 1),
        ("def f():\n  g(x)\n  for x in []: pass", 0),
        ("def f(y):\n  def g(x): return x\n  return x", 1),
        ("y = [x for x in x]", 1),
        ("y = [z for z in [] if x]", 1),
        ("y = lambda x: x", 0),
    ],
)
def test_only_reads_of_the_global_count(text, count):
    assert len(global_uses(parse(text, "a.bzl")).get("x", [])) == count
