"""A dependency that a `[[check.forbid]]` table of buildgraph.toml forbids, with its chain."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding
from buildgraph.check.policies import violations
from buildgraph.check.scope import Scope
from buildgraph.loading.options import SETTINGS_FILE
from buildgraph.validate.fault import FaultKind

_PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
_POLICY = '[[check.forbid]]\nfrom = "//a/..."\nto = "//c/..."\n'
_CHAIN = {
    "a/BUILD": 'cc_library(name = "a", deps = ["//b"])\ncc_library(name = "top", deps = [":a"])',
    "b/BUILD": _PUBLIC + 'cc_library(name = "b", deps = ["//c"])',
    "c/BUILD": _PUBLIC + 'cc_library(name = "c")',
}
_SPLIT = """
config_setting(name = "opt", values = {"compilation_mode": "opt"})
cc_library(name = "a", deps = select({":opt": [":b"], "//conditions:default": []}))
cc_library(name = "b", deps = select({":opt": [%s], "//conditions:default": ["//c"]}))
cc_library(name = "detour", deps = ["//c"])
"""

EXAMPLES = [
    Example(
        "A kernel reaches the network through a helper",
        {
            SETTINGS_FILE: """
                [[check.forbid]]
                from = "//:kernel"
                to = "//:sockets"
                reason = "Kernels run on devices with no network."
                """,
            "BUILD": """
                cc_library(name = "kernel", deps = [":log"])

                cc_library(name = "log", deps = [":sockets"])

                cc_library(name = "sockets")
                """,
        },
        ["BUILD:1 no network"],
    ),
    Example(
        "Only the target that leaves the set is at fault",
        {SETTINGS_FILE: _POLICY, **_CHAIN},
        ["a/BUILD:1 //a:a -> //b:b -> //c:c"],
    ),
    Example("Direct dependencies only", {SETTINGS_FILE: _POLICY + "transitive = false", **_CHAIN}),
    Example(
        "No configuration has the whole chain",
        {SETTINGS_FILE: _POLICY.replace("//a/...", "//a"), **_CHAIN, "a/BUILD": _SPLIT % ""},
    ),
    Example(
        "One configuration has a longer chain",
        {
            SETTINGS_FILE: _POLICY.replace("//a/...", "//a"),
            **_CHAIN,
            "a/BUILD": _SPLIT % '":detour"',
        },
        ["a/BUILD:2 //a:a -> //a:b -> //a:detour -> //c:c"],
    ),
    Example(
        "A repository that is not on disk",
        {
            SETTINGS_FILE: _POLICY.replace("//c/...", "@boost//..."),
            "a/BUILD": 'cc_library(name = "a", deps = ["@boost//asio"])',
        },
        ["a/BUILD:1 @boost//asio"],
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    return violations(scope, FaultKind.FORBIDDEN)
