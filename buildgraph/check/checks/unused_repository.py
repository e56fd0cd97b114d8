"""A repository that is declared, and that no target, load, flag, registration or script names.

What a repository that is not on disk needs cannot be seen. So Go modules are never reported, nor
is a module that may register a toolchain, and `# keep` keeps any other.

`--fix` removes the declaration with its override, unless it is one of several that a call makes,
or WORKSPACE calls a macro that is not on disk.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.check.finding import Example, Finding, Fix
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import Diagnostic, Note
from buildgraph.graph.repositories.inventory import Inventory, RepositoryStatus
from buildgraph.text.lines import lines_about

_RULE = 'http_file = use_repo_rule("@bazel_tools//tools/build_defs/repo:http.bzl", "http_file")\n'
_LOAD = 'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n'
_USER = {"a/BUILD": 'filegroup(name = "a", srcs = ["@fmt//:license"])'}
_FMT = 'bazel_dep(name = "fmt", version = "11.0.2")\n'
_NAME = 'workspace(name = "shop")\n'
_LOCAL = _NAME + 'local_repository(name = "old", path = "old")\n'
_OLD = {"old/WORKSPACE": "", "old/BUILD": 'filegroup(name = "old")'}

EXAMPLES = [
    Example(
        "One of two modules is used",
        {"MODULE.bazel": _FMT + 'bazel_dep(name = "re2", version = "2024-07-02")\n', **_USER},
        ["MODULE.bazel:2 @re2"],
        {"MODULE.bazel": _FMT},
    ),
    Example(
        "Its rule goes with the last download",
        {"MODULE.bazel": f'{_FMT}\n{_RULE}\n# Fonts.\nhttp_file(name = "font")\n', **_USER},
        ["MODULE.bazel:6 @font"],
        {"MODULE.bazel": _FMT},
    ),
    Example(
        "An override goes with its module",
        {
            "MODULE.bazel": _FMT + 'bazel_dep(name = "re2")\n'
            'git_override(module_name = "re2", commit = "1", remote = "r")\n',
            **_USER,
        },
        ["MODULE.bazel:2 @re2"],
        {"MODULE.bazel": _FMT},
    ),
    Example(
        "One of an extension's",
        {
            "MODULE.bazel": 'bazel_dep(name = "kit")\nkit = use_extension("@kit//:x.bzl", "kit")\n'
            'use_repo(kit, "fmt", "spare")\n',
            **_USER,
        },
        ["MODULE.bazel:3 @spare"],
        {
            "MODULE.bazel": 'bazel_dep(name = "kit")\nkit = use_extension("@kit//:x.bzl", "kit")\n'
            'use_repo(kit, "fmt")\n'
        },
    ),
    Example(
        "In a macro of WORKSPACE",
        {
            "WORKSPACE": 'load("//a:deps.bzl", "deps")\ndeps()\n',
            "a/deps.bzl": f'{_LOAD}def deps():\n    http_archive(name = "fmt")\n'
            '    http_archive(name = "old")\n',
            **_USER,
        },
        ["a/deps.bzl:4 @old"],
        {"a/deps.bzl": f'{_LOAD}def deps():\n    http_archive(name = "fmt")\n'},
    ),
    Example(
        "A local repository, whose files stay",
        {"WORKSPACE": _LOCAL, ".bazelignore": "old\n", **_OLD},
        ["WORKSPACE:2 @old"],
        {"WORKSPACE": _NAME},
    ),
    Example(
        "Not if its packages would join the workspace's own",
        {"WORKSPACE": _LOCAL, **_OLD},
        ["WORKSPACE:2 @old"],
    ),
    Example(
        "An unseen macro may need it, so it is only reported",
        {
            "WORKSPACE": f'{_LOAD}http_archive(name = "fmt")\nhttp_archive(name = "old")\n'
            'load("@fmt//:deps.bzl", "fmt_deps")\nfmt_deps()\n',
            **_USER,
        },
        ["WORKSPACE:3 @old"],
    ),
    Example(
        "Named by a script, a flag, another's BUILD file, or kept",
        {
            "WORKSPACE": _LOAD + 'http_archive(name = "fmt", build_file = "//a:fmt.BUILD")\n'
            'http_archive(name = "lint")\nhttp_archive(name = "boards")\n'
            'http_archive(name = "base")\nhttp_archive(name = "spare")  # keep\n',
            "a/fmt.BUILD": 'filegroup(name = "license", srcs = ["@base//:text"])',
            "ci.sh": "bazel run @lint//:fix\n",
            ".bazelrc": "build:arm --platforms=@boards//:arm\n",
            **_USER,
        },
    ),
]

_is_kept = re.compile(r"#.*(?:@unused|\bkeep\b)").search


def find(scope: Scope) -> Iterator[Finding]:
    from buildgraph.check.repository_removal import RemoveRepository

    workspace = scope.workspace
    inventory = Inventory(workspace)
    for entry in inventory.declared():
        is_named = entry.name in workspace.repositories.declared
        if entry.status is not RepositoryStatus.UNUSED or not (entry.span and is_named):
            continue
        path, step = entry.span.path, RemoveRepository(name=entry.name)
        span = step.place(workspace)
        if not workspace.may_edit_file(path) or not scope.is_given(path):
            continue
        if any(map(_is_kept, lines_about(span, workspace.read_text))):
            continue
        fix, notes = Fix.of(f"remove the declaration of @{entry.name}", step), []
        if entry.name in workspace.repositories.main.in_workspace_file:
            macros = inventory.unseen_macros[:1]
            notes = [
                Note(f"{x.symbol}() is not on disk, and may need it", x.stack[-1]) for x in macros
            ]
        diagnostic = Diagnostic(f"@{entry.name} is declared and never used", span, tuple(notes))
        yield Finding.at(path, f"@{entry.name}", diagnostic, None if notes else fix)
