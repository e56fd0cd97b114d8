"""A new use of a [forwarder](landing.md#forwarders) that a move has left.

The record in the old package's BUILD file lists the targets and files that may still use each
forwarder. Any other label, `load` or import of it is a finding.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.graph.forwarders import all_forwarders
from buildgraph.loading.labels import package_of

_FILES = {
    "base/BUILD": 'cc_library(name = "log", hdrs = ["log.h"], visibility = ["//log:__pkg__"])',
    "base/log.h": "",
    "log/log.h": '/* Deprecated: include the header below instead. */\n#include "base/log.h"\n',
    "log/BUILD": """
        alias(
            name = "log",
            actual = "//base:log",
            deprecation = "Use //base:log instead.",
            visibility = ["//visibility:public"],
        )

        # buildgraph: forwarders left by the move of //log:log
        #   log -> //base:log
        #     //app:old
        #   log.h -> //base:log.h
        #     app/old.cc
        """,
}

EXAMPLES = [
    Example(
        "A target that the record does not list",
        {**_FILES, "app/BUILD": 'cc_library(name = "new", deps = ["//log"])'},
        ["app/BUILD:1 use //base:log"],
    ),
    Example(
        "A source that it does not list",
        {**_FILES, "app/BUILD": "", "app/new.cc": '\n\n#include "log/log.h"\n'},
        ["app/new.cc:2 use //base:log.h"],
    ),
    Example(
        "Those that it lists",
        {
            **_FILES,
            "app/BUILD": 'cc_library(name = "old", srcs = ["old.cc"], deps = ["//log"])',
            "app/old.cc": '#include "log/log.h"\n',
        },
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    if not (forwarders := all_forwarders(scope.workspace)):
        return
    from buildgraph.migrate.forwarding.uses import forwarder_uses

    allowed = {(each.old, user) for each in forwarders for user in each.users}
    among = scope.changes.paths if scope.changes else None
    for (old, new, *_), user, path, place in forwarder_uses(scope.workspace, forwarders, among):
        if (old, user) in allowed or scope.is_left_out(path):
            continue
        message = f"{user} is a new user of the forwarder {old}: use {new}"
        if isinstance(place, Span):
            yield Finding.at(user, old, Diagnostic(message, place))
        elif scope.holds(package_of(user)):
            locate = partial(scope.locator.of_label, user, place.attribute, old, message)
            yield Finding(user, old, locate)
