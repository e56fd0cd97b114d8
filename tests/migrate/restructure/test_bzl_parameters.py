import pytest

from buildgraph.migrate.manual import example_text

STEP = "rename_bzl_parameter file=//m:d.bzl function=page from=pics to=images"
PAGE = '''
    def page(name, KEY = []):
        """Shows pics.

        Args:
          KEY: The pics.
        """
        KEY = KEY + [pics for pics in []]
        native.filegroup(name = name, srcs = KEY)
'''
LOAD = 'load("//m:d.bzl", "page")\n'


@pytest.mark.parametrize(
    ("wrapper", "call"),
    [
        ("w = page", 'w(name = "a", KEY = ["x"])'),
        ("w = struct(p = page, q = dict)", 'w.p(name = "a", KEY = w.q(pics = ["x"])["pics"])'),
        ("def w(name, pics):\n  page(name, KEY = pics)", 'w(name = "a", pics = ["x"])'),
        ("def w(**k):\n  v(**k)\ndef v(**k):\n  page(**k)", 'w(name = "a", KEY = ["x"])'),
        (
            'def w(**k):\n  if "KEY" in k:\n    k["KEY"] += ["y"]\n  page(**dict(k, name = "a"))',
            'w(KEY = ["x"])',
        ),
        ('def w(on):\n  f = page if on else page\n  f("a", KEY = [])', "w(True)"),
        (
            "w = page",
            '[w(**x) for x in [{"name": "a", "KEY": ["pics"]}, dict(name = "b", KEY = [])]]',
        ),
        ('ARGS = {"KEY": ["x"]}\ndef w():\n  page("a", **ARGS)', "w()"),
        ('def w():\n  pass\ndef uncalled():\n  page("a", KEY = [])', "w()"),
        ("def w(page):\n  page(pics = 1)", "w(dict)"),
    ],
)
def test_the_keyword_follows(reshape, wrapper, call):
    files = {
        "m/d.bzl": example_text(PAGE),
        "m/w.bzl": f"{LOAD}{wrapper}\n",
        "m/BUILD": f'load(":w.bzl", "w")\n{call}\n',
    }
    reshape(STEP, {path: text.replace("KEY", "pics") for path, text in files.items()})
    assert {x: reshape.text(x) for x in files} == {
        x: y.replace("KEY", "images") for x, y in files.items()
    }


@pytest.mark.parametrize(
    ("wrapper", "call", "message"),
    [
        ("def w(images, **k):\n  page(**k)", "", "m/w.bzl:2:7: the wrapper w has its own 'images'"),
        (
            "def w(**k):\n  page('a', **k)\n  v(**k)\ndef v(pics):\n  pass",
            "w(pics = [])",
            "no longer load",
        ),
        ("def w(:", "", "does not parse"),
    ],
)
def test_what_stands_in_the_way(reshape, wrapper, call, message):
    files = {"m/d.bzl": PAGE.replace("KEY", "pics"), "m/w.bzl": LOAD + wrapper}
    assert message in reshape.refusal(STEP, {**files, "m/BUILD": f'load(":w.bzl", "w")\n{call}'})


def test_a_function_that_is_passed_on_is_named_in_the_verdict(reshape):
    reshape(
        STEP,
        {"m/d.bzl": PAGE.replace("KEY", "pics"), "m/BUILD": "", "m/w.bzl": f"{LOAD}ALL = [page]"},
    )
    assert "m/w.bzl" in reshape.said.partition("Not proved")[2]


def test_a_parameter_that_is_not_there(reshape):
    files = {"m/d.bzl": PAGE.replace("KEY", "pic"), "m/BUILD": ""}
    assert "did you mean 'pic'" in reshape.refusal(STEP, files, exit=2)
