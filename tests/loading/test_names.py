"""Each repository's names for the others, who owns a file, and what a proof sees."""

import pytest

from buildgraph.loading.workspace import Workspace
from tests.support.tree import write_tree

MODULES = {
    ".bazelversion": "8.1.0",
    "MODULE.bazel": """
module(name = "app", repo_name = "com_app")
bazel_dep(name = "fmt", repo_name = "com_fmt")
bazel_dep(name = "other", repo_name = "util")
bazel_dep(name = "far")
[local_path_override(module_name = m, path = "mods/" + m) for m in ["fmt", "deep"]]
gen = use_extension("@com_fmt//:gen.bzl", "gen")
use_repo(gen, "hub", renamed = "spoke")
override_repo(gen, zlib = "far")
""",
    "mods/fmt/MODULE.bazel": """
module(name = "fmt")
bazel_dep(name = "app", repo_name = "user")
bazel_dep(name = "deep", repo_name = "util")
bazel_dep(name = "far", dev_dependency = True)
use_repo(use_extension("//:gen.bzl", "gen"), ours = "spoke")
use_repo(use_extension("//:gen.bzl", "gen", dev_dependency = True), "hub")
""",
    "mods/fmt/BUILD": 'filegroup(name = "fmt", srcs = ["@util//:u", "@user//a"])',
    "mods/deep/MODULE.bazel": 'module(name = "deep")',
    "mods/deep/BUILD": 'filegroup(name = "u")',
    "a/BUILD": 'filegroup(name = "a")',
}
WORKSPACES = {
    "WORKSPACE": """
workspace(name = "app")
local_repository(name = "ext", path = "ext", repo_mapping = {"@z": "@zlib", "@zlib": "@old"})
local_repository(name = "beside", path = "../beside")
new_local_repository(name = "bare", path = "bare", build_file = "//a:bare.BUILD")
http_archive(name = "zlib", build_file = "//a:zlib.BUILD")
""",
    "BUILD": "",
    "a/BUILD": 'filegroup(name = "a")',
    "a/zlib.BUILD": 'filegroup(name = "z", srcs = glob(["**"], allow_empty = False) + ["@//a"])',
    "a/bare.BUILD": 'filegroup(name = "b", srcs = ["b.h", "@app//a"])',
    "bare/b.h": "",
    "ext/WORKSPACE": "",
    "ext/p/BUILD": 'filegroup(name = "p", srcs = ["@app//a"])',
    "../beside/q/BUILD": 'filegroup(name = "q", srcs = ["@//a"])',
}


@pytest.fixture
def load(root):
    def make(tree):
        write_tree(root, tree)
        return Workspace(root)

    return make


@pytest.mark.parametrize(
    ("reader", "written", "label"),
    [
        ("//", "@util//:u", "@util//:u"),
        ("//", "@@other+//:u", "@util//:u"),
        ("//", "@@deep~1.2//:u", "@@deep+//:u"),
        ("//", "@@fmt~~gen~spoke//:s", "@renamed//:s"),
        ("//", "@@+gen+spoke//:s", "@@+gen+spoke//:s"),
        ("//", "@@_main~gen~spoke//:s", "@@+gen+spoke//:s"),
        ("@com_fmt//", "@util//:u", "@@deep+//:u"),
        ("@com_fmt//", "@user//a", "//a:a"),
        ("@com_fmt//", "@@//a", "//a:a"),
        ("@com_fmt//", "@fmt", "@com_fmt//:fmt"),
        ("@com_fmt//", "@ours//:s", "@renamed//:s"),
        ("@com_fmt//", "@far//:f", "@@[unknown repo 'far' requested from @@fmt+]//:f"),
        ("@com_fmt//", "@hub//:h", "@@[unknown repo 'hub' requested from @@fmt+]//:h"),
        ("@hub//", "@spoke//:s", "@renamed//:s"),
        ("@hub//", "@zlib//:z", "@far//:z"),
        ("@hub//", "@util//:u", "@@deep+//:u"),
        ("@hub//", "@third//:t", "@@fmt++gen+third//:t"),
    ],
)
def test_a_repository_has_one_key_whoever_names_it(load, reader, written, label):
    assert load(MODULES).parse_label(written, reader) == label


@pytest.mark.parametrize(
    ("tree", "label", "path", "options", "text"),
    [
        (MODULES, "//a:a", "a/BUILD", {}, ":a"),
        (MODULES, "//a:a", "a/BUILD", {"relative": False}, "//a"),
        (MODULES, "//a:a", "a/m.bzl", {}, "//a"),
        (MODULES, "//a:b", "a/m.bzl", {"like": "@com_app//a"}, "@com_app//a:b"),
        (MODULES, "//a:b", "a/m.bzl", {"like": "@@//a"}, "@@//a:b"),
        (MODULES, "//a:b", "a/m.bzl", {"like": "@far//a"}, "//a:b"),
        (MODULES, "//a:b", "a/m.bzl", {"readers": ["//a", "@com_fmt//"]}, None),
        (MODULES, "//a:a", "mods/fmt/BUILD", {}, "@user//a"),
        (MODULES, "//a:a", "mods/deep/BUILD", {}, None),
        (MODULES, "@com_fmt//:x", "mods/fmt/BUILD", {}, ":x"),
        (MODULES, "@com_fmt//:x", "mods/fmt/MODULE.bazel", {}, "//:x"),
        (MODULES, "@com_fmt//:com_fmt", ".bazelrc", {}, "@com_fmt"),
        (MODULES, "@@deep+//:u", "mods/fmt/BUILD", {}, "@util//:u"),
        (MODULES, "@@deep+//:u", "a/BUILD", {}, None),
        (MODULES, "@util//:u", "mods/fmt/BUILD", {"like": "@util//:v"}, None),
        (MODULES, "@bazel_tools//t:u", "mods/deep/BUILD", {}, "@bazel_tools//t:u"),
        (WORKSPACES, "//a:a", "a/zlib.BUILD", {}, "@//a"),
        (WORKSPACES, "//a:a", "a/zlib.BUILD", {"like": "@app//b"}, "@app//a"),
        (WORKSPACES, "@zlib//:z", "a/zlib.BUILD", {}, ":z"),
        (WORKSPACES, "@zlib//:y", "ext/p/BUILD", {}, "@z//:y"),
        (WORKSPACES, "@new//:y", "ext/p/BUILD", {}, "@new//:y"),
        (WORKSPACES, "//a:a", "a/m.bzl", {"readers": ["//a", "@ext//p"]}, "@//a"),
    ],
)
def test_a_label_is_spelt_for_its_file(load, tree, label, path, options, text):
    assert load(tree).spell(label, path, **options) == text


def test_edits_reach_local_repositories_and_proofs_go_further(load):
    workspace = load(WORKSPACES)
    editable = ["//", "//a", "@bare//", "@ext//p", "@zlib//"]
    assert workspace.package_ids() == ["//", "//a"]
    assert workspace.editable_package_ids() == editable
    assert workspace.packages_using(["//a:a"]) == sorted([*editable[1:], "@beside//q"])
    assert workspace.packages_using(["//a:a"], main_only=True) == ["//a"]
    assert not workspace.may_edit("@beside//q:q")
    assert {"a/zlib.BUILD", "ext/p/BUILD"} <= set(workspace.starlark_files())
    assert workspace.edited({"a/zlib.BUILD": b""}).differing(workspace) == ["@zlib//"]


def test_the_build_file_of_an_absent_repository_globs_nothing(load):
    package = load(WORKSPACES).package("@zlib//")
    assert (package.errors, package.rules["@zlib//:z"].value("srcs")) == ([], ["//a:a"])


def test_a_file_with_two_labels_belongs_to_the_local_repository(load):
    workspace = load(MODULES)
    assert workspace.labels_at("mods/fmt/a.h") == ["@com_fmt//:a.h", "//mods/fmt:a.h"]
    assert "//mods/fmt" in workspace.package_ids()
    assert workspace.seen_package_ids() == ["//a", "@@deep+//", "@com_fmt//"]
    named = workspace.edited({"a/BUILD": b'filegroup(name = "a", srcs = ["//mods/deep:u"])'})
    assert "//mods/deep" in named.seen_package_ids()


def test_of_what_is_fetched_only_that_is_seen_which_could_lead_back(load):
    tree = {
        "MODULE.bazel": 'module(name = "app")\n[bazel_dep(name = m) for m in ["back", "away"]]',
        "buildgraph.toml": 'loading.output_base = "../base"',
        "BUILD": 'filegroup(name = "a", srcs = ["@back//used", "@away"])',
        "../base/external/away+/MODULE.bazel": 'module(name = "away")',
        "../base/external/away+/BUILD": "",
        "../base/external/back+/MODULE.bazel": 'bazel_dep(name = "app")',
        "../base/external/back+/used/BUILD": "",
        "../base/external/back+/unused/BUILD": "",
    }
    assert load(tree).seen_package_ids() == ["//", "@back//used"]


def test_a_module_has_no_second_name_in_the_main_repository(load):
    workspace = load(MODULES)
    assert workspace.spell("@fmt//:x", "a/BUILD") is None
    assert workspace.spell("@undeclared//:x", "a/BUILD") == "@undeclared//:x"


@pytest.mark.parametrize(
    ("version", "names"),
    [
        ("7.4.0", ["fmt~", "fmt~~gen~spoke", "deep~"]),
        ("8.0.0", ["fmt+", "fmt++gen+spoke", "deep+"]),
    ],
)
def test_canonical_names_are_those_of_the_workspaces_bazel(load, version, names):
    workspace = load(MODULES | {".bazelversion": version})
    labels = map(workspace.parse_label, ["@com_fmt//:x", "@renamed//:x", "@@deep+//:x"])
    assert list(map(workspace.canonical_label, labels)) == [f"{name}//:x" for name in names]


@pytest.mark.parametrize(
    ("version", "declared"), [("7.4.0", {"old", "extra"}), ("9.0.0", {"extra"})]
)
def test_repositories_of_workspace_and_of_flags(load, version, declared):
    tree = {
        ".bazelversion": version,
        ".bazelrc": "common --inject_repository=extra=%workspace%/extra",
        "MODULE.bazel": "",
        "WORKSPACE": 'http_archive(name = "old")',
        "extra/BUILD": "",
    }
    workspace = load(tree)
    assert set(workspace.repositories.declared) == declared
    assert workspace.editable_package_ids() == ["@extra//"]


def test_our_own_extension_shows_where_its_repositories_have_their_files(load):
    tree = {
        "MODULE.bazel": 'use_repo(use_extension("//deps:all.bzl", "deps"), z = "zlib")\n'
        'use_extension("//deps:all.bzl", "broken")\nbazel_dep(name = "png")',
        "deps/BUILD": "",
        "deps/all.bzl": """
load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")
def _deps(ctx):
    for module in ctx.modules:
        fail("tags are not known")
    http_archive(name = "zlib", build_file = Label(":zlib.BUILD"))
    local_repository(name = "png", path = "png")
deps = module_extension(implementation = _deps)
broken = module_extension(lambda ctx: fail("no"))
""",
        "deps/zlib.BUILD": 'filegroup(name = "z", srcs = ["@png//:p"])',
        "png/BUILD": "",
    }
    workspace = load(tree)
    assert workspace.editable_package_ids() == ["//deps", "@@_main~deps~png//", "@z//"]
    assert workspace.target("@z//:z").value("srcs") == ["@@_main~deps~png//:p"]
    assert workspace.spell("@@_main~deps~png//:q", "deps/zlib.BUILD") == "@png//:q"


def test_a_macro_of_a_local_repository_declares_repositories(load):
    tree = {
        "WORKSPACE": 'local_repository(name = "kit", path = "kit/")\n'
        'load("@kit//deps:all.bzl", "deps")\ndeps()',
        "kit/deps/all.bzl": 'load("//:http.bzl", "fetch")\ndef deps():\n  fetch("zlib")',
        "kit/http.bzl": 'def fetch(n):\n  http_archive(name = n, build_file = Label("//:z.BUILD"))',
        "kit/z.BUILD": "",
    }
    assert load(tree).package_at("kit/z.BUILD") == "@zlib//"


@pytest.mark.parametrize(
    ("version", "name"),
    [("7.7.1", "_main~_repo_rules~a"), ("8.0.0", "+_repo_rules+a"), ("9.0.0", "+fetch+a")],
)
def test_the_canonical_name_that_use_repo_rule_gives(load, version, name):
    module = 'use_repo_rule("@x//:r.bzl", "fetch")(name = "a")'
    workspace = load({".bazelversion": version, "MODULE.bazel": module})
    assert workspace.canonical_label("@a//:x") == f"{name}//:x"
    assert workspace.parse_label(f"@@{name}//:x") == "@a//:x"


NAMESAKES = {
    ".bazelversion": "9.0.0",
    "MODULE.bazel": """
module(name = "app", version = "2.0", repo_name = "com_app")
bazel_dep(name = "kit", repo_name = "box")
local_path_override(module_name = "kit", path = "kit")
b = use_extension("@box//:b.bzl", "deps")
use_repo(b, "hub", also = "zlib")
bazel_dep(name = "zlib")
override_repo(b, zlib = "zlib")
""",
    "kit/MODULE.bazel": """
module(name = "kit", version = "1.5")
use_repo(use_extension(":a.bzl", "deps"), "hub")
use_repo_rule("//:x.bzl", "new_local_repository")(name = "unused", dev_dependency = True)
new = use_repo_rule("//:y.bzl", "new_local_repository")
new(name = "png", path = "png", build_file = "//:png.BUILD")
""",
    "kit/a.bzl": """
def _deps(ctx):
    local_repository(name = "hub", path = "hub")
    local_repository(name = "png", path = "other")
deps = module_extension(_deps)
""",
    "kit/BUILD": "",
    "kit/png.BUILD": 'filegroup(name = "png")',
    "png/png.h": "",
    "hub/BUILD": 'filegroup(name = "hub")',
}


@pytest.mark.parametrize(
    ("reader", "written", "label"),
    [
        ("//", "@zlib//:x", "@also//:x"),
        ("//", "@@zlib+//:x", "@also//:x"),
        ("//", "@@kit++deps+hub//:x", "@hub//:x"),
        ("@box//", "@hub//:x", "@@kit++deps2+hub//:x"),
        ("@box//", "@png//:x", "@@kit++new_local_repository+png//:x"),
        ("@box//", "@box//:x", "@@[unknown repo 'box' requested from @@kit+]//:x"),
        ("@@kit++deps2+hub//", "@png//:x", "@@kit++deps2+png//:x"),
    ],
)
def test_namesakes_and_aliases(load, reader, written, label):
    assert load(NAMESAKES).parse_label(written, reader) == label


def test_the_local_repositories_of_a_dependency_are_read(load):
    workspace = load(NAMESAKES)
    assert workspace.target("@@kit++deps2+hub//:hub").kind == "filegroup rule"
    assert workspace.package_at("kit/png.BUILD") == "@@kit++new_local_repository+png//"


@pytest.mark.parametrize(
    ("package", "facts"),
    [
        ("//", "app|2.0||@|@@//:x|"),
        ("@box//", "kit|1.5|kit+|@kit+|@@kit+//:x|external/kit+"),
        ("@@kit++deps2+hub//", "kit||{0}|@{0}|@@{0}//:x|external/{0}".format("kit++deps2+hub")),
    ],
)
def test_starlark_sees_canonical_names_and_versions(load, package, facts):
    macro = """
def m():
    x = native.package_relative_label(":x")
    module = [native.module_name(), native.module_version()]
    facts = module + [x.repo_name, native.repository_name(), str(x), x.workspace_root]
    native.filegroup(name = "x", tags = ["|".join(facts)])
"""
    calls = dict.fromkeys(["BUILD", "kit/BUILD", "hub/BUILD"], 'load("@@//:m.bzl", "m")\nm()')
    workspace = load(NAMESAKES | calls | {"m.bzl": macro})
    assert workspace.target(f"{package}:x").value("tags") == [facts]


def test_labels_are_listed_by_canonical_name(load):
    labels = ["//a:a", "@@deep+//:x", "@far//:x", "@com_fmt//:x", "@hub//:x", "@util//:x"]
    assert load(MODULES).in_order(sorted(labels)) == labels
