"""A label that its package does not declare: a dependency, a `select()` key or a package group.

A package that calls an opaque macro may declare any name.
"""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import suggestion
from buildgraph.loading.labels import name_of, package_of
from buildgraph.validate.fault import Fault, FaultKind

EXAMPLES = [
    Example(
        "A misspelt name is reported where it is written, with the call that used it",
        {
            "app/BUILD": 'load(":defs.bzl", "tool")\n\ntool(name = "app")\n',
            "app/defs.bzl": """
                def tool(name):
                    native.cc_binary(name = name, deps = ["//lib:fromat"])
                """,
            "lib/BUILD": 'cc_library(name = "format")\n',
        },
        ["app/defs.bzl:2 did you mean '//lib:format'?"],
    ),
    Example(
        "Each place is reported, in every branch",
        {
            "a/BUILD": """
                config_setting(name = "fast", values = {"compilation_mode": "opt"})
                cc_library(name = "a", deps = select({
                    ":fast": [":gone"],
                    ":slow": [":gone"],
                }))
                """
        },
        ["a/BUILD:3 //a:gone", "a/BUILD:4 //a:slow", "a/BUILD:4 //a:gone"],
    ),
    Example(
        "A function that dresses up a label is not where it is written",
        {
            "a/defs.bzl": "def clean(label):\n    return str(Label(label))",
            "a/BUILD": 'load(":defs.bzl", "clean")\nalias(name = "a", actual = clean("//a:gone"))',
        },
        ["a/BUILD:2 //a:gone"],
    ),
    Example(
        "A file that its package does not export",
        {"a/BUILD": 'filegroup(name = "a", srcs = ["//b:x.txt"])', "b/BUILD": "", "b/x.txt": ""},
        ["a/BUILD:1 exports_files"],
    ),
    Example(
        "A package group in a package's default",
        {"a/BUILD": 'package(default_visibility = [":friends"])'},
        ["a/BUILD:1 //a:friends"],
    ),
    Example(
        "An opaque macro may declare it",
        {
            "a/BUILD": 'cc_library(name = "a", deps = ["//b:schema_cc"])',
            "b/BUILD": 'load("@absent//:defs.bzl", "schema")\nschema(name = "schema")',
        },
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    for fault in scope.faults_of_kind(FaultKind.MISSING_TARGET):
        yield scope.finding(fault, _hint)


def _hint(scope: Scope, fault: Fault) -> str:
    package = scope.workspace.package(package_of(fault.target))
    if scope.faults.exists(fault.target):
        return f" (the file is there; name it in exports_files in {package.build_file})"
    names = [
        name_of(label) for label in (*package.rules, *package.declared) if label != fault.source
    ]
    return suggestion(name_of(fault.target), names).replace("'", f"'{package.id}:", 1)
