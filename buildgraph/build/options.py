"""The flags of `build` and `test`, under Bazel's names, from the command line and .bazelrc."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from buildgraph.build.actions import OUTPUT_FOLDER
from buildgraph.diagnostics import UsageError, suggestion
from buildgraph.graph.config.configuration import Configuration
from buildgraph.loading.flags.workspace_rc import FlagValues


class BuildOptions(NamedTuple):
    """What a configuration means to the actions."""

    workspace_name: str
    for_tools: bool
    mode: str
    cpu: str
    copts: Sequence[str]
    cxxopts: Sequence[str]
    conlyopts: Sequence[str]
    linkopts: Sequence[str]
    dynamic_mode: str
    features: Sequence[str]
    defines: dict[str, str]
    action_env: dict[str, str]

    @property
    def bin_folder(self) -> str:
        return f"{OUTPUT_FOLDER}/{'tools' if self.for_tools else self.mode}/bin"

    def make_variables(self) -> dict[str, str]:
        folders = {"BINDIR": self.bin_folder, "GENDIR": self.bin_folder}
        return {**self.defines, **folders, "COMPILATION_MODE": self.mode, "TARGET_CPU": self.cpu}


def build_options(
    configuration: Configuration, workspace_name: str, *, for_tools: bool
) -> BuildOptions:
    return BuildOptions(
        workspace_name,
        for_tools,
        mode=configuration.value("compilation_mode") or "fastbuild",
        cpu=configuration.value("cpu") or "",
        copts=configuration.values("copt"),
        cxxopts=configuration.values("cxxopt"),
        conlyopts=configuration.values("conlyopt"),
        linkopts=configuration.values("linkopt"),
        dynamic_mode=(configuration.value("dynamic_mode") or "default").lower(),
        features=configuration.values("features"),
        defines=configuration.defines(),
        action_env=variables(configuration.values("action_env")),
    )


def variables(entries: Iterable[str]) -> dict[str, str]:
    """Each is `NAME=value`, or `NAME` alone to pass on the value that it has here.

    `=NAME` takes back an earlier one.
    """
    found: dict[str, str] = {}
    for name, equals, value in (entry.partition("=") for entry in entries):
        if name and (equals or name in os.environ):
            found[name] = value if equals else os.environ[name]
        else:
            found.pop(name or value, None)
    return found


class CommandFlags(FlagValues):
    """The flags that say how to run the command, and leave the graph as it is."""

    def commas(self, name: str) -> list[str]:
        return [item for item in self.text(name).split(",") if item]

    def choice(self, name: str, choices: Sequence[str]) -> str:
        """The first choice is the default."""
        value = self.text(name, choices[0])
        if value.lower() not in choices:
            raise self.error(name, f"one of {', '.join(choices)}{suggestion(value, choices)}")
        return value.lower()

    def count(self, name: str, default: int) -> int:
        """Bazel's formulas, such as `HOST_CPUS*.5`, give the default."""
        value = self.text(name, "auto")
        if value.startswith(("auto", "default", "HOST_")):
            return default
        if not value.isdecimal():
            raise self.error(name, "a number")
        return int(value) or default

    def launcher(self) -> list[str]:
        """The words of `--run_under`, which come before those of a test or a program."""
        text = self.text("run_under")
        if not text.startswith(("//", "@")):
            with suppress(ValueError):
                return shlex.split(text)
        raise self.error("run_under", "a command; only Bazel takes a label here")

    def error(self, name: str, expected: str) -> UsageError:
        return UsageError(f"--{name}={self.text(name)}: expected {expected}")
