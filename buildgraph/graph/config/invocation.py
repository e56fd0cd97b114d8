"""From the flags of a command line, and the .bazelrc files, to a configuration."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic, UsageError
from buildgraph.graph.config.configuration import Configuration
from buildgraph.graph.config.definitions import Definitions
from buildgraph.loading.flags.bazelrc import Bazelrc, standard_paths
from buildgraph.loading.flags.parser import SECTIONS, Flag, FlagReader

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Invocation(NamedTuple):
    configuration: Configuration
    residue: list[str]
    """The arguments that are no flags."""
    flags: list[Flag]
    """All of them in Bazel's order, those too that are no part of a configuration."""
    notes: list[Diagnostic]
    configs: list[str]
    """The names that `--config` takes."""


def read_invocation(
    workspace: Workspace,
    arguments: Sequence[str],
    command: str = "build",
    compiler: str | None = None,
) -> Invocation:
    """`compiler` is the value of the `compiler` setting of bazel_tools and rules_cc."""
    paths, arguments = _bazelrc_paths(workspace, arguments)
    bazelrc = Bazelrc(workspace.files, paths, workspace.version)
    reader = FlagReader(bazelrc, command, arguments)
    return Invocation(
        Configuration.of(Definitions(workspace), reader.flags, compiler),
        reader.residue,
        reader.flags,
        list(dict.fromkeys(bazelrc.notes + reader.notes)),
        bazelrc.configs(SECTIONS[command]),
    )


def _bazelrc_paths(workspace: Workspace, arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Takes out the options that choose the files, which Bazel has before its command."""
    standard = standard_paths()
    named: list[str] = []
    others: list[str] = []
    ignore_all = False
    rest = iter(arguments)
    for argument in rest:
        option, equals, path = argument.partition("=")
        if argument == "--":
            others += [argument, *rest]
        elif option == "--bazelrc":
            named.append(path if equals else next(rest, ""))
        elif argument == "--ignore_all_rc_files":
            ignore_all = True
        elif argument.startswith("--no") and argument[4:] in standard_paths():
            standard.pop(argument[4:], None)
        else:
            others.append(argument)
    if os.devnull in named:
        del named[named.index(os.devnull) :]
    if missing := [path for path in named if workspace.files.read(path) is None]:
        raise UsageError(f"--bazelrc={missing[0]}: there is no such file")
    if workspace.version.release.bazelrc_variable:
        named[:0] = filter(None, os.environ.get("BAZELRC", "").split(","))
    return [] if ignore_all else list(dict.fromkeys([*standard.values(), *named])), others
