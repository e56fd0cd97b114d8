"""Runs whole processes, and measures their time and their memory."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

SETTLING_SECONDS = 2.2
"""A file that was written more recently is compared by its content."""
_ANSWERED = (0, 1, 3)
"""Done, findings or a partial answer. buildozer's 3 is "nothing changed"."""


class Run(NamedTuple):
    seconds: float
    lines: list[str]
    exit_code: int
    megabytes: float
    cpu_seconds: float
    """Of the process and its workers."""


class Bench:
    """A scratch workspace, with a cache of its own."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root = root
        self._cache = scratch / "cache"
        self._environment = {**os.environ, "XDG_CACHE_HOME": str(self._cache)}
        self._environment["XDG_STATE_HOME"] = str(scratch / "state")
        self._environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def empty_cache(self) -> None:
        shutil.rmtree(self._cache / "buildgraph", ignore_errors=True)

    def ours(self, *arguments: str, watch: bool = False) -> Run:
        return self.run([sys.executable, "-P", "-m", "buildgraph", *arguments], watch=watch)

    def run(self, command: Sequence[str], *, watch: bool = False) -> Run:
        """Watching the memory takes a little time, so no watched run is timed against a peer."""
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
            start, spent, peak = time.perf_counter(), _children_cpu(), 0
            process = subprocess.Popen(
                command, cwd=self.root, env=self._environment, stdout=out, stderr=errors
            )
            while watch and process.poll() is None:
                peak = max(peak, _resident_bytes(process.pid))
                time.sleep(0.02)
            code = process.wait()
            seconds = time.perf_counter() - start
            out.seek(0), errors.seek(0)
            if code not in _ANSWERED:
                sys.exit(f"{' '.join(command)} exited with {code}:\n{errors.read()[-2000:]}")
            return Run(seconds, out.read().splitlines(), code, peak / 1e6, _children_cpu() - spent)

    def bazel_megabytes(self) -> float:
        server = int(self.run(["bazel", "info", "server_pid"]).lines[0])
        return _resident_bytes(server) / 1e6


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _resident_bytes(pid: int) -> int:
    """Of a process and its children. A page that they share counts for each of them."""
    total = 0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for each in (process, *process.children(recursive=True)):
            total += each.memory_info().rss
    return total


def median_run(runs: int, run: Callable[[], Run]) -> Run:
    return sorted((run() for _ in range(runs)), key=lambda each: each.seconds)[runs // 2]
