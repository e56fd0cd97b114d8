"""What the workspace's own .bazelrc, and the files that it imports, say for every user.

The system's and the user's files only say where the output base is, so an answer is otherwise the
same on every machine. A `--config` that only those define is passed over, as is a flag that cannot
be parsed.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from buildgraph.loading.files import Files
from buildgraph.loading.flags.bazelrc import WORKSPACE_RC, Bazelrc, standard_paths
from buildgraph.loading.flags.native import FALSE, NativeFlag
from buildgraph.loading.flags.parser import Flag, FlagParser, FlagReader
from buildgraph.loading.releases.table import LENIENT, Release
from buildgraph.loading.releases.version import Version

_STARTUP = {f"--{name}": NativeFlag(name, "string") for name in ("output_base", "output_user_root")}


class FlagValues:
    """Flags in Bazel's order, of which a later one overrides an earlier one."""

    def __init__(self, flags: Iterable[Flag], release: Release = LENIENT) -> None:
        self.flags = list(flags)
        self._on_by_default = release.flags_on.split()

    def all(self, name: str) -> list[str]:
        return [flag.value for flag in self.flags if flag.name == name]

    def text(self, name: str, default: str = "") -> str:
        return (self.all(name) or [default])[-1]

    def enabled(self, name: str, *, default: bool = False) -> bool:
        default = default or name in self._on_by_default
        return self.text(name, str(default)).lower() not in FALSE

    def pairs(self, name: str) -> dict[str, str]:
        """The values of a flag that takes `name=value`."""
        return dict(value.split("=", 1) for value in self.all(name) if "=" in value)


class WorkspaceRc(Bazelrc):
    def __init__(self, files: Files, version: Version | None = None) -> None:
        super().__init__(files, [WORKSPACE_RC], version, missing_ok=True)
        self.release = version.release if version else LENIENT

    def flags(self, command: str) -> FlagValues:
        """Those that a command gets with none on its command line."""
        return FlagValues(FlagReader(self, command, strict=False).flags, self.release)

    def flags_of_any_build(self) -> FlagValues:
        """Those of every section, whatever the command and `--config`."""
        parser = FlagParser(strict=False)
        return FlagValues(flag for words in self.sections.values() for flag in parser.parse(words))

    def startup_flags(self) -> FlagValues:
        """Those that place the output base, from every file that Bazel reads unasked."""
        named = os.environ.get("BAZELRC", "") * self.release.bazelrc_variable
        paths = [*standard_paths().values(), *filter(None, named.split(","))]
        rc = Bazelrc(self._files, dict.fromkeys(paths), self._version, missing_ok=True)
        parser = FlagParser(strict=False, known=lambda: _STARTUP)
        return FlagValues(parser.parse(rc.sections.get("startup", ())))
