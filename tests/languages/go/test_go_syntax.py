import re

import pytest

from buildgraph.diagnostics import Span
from buildgraph.languages.go.alignment import realigned
from buildgraph.languages.go.header import default_name, platform_of, read_header
from buildgraph.languages.go.import_edits import Named, edit_imports
from buildgraph.languages.go.scopes import Scopes
from buildgraph.languages.go.source import Source
from buildgraph.text.edits import Edit, apply_edits


def test_every_form_of_import_is_read_and_nothing_else():
    header = read_header(
        '// import "no"\n//go:build a && !b\n\n/* package x */ package p; import "a"\n'
        'import (\n\t. "b" // "no"\n\t/* "no" */ _ `c`; é "d"\n)\nimport ()\n'
        'var s = `\nimport "no"`\n'
    )
    assert (header.package, header.constraint, header.is_whole) == ("p", "a && !b", True)
    assert [x[:2] for x in header.specs] == [("a", ""), ("b", "."), ("c", "_"), ("d", "é")]


def test_names_of_files_and_paths():
    names = ["a_linux.go", "a_linux_arm64_test.go", "linux.go", "a_unix.go"]
    assert list(map(platform_of, names)) == ["linux", "linux_arm64", "", ""]
    paths = ["gopkg.in/yaml.v3", "x.io/go-git/v5", "x.io/api/v1"]
    assert list(map(default_name, paths)) == ["yaml", "git", "v1"]


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("type T int", None),
        ("const (a = 1)\nvar (b = 2)\n", None),
        ("var p, q = new(1 + 2), new([]int)\n", None),
        ("var größe = 'é'\r\n", None),
        ("func f() {\n\tx := := 1\n}\n", 3),
        ("\nx := 1\n", 3),
        ("func f() {\n", 2),
    ],
)
def test_syntax_errors(code, line):
    source = Source("a.go", f"package p\n{code}")
    assert (source.error and source.text.count("\n", 0, source.error) + 1) == line


@pytest.mark.parametrize(
    "code",
    [
        "func f(x X.T) { x.a() }",
        "func f() (x int) { return x }\nvar _ = X.a",
        "func f() { x := X.a(); x.b() }",
        "func f() { { var x = X; _ = x }; X.a() }",
        "func f() { type x struct{ next *x } }",
        "func f() { for x := range X.a { x.b() }; X.c() }",
        "func f() { for x := X.a; x < 1; x++ {} }",
        "func f() { if x := X.a; x {} else if x.b {}; X.c() }",
        "func f() { switch x := X.a.(type) { case int: x.b() } }",
        "func f() { switch { case X.a: x := 1; _ = x; default: X.b() } }",
        "func f() { select { case x := <-X.c: x.a(); default: X.b() } }",
        "func f[x any](a x) {}\nfunc (r T[x]) m(a x) {}\ntype U[x any] []x",
        "func f() { x: for { break x }; a.x(); _ = struct{ x int }{x: X} }",
        'var _ = map[int]int{X: 1} // x\nvar _ = []map[int]int{{X: 1}}\nvar _ = "x"',
        "type F func(x int)\nfunc f() { L: x := 1; _ = func() int { return x } }",
    ],
)
def test_only_the_names_in_capitals_reach_outside(code):
    text = f"package p\n{code}\n"
    uses = Scopes(Source("a.go", text.replace("X", "x"))).uses({"x"})
    assert [x.node.start_byte for x in uses] == [x.start() for x in re.finditer("X", text)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "changes", "added", "after"),
    [
        ('(\n\t"a" // 1\n\t"b" // 2\n)', {"a": "ccc"}, [], '(\n\t"b"   // 2\n\t"ccc" // 1\n)'),
        ('(\n\t"b"\n\t"a"\n)', {"b": "c"}, [], '(\n\t"c"\n\t"a"\n)'),
        ('(\n\t"a"\n\t// 1\n\t"b"\n)', {"a": "c"}, [], '(\n\t"c"\n\t// 1\n\t"b"\n)'),
        ('"a"\nimport x `b`', {"a": "d", "b": "c"}, [], 'x `c`\nimport "d"'),
        ('("a"; "b")', {"a": None, "b": "c"}, [], '("c")'),
        ('(\n\t"a"\n\n\t"x.io/b"\n)', {"x.io/b": None}, [], '(\n\t"a"\n)'),
        ('(\n\t"a"\n\n\t"x.io/b"\n)', {"a": None}, [], '(\n\t"x.io/b"\n)'),
        ('(\n\t"a"\n\n\t"x.io/b"\n)', {}, ["x.io/a"], '(\n\t"a"\n\n\t"x.io/a"\n\t"x.io/b"\n)'),
        ('"fmt"', {}, ["x.io/a"], '(\n\t"fmt"\n\n\t"x.io/a"\n)'),
        ('"x.io/b"', {"x.io/b": None}, ["x.io/a"], '"x.io/a"'),
        ('"C"', {}, ["a"], '"C"\n\nimport "a"'),
        ('(\n\t"a"\n\t"b"\n)', {"a": None, "b": None}, [], ""),
        ("", {}, ["a"], '"a"'),
        ("", {}, ["x.io/b", "x.io/a"], '(\n\t"x.io/a"\n\t"x.io/b"\n)'),
    ],
)
def test_imports_are_edited_as_gofmt_would_leave_them(before, changes, added, after, newline):
    def file(imports):
        imports = imports and f"import {imports}\n\n"
        return f"package p\n\n{imports}var x int\n".replace("\n", newline)

    source = Source("a.go", file(before))
    specs = [spec for spec in source.header.specs if spec.path in changes]
    new = {x: changes[x.path] and Named(changes[x.path], x.alias) for x in specs}
    edits = edit_imports(source, new, list(map(Named, added)))
    assert apply_edits(source.text, edits) == file(after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "type T struct {\n\ta q.T `x` // 1\n\tb int `y` // 2\n\n\tc int // 3\n}",
            "type T struct {\n\ta long.T `x` // 1\n\tb int    `y` // 2\n\n\tc int // 3\n}",
        ),
        (
            "var m = M{\n\tq.A: 1, // 1\n\tb:   2, // 2\n}",
            "var m = M{\n\tlong.A: 1, // 1\n\tb:      2, // 2\n}",
        ),
        (
            "func a() q.T { return 1 }\nfunc b() int { return 2 }",
            "func a() long.T { return 1 }\nfunc b() int    { return 2 }",
        ),
        (
            "const (\n\ta q.T = 1\n\tb int = 2\n)",
            "const (\n\ta long.T = 1\n\tb int    = 2\n)",
        ),
        ("var a = q.A    // 1\nvar b = 1      // 2", "var a = long.A    // 1\nvar b = 1      // 2"),
    ],
)
def test_columns_stay_straight(before, after):
    source = Source("a.go", f"package p\n{before}\n")
    edits = [Edit(Span("a.go", *x.span()), "long") for x in re.finditer(r"\bq\b", source.text)]
    assert apply_edits(source.text, edits + realigned(source, edits)) == f"package p\n{after}\n"
