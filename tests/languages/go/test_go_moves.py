import pytest

from tests.languages.go.conftest import LOAD, library

SET = library("util/set", s="const Size = 1\n")
USE = 'import "x.io/m/util/set"\n\nvar N = set.Size\n'
USER = library("a", ["//util/set"], a=USE)


def test_the_package_name_and_its_qualifiers_follow_the_folder(go):
    test = 'go_test(name = "t", srcs = ["s_test.go"], embed = [":set"])'
    moved = library(
        "util/set", rest=test, s="const Size = 1\n", s_test=f"package set_test\n\n{USE}"
    )
    code = f"{USE}\nfunc f(set T) int {{ return set.Size }} // set.Size\n"
    go.run("move util/set util/bag", moved, library("a", ["//util/set"], a=code))
    assert 'importpath = "x.io/m/util/bag"' in go["util/bag/BUILD"]
    assert go["util/bag/s.go"].startswith("package bag\n")
    assert go["util/bag/s_test.go"] == f"package set_test\n\n{USE}".replace("set", "bag")
    assert go["a/a.go"] == f"package a\n\n{code}".replace("set", "bag", 2)


@pytest.mark.parametrize(
    ("new", "extra"),
    [
        ("bag", "func f(bag int) int { return set.Size }\n"),
        ("bag", "var bag int\n"),
        ("len", 'var _ = len("")\n'),
    ],
)
def test_a_name_that_is_taken_gives_the_import_an_alias(go, new, extra):
    go.run(f"move util/set {new}", SET, library("a", ["//util/set"], a=USE + extra))
    assert go["a/a.go"] == f'package a\n\nimport set "x.io/m/{new}"\n\nvar N = set.Size\n{extra}'


@pytest.mark.parametrize("new", ["two-words", "type", "util/set/v2", "main"])
def test_a_folder_that_makes_no_name_leaves_the_package_its_own(go, new):
    go.run(f"move util/set {new}", SET, USER)
    assert go[f"{new}/s.go"] == SET["util/set/s.go"]
    assert go["a/a.go"] == USER["a/a.go"].replace("util/set", new)


def test_files_as_people_save_them_and_files_of_no_rule(go):
    text = "\ufeff" + USER["a/a.go"].replace("var", "// é\nvar").replace("\n", "\r\n").rstrip()
    script = f"//go:build ignore\n\npackage main\n\n{USE}"
    go.run("move util/set util/bag", SET, USER, {"a/a.go": text, "a/gen.go": script})
    assert (go["a/a.go"], go["a/gen.go"]) == (
        text.replace("set", "bag"),
        script.replace("set", "bag"),
    )


def test_two_packages_trade_places(go):
    both = 'import (\n\t"x.io/m/p"\n\t"x.io/m/q"\n)\n\nvar N = p.P + q.Q\n'
    parts = library("p", p="const P = 1\n"), library("q", q="const Q = 1\n")
    names = '[[step]]\nop = "move"\nnames = {"//p/..." = "//r/q/...", "//q/..." = "//r/p/..."}\n'
    go.run("migrate m.toml", {"m.toml": names}, *parts, library("a", ["//p", "//q"], a=both))
    assert go["a/a.go"].endswith('(\n\t"x.io/m/r/p"\n\t"x.io/m/r/q"\n)\n\nvar N = q.P + p.Q\n')


@pytest.mark.parametrize(
    "setup",
    [{"go.mod": "", "BUILD": "# gazelle:prefix x.io/m\n"}, {"go.mod": ""}],
    ids=["prefix", "by the suffix"],
)
def test_an_import_path_follows_without_a_module(go, setup):
    go.run("move util lib", SET, USER, setup)
    assert '"x.io/m/lib/set"' in go["a/a.go"]


def test_a_path_that_a_macro_makes_follows(go):
    macro = (
        f"{LOAD}def lib(**k):\n    go_library(importpath = 'x.io/m/' + native.package_name(), **k)"
    )
    build = 'load("//:m.bzl", "lib")\n'
    build += 'lib(name = "set", srcs = ["s.go"], visibility = ["//a:__pkg__"])\n'
    go.run("move util/set bag", SET, USER, {"m.bzl": macro, "util/set/BUILD": build})
    assert (go["bag/BUILD"], go["a/a.go"].count("bag")) == (build, 2)


def test_a_path_of_another_origin_stays(go):
    parts = [{k: x.replace("x.io/m/util", "y.io") for k, x in each.items()} for each in (SET, USER)]
    go.run("move util/set third_party/bag", *parts)
    assert go["a/a.go"] == parts[1]["a/a.go"]
    assert go["third_party/bag/s.go"] == SET["util/set/s.go"]


def test_a_module_keeps_its_name_and_its_folders_follow(go):
    files = {
        "util/go.mod": "module x.io/m/util\n\nreplace x.io/m => ../\n",
        "go.mod": "module x.io/m\n\nreplace (\n\tx.io/m/util => ./util\n\ty.io => ../y\n)\n",
        "go.work": "go 1.21\n\nuse (\n\t.\n\t./util\n)\n",
    }
    go.run("move util libs/util", SET, USER, files)
    assert go["a/a.go"] == USER["a/a.go"]
    assert go["libs/util/go.mod"].endswith("=> ../..\n")
    for name in "go.mod", "go.work":
        assert go[name] == files[name].replace("./util", "./libs/util")


def test_the_linker_the_directives_and_tools_follow(go):
    binary = 'go_binary(name = "b", embed = [":a"], x_defs = {"x.io/m/util/set.V": "1"})'
    link = "\n//go:linkname f x.io/m/util/set.f\nfunc f()\n"
    files = {
        "go.mod": "module x.io/m\n\ntool x.io/m/util/set\n",
        "BUILD": "# gazelle:resolve go x.io/m/util/set //util/set\n",
        "util/set/s.go": 'package set // import "x.io/m/util/set"\n\nconst Size = 1\n',
    }
    go.run("move util lib", SET, library("a", ["//util/set"], rest=binary, a=USE + link), files)
    for path in "go.mod", "BUILD", "lib/set/s.go", "a/BUILD", "a/a.go":
        assert "util" not in go[path]


@pytest.mark.parametrize("name", ["", ";api"])
def test_go_package_follows_its_library(go, name):
    files = {
        "api/BUILD": """
            load("@rules_go//proto:def.bzl", "go_proto_library")
            package(default_visibility = ["//a:__pkg__"])
            proto_library(name = "proto", srcs = ["a.proto"])
            go_proto_library(name = "api", proto = ":proto", importpath = "x.io/m/api")
            """,
        "api/a.proto": f'option go_package = "x.io/m/api{name}";\n',
    }
    go.run(
        "move api wire", files, library("a", ["//api"], a='import "x.io/m/api"\n\nvar M api.M\n')
    )
    assert go["wire/a.proto"] == files["api/a.proto"].replace("api", "wire")
    assert go["a/a.go"].endswith('import "x.io/m/wire"\n\nvar M wire.M\n')


def test_a_package_with_a_generated_source_keeps_its_name(go):
    rule = 'genrule(name = "g", outs = ["g.go"], cmd = "echo package set > $@")\n'
    build = SET["util/set/BUILD"].replace('"s.go"', '"s.go", "g.go"') + rule
    go.run("move util/set bag", SET, USER, {"util/set/BUILD": build})
    assert go["bag/s.go"].startswith("package set\n")


def test_internal_holds_for_both_sides(go):
    assert "internal to x.io/m/b" in go.run("move util/set b/internal/set", SET, USER, exit=1)
    go.run("move util/set a/internal/set")
    assert "a/a.go:3" in go.run("move a/a.go b/a.go", library("b", b=""), exit=1)


def test_a_library_does_not_leave_its_own_test_behind(go):
    test = 'go_test(name = "t", srcs = ["s_test.go"], embed = [":set"])'
    files = library("util/set", rest=test, s="const Size = 1\n", s_test="var _ = Size\n")
    assert "with it: //util/set:t -> //bag:t" in go.run("move //util/set //bag:bag", files)
    assert go["bag/s_test.go"] == "package bag\n\nvar _ = Size\n"
    assert "Nothing to do" in go.run("move //util/set //bag:bag")


def test_a_source_that_does_not_parse_blocks_only_what_reaches_it(go):
    broken = library("b", ["//util/set"], b=f"{USE}var = 1\n")
    assert "b/b.go:6" in go.run("move util lib", SET, USER, broken, exit=1)
    go.run("move a c")


LEFT = {"rate": "func Rate() int { return Unit }\n", "unit": "const Unit = 1\n"}


@pytest.mark.parametrize("globbed", [(), ("shop",), ("tax",), ("shop", "tax")])
def test_a_file_joins_the_package_of_its_new_folder(go, globbed):
    user = 'import "x.io/m/shop"\n\nvar N = shop.Rate()\n'
    files = (
        library("shop", **LEFT)
        | library("tax", ["//shop"], t=user)
        | library("a", ["//shop"], a=user)
    )
    for name in globbed:
        start, _, rest = files[f"{name}/BUILD"].partition("srcs = [")
        files[f"{name}/BUILD"] = f'{start}srcs = glob(["*.go"]){rest.partition("]")[2]}'
    go.run("move shop/rate.go tax/rate.go", files)
    rate = 'package tax\n\nimport "x.io/m/shop"\n\nfunc Rate() int { return shop.Unit }\n'
    assert (go["tax/rate.go"], go["tax/t.go"]) == (rate, "package tax\n\nvar N = Rate()\n")
    assert go["a/a.go"] == f"package a\n\n{user}".replace("shop", "tax")
    assert 'deps = ["//tax"]' in go["a/BUILD"]
    assert "rate.go" not in go["shop/BUILD"]
    assert go.run("query 'labels(srcs, //tax)'").split() == ["//tax:rate.go", "//tax:t.go"]


def test_a_dependency_turns_round_with_a_file(go):
    user = 'import "x.io/m/shop"\n\nvar N = shop.Unit\n'
    go.run("move shop/unit.go tax/", library("shop", **LEFT), library("tax", ["//shop"], t=user))
    assert 'deps = ["//tax"]' in go["shop/BUILD"]
    assert "//shop" not in go["tax/BUILD"]


@pytest.mark.parametrize(
    ("leaving", "staying", "message"),
    [
        ("var A = b\n", "var b = 1\n", "'b' is not exported"),
        ("var a = 1\n", "var B = a\n", "'a' is not exported"),
        ("func (T) M() {}\n", "type T int\n", "another package than its type"),
        ("var A = T{}.f\n", "type T struct{ f int }\n", "'f' is not exported"),
        ("var A = T{1}\n", "type T struct{ f int }\n", "hides some of these fields"),
        ("type I interface{ m() }\n", "type T int\nfunc (T) m() {}\n", "could not have the method"),
        ("func init() {}\n", "", "would no longer run"),
        ("var Taken = 1\n", "", "declared twice"),
        ("func len() {}\n", "", "would mean the package's own"),
        ("var A, C = B, 1\n", "var B, D = 1, C\n", "cycle"),
    ],
)
def test_what_a_file_cannot_take_along(go, leaving, staying, message):
    parts = library("p", a=leaving, b=staying), library("q", q='var Taken = len("")\n')
    assert message in go.run("move p/a.go q/a.go", *parts, exit=1)


def _embedding(pattern, kind, code=""):
    text = f'import "embed"\n\n//go:embed {pattern}\nvar v {kind}\n{code}'
    files = library("a", more=" embedsrcs = ['web/x.txt', 'web/y.css'],", a=text)
    return files | {"a/web/x.txt": "", "a/web/y.css": ""}


def test_a_pattern_follows_its_file(go):
    go.run("move a/web/x.txt a/z.txt", _embedding("web/x.txt", "string"))
    assert "//go:embed z.txt\n" in go["a/a.go"]


def test_the_names_in_an_embedded_tree_follow_its_folder(go):
    files = _embedding("all:web/*", "embed.FS", 'var b, _ = v.ReadFile("web/x.txt")\n')
    go.run("move a/web a/site", files)
    assert go["a/a.go"] == files["a/a.go"].replace("web", "site")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("move a/web/x.txt b/x.txt", "would no longer embed b/x.txt"),
        ("edit delete file=a/web/x.txt", "//a:web/x.txt in 'embedsrcs'"),
        ("edit remove_attr attr=embedsrcs", "would no longer embed a/web/x.txt"),
    ],
)
def test_an_embedded_file_cannot_be_lost(go, command, message):
    files = _embedding("web/x.txt", "string") | {"b/BUILD": ""}
    assert message in go.run(command, files, exit=1)


@pytest.mark.parametrize(
    ("gone", "kept", "user", "place"),
    [
        ("const a = 1\n", "var _ = a\n", "", "p/kept.go:3"),
        ("const A = 1\n", "", 'import "x.io/m/p"\nvar _ = p.A\n', "a/a.go:4"),
        ("const A = 1\n", "", 'import . "x.io/m/p"\nvar _ = A\n', "a/a.go:4"),
        ("func (T) M() {}\n", "type T int\n", 'import "x.io/m/p"\nvar _ = p.T.M\n', "a/a.go:4"),
        ("const A = 1\n", "func f(A int) int { return A }\n", 'import _ "x.io/m/p"\n', ""),
    ],
)
def test_a_file_is_deleted_unless_its_names_are_used(go, gone, kept, user, place):
    parts = library("p", gone=gone, kept=kept), library("a", ["//p"], a=user)
    assert place in go.step({"op": "delete", "file": "p/gone.go"}, *parts, exit=int(bool(place)))


def test_the_last_file_of_an_imported_package_stays(go):
    parts = library("p", p=""), library("a", ["//p"], a='import _ "x.io/m/p"\n')
    assert "a/a.go:3" in go.step({"op": "delete", "file": "p/p.go"}, *parts, exit=1)


def test_a_file_name_can_hide_its_declarations(go):
    assert "a/a.go:5" in go.run("move util/set/s.go util/set/s_plan9.go", SET, USER, exit=1)


def test_a_package_does_not_go_to_a_module_that_its_importers_lack(go):
    files = {"tools/go.mod": "module x.io/m/tools\n"}
    said = go.run("move util/set tools/set", SET, USER, files, exit=1)
    assert "go.mod requires no module with x.io/m/tools/set" in said
    go.run("move util/set tools/set", {"go.work": "use (\n\t.\n\t./tools\n)\n"})


def test_cgo_includes_follow(go):
    files = library("a", more=" cdeps = ['//c'],", a='// #include "c/x.h"\nimport "C"\n')
    header = {"c/BUILD": 'cc_library(name = "c", hdrs = ["x.h"], visibility = ["//a:__pkg__"])'}
    go.run("move c lib/c", files, header, {"c/x.h": ""})
    assert '// #include "lib/c/x.h"\n' in go["a/a.go"]
    assert "a/a.go:3" in go.run("edit delete file=lib/c/x.h", exit=1)


def test_a_plain_folder_and_the_root_package(go):
    build = SET["util/set/BUILD"].replace('"s.go"', '"set/s.go"')
    user = library("a", ["//util:set"], a=USE)
    go.run(
        "move util/set util/bag", {"util/BUILD": build, "util/set/s.go": SET["util/set/s.go"]}, user
    )
    assert go["a/a.go"] == user["a/a.go"].replace("set", "bag")
    root = {
        "BUILD": build.replace("set/s.go", "m.go").replace("/util/set", ""),
        "m.go": "package m\n",
    }
    go.run("move //:set //core:core", root, library("a", ["//:set"], a='import _ "x.io/m"\n'))
    assert (go["core/m.go"], go["a/a.go"][-14:]) == ("package core\n", '"x.io/m/core"\n')


def test_a_file_does_not_fall_out_of_every_rule(go):
    files = library("p", a="", b="")
    files["p/BUILD"] = files["p/BUILD"].replace('["a.go", "b.go"]', 'glob(["*.go"])')
    assert "join no rule" in go.run("move p/a.go q/a.go", files, {"q/BUILD": ""}, exit=1)


def test_a_type_in_a_proto_follows_and_other_texts_are_named(go):
    field = 'message M { int32 n = 1 [(cast) = "x.io/m/util/set.Size"]; }\n'
    files = {"m.proto": field, "mock.tmpl": 'import "x.io/m/util/set"\n', "x.md": "x.io/m/util/set"}
    said = go.run("move util lib", SET, USER, files)
    assert go["m.proto"] == field.replace("util", "lib")
    assert said.count("still says") == 2
    assert "mock.tmpl (still spells an old name)" in said


def test_each_side_keeps_its_own_hidden_fields(go):
    code = "type A struct{ n int }\n\nfunc (a *A) F() int { return a.n + N }\n\nvar _ = A{n: 1}\n"
    staying = "const N = 1\n\ntype B struct{ n int }\n"
    unsure = library("p", a=f"{code}\nfunc g(a B) int {{ return a.n }}\n", b=staying)
    assert "p/a.go:9" in go.run("move p/a.go q/", unsure, library("q", q=""), exit=1)
    go.run("move p/a.go q/", library("p", a=code, b=staying))


def test_a_generated_importer_is_named(go):
    rule = 'genrule(name = "g", outs = ["g.go"], cmd = "make > $@")\n'
    build = USER["a/BUILD"].replace('"a.go"', '"a.go", "g.go"') + rule
    assert "a/g.go (a generated source)" in go.run("move util lib", SET, USER, {"a/BUILD": build})


def test_a_rule_gains_nothing_from_another_that_shares_its_file(go):
    code = 'import (\n\t"x.io/m/b"\n\t"x.io/m/util/set"\n)\n\nvar N = set.Size + b.B\n'
    lacking = 'go_binary(name = "lacking", srcs = ["a.go"], deps = ["//util/set"])\n'
    user = library("a", ["//b", "//util/set"], rest=lacking, a=code)
    go.run("move util/set util/bag", SET, library("b", b="const B = 1\n"), user)
    assert go["a/BUILD"] == user["a/BUILD"].replace("//util/set", "//util/bag:set")
