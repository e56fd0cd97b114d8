"""Holds buildgraph, and a real Bazel, to the cases in cases/*.txt."""

import json
import re

import pytest

from buildgraph.loading.options import Options
from buildgraph.loading.workspace import Workspace
from tests.support.bazel import files_for, real_bazel
from tests.support.loading_cases import describe_rule, read_cases
from tests.support.tree import write_tree

CASES = read_cases()


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    root = tmp_path_factory.mktemp("cases").resolve()
    for case in CASES:
        case.write(root)
    return Workspace(root, Options(cache=False))


@pytest.mark.parametrize("traced", [False, True], ids=["plain", "traced"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.folder)
def test_case(case, traced, workspace):
    package = (workspace.traced if traced else workspace.package)(f"//{case.folder}")
    errors = [*package.errors, *package.repeats]
    if fault := case.fault:
        assert errors
        assert (
            errors[0].span.describe(workspace.read_text).startswith(f"{fault.path}:{fault.line}:")
        )
        assert fault.text in errors[0].message
        return
    assert [error.render(workspace.read_text) for error in errors] == []
    if case.rules is not None:
        assert case.rules == described_rules(package)


def described_rules(package):
    return sorted(
        describe_rule(rule.rule_class.kind, rule.label, rule.dependencies(), rule.outputs)
        for rule in package.rules.values()
    )


def bazel_disagreements(bazel, cases, expected=lambda case: (bool(case.fault), case.rules)):
    """The cases in which Bazel does not do as expected: fail, or declare some rules."""
    flags = ["--keep_going", "--noimplicit_deps", "--output=streamed_jsonproto"]
    patterns = " ".join(f"//{case.folder}:all" for case in cases)
    done = bazel.run("query", f"set({patterns})", *flags)
    broken = re.findall(r"(?:package contains errors: |Skipping '//)([\w/]+)", done.stderr)
    rules = {}
    for line in done.stdout.splitlines():
        is_encoded_twice = bazel.release == 7
        rule = json.loads(line.encode("latin-1") if is_encoded_twice else line)["rule"]
        spelt = r"@@(?:\[unknown repo '(\w+)'.*?\])?"
        labels = (re.sub(spelt, r"@\1", label) for label in rule.get("ruleInput", []))
        inputs = [label for label in labels if not label.startswith("@bazel_tools//")]
        described = describe_rule(rule["ruleClass"], rule["name"], inputs, rule.get("ruleOutput"))
        rules.setdefault(rule["name"][2:].partition(":")[0], []).append(described)
    found = {}
    for case in cases:
        (fails, wanted), theirs = expected(case), sorted(rules.get(case.folder, []))
        if fails != (case.folder in broken) or wanted not in (None, theirs):
            said = re.findall(f".*{case.folder}.*(?:\n[\tE].*)*", done.stderr)
            found[case.folder] = fails, wanted, said or theirs
    return found


@pytest.mark.bazel
def test_bazel_agrees(root):
    cases = [case for case in CASES if not case.folder.startswith("symbolic_macros/")]  # Bazel 8.
    for case in cases:
        case.write(root)
    with real_bazel(root) as bazel:
        assert bazel_disagreements(bazel, cases) == {}


@pytest.mark.bazel
@pytest.mark.parametrize("release", [8, 9])
def test_a_later_bazel_loads_what_we_load_under_its_rules(root, release):
    # Bazel 9's cc_common has few fields left, and ours has any.
    cases = [x for x in CASES if (x.folder, release) != ("definitions/analysis_only_values", 9)]
    for case in cases:
        case.write(root)
    write_tree(root, files_for(release))
    workspace = Workspace(root, Options(cache=False))

    def ours(case):
        package = workspace.package(f"//{case.folder}")
        if package.errors or package.rejections:
            return True, None
        return False, case.rules and described_rules(package)

    with real_bazel(root, release=release) as bazel:
        found = bazel_disagreements(bazel, cases, ours)
    assert not found, "\n".join(map(str, found.items()))
