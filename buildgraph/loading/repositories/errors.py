"""Why Bazel would not evaluate MODULE.bazel or WORKSPACE, which we read past their faults."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span, suggestion
from buildgraph.loading.evaluation.programs import SETUP_DIALECT
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.repositories.declarations import Declarations
from buildgraph.starlark.resolver import resolve
from buildgraph.starlark.universe import UNIVERSE

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

NATIVE_RULES = (
    "android_ndk_repository", "android_sdk_repository", "local_config_platform",
    "local_repository", "new_local_repository",
)  # fmt: skip
_IN_WORKSPACE = (
    *NATIVE_RULES, "Label", "bind", "depset", "json", "native", "proto",
    "register_execution_platforms", "register_toolchains", "select", "workspace",
    "DEFAULT_SYSTEM_JAVABASE", "__embedded_dir__", "__workspace_dir__",
)  # fmt: skip


def setup_errors(
    workspace: Workspace, declarations: Declarations | None = None
) -> list[Diagnostic]:
    """Only what is certain. A .bzl file's own statements may fail for what we leave unknown."""
    main = declarations or workspace.repositories.main
    failed = [error for span, error in main.doubts.items() if error and not is_bzl_file(span.path)]
    return [*_undefined(workspace, main), *main.failed_loads] or failed


def _undefined(workspace: Workspace, main: Declarations) -> Iterator[Diagnostic]:
    if not (path := main.workspace_file):
        return
    program = resolve(workspace.syntax(path), path, SETUP_DIALECT)
    for name, use in program.free.items():
        if name not in UNIVERSE and name not in _IN_WORKSPACE:
            hint = suggestion(name, [*program.globals, *_IN_WORKSPACE])
            yield Diagnostic(f"'{name}' is not defined{hint}", Span(path, use.start, use.end))
    for call in main.calls:
        is_free = call.path == path and call.function and not call.source
        if is_free and call.name and call.function not in _IN_WORKSPACE and call.stack[1:]:
            yield Diagnostic(f"'{call.function}' is not defined", call.stack[-1])
