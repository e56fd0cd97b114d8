"""The C and C++ compilers that `CC` and `CXX` name, and the flags that Bazel would give them."""

from __future__ import annotations

import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from buildgraph.diagnostics import UsageError

_USUAL_COMPILERS = ("gcc", "cc", "clang")
_MODE_FLAGS = {
    "fastbuild": [],
    "dbg": ["-g"],
    "opt": ["-g0", "-O2", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"],
}

APPLE = sys.platform == "darwin"


class Compiler(NamedTuple):
    command: tuple[str, ...]
    """Its words, a launcher's included."""
    version: str = ""
    fault: str = ""
    """Why it does not run. That matters only to a build that compiles something."""

    @property
    def family(self) -> str:
        """The value of Bazel's `compiler` setting."""
        if "clang" in self.version:
            return "clang"
        return "gcc" if "Free Software Foundation" in self.version else "compiler"

    def flags(self, mode: str) -> list[str]:
        flags = ["-Wall", "-fstack-protector", "-fno-omit-frame-pointer", "-fPIC"]
        if self.family == "gcc":
            # GCC would otherwise report -isystem headers by their real paths, outside the build.
            flags += ["-fno-canonical-system-headers", "-Wno-free-nonheap-object"]
        return flags + _MODE_FLAGS[mode]


class Toolchain(NamedTuple):
    c: Compiler
    cxx: Compiler
    archiver: tuple[str, ...]

    def runtime_libraries(self) -> list[str]:
        """What a link needs last. Without `CXX` the C driver links, and must be told of C++."""
        if self.cxx != self.c:
            return ["-lm"]
        return ["-lc++" if APPLE else "-lstdc++", "-lm"]

    def make_variables(self) -> dict[str, str]:
        return {"CC": shlex.join(self.c.command), "CC_FLAGS": "", "AR": shlex.join(self.archiver)}


def find_toolchain(environment: Mapping[str, str]) -> Toolchain:
    usual = next((name for name in _USUAL_COMPILERS if shutil.which(name)), _USUAL_COMPILERS[0])
    c = _probe("CC", _command(environment, "CC") or (usual,))
    cxx_command = _command(environment, "CXX")
    cxx = _probe("CXX", cxx_command) if cxx_command else c
    return Toolchain(c, cxx, _command(environment, "AR") or ("ar",))


def _command(environment: Mapping[str, str], variable: str) -> tuple[str, ...]:
    text = environment.get(variable, "")
    try:
        words = [text] if Path(text).is_file() else shlex.split(text)
    except ValueError as error:
        raise UsageError(f"the variable {variable} cannot be split into words: {error}") from None
    # Actions run in another folder.
    return tuple(str(Path(w).absolute()) if "/" in w and Path(w).is_file() else w for w in words)


def _probe(variable: str, command: tuple[str, ...]) -> Compiler:
    try:
        answer = subprocess.run(
            [*command, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
    except OSError as error:
        cause = error.strerror
    else:
        if answer.returncode == 0:
            return Compiler(command, answer.stdout)
        cause = answer.stderr.strip() or f"exit status {answer.returncode}"
    advice = f"install a C and C++ compiler, or name one in {variable}"
    return Compiler(
        command, fault=f"the compiler '{shlex.join(command)}' does not run ({cause}): {advice}"
    )
