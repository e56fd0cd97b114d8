"""Which release of Bazel a workspace gets, and what follows from that."""

import re

import pytest

from buildgraph.loading.releases.table import PREVIEWS, RELEASES, RULE_SETS
from buildgraph.loading.releases.version import parse_version
from tests.support import bazel as real
from tests.support.tree import read_tree, write_tree

EMPTY_GLOB = {"a/BUILD": 'filegroup(name = "a", srcs = glob(["*.md"]))\n'}
UNLOADED = {"a/BUILD": 'sh_library(name = "a")\n'}


@pytest.fixture(autouse=True)
def _home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


def version(text):
    return {".bazelversion": f"{text}\n"}


@pytest.mark.parametrize(
    ("files", "major"),
    [
        ({}, 0),
        (version(""), 0),
        (version("6.5.0"), 6),
        (version("7.x"), 7),
        (version("7.*"), 7),
        (version("8"), 8),
        (version("8.1.0rc2"), 8),
        (version("9.0.0-pre.20250317.2"), 9),
        (version("latest"), 9),
        (version("latest-1"), 9),
        (version("rolling"), 9),
        (version("last_green"), 9),
        (version("some-fork/8.2.0"), 8),
        (version("7.4.1\n9.0.0"), 7),
        (version("buildbuddy-io/5.0.300\n8.2.0"), 8),
        ({".bazelversion": "\ufeff 8.2.0 \r\n"}, 8),
        ({".bazeliskrc": "# USE_BAZEL_VERSION=6\nUSE_BAZEL_VERSION = 8.x\r\n", **version(7)}, 8),
        ({".bazeliskrc": "USE_BAZEL_VERSION=aspect/2025.08.2", **version(7)}, 7),
        ({".bazeliskrc": "USE_BAZEL_VERSION=\nA=8", **version(7)}, 7),
        ({".bazeliskrc": "USE_BAZEL_FALLBACK_VERSION=warn:8.0.0"}, 8),
        ({".bazeliskrc": "USE_BAZEL_FALLBACK_VERSION=8.0.0", **version(7)}, 7),
    ],
)
def test_the_version_is_read_as_bazelisk_reads_it(make_workspace, files, major):
    found = make_workspace(files).version
    assert (found.release.major, found.note) == (major, None)


def test_each_source_overrules_the_next_and_none_is_cached(cli, tmp_path, monkeypatch):
    assert cli("query //a", EMPTY_GLOB | version(8)).exit == 7
    (tmp_path / ".bazeliskrc").write_text("USE_BAZEL_VERSION=7.x\n")
    assert cli("query //a").exit == 0
    assert cli("query //a", {".bazeliskrc": "USE_BAZEL_VERSION=9.0.0\n"}).exit == 7
    monkeypatch.setenv("USE_BAZEL_VERSION", "7.7.1")
    assert cli("query //a").exit == 0
    assert cli("query //a --bazel 8").exit == 7
    assert cli("--bazel=6 query //a").exit == 0


@pytest.mark.parametrize(
    ("text", "outcome", "code"),
    [
        ("12.0.0", "the rules of Bazel 9", 7),
        ("5.4.1", "the rules of Bazel 6", 0),
        ("0123456789" * 4, "the rules of Bazel 9", 7),
        ("/opt/bazel", "any release", 0),
    ],
)
def test_an_unknown_version_gets_the_nearest_rules_and_one_note(cli, text, outcome, code):
    result = cli("query //a", UNLOADED | version(text))
    assert (result.exit, result.err.count("is unknown")) == (code, 1)
    assert re.search(rf"\.bazelversion:1:1: .*{outcome}", result.err)


def test_the_option_takes_only_a_version(cli):
    result = cli("query //a --bazel nine", UNLOADED)
    assert (result.exit, "--bazel takes a version" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("stated", "flags", "loads"),
    [
        ("", "", True),
        (7, "", True),
        (7, "--incompatible_disallow_empty_glob", False),
        (8, "", False),
        (9, "--noincompatible_disallow_empty_glob", True),
    ],
)
def test_an_empty_glob(cli, stated, flags, loads):
    result = cli("check", EMPTY_GLOB | version(stated) | {".bazelrc": f"common {flags}"})
    assert (result.exit, "allow_empty" in result.out) == (int(not loads), not loads)
    allowed = {"a/BUILD": EMPTY_GLOB["a/BUILD"].replace("])", "], allow_empty = True)")}
    assert cli("check", allowed).exit == 0


def test_a_guess_excuses_only_the_globs_that_may_rest_on_it(make_workspace):
    build = 'load("@absent//:d.bzl", "ALL")\nglob([x for x in ALL])\nglob(["*.md"])'
    package = make_workspace({"BUILD": build} | version(8)).package("//")
    assert ["*.md" in fault.message for fault in package.unsupported] == [True]


@pytest.mark.parametrize(
    ("stated", "bazelrc", "is_read"),
    [
        ("", "", True),
        (7, "", True),
        (7, "common --noenable_workspace", False),
        (8, "", False),
        (8, "common --enable_workspace", True),
        (8, "common:legacy --enable_workspace", True),
        (9, "common --enable_workspace", False),
    ],
)
def test_whether_workspace_is_read(make_workspace, stated, bazelrc, is_read):
    files = {"WORKSPACE": 'local_repository(name = "l", path = "l")', "l/WORKSPACE": ""}
    workspace = make_workspace(files | version(stated) | {"MODULE.bazel": "", ".bazelrc": bazelrc})
    assert workspace.has_repository("l") == is_read
    assert workspace.has_package("//external") == is_read


@pytest.mark.parametrize(
    ("stated", "bazelrc", "is_read"),
    [(6, "", False), (6, "build --enable_bzlmod", True), (7, "common --noenable_bzlmod", False)],
)
def test_whether_the_module_file_is_read(make_workspace, stated, bazelrc, is_read):
    files = {"MODULE.bazel": 'bazel_dep(name = "m")', "WORKSPACE": "", ".bazelrc": bazelrc}
    repositories = make_workspace(files | version(stated)).repositories
    assert ("m" in repositories.declared, {*repositories.modules}) == (is_read, {"m"})


def test_the_migration_mends_a_workspace_that_its_release_refuses(cli):
    files = version(9) | {
        "MODULE.bazel": "".join(f'bazel_dep(name = "rules_{x}")\n' for x in ["java", "shell"]),
        "a/BUILD": 'load(":d.bzl", "m")\n\nsh_library(name = "a")\n\nm()\n',
        "a/d.bzl": 'P = JavaInfo\n\ndef m():\n    native.java_library(name = "j")\n',
    }
    refused = cli("query //a", files)
    assert (refused.exit, refused.err.count("bazel9-loads")) == (7, 3)
    assert cli("migrate bazel9-loads").exit == 0
    assert cli("query //a:all").out.split() == ["//a:a", "//a:j"]


def test_a_macro_can_ask_which_rules_are_built_in(make_workspace):
    names = '[x for x in ["genrule", "sh_test"] if hasattr(native, x) or x in dir(native)]'
    files = {"BUILD": 'load(":d.bzl", "m")\nm()'}
    files["d.bzl"] = f"def m():\n    [native.filegroup(name = x) for x in {names}]"
    assert list(make_workspace(files | version(9)).package("//").rules) == ["//:genrule"]
    assert len(make_workspace(version(8)).package("//").rules) == 2


@pytest.mark.parametrize(("stated", "code"), [(7, 0), (8, 1)])
def test_the_proof_refuses_an_emptied_glob(cli, root, stated, code):
    step = 'op = "delete"\nfile = "a/x.md"'
    files = EMPTY_GLOB | version(stated) | {"a/x.md": "", "m.toml": f"[[step]]\n{step}"}
    files["a/BUILD"] = 'load("@l//:d.bzl", "docs")\n\ndocs()\n'
    write_tree(root.parent / "l", {"BUILD": "", "REPO.bazel": "", "d.bzl": _DOCS})
    result = cli(f"migrate m.toml --override_repository l={root.parent / 'l'}", files)
    assert (result.exit, "a/x.md" in read_tree(root)) == (code, bool(code)), result.err
    assert ("allow_empty is False" in result.err) == bool(code)


_DOCS = 'def docs():\n    native.filegroup(name = "a", srcs = native.glob(["*.md"]))\n'


def test_what_was_refused_before_may_move(cli):
    files = UNLOADED | version(9) | {"b/BUILD": ""}
    assert cli("move //a:a //b:b", files).exit == 0


@pytest.mark.parametrize(
    ("stated", "holding", "failing"),
    [
        ("8.7.0", ">=8.7.0 <=8.7.0 ==8.7.0 !=8.7.1 <8.10.0 ~8 ~8.7", ">8.7.0 ~7 ~8.6 ~8.7.1"),
        ("9.0.0rc1", "<9.0.0 >8.9.9", ">=9.0.0 ~9"),
        ("8.x", ">=8.7.0 <9.0.0 ~8", "==8.0.0"),
    ],
)
def test_conditions_on_the_version(stated, holding, failing):
    satisfies = parse_version(stated).satisfies
    assert {satisfies(each) for each in holding.split()} == {True}
    assert {satisfies(each) for each in failing.split()} == {False}


@pytest.mark.parametrize(("stated", "left"), [("", "a"), (9, "a"), ("8.7.0", "b"), (7, "ab")])
def test_a_conditional_import(cli, stated, left):
    files = {"a/BUILD": 'filegroup(name = "a")', "b/BUILD": 'filegroup(name = "b")'}
    files |= {f"{x}.rc": f"common --deleted_packages={x}" for x in "ab"}
    files[".bazelrc"] = (
        "try-import-if-bazel-version <9.0.0 %workspace%/a.rc\n"
        "try-import-if-bazel-version >=9.0.0 %workspace%/b.rc\n"
    )
    result = cli("query //... --output package", files | version(stated))
    assert "".join(result.out.split()) == left


@pytest.mark.parametrize("rest", [">=9 x.rc", "9.0.0 x.rc", ">=9.0.0", ">= 9.0.0 x.rc"])
def test_a_malformed_condition_is_named_with_its_line(cli, rest):
    result = cli("query //...", {"BUILD": "", ".bazelrc": f"\ntry-import-if-bazel-version {rest}"})
    assert (result.exit, result.err.startswith(".bazelrc:2:1:")) == (2, True)


@pytest.mark.bazel
@pytest.mark.parametrize("release", real.RELEASES)
def test_bazel_lacks_the_names_that_the_table_says(make_workspace, root, release):
    names = {*PREVIEWS, *" ".join(RULE_SETS.values()).split()}
    names |= {name for row in RELEASES.values() for name in row.lacks.split()}
    files = real.files_for(release) | {"WORKSPACE": ""}
    rules = make_workspace(files).catalogue.rules
    for name in names - {"to_json", "to_proto"}:
        files[f"{name}/BUILD"] = f'{name}(name = "x")' if name in rules else 'load(":d.bzl", "X")'
        files[f"{name}/d.bzl"] = f"X = {name}"
    ours = {package.id[2:] for package in make_workspace(files).packages() if package.unsupported}
    with real.real_bazel(root, release=release) as bazel:
        log = bazel.run("query", "--keep_going", "//...").stderr
        if release == 9:  # Java's rules load, and fail in analysis.
            log += bazel.run("build", "--keep_going", "--nobuild", "//...").stderr
    theirs = re.findall(r"name '(\w+)' is not defined|\n(?:.*)\b(\w+) is experimental", log)
    removed = re.findall(r'(\w+)\(name = "x"\)\n.*_removed_rule_failure', log)
    removed += ["java_test"] * (release == 9)  # It fails earlier, for want of a toolchain.
    removed += re.findall(r"The (\w+) rule has been removed", log)
    assert ours == {*filter(None, sum(theirs, ())), *removed}
