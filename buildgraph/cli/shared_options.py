"""The options that every command takes, before its name or after."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from buildgraph.diagnostics import OUTSIDE_OPTION, UsageError

HELP = """\
Options of every command:
  -C DIR                           Run as if started in DIR.
  --override_repository NAME=PATH  Read a repository from a folder.
  --deleted_packages A,B           Treat these packages as absent.
  --bazel VERSION                  Follow this release's rules. Default: as .bazelversion says.
  --strict                         Fail rather than guess at a repository that is not on disk.
  --allow_outside_files            Evaluate and quote files that links or imports lead out to.
  --jobs N, -j N                   The most processes to run at once. Default: one for each core.
  --no-cache                       Neither read nor write the cache of loaded packages.
  --color auto|yes|no              Default: on a terminal, unless NO_COLOR is set.
  --verbose, -v                    Abridge nothing, and time each phase."""

SWITCHES = (OUTSIDE_OPTION, "--strict", "--no-cache", "--verbose", "-v")
WITH_VALUES = (
    "-C",
    "--bazel",
    "--override_repository",
    "--deleted_packages",
    "--jobs",
    "-j",
    "--color",
)
_PASSES_OPTION = re.compile(r"--(?:test_arg|\w+opt)")
"""Bazel's flags whose value is another program's option, and so may look like one of ours."""


class SharedOptions:
    def __init__(self) -> None:
        self.directories: list[str] = []
        self.repositories: dict[str, str] = {}
        self.deleted_packages: list[str] = []
        self.bazel = ""
        self.strict = False
        self.allow_outside_files = False
        self.words: Sequence[str] = ()
        """The whole command line."""
        self.jobs = 0
        self.cache = True
        self.color = "auto"
        self.verbose = False

    def set(self, name: str, value: str) -> None:
        match name:
            case "-C":
                self.directories.append(value)
            case "--override_repository":
                repository, _, path = value.partition("=")
                if not (repository.lstrip("@") and path):
                    raise UsageError(f"{name} takes NAME=PATH, not '{value}'")
                self.repositories[repository.lstrip("@")] = path
            case "--deleted_packages":
                self.deleted_packages += filter(None, value.split(","))
            case "--bazel":
                from buildgraph.loading.releases.version import parse_version

                if parse_version(value) is None:
                    raise UsageError(f"{name} takes a version, such as 8 or 7.4.1, not '{value}'")
                self.bazel = value
            case "--allow_outside_files":
                self.allow_outside_files = True
            case "--strict":
                self.strict = True
            case "--jobs" | "-j":
                # Bazel's formulas, such as HOST_CPUS*.5, give the default.
                if not (value.isdecimal() or value.startswith(("auto", "HOST_"))):
                    raise UsageError(f"{name} takes a number or 'auto', not '{value}'")
                self.jobs = int(value) if value.isdecimal() else 0
            case "--no-cache":
                self.cache = False
            case "--color":
                if value not in ("auto", "yes", "no"):
                    raise UsageError(f"{name} takes auto, yes or no, not '{value}'")
                self.color = value
            case "--verbose" | "-v":
                self.verbose = True


def split_shared_options(arguments: Sequence[str]) -> tuple[SharedOptions, list[str]]:
    """The shared options, and the other words in their order. Nothing after `--` is an option."""
    shared = SharedOptions()
    shared.words = arguments
    others: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        if argument == "--":
            others += [argument, *rest]
        elif _PASSES_OPTION.fullmatch(argument):
            others.append(f"{argument}={next_value(argument, rest)}")
        elif argument in SWITCHES:
            shared.set(argument, "")
        elif name in WITH_VALUES:
            shared.set(name, value if equals else next_value(name, rest))
        elif argument.startswith("-j") and argument[2:].isdecimal():
            shared.set("-j", argument[2:])
        else:
            others.append(argument)
    return shared, others


def next_value(option: str, rest: Iterator[str]) -> str:
    value = next(rest, None)
    if value is None:
        raise UsageError(f"{option} needs a value")
    return value


def has_options(words: Sequence[str]) -> bool:
    return any(word.startswith("-") for word in words)
