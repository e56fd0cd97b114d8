"""Bazel's rules that reach beyond one package."""

import pytest

from buildgraph.graph.visibility import Visibility


def test_the_prelude_gives_its_names_to_every_build_file(make_workspace):
    workspace = make_workspace(
        {
            "tools/build_rules/BUILD": "",
            "tools/build_rules/prelude_bazel": 'load(":a.bzl", "cc_library")\nNAME = "x"',
            "tools/build_rules/a.bzl": "cc_library = native.filegroup",
            "p/BUILD": "cc_library(name = NAME)",
        }
    )
    assert workspace.target("//p:x").kind == "filegroup rule"


def test_what_is_under_javatests_is_testonly(make_workspace):
    build = 'filegroup(name = "a")'
    workspace = make_workspace({"javatests/p/BUILD": build, "p/javatests/q/BUILD": build})
    assert workspace.target("//javatests/p:a").value("testonly")
    assert not workspace.target("//p/javatests/q:a").value("testonly")


@pytest.mark.parametrize(("marker", "text"), [("WORKSPACE", "@//:a"), ("MODULE.bazel", "@@//:a")])
def test_a_label_as_text_reads_back_as_itself(make_workspace, marker, text):
    build = """
spelt = [str(package_relative_label(label)) for label in [":a", "@r//b"]]
filegroup(name = "f", srcs = spelt, tags = spelt)"""
    rule = make_workspace({marker: "", "BUILD": build}).target("//:f")
    assert (rule.attrs["tags"][0], rule.attrs["srcs"]) == (text, ["//:a", "@r//b:b"])


def test_a_symbolic_macro_has_the_visibility_of_its_own_package(make_workspace):
    workspace = make_workspace(
        {
            "m/BUILD": 'filegroup(name = "tool")',
            "m/defs.bzl": """
def _declare(name, visibility):
    native.filegroup(name = name, srcs = [name + "_inner"], visibility = visibility)
    native.filegroup(name = name + "_inner", srcs = [Label(":tool")])
thing = macro(implementation = _declare)
""",
            "p/BUILD": """
load("//m:defs.bzl", "thing")
package(default_visibility = ["//user:__pkg__"])
thing(name = "t")
""",
        }
    )
    visibility, inner = Visibility(workspace), workspace.target("//p:t_inner")
    assert visibility.allows("//p:t", "//user")
    assert [visibility.allows(inner.label, user) for user in ["//user", "//m"]] == [False, True]
    assert not visibility.lacking(inner, inner.edges()[0])


def test_repo_file_gives_defaults_and_ignores_folders(make_workspace):
    workspace = make_workspace(
        {
            "REPO.bazel": 'repo(default_testonly = True)\nignore_directories(["**/node_modules"])',
            ".bazelignore": "# comment\r\nout/\r\n",
            "a/BUILD": 'filegroup(name = "f", srcs = glob(["**/*.js"]))',
            **dict.fromkeys(["a/x.js", "a/gone/y.js", "a/node_modules/z.js"], ""),
            **dict.fromkeys(["a/gone/BUILD", "a/node_modules/p/BUILD", "out/BUILD"], ""),
        },
        deleted_packages=frozenset({"//a/gone"}),
    )
    assert workspace.package_ids() == ["//a"]
    assert workspace.target("//a:f").attrs["srcs"] == ["//a:gone/y.js", "//a:x.js"]
    assert workspace.target("//a:f").value("testonly")


def test_a_new_local_repository_takes_the_build_file_that_it_is_given(make_workspace):
    workspace = make_workspace(
        {
            "WORKSPACE": """
new_local_repository(name = "a", path = "src", build_file = "//:a.BUILD")
new_local_repository(name = "b", path = "src", build_file_content = 'filegroup(name = "b")')
""",
            "a.BUILD": 'filegroup(name = "a", srcs = glob(["*.h"]))',
            "src/x.h": "",
        }
    )
    assert workspace.target("@a//:a").attrs["srcs"] == ["@a//:x.h"]
    assert workspace.target("@b//:b").kind == "filegroup rule"


@pytest.mark.parametrize(
    ("version", "maker"), [("7.4.1", "_deployjars_internal_rule"), ("8.x", "")]
)
def test_the_version_of_bazel_decides_what_makes_a_deploy_jar(make_workspace, version, maker):
    workspace = make_workspace({".bazelversion": version, "BUILD": 'java_binary(name = "a")'})
    assert workspace.target("//:a_deploy.jar").rule == f"//:a{maker}"


def test_any_label_of_its_own_package_makes_a_source_file(make_workspace):
    workspace = make_workspace(
        {
            "defs.bzl": 'r = rule(lambda ctx: [], attrs = {"_a": attr.label(default = ":tool")})',
            "BUILD": """
load(":defs.bzl", "r")
package(default_package_metadata = [":license"])
r(name = "a", features = select({":key": []}), visibility = [":group"])
label_flag(name = "b", build_setting_default = "value")
""",
        }
    )
    targets = workspace.package("//").targets.values()
    files = {target.label for target in targets if target.kind == "source file"}
    assert files == {"//:BUILD", "//:key", "//:tool", "//:value"}
