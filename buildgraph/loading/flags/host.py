"""The machine that runs the command, by the names that Bazel has for it."""

from __future__ import annotations

import os
import re
from functools import cache
from typing import NamedTuple

_CPUS = {"amd64": "x86_64", "arm64": "aarch64", "i386": "x86_32", "i686": "x86_32"}
_CPU_FLAGS = {
    ("linux", "x86_64"): "k8",
    ("linux", "x86_32"): "piii",
    ("osx", "x86_64"): "darwin_x86_64",
    ("osx", "aarch64"): "darwin_arm64",
    ("windows", "x86_64"): "x64_windows",
    ("windows", "aarch64"): "arm64_windows",
}


class Host(NamedTuple):
    os: str
    """A name in `@platforms//os`."""
    cpu: str
    """A name in `@platforms//cpu`."""

    @property
    def cpu_flag(self) -> str:
        """The default of `--cpu`."""
        return self.os if self.os.endswith("bsd") else _CPU_FLAGS.get(self, self.cpu)

    @property
    def config(self) -> str:
        """The `--config` that `--enable_platform_specific_config` adds."""
        return "macos" if self.os == "osx" else self.os

    def compiler(self, command: str | None = None) -> str:
        """The `compiler` setting that goes with a C compiler's command, by default `$CC`."""
        named = re.findall(r"clang-cl|clang|gcc", command or os.environ.get("CC", ""))
        usual = {"linux": "gcc", "windows": "msvc-cl"}.get(self.os, "clang")
        return str(named[-1]) if named else usual


@cache
def this_host() -> Host:
    import platform

    system, machine = platform.system().lower(), platform.machine().lower()
    return Host("osx" if system == "darwin" else system, _CPUS.get(machine, machine))
