"""A label or a load names a repository that MODULE.bazel does not declare.

Nothing is reported while Bazel reads a WORKSPACE that calls anything, since any of its macros may
declare the repository. `--fix` declares the rule sets whose version Bazel 9 states.
"""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.check import upgrades
from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import Diagnostic, suggestion
from buildgraph.loading.labels import repository_of
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.releases.modules import FALLBACK_VERSIONS, supplied
from buildgraph.loading.repositories.canonical import BUILT_IN
from buildgraph.loading.repositories.root import MODULE_FILE

_FMT = 'bazel_dep(name = "fmt", version = "11.0.2")\n'

EXAMPLES = [
    Example(
        "A slip of the pen",
        {"MODULE.bazel": _FMT, "a/BUILD": 'filegroup(name = "a", srcs = ["@fmtt//:license"])'},
        ["a/BUILD:1 did you mean '@fmt'"],
    ),
    Example(
        "A rule set",
        {"MODULE.bazel": _FMT, "a/BUILD": 'load("@rules_shell//shell:sh_test.bzl", "sh_test")'},
        ["a/BUILD:1 bazel_dep"],
        {"MODULE.bazel": _FMT + 'bazel_dep(name = "rules_shell", version = "0.6.1")\n'},
    ),
    Example(
        "A module under another name",
        {
            "MODULE.bazel": 'bazel_dep(name = "fmt", repo_name = "format")',
            "a/BUILD": 'filegroup(name = "a", srcs = ["@fmt//:license"])',
        },
        ["a/BUILD:1 is called @format"],
    ),
    Example(
        "WORKSPACE may declare it",
        {
            "MODULE.bazel": _FMT,
            "WORKSPACE": 'load("@fmt//:deps.bzl", "deps")\ndeps()\n',
            "a/BUILD": 'filegroup(name = "a", srcs = ["@codec//:tables"])',
        },
    ),
]


def find(scope: Scope) -> Iterator[Finding]:
    from buildgraph.graph.repositories.uses import RepositoryUses

    workspace = scope.workspace
    if (
        workspace.files.read(MODULE_FILE) is None
        and workspace.version.release.reads_workspace_file is True
    ):
        return
    if workspace.declaring.is_open:
        return
    main = workspace.repositories.main

    def is_undeclared(name: str) -> bool:
        is_known = name in ("", *BUILT_IN) or name[0] == "@" or name in main.repositories
        return not (
            is_known or workspace.has_repository(name) or (main.workspace_file and supplied(name))
        )

    labels = [x for x in workspace.loose_labels() if is_undeclared(repository_of(x))]
    users = set(workspace.packages_using(labels)) if labels else ()
    loaded = {label for package in scope.packages for label in package.loads}
    loaded = {label for label in loaded if is_undeclared(repository_of(label))}
    packages = [
        x
        for x in (*scope.packages, *scope.users)
        if x.id in users or not loaded.isdisjoint(x.loads)
    ]
    found = RepositoryUses(workspace, packages)
    for name, uses in sorted(found.by_repository.items()):
        uses = [
            x
            for x in uses
            if x.is_needed and (x.is_target or x.kind is EdgeKind.LOAD or scope.is_given(x.user))
        ]
        if is_undeclared(name) and (span := found.place(uses)):
            others = [key for key, each in main.repositories.items() if each.module == name]
            hint = f": that module is called @{others[0]} here" if others else ""
            hint = hint or suggestion(f"@{name}", (f"@{each}" for each in main.repositories))
            is_stated = name in FALLBACK_VERSIONS and not others
            if is_stated or not hint:
                hint = ": give it a bazel_dep" + ", or name it in use_repo" * (not is_stated)
            diagnostic = Diagnostic(f"MODULE.bazel does not declare @{name}{hint}", span)
            yield Finding.at(
                span.path, f"@{name}", diagnostic, upgrades.DECLARE if is_stated else None
            )
