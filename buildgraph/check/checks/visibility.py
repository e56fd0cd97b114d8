"""A dependency on a target that is not visible, through package groups, exclusions and aliases.

Also an entry of `visibility` that names a target which is no package group. The flags of .bazelrc
that change Bazel's own check are honoured, such as `--nocheck_visibility` and
`--incompatible_no_implicit_file_export`.
"""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import Note
from buildgraph.loading.labels import PRIVATE, package_of
from buildgraph.validate.fault import Fault, FaultKind

EXAMPLES = [
    Example(
        "A package group excludes the user",
        {
            "app/BUILD": 'cc_library(name = "app", deps = ["//lib:inner"])\n',
            "lib/BUILD": """
                package_group(name = "friends", packages = ["//...", "-//app"])

                cc_library(name = "inner", visibility = [":friends"])
                """,
        },
        ["app/BUILD:1 //lib:inner is visible to //lib:friends"],
    ),
    Example(
        "An alias opens a private target",
        {
            "a/BUILD": 'cc_library(name = "a", deps = ["//b:open"])',
            "b/BUILD": """
                cc_library(name = "inner")
                alias(name = "open", actual = ":inner", visibility = ["//visibility:public"])
                """,
        },
    ),
    Example(
        "A test suite may list private tests",
        {"a/BUILD": 'test_suite(name = "a", tests = ["//b"])', "b/BUILD": 'cc_test(name = "b")'},
    ),
    Example(
        "The workspace builds without the check",
        {
            ".bazelrc": "build --nocheck_visibility",
            "a/BUILD": 'cc_library(name = "a", deps = ["//b"])',
            "b/BUILD": 'cc_library(name = "b")',
        },
    ),
    Example(
        "It does so for select() keys only",
        {
            ".bazelrc": "common --incompatible_enforce_config_setting_visibility=false",
            "a/BUILD": 'cc_library(name = "a", deps = select({"//b:on": ["//b"]}))',
            "b/BUILD": """
                cc_library(name = "b")
                config_setting(name = "on", define_values = {"b": "1"}, visibility = [])
                """,
        },
        ["a/BUILD:1 //b:b is private"],
    ),
    Example(
        "A rule in place of a group",
        {"BUILD": 'filegroup(name = "a")\nfilegroup(name = "b", visibility = [":a"])'},
        ["BUILD:2 no package group"],
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    for fault in scope.faults_of_kind(FaultKind.VISIBILITY):
        yield scope.finding(fault, notes=_audience)
    for fault in scope.faults_of_kind(FaultKind.NOT_A_GROUP):
        yield scope.finding(fault)


def _audience(scope: Scope, fault: Fault) -> list[Note]:
    visibility, user = scope.faults.visibility, package_of(fault.source)
    for target in filter(
        None, [scope.known.target(fault.target), *scope.known.actuals(fault.target)]
    ):
        if not visibility.allows(target.label, user):
            entries = [entry for entry in visibility.declared(target) if entry != PRIVATE]
            shown = ", ".join(entries[:4]) + ", ..." * (len(entries) > 4)
            audience = f"visible to {shown} only" if entries else "private to its package"
            return [Note(f"{target.label} is {audience}", target.span)]
    return []
