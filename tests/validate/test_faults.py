import json

import pytest

from buildgraph.graph.visibility import Visibility
from buildgraph.validate.fault import FaultKind
from buildgraph.validate.faults import Faults
from buildgraph.validate.region import Region
from buildgraph.validate.validators import find_faults
from tests.support.bazel import real_bazel
from tests.support.judged_workspace import FILES


def verdict(label):
    return label.partition(":")[2].partition("__")[0]


def faults_of(workspace, package="//a"):
    return [f[:4] for f in find_faults(Region.of(Faults(workspace), [workspace.package(package)]))]


def test_each_rule_has_the_fault_that_its_name_says(make_workspace):
    workspace = make_workspace(FILES)
    faults = Faults(workspace)
    packages = workspace.packages(workspace.package_ids("//user"))
    rules = [rule for package in packages for rule in package.rules.values()]
    found = {r.label: [f.kind for f in find_faults(Region(faults, [r]))] or ["ok"] for r in rules}
    assert len(found) > 80
    assert found == {label: [verdict(label)] for label in found}


@pytest.mark.bazel
def test_bazel_builds_exactly_the_rules_that_say_ok(make_workspace, root, tmp_path):
    make_workspace(FILES)
    log = tmp_path / "events.json"
    with real_bazel(root) as bazel:
        bazel.run(
            "build", "-k", "--build_manual_tests", f"--build_event_json_file={log}", "user/..."
        )
    events = [json.loads(line) for line in log.read_text().splitlines()]
    built = {
        event["id"]["targetCompleted"]["label"]
        for event in events
        if event.get("completed", {}).get("success")
    }
    assert {verdict(label) for label in built} == {"ok"}
    assert len(built) == sum(text.count('"ok__') for text in FILES.values())


def test_what_is_opaque_or_not_on_disk_has_no_fault(make_workspace):
    build = """
load("@absent//:defs.bzl", "AUDIENCE", "generate", "pick")
generate(name = "made", tool = "//nowhere")
filegroup(name = "open", visibility = AUDIENCE)
filegroup(name = "shared", visibility = ["@absent//:friends"])
filegroup(name = "own", srcs = ["made.h", "@absent//:x"] + pick(["//nowhere"]))
"""
    user = (
        'filegroup(name = "a", srcs = ["//b:" + n for n in ["made", "made_x", "open", "shared"]])'
    )
    workspace = make_workspace({"b/BUILD": build, "a/BUILD": user})
    assert faults_of(workspace) == faults_of(workspace, "//b") == []


def test_a_broken_package_may_hold_what_it_does_not_show(make_workspace):
    files = {"a/BUILD": 'filegroup(name = "a", srcs = ["//b"])', "b/BUILD": "fail()"}
    assert faults_of(make_workspace(files)) == []


def test_groups_are_looked_up_wherever_they_are_named(make_workspace):
    build = """
package(default_visibility = [":one"])
package_group(name = "group", includes = [":two"])
exports_files(["BUILD"], visibility = [":three"])
"""
    assert faults_of(make_workspace({"a/BUILD": build})) == [
        (FaultKind.MISSING_TARGET, "//a", "default_visibility", "//a:one"),
        (FaultKind.MISSING_TARGET, "//a:group", "includes", "//a:two"),
        (FaultKind.MISSING_TARGET, "//a:BUILD", "visibility", "//a:three"),
    ]


def test_groups_that_include_each_other_are_searched_once(make_workspace):
    build = """
package_group(name = "one", includes = [":two"])
package_group(name = "two", includes = [":one"], packages = ["//friend"])
filegroup(name = "a", visibility = [":one"])
"""
    visibility = Visibility(make_workspace({"a/BUILD": build}))
    assert visibility.allows("//a:a", "//friend")
    assert not visibility.allows("//a:a", "//stranger")
