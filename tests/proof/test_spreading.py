"""Faults that a change spreads, and those that only Bazel's analysis would show."""

import pytest

from tests.proof.test_losses import assign, holds, move

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
OPT = 'config_setting(name = "opt", values = {"compilation_mode": "opt"})\n'
IF_OPT = 'select({"//c:opt": ["%s"], "//conditions:default": []})'
ADD = {"op": "add_dep", "label": "//b", "where": "//a"}


def library(name, arguments=""):
    return f'cc_library(name = "{name}", {arguments})\n'


def packages(a, b, c=""):
    return {"a/BUILD": a, "b/BUILD": PUBLIC + b, "c/BUILD": PUBLIC + OPT + c, "a/a.cc": ""}


BROKEN = library("c", 'srcs = ["gone.cc"]')
USES_C = library("b", 'deps = ["//c"]')


@pytest.mark.parametrize(
    ("own", "b", "c", "code", "text"),
    [
        ("", library("b", 'deps = ["//nowhere"]'), "", 1, "//b:b, which does not build"),
        ("", USES_C, BROKEN, 1, "there is no such file"),
        ("", USES_C, library("c", 'deps = ["//b"]'), 1, "which does not build"),
        ("", USES_C, library("c", "visibility = []"), 1, "not visible"),
        ("", USES_C, library("c") + "fail()", 0, "//c (does not load)"),
        ("", library("b", "deps = " + IF_OPT % "//c"), BROKEN, 0, "//c:c (a new dependency, with"),
        ("", library("b", "deps = " + IF_OPT % "//nowhere"), "", 0, "in some configurations"),
        ("", library("b", 'copts = select({"//c:opt": []})'), "", 0, "has no default"),
        ("", library("b", 'deps = ["@far//:x"]'), "", 0, "@far (not declared"),
        ("deps = " + IF_OPT % "//c", USES_C, BROKEN, 1, "which does not build"),
        ('deps = ["//c"]', USES_C, BROKEN, 0, ""),
        ('srcs = ["gone.cc"]', USES_C, BROKEN, 0, ""),
        ("", library("b"), BROKEN, 0, ""),
        ("deps = " + IF_OPT % "//b", library("b", "visibility = []"), "", 1, "not visible"),
        (
            "deps = " + IF_OPT % "//c",
            library("b", "testonly = True"),
            library("c", "testonly = True"),
            1,
            "is not testonly",
        ),
    ],
)
def test_an_old_fault_may_not_reach_what_built(cli, own, b, c, code, text):
    holds(cli, packages(library("a", own), b, c), ADD, code, text)


@pytest.mark.parametrize("label", ["//nowhere", "//c"])
def test_a_decided_select_keeps_the_faults_of_its_branch(cli, label):
    workspace = packages(library("a", "deps = " + IF_OPT % label), "", BROKEN)
    holds(cli, workspace, {"op": "resolve_select", "setting": "//c:opt", "value": True}, 0, "")


SETTINGS = (
    OPT.replace("opt", "same", 1)
    + OPT.replace("opt", "dbg")
    + 'config_setting(name = "less", values = {"compilation_mode": "opt", "cpu": "k8"})\n'
    + 'alias(name = "named", actual = ":opt")\n'
    + library("sound")
    + library("in_dbg", 'deps = select({":dbg": [":c"], "//conditions:default": []})')
)
TAKEN, MAY_TAKE = "in which //a:a builds would take its branch", "//a:a (other configurations may"
ELSE = 'select({"//c:opt": [], "//conditions:default": ["%s"]})'
SKIPPED = 'target_compatible_with = select({"//c:dbg": ["@platforms//:incompatible"]})'


@pytest.mark.parametrize(
    ("own", "key", "code", "text"),
    [
        ("deps = " + IF_OPT % "//nowhere", "//c:dbg", 1, TAKEN),
        ("deps = " + IF_OPT % "//b", "//c:dbg", 1, "there is no such file"),
        ("deps = " + ELSE % "//b", "//c:less", 1, "for //conditions:default, where //b:b breaks"),
        ("deps = ['//c:sound'] + " + IF_OPT % "//c:sound", "//c:dbg", 1, TAKEN),
        ("linkopts = " + IF_OPT % "$(location //b)", "//c:dbg", 1, TAKEN),
        ("deps = " + IF_OPT % "//b", "//c:same", 0, ""),
        ("deps = " + IF_OPT % "//b", "//c:less", 0, ""),
        ("deps = " + IF_OPT % "//c:sound", "//c:dbg", 0, ""),
        ("deps = ['//c:in_dbg'] + " + IF_OPT % "//b", "//c:dbg", 0, ""),
        ("deps = " + IF_OPT % "//c:in_dbg", "//c:dbg", 0, MAY_TAKE),
        ("deps = " + IF_OPT % "//b", "@far//:key", 0, MAY_TAKE),
        (f"{SKIPPED}, deps = " + IF_OPT % "//b", "//c:dbg", 0, MAY_TAKE),
    ],
)
def test_a_new_key_may_not_give_a_faulty_branch_to_what_built(cli, own, key, code, text):
    keys = {"op": "replace_dep", "from": "//c:opt", "to": key, "where": "//a"}
    holds(cli, packages(library("a", own), USES_C, BROKEN + SETTINGS), keys, code, text)


@pytest.mark.parametrize(("label", "code", "text"), [("//b", 1, TAKEN), ("//c:sound", 0, "")])
@pytest.mark.parametrize(
    "keys",
    [
        {"op": "replace_dep", "from": "//c:opt", "to": "//c:dbg", "where": "//c:named"},
        {"op": "remove_value", "attr": "values", "key": "cpu", "where": "//c:less"},
    ],
)
def test_a_key_with_a_new_meaning_may_not_either(cli, keys, label, code, text):
    own = "deps = " + IF_OPT.replace("//c:opt", keys["where"]) % label
    holds(cli, packages(library("a", own), USES_C, BROKEN + SETTINGS), keys, code, text)


FLAG = 'label_flag(name = "f", build_setting_default = "//c")\n'


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        (assign("testonly", True, "//b"), "//a:a is not testonly"),
        ({"op": "add_dep", "label": "//a", "where": "//b"}, "would make a cycle"),
        ({"op": "replace_dep", "from": "//b", "to": "//b:py"}, "does not provide CcInfo"),
    ],
)
def test_a_label_flag_stands_for_its_value_in_bazelrc(cli, keys, text):
    a, b = PUBLIC + FLAG + library("a", 'deps = [":f"]'), library("b") + 'py_library(name = "py")'
    workspace = packages(a, b, library("c")) | {".bazelrc": "build --//a:f=//b"}
    holds(cli, workspace, keys, 1, text)


ANALYSED = """
cc_library(name = "a", srcs = ["a.cc"], linkstatic = True)
cc_library(name = "whole", features = ["no_copts_tokenization"])
cc_test(name = "test")
genrule(name = "copy", srcs = [":a"], outs = ["o"], cmd = "cp $< $@")
package_group(name = "outer", includes = [":inner"])
package_group(name = "inner")
[constraint_setting(name = x) for x in ["os", "cpu"]]
constraint_value(name = "any_os", constraint_setting = ":os")
constraint_value(name = "arm", constraint_setting = ":cpu")
platform(name = "platform", constraint_values = [":any_os", ":arm"])
environment(name = "env")
config_setting(name = "dbg", values = {"compilation_mode": "dbg"})
config_setting(name = "fast", values = {"compilation_mode": "fastbuild"})
config_setting(name = "gl", values = {"define": "gl=yes"})
CHOICE = select({"//c:opt": ["a.cc"], ":dbg": [], "//conditions:default": []})
filegroup(name = "picks", srcs = CHOICE)
"""


@pytest.mark.parametrize(
    ("keys", "code", "text"),
    [
        (assign("linkstatic", False, "//a:a"), 1, "needs a single file"),
        (assign("constraint_setting", "//a:os", "//a:arm"), 1, "two values of //a:os"),
        (assign("includes", ["//a:outer"], "//a:inner"), 1, "would make a cycle"),
        (assign("includes", ["../../x"], "//a:a"), 1, "leaves the workspace"),
        (assign("shard_count", 51, "//a:test"), 1, "more than 50"),
        (assign("shard_count", 50, "//a:test"), 0, ""),
        (assign("copts", ['-DX="a'], "//a:a"), 1, "nothing closes"),
        (assign("copts", ['-DX="a'], "//a:whole"), 0, ""),
        (
            {"op": "add_value", "attr": "values", "key": "cpus", "value": "k8"},
            1,
            "unknown option 'cpus'",
        ),
        (assign("restricted_to", ["//a:env"], "//a:a"), 0, "restricted_to may not be met"),
        (move("//a:test", "//a:liba.a"), 1, "would both make //a:liba.a"),
        ({"op": "replace_dep", "from": "//a:dbg", "to": "//a:gl"}, 0, "no branch, or two"),
        ({"op": "replace_dep", "from": "//a:dbg", "to": "//a:fast"}, 0, ""),
    ],
)
def test_what_only_analysis_would_refuse(cli, keys, code, text):
    holds(cli, packages(ANALYSED, ""), keys, code, text)


def test_an_old_clash_of_outputs_moves_with_its_tree(cli):
    a = library("a", 'srcs = ["a.cc"]') + 'cc_binary(name = "liba.so", linkshared = True)'
    holds(cli, packages(a, ""), move("//a/...", "//z/..."), 0, "")


def test_values_that_give_way_to_an_opaque_symbol_are_named(cli):
    macro = 'load("@x//:x.bzl", "f")\ndef m(name, copts):\n  native.cc_library(name=name,copts=f())'
    workspace = {"a/BUILD": library("a", 'copts = ["-Wall"]'), "a/m.bzl": macro}
    keys = {"op": "replace_rule", "from": "cc_library", "to": "m", "load": "//a:m.bzl"}
    holds(cli, workspace, keys, 0, "'copts' may lose values")


DEFINED = {"t/BUILD": "", "t/d.bzl": "def old(name, pics = []):\n    pass\n"}
SYMBOL = {"op": "rename_bzl_symbol", "file": "//t:d.bzl", "from": "old", "to": "new"}
PARAMETER = SYMBOL | {"op": "rename_bzl_parameter", "function": "old", "from": "pics"}
CONTENT = """new_local_repository(name = "z", path = "/z", build_file_content = '''
load("@//t:d.bzl", "old")
old(name = "z", pics = [])
''')"""


@pytest.mark.parametrize("keys", [SYMBOL, PARAMETER])
def test_a_renaming_cannot_reach_a_build_file_in_a_string(cli, keys):
    holds(cli, DEFINED | {"WORKSPACE": CONTENT}, keys, 1, f"this string uses '{keys['from']}'")


def test_a_renamed_rule_may_be_known_by_its_kind(cli):
    visitor = 'def visit(target, ctx):\n    return ctx.rule.kind == "old"\n'
    holds(cli, DEFINED | {"t/v.bzl": visitor}, SYMBOL, 0, "t/v.bzl (may test for the kind old)")


def test_a_renaming_reaches_the_included_parts_of_the_module_file(cli, root):
    workspace = {
        "MODULE.bazel": 'include("//t:x.MODULE.bazel")\n',
        "t/x.MODULE.bazel": 'x = use_extension("//t:d.bzl", "old")\n',
        "t/d.bzl": "old = module_extension(lambda ctx: None)\n",
    }
    holds(cli, DEFINED | workspace, SYMBOL, 0, "")
    assert '"new"' in (root / "t/x.MODULE.bazel").read_text()


@pytest.mark.parametrize(
    "own", ["data = " + IF_OPT % "//nowhere", 'copts = select({"//c:opt": []})']
)
def test_a_part_of_a_split_may_keep_its_librarys_fault(cli, own):
    a = library("a", f'hdrs = ["x.h", "y.h"], {own}') + library(
        "u", 'srcs = ["a.cc"], deps = ["a"]'
    )
    step = '[[step]]\nop = "split"\ntarget = "//a"\ninto = {"//a:y" = "y.h"}\n'
    files = {"a/x.h": "", "a/y.h": "", "a/a.cc": '#include "a/y.h"\n', "m.toml": step}
    result = cli("migrate m.toml", packages(a, "") | files)
    assert result.exit == 0, result.err
    assert "Not proved" not in result.out + result.err


IMPLIED = """
visit = aspect(lambda target, ctx: [], attrs = {"_tool": attr.label(default = "//a:tool")})
top = rule(lambda ctx: [], attrs = {"deps": attr.label_list(aspects = [visit])})
built = rule(lambda ctx: [], toolchains = ["//a:type"])
"""
USING_IMPLIED = """
load(":d.bzl", "built", "top")
top(name = "visiting", deps = [":plain"])
built(name = "built")
[filegroup(name = x) for x in ["plain", "other"]]
filegroup(name = "tool")
toolchain_type(name = "type")
toolchain(name = "toolchain", toolchain = "@far//:it", toolchain_type = ":type")
toolchain(name = "own", toolchain = ":info", toolchain_type = ":type")
filegroup(name = "info", data = [":tool"])
"""


@pytest.mark.parametrize(
    ("label", "text"), [("visiting", "may be in a cycle"), ("built", "in a cycle"), ("other", "")]
)
def test_a_cycle_through_an_aspect_or_a_toolchain_is_named(cli, label, text):
    keys = {"op": "add_dep", "label": f"//a:{label}", "attr": "srcs", "where": "//a:tool"}
    holds(cli, {"a/BUILD": PUBLIC + USING_IMPLIED, "a/d.bzl": IMPLIED}, keys, 0, text)


@pytest.mark.parametrize(
    "declaration",
    [
        'bind(name = "x", actual = "//b")',
        'new_local_repository(name = "z", path = "/z", build_file_content = "f([\'@//b\'])")',
    ],
)
@pytest.mark.parametrize(
    ("keys", "text"),
    [
        (assign("visibility", ["//a:__pkg__"], "//b"), "//b:b (a b"),
        (assign("testonly", True, "//b"), "may not be allowed to use it"),
        (assign("testonly", True, "//a"), ""),
    ],
)
def test_what_a_repository_uses_unseen_may_not_be_hidden_in_silence(cli, declaration, keys, text):
    holds(cli, packages(library("a"), library("b")) | {"WORKSPACE": declaration}, keys, 0, text)
