"""The places of outputs and runfiles, and what only a command or an implementation knows."""

import pytest

from tests.proof.test_losses import assign, holds, move

PLACES = {
    "p/BUILD": """
py_binary(name = "tool", srcs = ["tool.py"], deps = [":lib"], data = ["table.txt"])
py_library(name = "lib", srcs = ["util/x.py"])
cc_binary(name = "app", srcs = ["src/app.cc"])
genrule(name = "gen", outs = ["made/x.h"], cmd = "touch $@")
""",
    **dict.fromkeys(["p/tool.py", "p/util/x.py", "p/src/app.cc", "p/table.txt", "p/note.md"], ""),
}


@pytest.mark.parametrize(
    ("old", "new", "code", "text"),
    [
        ("//p:tool", "//p:util", 1, "would hide //p:util/x.py"),
        ("//p:table.txt", "//p:tool/table.txt", 1, "would hide //p:tool/table.txt"),
        ("//p:tool", "//p:src", 0, ""),
        ("//p:app", "//p:src", 0, ""),
        ("//p:app", "//p:made", 1, "one is a folder of the other"),
        ("//p:made/x.h", "//p:app/x.h", 1, "one is a folder of the other"),
        ("//p/...", "//external/p/...", 1, "external/, a name that Bazel keeps"),
        ("//p:app", "//bazel-out:app", 1, "bazel-out/, a name that Bazel keeps"),
        ("//p/...", "//third_party/external/...", 0, ""),
    ],
)
def test_a_place_that_is_taken(cli, old, new, code, text):
    holds(cli, PLACES, move(old, new), code, text)


OWN_TEST = """
def _impl(ctx):
    return DefaultInfo(executable = ctx.actions.declare_file(%s))

own_test = rule(_impl, test = True, attrs = {"data": attr.label_list(allow_files = True)})
"""


@pytest.mark.parametrize(
    ("module", "kind", "program", "code", "text"),
    [
        ("@rules_shell//shell:sh_test.bzl", "sh_test", "", 1, "would hide //p:t/a.txt"),
        ("@rules_go//go:def.bzl", "go_test", "", 0, ""),
        (":t.bzl", "own_test", 'ctx.label.name + ".sh"', 0, ""),
        (":t.bzl", "own_test", "ctx.label.name", 0, "may hide the runfile //p:t/a.txt"),
    ],
)
def test_only_a_program_of_its_rules_name_hides_runfiles(cli, module, kind, program, code, text):
    sources = 'srcs = ["t.sh"]' if kind == "sh_test" else ""
    files = {
        "p/BUILD": f'load("{module}", "{kind}")\n{kind}(name = "t", {sources})\n',
        "p/t.bzl": OWN_TEST % program,
        "p/t.sh": "",
        "p/t/a.txt": "",
    }
    holds(cli, files, assign("data", ["t/a.txt"], "//p:t"), code, text)


ADD_OUTPUT = {"op": "add_value", "attr": "outs", "value": "more", "where": "//p:gen"}
TREE, FILE = move("//p/...", "//q/..."), move("//p:d/y.txt", "//p:e/y.txt")


@pytest.mark.parametrize(
    ("command", "keys", "text"),
    [
        ("(cd p && cat d/x.txt) > $@", TREE, "may put together the path p/d/x.txt"),
        ("cat $$(dirname $(location d/x.txt))/y.txt > $@", FILE, "the path p/d/y.txt"),
        ("cat $$(dirname $(location d/x.txt))/y.txt > $@", TREE, ""),
        ("cat $(location //p:d/y.txt) p/d/y.txt > $@", FILE, ""),
        ("make -C $(RULEDIR)", move("//p:out", "//p:new"), "may not make new"),
        ("make -C $(RULEDIR)", TREE, ""),
        ("touch $(RULEDIR)/out", ADD_OUTPUT, "may not make more"),
        ("touch $(OUTS)", ADD_OUTPUT, ""),
        ("touch $@", assign("cmd", "echo $$@", "//p:gen"), "may not make out"),
    ],
)
def test_what_a_command_may_rest_on_is_named(cli, command, keys, text):
    rule = (
        f'genrule(name = "gen", srcs = ["d/x.txt", "d/y.txt"], outs = ["out"], cmd = "{command}")'
    )
    holds(cli, {"p/BUILD": rule, "p/d/x.txt": "", "p/d/y.txt": ""}, keys, 0, text)


RULES = """
def _header(ctx):
    return DefaultInfo(files = depset([ctx.actions.declare_file(%s)]))

def _reader(ctx):
    return [dep[CcInfo] for dep in ctx.attr.deps%s]

header = rule(_header)
reader = rule(_reader, attrs = {"deps": attr.label_list()})
"""
LOAD = """load("//t:t.bzl", "header", "reader")
package(default_visibility = ["//visibility:public"])
"""
TARGETS = """
header(name = "version")
cc_library(name = "lib", hdrs = [":version"])
reader(name = "reader", deps = [":lib"])
cc_library(name = "bare")
filegroup(name = "files")
"""
NAMED, FIXED = 'ctx.label.name + ".h"', '"config.h"'


def starlark(output=NAMED, guard="", include="<stdio.h>"):
    return {
        "t/BUILD": "",
        "t/t.bzl": RULES % (output, guard),
        "p/BUILD": LOAD + TARGETS,
        "q/BUILD": LOAD + 'header(name = "other")\nreader(name = "second")',
        "u/BUILD": 'cc_library(name = "u", srcs = ["u.cc"], deps = ["//p:lib"])',
        "u/u.cc": f"#include {include}\n",
    }


def depend(label):
    return {"op": "add_dep", "label": label, "where": "//p:reader"}


AWAY, RENAME = move("//p:version", "//q:version"), move("//p:version", "//p:release")


@pytest.mark.parametrize(
    ("files", "keys", "text"),
    [
        (starlark(include='"p/version.h"'), AWAY, "u/u.cc (may import a file that //p:version"),
        (starlark(include='"p/version.h"'), RENAME, "u/u.cc (may import"),
        (starlark(FIXED, include='"p/config.h"'), RENAME, ""),
        (starlark(include='"zlib/zlib.h"'), AWAY, ""),
        (starlark(include="<preversion.h>"), RENAME, ""),
        (starlark(include="<version.h>"), RENAME, "u/u.cc (may import"),
        (starlark(FIXED), AWAY, "may make config.h, as //q:other does"),
        (starlark(FIXED), move("//p:reader", "//q:reader"), ""),
        (starlark(), depend("//p:files"), "//p:files (may not provide CcInfo)"),
        (starlark(), depend("//p:bare"), ""),
        (starlark(guard=" if CcInfo in dep"), depend("//p:files"), ""),
    ],
)
def test_what_an_implementation_may_rest_on_is_named(cli, files, keys, text):
    holds(cli, files, keys, 0, text)


VALUES = 'cc_library(name = "lib")\npy_test(name = "test", srcs = ["test.py"])\n'


@pytest.mark.parametrize(
    ("name", "attribute", "value", "text"),
    [
        ("lib", "defines", ["A=1 B=2"], "takes one word"),
        ("lib", "local_defines", [""], "takes one word"),
        ("lib", "defines", ["A='1 2'"], ""),
        ("lib", "include_prefix", "../x", "has '..'"),
        ("lib", "strip_include_prefix", "../p", "has '..'"),
        ("lib", "include_prefix", "/x", "absolute path"),
        ("lib", "strip_include_prefix", "/p", ""),
        ("test", "imports", ["../../.."], "leaves the runfiles"),
        ("test", "imports", ["../.."], ""),
        ("test", "shard_count", -3, "is negative"),
        ("test", "python_version", "PY2", "has no Python 2"),
        ("test", "python_version", "3.11", "takes PY3"),
        ("test", "python_version", "PY3", ""),
        ("test", "srcs_version", "PY2", ""),
        ("test", "toolchains", ["//p:lib"], "sets no variables"),
    ],
)
def test_a_value_that_analysis_refuses(cli, name, attribute, value, text):
    files = {".bazelversion": "7.7.1\n", "p/BUILD": VALUES, "p/test.py": ""}
    holds(cli, files, assign(attribute, value, f"//p:{name}"), int(bool(text)), text)


def test_toolchains_may_mean_anything_to_an_unseen_macro(cli):
    build = 'load("@x//:x.bzl", "suite")\nsuite(name = "s", toolchains = [])\n' + VALUES
    keys = {"op": "add_value", "attr": "toolchains", "value": "//p:lib", "where": "//p:s"}
    holds(cli, {"p/BUILD": build, "p/test.py": ""}, keys, 0, "not on disk")
