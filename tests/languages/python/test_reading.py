import pytest

from buildgraph.languages.language import UNPARSED, When
from buildgraph.languages.python.scan import global_names, scan_imports


def names(text, path="p/m.py"):
    return [each.name for each in scan_imports(path, text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import a.b, c as d\nfrom . import e\nfrom ..f import *", "a.b c .e ..f"),
        ("import a\ndef f(a): a.x\ndef g(): a.y", "a a.y"),
        ("import a\n[a.x for a in a.y]\n(lambda a=a.z: a.w)", "a a.y a.z"),
        ("import a\nclass C:\n a = a.x\n b = a.y\n def f(self): a.z", "a a.x a.z"),
        ("import a\ndef f():\n try: pass\n except E as a: a.x", "a"),
        ("import a\ndef f(x):\n match x:\n  case [a]: a.x", "a"),
        ("import a\ndef f():\n [(a := 1) for _ in b]\n a.x", "a"),
        ("def f():\n global a\n import a\ndef g(): a.x", "a a.x"),
        ("import a\nx: 'list[a.X]' = 'a.Y'\ny: Literal['a.Z']", "a a.X"),
        ("import a\nf'''\n{a.x}\n  é{a.y:{a.z}}'''", "a a.x a.y a.z"),
        ("patch('a.b'); mock.patch.dict(target='c.d'); session.patch('users')", "a.b c.d"),
        ("M = 'a.b'\npatch(M + '.c'); patch(f'd.e.{x}')", "a.b d.e"),
        ("import_module('.b', __package__); import_module('.c', 'a')", ".b a.c"),
        ("pytest_plugins = ['a.b']", "a.b"),
        ("import a\nf'{a.x['k']} {f'{a.y}'}' 'more'", "a a.x a.y"),
        ("import a\ntype T[U: a.X, *V, **W] = a.Y", "a a.X a.Y"),
        ("import a\ndef f[T: (a.X, a.Y) = a.Z](x): a.w", "a a.X a.Y a.Z a.w"),
        ("import a\nclass C[T: a.X](a.Y): pass\nclass D[T: (U,)]: a.z", "a a.X a.Y a.z"),
        ("import a\ntry: pass\nexcept a.X, a.Y: t'{a.z}'", "a a.X a.Y a.z"),
        ("import a\nx = " + "1 + " * 900 + "a.x", "a a.x"),
    ],
)
def test_what_a_source_names(text, expected):
    assert names(text) == expected.split()


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("def f():\n import a", When.ALWAYS),
        ("if sys.platform == 'win32':\n import a", When.SOMETIMES),
        ("if typing.TYPE_CHECKING:\n import a", When.PROBED),
        ("try:\n import a\nexcept (OSError, ImportError):\n pass", When.PROBED),
        ("try:\n pass\nexcept ImportError:\n import a", When.PROBED),
        ("try:\n import a\nexcept ImportError:\n raise Oops", When.ALWAYS),
        ("try:\n import a\nexcept KeyError:\n pass", When.ALWAYS),
        ("with contextlib.suppress(ImportError):\n import a", When.PROBED),
        ("pytest.importorskip('a')", When.PROBED),
    ],
)
def test_guards(text, when):
    assert [each.when for each in scan_imports("m.py", text)] == [when]


@pytest.mark.parametrize("before", ["", "é = 1; ", "# caf\udce9\r\n", "x = 1\r", "\f\n"])
def test_a_place_counts_characters(before):
    text = before + "import ab\n"
    (found,) = scan_imports("m.py", text)
    assert text[found.span.start : found.span.end] == "ab"


@pytest.mark.parametrize("line", ["print 'x'", "def f(:", "x = '\0'", "x = " + "(" * 300])
def test_a_syntax_error_has_its_line(line):
    text = f"import a\n\n{line}\n"
    (found,) = scan_imports("m.py", text)
    assert (found.style, found.span.position(text)[0]) == (UNPARSED, 3)


def test_a_computed_import_may_be_anything():
    assert names("import_module(name)\nimport_module(f'a.{name}')") == ["a", "", ""]


def test_a_package_tells_its_submodules_from_its_other_names():
    text = "from . import a\nfrom .b import b\nfrom p import c\ndef d(): import_module('p.d')"
    assert global_names("p/__init__.py", text) == {"a": True, "b": False, "c": True, "d": True}
