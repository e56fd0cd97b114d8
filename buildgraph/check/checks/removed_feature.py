"""Something that the workspace's [release of Bazel](bazel9.md) has removed.

That is a WORKSPACE file that is not read, `bind`, `cfg = "host"`, the labels of
`@bazel_tools//platforms` and `@local_config_platform`, a provider without its load, and some
arguments and flags. Rules without their load and empty globs are a `load-error`. With no release
stated, nothing is reported: `--bazel 9` states one.

`--fix` makes the replacements that mean the same.
"""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.check import upgrades
from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.loading.labels import repository_of
from buildgraph.loading.repositories.root import ANY_WORKSPACE_FILE, REPOSITORY_FILES

_NINE = {".bazelversion": "9.0.0", "MODULE.bazel": 'bazel_dep(name = "platforms")\n'}
_RULE = 'r = rule(len, attrs = {"tool": attr.label(cfg = "%s")}%s)\n'
_BOARD = 'platform(name = "a", constraint_values = ["%s"])  # @bazel_tools//platforms:os\n'

EXAMPLES = [
    Example(
        "The host configuration, an idle argument and an old constraint",
        {
            **_NINE,
            "a/BUILD": _BOARD % "@bazel_tools//platforms:linux",
            "a/defs.bzl": _RULE % ("host", ", incompatible_use_toolchain_transition = True"),
        },
        ["a/BUILD:1 @platforms//os:linux", "a/defs.bzl:1 exec", "a/defs.bzl:1 in rule()"],
        {"a/BUILD": _BOARD % "@platforms//os:linux", "a/defs.bzl": _RULE % ("exec", "")},
    ),
    Example(
        "A provider needs its load, and the load its module",
        {**_NINE, "a/BUILD": "", "a/defs.bzl": "X = [CcInfo]\n"},
        ["a/defs.bzl:1 CcInfo"],
        {
            "MODULE.bazel": _NINE["MODULE.bazel"]
            + 'bazel_dep(name = "rules_cc", version = "0.2.14")\n',
            "a/defs.bzl": 'load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")\n\nX = [CcInfo]\n',
        },
    ),
    Example(
        "What only WORKSPACE has, and a flag",
        {
            ".bazelversion": "9.0.0",
            ".bazelrc": "build -k\nbuild:old --incompatible_remote_symlinks\n",
            "WORKSPACE": 'local_repository(name = "a", path = "../a")\n'
            'bind(name = "z", actual = "@a//:z")\n',
        },
        [".bazelrc:2 has no flag", "WORKSPACE:1 migrate bzlmod", "WORKSPACE:2 bind()"],
    ),
    Example("No release is stated", {"a/BUILD": "", "a/defs.bzl": _RULE % ("host", "")}),
]


def find(scope: Scope) -> Iterator[Finding]:
    workspace = scope.workspace
    release = workspace.version.release
    if not release.major:
        return
    from buildgraph.graph import removed

    paths = [path for path in scope.starlark_files if path not in ANY_WORKSPACE_FILE]
    settings = [path for path in workspace.bazelrc.importers if scope.is_given(path)]
    found = [
        *removed.in_files(workspace, paths, release),
        *removed.labels(workspace, [*paths, *settings], release),
        *(each for each in removed.flags(workspace, release) if each.span.path in settings),
    ]
    for each in found:
        replacing = None if each.replacement is None else upgrades.REPLACE
        fix = upgrades.LOADS if each.needs_load else replacing
        diagnostic = Diagnostic(each.message(release.major), each.span)
        yield Finding.at(each.span.path, each.name, diagnostic, fix)
    yield from _unread_workspace(scope)


def _unread_workspace(scope: Scope) -> Iterator[Finding]:
    """Beside a MODULE.bazel, a WORKSPACE may serve older releases. Only what is in use counts."""
    repositories, bazel = scope.workspace.repositories, scope.workspace.version.release.major
    if repositories.main.workspace_file or not any(map(scope.is_given, REPOSITORY_FILES)):
        return
    try:
        old = repositories.in_any_release
    except BuildgraphError:
        return
    lost = [x for x in old.in_workspace_file.items() if x[0] not in repositories.declared]
    if old.has_module_file:
        loads = (label for package in scope.packages for label in package.loads)
        named = set(map(repository_of, {*scope.workspace.loose_labels(), *loads}))
        lost = [each for each in lost if each[0] in named]
    for name, declaration in lost[:1]:
        message = f"Bazel {bazel} does not read {old.workspace_file}, which alone declares @{name}"
        message += f" and {len(lost) - 1:,} more" * (len(lost) > 1)
        diagnostic = Diagnostic(f"{message}: run 'buildgraph migrate bzlmod'", declaration.span)
        yield Finding.at(old.workspace_file, "WORKSPACE", diagnostic)
    used = scope.workspace.labels_named_in("//external")
    for call in (call for call in old.calls if call.function == "bind"):
        is_used = (label := f"//external:{call.name}") in used
        if is_used or lost:
            message = f"Bazel {bazel} has no bind(): write its target in place of {label}"
            diagnostic = Diagnostic(message, call.stack[-1])
            yield Finding.at(
                old.workspace_file, label, diagnostic, upgrades.BINDS if is_used else None
            )
