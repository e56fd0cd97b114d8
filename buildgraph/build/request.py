"""What one command line settles for a whole build: the configuration, the tools and the folder."""

from __future__ import annotations

import os
from collections.abc import Sequence

from buildgraph.build.execution_root import execution_root
from buildgraph.build.options import CommandFlags, variables
from buildgraph.build.toolchain import find_toolchain
from buildgraph.diagnostics import Diagnostic
from buildgraph.graph.config.invocation import read_invocation
from buildgraph.graph.config.resolved import ResolvedGraph
from buildgraph.loading.evaluation.workers import cores
from buildgraph.loading.flags.native import native_flags
from buildgraph.loading.workspace import Workspace

# These change what Bazel builds or runs, so passing over them in silence would mislead.
_ONLY_IN_BAZEL = {
    *("aspects", "collect_code_coverage", "crosstool_top", "custom_malloc", "extra_toolchains"),
    *("build", "fdo_optimize", "output_groups", "per_file_copt", "runs_per_test"),
}


class BuildRequest:
    def __init__(self, workspace: Workspace, command: str, arguments: Sequence[str]) -> None:
        """`command` is `build`, `test` or `run`, and chooses the lines of .bazelrc."""
        invocation = read_invocation(workspace, arguments, command)
        self.workspace = workspace
        self.workspace_name = workspace.repositories.runfiles_name
        self.patterns = invocation.residue
        self.flags = CommandFlags(invocation.flags)
        self.keep_going = self.flags.enabled("keep_going")
        self.jobs = workspace.options.jobs or self.flags.count("jobs", cores())
        self.action_env = variables(self.flags.all("action_env"))
        self.toolchain = find_toolchain(
            {**os.environ, **self.action_env, **variables(self.flags.all("repo_env"))}
        )
        self.configuration = invocation.configuration
        if not self.toolchain.c.fault:
            self.configuration.compiler = self.toolchain.c.family
        self.graph = ResolvedGraph(workspace)
        self.notes = invocation.notes + [
            Diagnostic(f"note: only Bazel acts on {flag}", flag.span)
            for flag in invocation.flags
            if flag.name in _ONLY_IN_BAZEL
        ]

        settings = {
            flag.name: self.flags.all(flag.name)
            for flag in invocation.flags
            if not flag.is_native or _shapes_outputs(flag.name)
        }
        mode = self.configuration.value("compilation_mode") or "fastbuild"
        identity = repr((sorted(settings.items()), self.toolchain, self.action_env))
        self.root = execution_root(workspace.root, mode, identity)


def _shapes_outputs(name: str) -> bool:
    return native_flags()[name].configures and "test" not in name and name != "run_under"
