import pytest

from tests.languages.go.conftest import library

OLD = library("log", l="func Emit() {}\n\nfunc Flush() { Emit() }\n")
NEW = library("v2/log", l="func Write() {}\n")
CALL = 'import "x.io/m/log"\n\nfunc f() { log.Emit() }\n'


@pytest.fixture
def rename(go):
    def run(old, new, *parts, exit=0):
        keys = {"op": "rename_symbol", "language": "go", "from": old, "to": new}
        return go.step(keys, *parts, exit=exit)

    return run


@pytest.mark.parametrize("package", ["x.io/m/log", "log"])
def test_a_declaration_is_renamed_with_its_uses(go, rename, package):
    code = """
        import (
        \t. "x.io/m/log"
        \tl "x.io/m/log"
        )

        func f(log T) { l.Emit(); Emit(); log.Emit() } // l.Emit
        """
    said = rename(f"{package}.Emit", f"{package}.Say", OLD, library("a", ["//log"], a=code))
    assert go["log/l.go"] == OLD["log/l.go"].replace("Emit", "Say")
    assert go["a/a.go"].endswith("{ l.Say(); Say(); log.Emit() } // l.Emit\n")
    assert "in a comment" in said
    assert "Nothing to do" in go.run("migrate m.toml")


def test_uses_move_to_another_package_and_the_import_with_them(go, rename):
    rename(
        "x.io/m/log.Emit",
        "x.io/m/v2/log.Write",
        OLD,
        NEW,
        library("a", ["//log", "//v2/log"], a=CALL),
    )
    assert go["a/a.go"] == 'package a\n\nimport "x.io/m/v2/log"\n\nfunc f() { log.Write() }\n'
    assert go["log/l.go"] == OLD["log/l.go"]


def test_the_new_import_gets_an_alias_beside_the_old_one(go, rename):
    user = library("a", ["//log", "//v2/log"], a=f"{CALL}\nvar _ = log.Flush\n")
    rename("x.io/m/log.Emit", "x.io/m/v2/log.Write", OLD, NEW, user)
    assert (
        '\t"x.io/m/log"\n\tv2log "x.io/m/v2/log"\n)\n\nfunc f() { v2log.Write() }' in go["a/a.go"]
    )
    go.assert_formatted()


def test_a_swap_takes_its_code_along(go):
    steps = (
        '[[step]]\nop = "replace_dep"\nfrom = "//log"\nto = "@com_github_acme_kit//trace"\n'
        '[[step]]\nop = "rename_symbol"\nlanguage = "go"\nfrom = "x.io/m/log"\n'
        'to = "github.com/acme/kit/trace"\n'
    )
    go.run("migrate m.toml", {"m.toml": steps}, OLD, library("a", ["//log"], a=CALL))
    assert go["a/a.go"].endswith('"github.com/acme/kit/trace"\n\nfunc f() { trace.Emit() }\n')


def test_the_standard_library(go, rename):
    code = 'import (\n\t"fmt"\n\t"io/ioutil"\n)\n\nvar _, _ = ioutil.ReadFile, fmt.Sprint\n'
    rename("io/ioutil.ReadFile", "os.ReadFile", library("a", a=code))
    assert go["a/a.go"] == "package a\n\n" + code.replace("io/", "").replace("ioutil", "os")


def test_a_wrapper_does_not_come_to_call_itself(go, rename):
    wrapper = library("a", ["//log"], a=CALL.replace("f()", "Write()") + "\nvar _ = log.Emit\n")
    assert "itself" in rename("x.io/m/log.Emit", "x.io/m/a.Write", OLD, wrapper)
    assert go["a/a.go"].endswith("func Write() { log.Emit() }\n\nvar _ = Write\n")


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("x.io/m/v2/log.Write", "none of its dependencies would provide"),
        ("x.io/m/log.emit", "not exported"),
        ("x.io/m/other.Nothing", "does not declare Nothing"),
        ("x.io/m/log.func", "names that Go allows"),
    ],
)
def test_refusals(rename, new, message):
    parts = OLD, NEW, library("other", o=""), library("a", ["//log", "//other"], a=CALL)
    assert message in rename("x.io/m/log.Emit", new, *parts, exit=1)


def test_a_local_name_does_not_capture_a_use(rename):
    files = library("p", p="var a = 1\n\nfunc f(b int) int { return a + b }\n")
    assert "p/p.go:5" in rename("x.io/m/p.a", "x.io/m/p.b", files, exit=1)


def test_keys_of_structs_stay_and_doubtful_uses_are_listed(go, rename):
    code = """
        import "y.io/other"

        const Size = 1

        type (
        \tS struct{ Size int }
        \tM map[int]int
        )

        var _, _, _ = S{Size: Size}, M{Size: 1}, other.T{Size: 1}
        """
    said = rename("x.io/m/p.Size", "x.io/m/p.N", library("p", ["@y//:y"], p=code))
    assert go["p/p.go"].endswith("S{Size: N}, M{N: 1}, other.T{Size: 1}\n")
    assert "may be a field" in said


def test_an_embedded_type_lists_the_field(go, rename):
    files = library("p", p="type A int\n\ntype B struct{ A }\n\nvar _ = B{}.A\n")
    assert "p/p.go:7" in rename("x.io/m/p.A", "x.io/m/p.C", files)


@pytest.mark.parametrize("name", ["x.io/m/p.T.Method", "", "a b", "x.io/p."])
def test_what_is_no_name(rename, name):
    assert "m.toml:4" in rename(name, "x.io/m/p.C", OLD, exit=2)


def test_a_file_of_no_rule_follows_the_declaration(go, rename):
    said = rename("x.io/m/log.Emit", "x.io/m/log.Say", OLD, {"tool/t.go": f"package main\n{CALL}"})
    assert "log.Say()" in go["tool/t.go"]
    assert "left" not in said


def test_a_variable_that_the_linker_sets_keeps_its_name(rename):
    files = library("p", more=" x_defs = {'V': '1'},", p="var V string\n")
    assert "sets x.io/m/p.V" in rename("x.io/m/p.V", "x.io/m/p.W", files, exit=1)
