"""Something that the workspace's [release of Bazel](bazel9.md) has removed.

That is a WORKSPACE file that is not read, `bind`, `cfg = "host"`, the labels of
`@bazel_tools//platforms` and `@local_config_platform`, a provider without its load, and some
attributes, arguments and flags. A rule without its load is reported here if it stands in a macro
that nothing calls or in another repository's BUILD file. Elsewhere it is a `load-error`, as an
empty glob is. With no release stated, nothing is reported: `--bazel 9` states one.

`--fix` makes the replacements that mean the same.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.check import upgrades
from buildgraph.check.finding import Example, Finding
from buildgraph.check.scope import Scope
from buildgraph.diagnostics import BuildgraphError, Diagnostic
from buildgraph.loading.labels import repository_of
from buildgraph.loading.repositories.root import ANY_WORKSPACE_FILE, MODULE_FILE, REPOSITORY_FILES

if TYPE_CHECKING:
    from buildgraph.graph.removed import Removed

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
            ".bazelrc": "build -k\nbuild:old --incompatible_remote_symlinks\nstartup --watchfs\n",
            "WORKSPACE": 'local_repository(name = "a", path = "../a")\n'
            'bind(name = "z", actual = "@a//:z")\n',
        },
        [
            ".bazelrc:2 has no flag",
            ".bazelrc:3 startup",
            "WORKSPACE:1 migrate bzlmod",
            "WORKSPACE:2 bind()",
        ],
    ),
    Example(
        "Attributes that the rule sets lack",
        {
            **_NINE,
            "a/BUILD": 'load("@rules_python//python:defs.bzl", old = "py_library")\n'
            'old(name = "a", srcs_version = "PY2")\nold(name = "b", srcs_version = "PY3")\n',
            "a/defs.bzl": 'load("@rules_java//java:defs.bzl", "java_library")\n'
            "def jar():\n    java_library(resource_jars = [])\n",
        },
        ["a/BUILD:2 PY2", "a/defs.bzl:3 resource_jars"],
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
        *_not_evaluated(scope, paths),
    ]
    for each in found:
        replacing = None if each.replacement is None else upgrades.REPLACE
        fix = upgrades.LOADS if each.needs_load else replacing
        diagnostic = Diagnostic(each.message(release.major), each.span)
        yield Finding.at(each.span.path, each.name, diagnostic, fix)
    yield from _unread_workspace(scope)


def _not_evaluated(scope: Scope, paths: list[str]) -> Iterator[Removed]:
    """The rules without their load that no package of the main repository calls."""
    from buildgraph.graph import removed

    workspace = scope.workspace
    if not (lacking := workspace.rules_to_load):
        return
    others = {*paths, *filter(scope.is_given, workspace.repositories.supplied_build_files.values())}
    others.update(() if scope.changes else workspace.starlark_files())
    others -= {MODULE_FILE, *(package.build_file for package in scope.packages)}
    reported = {x.span[:2] for package in scope.packages for x in package.unsupported if x.span}
    found = removed.unloaded_rules(workspace, sorted(others), lacking)
    yield from (each for each in found if each.span[:2] not in reported)
    for call, names in removed.in_contents(workspace, lacking):
        if scope.is_given(call.stack[-1].path):
            name = f"built-in '{names[0]}'"
            advice = f"load it in the build_file_content of @{call.name}"
            yield removed.Removed(call.stack[-1], name, advice, needs_load=True)


def _unread_workspace(scope: Scope) -> Iterator[Finding]:
    """Beside a MODULE.bazel, a WORKSPACE may serve older releases. Only what is in use counts."""
    if not any(map(scope.is_given, REPOSITORY_FILES)) or scope.workspace.declaring.workspace_file:
        return
    repositories, bazel = scope.workspace.repositories, scope.workspace.version.release.major
    try:
        old = repositories.in_any_release
    except BuildgraphError:
        return
    from buildgraph.graph.repositories.sources import bound_labels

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
    used = set(bound_labels(scope.workspace).values())
    for call in (call for call in old.calls if call.function == "bind"):
        is_used = call.name in used
        label = f"//external:{call.name}"
        if is_used or lost:
            message = f"Bazel {bazel} has no bind(): write its target in place of {label}"
            diagnostic = Diagnostic(message, call.stack[-1])
            yield Finding.at(
                old.workspace_file, label, diagnostic, upgrades.BINDS if is_used else None
            )
