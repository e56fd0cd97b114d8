"""A dependency, direct or not, from a layer of a `[[check.layers]]` table up to an earlier one.

A target that is in two layers belongs to the smaller one.
"""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding
from buildgraph.check.policies import violations
from buildgraph.check.scope import Scope
from buildgraph.loading.options import SETTINGS_FILE
from buildgraph.validate.fault import FaultKind

_PUBLIC = 'package(default_visibility = ["//visibility:public"])\n\n'

EXAMPLES = [
    Example(
        "The base depends on the application",
        {
            SETTINGS_FILE: '[[check.layers]]\norder = ["//app/...", "//base/..."]\n',
            "app/BUILD": _PUBLIC + 'cc_library(name = "flags")\n',
            "base/BUILD": 'cc_library(name = "log", deps = ["//app:flags"])\n',
        },
        ["base/BUILD:1 //base/... lies under //app/..."],
    ),
    Example(
        "Through a target in no layer; a step down and then up is the lower one's fault",
        {
            SETTINGS_FILE: '[[check.layers]]\norder = ["//:top", "//:middle", "//:bottom"]',
            "BUILD": """
                filegroup(name = "top")
                filegroup(name = "middle", srcs = [":bottom"])
                filegroup(name = "bottom", srcs = [":free"])
                filegroup(name = "free", srcs = [":top"])
                """,
        },
        ["BUILD:3 //:bottom -> //:free -> //:top"],
    ),
    Example(
        "A layer within another",
        {
            SETTINGS_FILE: '[[check.layers]]\norder = ["//a/...", "//a/base/..."]',
            "a/BUILD": _PUBLIC
            + 'filegroup(name = "a", srcs = ["//a/base"])\nfilegroup(name = "x")',
            "a/base/BUILD": _PUBLIC + 'filegroup(name = "base", srcs = ["//a:x"])',
        },
        ["a/base/BUILD:3 //a/base:base -> //a:x"],
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    return violations(scope, FaultKind.LAYERS)
