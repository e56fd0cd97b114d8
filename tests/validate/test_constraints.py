"""What attributes take, held against Bazel for every sort of target in every sort of place."""

import re

import pytest

from buildgraph.loading.model.edges import Certainty
from buildgraph.validate.faults import Faults
from buildgraph.validate.region import Region
from buildgraph.validate.validators import find_faults
from tests.support.bazel import real_bazel
from tests.validate.constrained_workspace import FILES, RULES

# A shell script may have a name of any type.
UNSEEN = ("__script", "__test", "__to_test", "tool__sh")


def faulty(workspace, at_least):
    region = Region.of(Faults(workspace, at_least), [workspace.package("//user")])
    return {fault.source: fault.message for fault in find_faults(region)}


@pytest.mark.bazel
def test_bazel_refuses_what_we_fault_and_little_else(make_workspace, root):
    ours = faulty(make_workspace(FILES), Certainty.LIKELY)
    with real_bazel(root) as bazel:
        log = bazel.run("build", "-k", "--nobuild", "--", *RULES).stderr
    refused = set(re.findall(r"errors encountered while analyzing target '([^']+)'", log))
    assert len(refused) < len(RULES) - 100
    assert {label: ours[label] for label in ours.keys() - refused} == {}
    assert [label for label in refused - ours.keys() if not label.endswith(UNSEEN)] == []


def test_each_sort_of_constraint(make_workspace):
    workspace = make_workspace(FILES)
    certain, likely = (faulty(workspace, each) for each in (Certainty.CERTAIN, Certainty.LIKELY))
    for name, message in {
        "cc_deps__to_py": "stands for //given:py, a py_library rule, which does not provide CcInfo",
        "cc_srcs__a_txt": "a file, where only .c, ",
        "cc_srcs__two": "gives none of the files",
        "cc_twice__a_cc": "//given:a.cc twice",
        "py_main__run_py": "is a.py, which matches none",
        "sh_srcs__two": "must give a single file, and gives 2",
        "key__cc": "no config_setting",
        "flag_values__cc": "no build setting",
        "compatible__setting": "does not provide ConstraintValueInfo",
        "input__made_two": "$< in 'cmd' of //user:input__made_two needs a single file",
        "locations__none": "needs a file",
        "no_files__made_txt": "a file and no rule",
        "tool__made": "not executable",
        "needs_own__cc": "does not provide OwnInfo",
        "only_groups__cc": "only filegroup",
    }.items():
        assert message in certain[f"//user:{name}"]
    for name in ["needs_own__bare", "tool__own", "input__script"]:
        assert f"//user:{name}" in likely.keys() - certain.keys()
    for name in ["cc_deps__made", "key__to_setting", "tool_location__script", "needs_either__own"]:
        assert f"//user:{name}" not in likely


@pytest.mark.parametrize(
    ("build", "message"),
    [
        ('test_suite(name = "a", tests = [":lib"])', "neither a test nor a test_suite"),
        ('proto_library(name = "a", srcs = ["//other:a.proto"])', "own package"),
        ('proto_library(name = "a", deps = [":lib"])', "does not provide ProtoInfo"),
        ('java_library(name = "a", deps = [":lib"])', "without 'srcs'"),
        ('java_plugin(name = "a", deps = [":lib"])', ""),
        ('py_test(name = "a", srcs = ["@far//:runner"], main = "runner.py")', ""),
        ('genrule(name = "a", outs = ["o"], srcs = FAR, cmd = "cat $< $(location x)")', ""),
        ('cc_library(name = "a", deps = [":made"])\nfar(name = "made")', ""),
    ],
)
def test_other_rules(make_workspace, build, message):
    head = 'load("@far//:defs.bzl", "FAR", "far")\ncc_library(name = "lib")\n'
    files = {"other/BUILD": 'exports_files(["a.proto"])', "other/a.proto": ""}
    found = faulty(make_workspace({"user/BUILD": head + build, **files}), Certainty.CERTAIN)
    assert [message in each for each in found.values()] == [True] * bool(message)
