"""Holds buildgraph, and a real Bazel, to the cases in cases/*.txt."""

import json
import re

import pytest

from buildgraph.loading.options import Options
from buildgraph.loading.workspace import Workspace
from tests.support.bazel import real_bazel
from tests.support.loading_cases import describe_rule, read_cases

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
        assert case.rules == sorted(
            describe_rule(rule.rule_class.kind, rule.label, rule.dependencies(), rule.outputs)
            for rule in package.rules.values()
        )


def bazel_disagreements(bazel, cases):
    """The cases in which Bazel does not do what they say."""
    flags = ["--keep_going", "--noimplicit_deps", "--output=streamed_jsonproto"]
    patterns = " ".join(f"//{case.folder}:all" for case in cases)
    done = bazel.run("query", f"set({patterns})", *flags)
    broken = re.findall(r"(?:package contains errors: |Skipping '//)([\w/]+)", done.stderr)
    rules = {}
    for line in done.stdout.splitlines():
        rule = json.loads(line.encode("latin-1"))["rule"]  # Bazel 7 encodes UTF-8 twice.
        labels = (label.replace("@@", "@") for label in rule.get("ruleInput", []))
        inputs = [label for label in labels if not label.startswith("@bazel_tools//")]
        described = describe_rule(rule["ruleClass"], rule["name"], inputs, rule.get("ruleOutput"))
        rules.setdefault(rule["name"][2:].partition(":")[0], []).append(described)
    return {
        case.folder: re.findall(f".*{case.folder}.*(?:\n[\tE].*)*", done.stderr) or found
        for case in cases
        if ((found := sorted(rules.get(case.folder, []))) != case.rules and case.rules is not None)
        or bool(case.fault) != (case.folder in broken)
    }


@pytest.mark.bazel
def test_bazel_agrees(root):
    cases = [case for case in CASES if not case.folder.startswith("symbolic_macros/")]  # Bazel 8.
    for case in cases:
        case.write(root)
    with real_bazel(root) as bazel:
        assert bazel_disagreements(bazel, cases) == {}
