import pytest

from tests.languages.go.conftest import LOAD, SETUP, library

CHECK = "check --select missing-dep,unused-dep"
LIB = library("lib", lib="const A = 1\n")
USE = 'import "x.io/m/lib"\n'


@pytest.mark.parametrize(
    ("path", "label"),
    [
        ("x.io/m/lib", "//lib"),
        ("github.com/acme/kit", "@com_github_acme_kit//:kit"),
        ("github.com/acme/kit/a/b", "@com_github_acme_kit//a/b"),
        ("github.com/acme/kit/sub/c", "@com_github_acme_kit_sub//c"),
        ("gopkg.in/yaml.v3", "@yaml//:yaml_v3"),
        ("github.com/bazelbuild/rules_go/go/runfiles", "@rules_go//go/runfiles"),
    ],
)
def test_a_blank_import_gets_its_library_and_keeps_it(go, path, label):
    go.run(f"{CHECK} --fix", LIB, library("a", a=f'import (\n\t"net/http"\n\t_ "{path}"\n)\n'))
    assert f'deps = ["{label}"]' in go["a/BUILD"]
    go.run(CHECK)


def test_a_module_without_a_repository_is_reported_and_not_added(go):
    user = library("a", a='import "github.com/acme/unnamed"\n')
    assert "@com_github_acme_unnamed//:unnamed" in go.run(f"{CHECK} --fix", user, exit=1)
    assert go["a/BUILD"] == user["a/BUILD"]


def test_go_repository_and_the_older_names(cli, root):
    files = {
        "WORKSPACE": 'load("@bazel_gazelle//:deps.bzl", "go_repository")\n'
        'go_repository(name = "kit", importpath = "github.com/acme/kit")\n',
        "a/BUILD": 'load("@io_bazel_rules_go//go/private:x.bzl", "go_library")\n'
        'go_library(name = "go_default_library", srcs = ["a.go"], importpath = "x.io/a",'
        ' deps = ["@kit//idle:go_default_library"])\n',
        "a/a.go": 'package a\nimport "github.com/acme/kit/v2/log"\n',
    }
    assert cli(f"{CHECK} --fix", files).exit == 0
    assert 'deps = ["@kit//log:go_default_library"]' in (root / "a/BUILD").read_text()


def test_only_direct_dependencies_count_and_unused_ones_go(go):
    middle = library("middle", ["//lib"], m=USE)
    go.run(f"{CHECK} --fix", LIB, middle, library("a", ["//middle", "@yaml//:yaml_v3"], a=USE))
    assert 'deps = ["//lib"]' in go["a/BUILD"]


@pytest.mark.parametrize(
    "user",
    [
        library("a", ["//lib"], a_windows=USE),
        library("a", ["//lib"], a=f"//go:build tools\n\npackage a\n{USE}"),
        library("a", a=f"//go:build ignore\n\npackage main\n{USE}"),
        library("a", [":b"], rest='alias(name = "b", actual = "//lib")', a=USE),
        library("a", ["@elsewhere//:x"], a='import "github.com/acme/kit"\n'),
        library("a", rest="# gazelle:exclude a.go\n", a=USE),
        library(
            "a",
            ["//lib"],
            rest='go_test(name = "t", srcs = ["a_test.go"], embed = [":a"])',
            a="",
            a_test=f'package a_test\n{USE}import "x.io/m/a"\n',
        ),
        library(
            "a",
            ["//lib"],
            ' embed = [":s"],',
            'go_source(name = "s", srcs = ["s_test.go"])',
            a="",
            s_test=USE,
        ),
    ],
    ids=["platform", "tag", "ignored", "alias", "unknown", "excluded", "embedder", "source"],
)
def test_nothing_is_wrong(go, user):
    go.run(CHECK, LIB, user)


def test_a_library_that_only_embeds_passes_on_no_dependency(go):
    outer = (
        'go_library(name = "outer", embed = [":b"], deps = ["//lib"], visibility = ["//a:__pkg__"])'
    )
    user = library("a", ["//b:outer"], a=f'{USE}import "x.io/m/b"\n')
    said = go.run("check --select missing-dep", LIB, library("b", rest=outer, b=""), user, exit=1)
    assert "imports x.io/m/lib, but does not depend on //lib" in said


def test_two_libraries_with_one_path_are_named_unless_gazelle_is_told(go):
    twin = {"twin/BUILD": LIB["lib/BUILD"], "twin/lib.go": LIB["lib/lib.go"]}
    said = go.run(f"{CHECK} --fix", LIB, twin, library("a", a=USE), exit=1)
    assert "any of //lib:lib, //twin:lib" in said
    go.run(f"{CHECK} --fix", {"BUILD": "# gazelle:resolve go x.io/m/lib //twin:lib\n"})
    assert 'deps = ["//twin:lib"]' in go["a/BUILD"]


def test_the_fix_reaches_through_a_macro(go):
    macro = {
        "m.bzl": f"{LOAD}def tool(libs, **k): go_binary(srcs = ['a.go'], deps = libs, **k)",
        "a/BUILD": 'load("//:m.bzl", "tool")\ntool(name = "a", libs = [])\n',
        "a/a.go": f"\ufeffpackage main\r\n{USE}"[:-1],
    }
    go.run(f"{CHECK} --fix", LIB, macro)
    assert 'libs = ["//lib"]' in go["a/BUILD"]


@pytest.mark.parametrize("code", ["func f( {\n", "var x = = 1\n", "import (\n"])
def test_a_source_that_does_not_parse_is_named_and_gives_no_unused_dependency(go, code):
    assert "a/a.go:3 does not parse" in go.run(CHECK, LIB, library("a", ["//lib"], a=code))


def test_a_faulty_go_mod_is_no_crash(go):
    files = {"go.mod": SETUP["go.mod"] + "nonsense (\n"}
    go.run(CHECK, files, library("a", ["@yaml//:yaml_v3"], a='import "gopkg.in/yaml.v3"\n'))


@pytest.mark.parametrize(
    ("label", "path"), [("//lib", "x.io/m/lib"), ("@yaml//:yaml_v3", "gopkg.in/yaml.v3")]
)
def test_an_imported_library_cannot_be_removed_even_for_an_embedder(go, label, path):
    test = 'go_test(name = "t", srcs = ["a_test.go"], embed = [":a"])'
    user = library("a", [label], rest=test, a="", a_test=f'import "{path}"\n')
    said = go.step({"op": "remove_dep", "label": label}, LIB, user, exit=1)
    assert f"a/a_test.go:3:9: //a:t imports {path}, which none" in said


def test_a_library_with_the_same_path_can_take_over(go):
    twin = {"twin/BUILD": LIB["lib/BUILD"], "twin/lib.go": LIB["lib/lib.go"]}
    parts = LIB, twin, library("other", o=""), library("a", ["//lib"], a=USE)
    go.step({"op": "replace_dep", "from": "//lib", "to": "//other"}, *parts, exit=1)
    go.step({"op": "replace_dep", "from": "//lib", "to": "//twin:lib"}, *parts)


def test_a_file_that_gazelle_ignores_only_gains_dependencies(go):
    user = library("a", ["@yaml//:yaml_v3"], rest="# gazelle:ignore\n", a=USE)
    go.run(f"{CHECK} --fix", LIB, user)
    assert '"//lib"' in go["a/BUILD"]
    assert "yaml" in go["a/BUILD"]


@pytest.mark.parametrize(
    "sources", [{"a_windows": USE}, {"a": f"//go:build unix && !purego\n\npackage a\n{USE}"}]
)
def test_a_platform_gets_a_library_that_others_select(go, sources):
    other = library("b", b_linux=USE)
    chosen = 'select({"@rules_go//go/platform:linux": ["//lib"], "//conditions:default": []})'
    other["b/BUILD"] = other["b/BUILD"].replace("[])", f"{chosen})")
    go.run(f"{CHECK} --fix", LIB, other, library("a", **sources))
    assert 'deps = ["//lib"]' in go["a/BUILD"]
    assert go["b/BUILD"] == other["b/BUILD"]
