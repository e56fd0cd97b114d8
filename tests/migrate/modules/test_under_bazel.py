"""What Bazel 7 builds from WORKSPACE, Bazel 9 builds the same from the converted workspace."""

import pytest

from buildgraph.migrate.modules.own_extensions import MOST_INLINED
from tests.support.bazel import VERSION, real_bazel
from tests.support.tree import write_workspace

pytestmark = pytest.mark.bazel

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
TEXT = PUBLIC + 'filegroup(name = "text", srcs = ["%s"])\n'
RULES = f"""
def _note(ctx):
    ctx.file("BUILD", {TEXT % "t"!r})
    ctx.file("t", ctx.attr.text + "\\n")

_note_rule = repository_rule(_note, attrs = {{"text": attr.string()}})
note = repository_rule(_note, attrs = {{"text": attr.string()}})

def configure():
    _note_rule(name = "private", text = "private")
    native.register_toolchains("@shop//tools:second", "//tools:first")

def many():
    for n in range({MOST_INLINED + 1}):
        note(name = "note%d" % n, text = "note %d" % n)

def _tool(ctx):
    return platform_common.ToolchainInfo(name = ctx.label.name)

def _chosen(ctx):
    out = ctx.actions.declare_file("chosen.txt")
    ctx.actions.write(out, ctx.toolchains["//tools:type"].name + "\\n")
    return DefaultInfo(files = depset([out]))

tool = rule(_tool)
chosen = rule(_chosen, toolchains = ["//tools:type"])
"""
TOOLS = f"""load(":rules.bzl", "chosen", "tool")
{PUBLIC}
toolchain_type(name = "type")
[tool(name = x + "_tool") for x in ("first", "second")]
[toolchain(name = x, toolchain = x + "_tool", toolchain_type = "type") for x in ("first", "second")]
chosen(name = "chosen")
"""
WORKSPACE = """workspace(name = "shop")
load("//tools:rules.bzl", "configure", "many", "note")
local_repository(name = "words", path = "words")
local_repository(name = "mapped", path = "mapped", repo_mapping = {"@old": "@words"})
new_local_repository(name = "plain", path = "plain", build_file = "@shop//tools:plain.BUILD")
bind(name = "bound", actual = "@note3//:text")
note(name = "twice", text = "overruled")
note(name = "twice", text = "holds")
configure()
many()
load("@words//:rules.bzl", theirs = "note")
theirs(name = "foreign", text = "foreign")
theirs(name = "twice", text = "too late")
load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")
http_archive(name = "bazel_skylib", url = "https://example.invalid/x", sha256 = "00" * 32)
"""
USED = ["words", "mapped", "plain", "twice", "private", "foreign", "bazel_skylib"]


def built(bazel):
    bazel.lines("build", "//...")
    (path,) = bazel.lines("cquery", "//app", "--output=files")
    return next(bazel.output_base.glob(f"execroot/*/{path}")).read_text().splitlines()


def test_the_same_is_built(convert, registry, root):
    labels = [*(f"@{name}//:text" for name in USED), "//external:bound", "//tools:chosen"]
    write_workspace(root, {
        ".bazelversion": "7.7.1\n",
        "WORKSPACE": WORKSPACE,
        "tools/BUILD": TOOLS, "tools/rules.bzl": RULES, "tools/plain.BUILD": TEXT % "t",
        "plain/t": "plain\n",
        "words/WORKSPACE": "", "words/BUILD": TEXT % "//sub:t", "words/rules.bzl": RULES,
        "words/sub/BUILD": 'exports_files(["t", "u"])',
        "words/sub/t": "words\n", "words/sub/u": "mapped\n",
        "mapped/WORKSPACE": "", "mapped/BUILD": TEXT % "@old//sub:u",
        "app/BUILD": f'genrule(name = "app", srcs = {labels}, outs = ["o"], '
        'cmd = "cat $(SRCS) > $@")',
    })  # fmt: skip
    skylib = {"bazel_skylib": {"BUILD": TEXT % "t", "t": "module\n"}}
    with real_bazel(root, skylib) as bazel:
        before = built(bazel)
    assert before == [
        "words",
        "mapped",
        "plain",
        "holds",
        "private",
        "foreign",
        "module",
        "note 3",
        "second_tool",
    ]

    flag = registry({f"bazel_skylib@{VERSION}": {"integrity": "sha256-" + "A" * 43 + "="}})
    convert({}, flag)
    (root / "WORKSPACE").unlink()
    with real_bazel(root, skylib, release=9) as bazel:
        assert built(bazel) == before
