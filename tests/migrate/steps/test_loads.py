import re

import pytest

from buildgraph import bundled
from buildgraph.diagnostics import UsageError
from tests.migrate.steps.cases import macro, run
from tests.support.migration import check_step, mentions
from tests.support.tree import read_tree

BAZEL_9 = (bundled.folder("migrations") / "bazel9-loads.toml").read_text(encoding="utf-8")
RENAME = 'op = "rename_bzl_symbol"; file = "//t:defs.bzl"; from = "old"; to = "new"'
WRAPPER = {"tools/cc.bzl": "def cc_test(**kwargs):\n    native.cc_test(**kwargs)\n"}
CC_TEST = 'load("@rules_cc//cc:cc_test.bzl", "cc_test")\n'


def notes(outcome):
    return [note for report in outcome.steps for note in report.proposal.notes]


def test_bazel_9_restores_the_loads_of_the_sample(root):
    sample = read_tree(bundled.folder("fixtures") / "sample")
    sample = {path: text for path, text in sample.items() if not path.endswith(".sh")} | {
        path: "" for path in sample if path.endswith(".sh")
    }
    stripped = {}
    for path, text in sample.items():
        text = re.sub(r'(?m)(^load\("@rules_.*\n)+(?!load)\n?|^load\("@rules_.*\n', "", text)
        stripped[path] = text.replace(" cc_test(", " native.cc_test(")
    assert stripped != sample
    assert not notes(check_step(root, BAZEL_9, stripped, sample))


def test_bazel_9_uses_the_workspaces_names_and_declares_what_it_loads(root):
    files = {
        "MODULE.bazel": 'bazel_dep(name = "protobuf", repo_name = "pb")\n'
        '«→bazel_dep(name = "rules_cc", version = "0.2.14")\n»',
        "third_party/z.BUILD": f'«→{CC_TEST}\n»cc_test(name = "z")\n',
        "third_party/BUILD.tpl": "cc_test(%{name})\n",
        "rules.bzl": '«→load("@pb//bazel/common:proto_info.bzl", "ProtoInfo")\n\n»X = ProtoInfo\n',
    }
    build = (
        '«→load("@pb//bazel:proto_library.bzl", "proto_library")\n\n»proto_library(name = "a")\n'
    )
    files["lib/BUILD"] = ""
    outcome = run(root, BAZEL_9, files, build=build)
    assert not outcome.unchecked
    assert [mention.split(":")[0] for mention in mentions(outcome)] == ["third_party/BUILD.tpl"]


def test_add_load_mends_a_package_and_spares_the_file_itself(root):
    files = {"tools/cc.bzl": "X = []\n" + WRAPPER["tools/cc.bzl"]}
    build = '«→load("//tools:cc.bzl", "X", "cc_test")\n\n»cc_test(name = "a", tags = X)\n'
    run(
        root,
        'op = "add_load"; file = "//tools:cc.bzl"; symbols = ["X", "cc_test"]',
        files,
        build=build,
    )


def test_add_load_keeps_to_where_and_refuses_what_does_not_parse(root):
    step = 'op = "add_load"; file = "@rules_cc//cc:cc_test.bzl"; symbols = ["cc_test"]'
    other = {"u/BUILD": 'cc_test(name = "a"\n'}
    run(root, step, other, "u/BUILD", build='cc_test(name = "a")\n')
    run(root, step + '; where = "//t:a"', other, build=f'«→{CC_TEST}\n»cc_test(name = "a")\n')


@pytest.mark.parametrize(
    "build",
    [
        "load(\n    '«:old.bzl→//tools:new.bzl»',\n    'A',  # why\n)\n",
        'load("//tools:new.bzl", «→"A", »"B")\n«load("//t:old.bzl", "A")\n→»',
        '«→load("//tools:new.bzl", "A")\n»load(":defs.bzl", "C")\n«load(":old.bzl", "A")\n→»',
    ],
)
def test_replace_load_of_a_file_that_has_moved(root, build):
    step = 'op = "replace_load"; from = "//t:old.bzl"; to = "//tools:new.bzl"'
    run(root, step, {"tools/new.bzl": "A = 1\nB = 2\n"}, build=build, defs="C = 3\n")


def test_remove_load_of_a_wrapper_that_does_something_is_refused(root):
    build = 'load(":defs.bzl", "cc_test")\ncc_test(name = "a")\n'
    defs = 'def cc_test(name):\n    native.cc_test(name = name, tags = ["x"])\n'
    run(root, 'op = "remove_load"; file = "//t:defs.bzl"', build=build, defs=defs, refused="'tags'")


def test_replace_rule_by_a_wrapper_of_the_same_name(root):
    step = 'op = "replace_rule"; from = "cc_test"; to = "cc_test"; load = "//tools:cc.bzl"'
    build = f'«{CC_TEST}→load("//tools:cc.bzl", "cc_test")\n»cc_test(name = "a")\n'
    run(root, step, WRAPPER, build=build)


def test_replace_rule_in_a_macro_with_other_keywords(root):
    step = 'op = "replace_rule"; from = "cc_library"; to = "filegroup"; attrs = { deps = "srcs" }'
    call = 'native.«cc_library(name = name, deps→filegroup(name = name, srcs» = ["//t:b"])'
    build = 'macro(name = "a")\nfilegroup(name = "b")\n'
    run(root, step, {"lib/BUILD": ""}, build=build, defs=macro("x = 0", call))


def test_replace_rule_keeps_to_where(root):
    step = 'op = "replace_rule"; from = "cc_library"; to = "filegroup"; where = "//t:a + //t:c"'
    build = 'macro(name = "a")\nmacro(name = "b")\n'
    build += '«cc_library→filegroup»(name = "c")\ncc_library(name = "d")\n'
    defs = macro("x = 0", "native.cc_library(name = name)")
    run(root, step, build=build, defs=defs, refused="also makes //t:b", partial=True)


def test_replace_rule_reports_new_helpers(root):
    step = 'op = "replace_rule"; from = "cc_test"; to = "macro"; load = "//t:defs.bzl"'
    defs = macro("x = 0", "native.cc_test(name = name)", 'native.filegroup(name = name + "_data")')
    build = '«→load(":defs.bzl", "macro")\n\n»«cc_test→macro»(name = "a")\n'
    assert "//t:a_data" in notes(run(root, step, build=build, defs=defs))[0]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("u/BUILD", 'load("//t:defs.bzl", "«old→new»")\n«old→new»(name = "old")\n'),
        ("u/a.bzl", 'load("//t:defs.bzl", _old = "«old→new»")\nold = _old\n'),
        ("u/a.bzl", 'load("//t:defs.bzl", «"old"→old = "new"»)\nnew = old\n'),
        ("u/a.bzl", 'load("//t:defs.bzl", «"old"→old = "new"»)\ndef f(new):\n    return old\n'),
        ("u/a.bzl", 'load("//t:defs.bzl", «new = "old"→"new"»)\nx = new\n'),
        ("u/a.bzl", 'load("//u:b.bzl", "old")\nx = old\n'),
        ("WORKSPACE", 'load("//t:defs.bzl", "«old→new»")\nx = «old→new»\n'),
        ("MODULE.bazel", 'x = use_repo_rule("//t:defs.bzl", "«old→new»")\n'),
    ],
)
def test_rename_a_rule(root, path, text):
    defs = "«old→new» = rule(lambda ctx: [])\nALL = struct(old = «old→new»)\n"
    run(root, RENAME, {path: text}, build="", defs=defs)


def test_rename_lists_comments_and_does_not_stop_halfway(root):
    defs = "# old is old\n«old→new» = 1\n"
    user = {"u/BUILD": 'load("//t:defs.bzl", "old")\n'}
    before = {"build": 'filegroup(name = "a")\n', "defs": "old = 1\n"}
    run(root, RENAME + '; where = "//t:a"', user, "not selected", partial=True, **before)
    run(root, RENAME.replace('"new"', '"_new"'), user, "would be private", **before)
    outcome = run(root, RENAME, {"u/BUILD": ""}, build="", defs=defs)
    assert mentions(outcome) == ["t/defs.bzl:1:3: in a comment"]


def test_rename_of_what_is_not_there(root):
    with pytest.raises(UsageError, match="did you mean 'olds'"):
        run(root, RENAME, build="", defs="olds = 1\n")


NEW = 'bazel_dep(name = "m", version = "1")'


@pytest.mark.parametrize(
    "module",
    [
        f"«→{NEW}\n»",
        f'module(name = "a")«→\n\n{NEW}»\n\nregister_toolchains()\n',
        f'bazel_dep(name = "z")\nbazel_dep(name = "a")«→\n{NEW}»\n',
        f'«→{NEW}\n\n»# z\nbazel_dep(name = "z")\n\nbazel_dep(name = "a", dev_dependency = True)\n',
        f'bazel_dep(name = "a")\ngit_override(module_name = "a")«→\n\n{NEW}»\n',
    ],
)
def test_add_bazel_dep(root, module):
    run(root, 'op = "add_bazel_dep"; name = "m"; version = "1"', {"MODULE.bazel": module})


def test_add_bazel_dep_is_refused(root):
    step = 'op = "add_bazel_dep"; name = "m"; version = "1"'
    run(root, step, refused="has no MODULE.bazel")
    module = {"MODULE.bazel": 'bazel_dep(name = "n", repo_name = "m")\n'}
    run(root, step, module, "another repository")
