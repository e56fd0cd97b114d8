"""Gazelle's directives, as all languages share them."""

import pytest

from buildgraph.languages.directives import Directives, glob_matcher
from buildgraph.loading.workspace import Workspace
from tests.support.tree import read_tree, write_workspace


@pytest.fixture
def directives(root):
    def read(top, below=""):
        write_workspace(root, {"BUILD": top, "a/b/BUILD": below})
        return Directives(Workspace(root))

    return read


@pytest.mark.parametrize(
    ("top", "below", "label"),
    [
        ("# gazelle:resolve py x.y //t", "", "//t:t"),
        ("#gazelle:resolve  py py\tx.y //t:u \r\n", "", "//t:u"),
        ("\ufeff# gazelle:resolve py x.y //t\r\n", "", "//t:t"),
        ("# gazelle:resolve py x.y //t", "# gazelle:resolve py x.y :near", "//a/b:near"),
        ("# gazelle:resolve py x.y //t\n# gazelle:resolve py x.y //u", "", "//u:u"),
        (r"# gazelle:resolve_regexp py x\.(.*) //t:$1", "", "//t:y"),
        ("# gazelle:resolve py x.y //t", "# gazelle:resolve_regexp py x //u", "//t:t"),
        ('# An odd """ quote.\n# gazelle:resolve py x.y //t', "", "//t:t"),
        ("X = \"'''#\"\n# gazelle:resolve py x.y //t", "", "//t:t"),
        ('X = """\n# gazelle:resolve py x.y //t\n"""', "", ""),
        ("# gazelle:resolve go x.y //t", "", ""),
        ("# gazelle:resolve proto py x.y //t", "", ""),
        ("# gazelle:resolve py x //t", "", ""),
        ("# gazelle:resolve py x.y", "", ""),
        ("# gazelle:resolve py x.y //a:b:c", "", ""),
        ("# gazelle:resolve_regexp py ( //t", "", ""),
        ("# gazelle:resolve_regexp py x //t:$3", "", ""),
    ],
)
def test_resolve(directives, top, below, label):
    assert directives(top, below).resolved("//a/b:lib", ("py",), "x.y") == label


def test_exclude_holds_below_its_folder_and_ignore_only_in_its_file(directives):
    found = directives("# gazelle:ignore\n# gazelle:exclude **/*_gen.go", "# gazelle:exclude c")
    paths = ["x_gen.go", "a/b/x_gen.go", "a/b/c/x.go", "a/b/cd/x.go", "c/x.go"]
    assert list(filter(found.excludes, paths)) == paths[:3]
    assert found.ignores("//:x")
    assert not found.ignores("//a/b:x")


@pytest.mark.parametrize(
    ("pattern", "taken", "left"),
    [
        ("*.go", "a.go", "d/a.go"),
        ("a/**/b", "a/b/x", "a/xb"),
        ("?.{js,ts}", "a.ts", "ab.ts"),
        ("[!a]x", "bx", "ax"),
        ("./a+/", "a+/b", "aa/b"),
    ],
)
def test_globs(pattern, taken, left):
    assert glob_matcher(pattern)(taken)
    assert not glob_matcher(pattern)(left)


@pytest.mark.parametrize(
    ("move", "old", "new"),
    [
        ("//t/... //u/t/...", "resolve py yaml //t", "resolve py yaml //u/t"),
        ("//t:t //t:v", "resolve java org.x //t:t", "resolve java org.x //t:v"),
        ("//t:t //u:u", "js_resolve pad* //t", "js_resolve pad* //u"),
        ("//:own //:other", "resolve js pad :own", "resolve js pad :other"),
        ("//:own //t:own", "resolve js pad :own", "resolve js pad //t:own"),
        ("t/a.py t/b.py", "exclude t/a.py", "exclude t/b.py"),
    ],
)
def test_they_follow_a_move(cli, root, move, old, new):
    files = {
        "BUILD": f'# gazelle:{old}\r\n\r\npy_library(name = "own")\r\npy_library(name = "x")\r\n',
        "t/BUILD": 'py_library(name = "t", srcs = ["a.py"])\n',
        "t/a.py": "",
    }
    result = cli(f"move {move}", files)
    assert result.exit == 0, result.err
    assert read_tree(root)["BUILD"].startswith(f"# gazelle:{new}\r\n")
