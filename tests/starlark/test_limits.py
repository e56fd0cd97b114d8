import pytest

from buildgraph.starlark.errors import LimitError, StarlarkError
from buildgraph.starlark.limits import Limits
from buildgraph.starlark.thread import Thread
from tests.support.runaways import RUNAWAYS, in_function
from tests.support.starlark import run


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_is_stopped_at_its_line(name):
    text = in_function(RUNAWAYS[name])
    with pytest.raises(LimitError) as raised:
        run(text, steps=300_000, value_size=4_000_000)
    assert 1 < raised.value.diagnostic.span.position(text)[0] < text.count("\n")


def test_a_refusal_names_its_limit():
    with pytest.raises(LimitError, match="the limit 'value_size' is 1,000"):
        run('x = "a" * 1001', value_size=1000)
    assert len(run('x = "a" * 1000', value_size=1000)["x"]) == 1000


@pytest.mark.parametrize(
    "expression",
    [
        "[" * 300 + "]" * 300,
        "-" * 20_000 + "1",
        "not " * 20_000 + "1",
        "1 if 0 else " * 10_000 + "1",
        "lambda: " * 10_000 + "1",
        '""' + ".strip()" * 10_000,
        "[1 " + "for y in [1] " * 10_000 + "]",
    ],
    ids=lambda expression: expression[:12],
)
def test_deep_syntax_is_refused(expression):
    with pytest.raises(StarlarkError, match="nested too deeply"):
        run("x = " + expression)


def test_a_long_chain_of_calls_is_refused():
    text = "".join(f"def f{i}(): f{i + 1}()\n" for i in range(300)) + "def f300(): pass\nf0()"
    with pytest.raises(LimitError, match="calls are nested too deeply"):
        run(text)
    assert "f0" in run(text, nesting=400)


def test_what_is_long_but_flat_simply_works():
    assert len(run("x = " + " + ".join(['["a"]'] * 5000), coarse=True)["x"]) == 5000
    branches = "".join(f"    elif n == {i}: return {i}\n" for i in range(3000))
    assert run(f"def f(n):\n    if False: pass\n{branches}x = f(2999)")["x"] == 2999
    assert run("x = " + " or ".join(["0"] * 5000) + " or 7")["x"] == 7


@pytest.mark.parametrize(
    "change",
    [
        "L.append(1)",
        "L[0]['k'].clear()",
        "L[0] = 1",
        "S.add(1)",
        "default()",
        "captured()",
        "add(1)",
    ],
)
def test_all_that_a_loaded_file_holds_is_frozen(change):
    thread = Thread(Limits(), {})
    library = """
L = [{"k": [1]}]
S = set()
add = [].append
def default(seen = []): seen.append(1)
def _make():
    seen = []
    return lambda: seen.append(1)
captured = _make()
"""
    names = run(library, thread=thread)
    thread.freeze(names.values())
    with pytest.raises(StarlarkError, match="frozen"):
        run(change, names, thread=thread)
    assert run("x = L + []\nx.append(1)", names, thread=thread)["x"][1] == 1
