"""Child processes that leave nothing running, however they end."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from buildgraph.diagnostics import BuildgraphError

_GRACE_SECONDS = 2


def run_in_foreground(
    command: Sequence[str], folder: Path, env: Mapping[str, str], *, output_to_stderr: bool = False
) -> int:
    """Run a program on the user's terminal, and give its exit code as a shell would."""
    try:
        process = subprocess.Popen(
            command, cwd=folder, env={**os.environ, **env}, stdout=2 if output_to_stderr else None
        )
    except OSError as error:
        raise BuildgraphError(f"cannot run {command[0]}: {error.strerror}") from None
    with termination_as_interrupt():
        try:
            code = process.wait()
        finally:
            if process.poll() is None:
                process.terminate()
                process.wait()
    return code if code >= 0 else 128 - code


def stop(process: subprocess.Popen[Any]) -> None:
    """End a process that leads its own session, and all that it started, in whatever session."""
    import psutil

    family = []
    with suppress(psutil.Error):
        family = psutil.Process(process.pid).children(recursive=True)
    _signal_group(process, signal.SIGTERM)
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
    finally:  # A second Ctrl-C cuts the wait short, but not this.
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        sweep(process)
        process.wait()


def sweep(process: subprocess.Popen[Any]) -> None:
    """Kill what a process has left in the background."""
    _signal_group(process, signal.SIGKILL)


def _signal_group(process: subprocess.Popen[Any], number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """Treat `kill` and a closed terminal as Ctrl-C: children in other sessions hear of neither."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    stops = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP")]  # Windows lacks one.
    numbers = [n for n in stops if signal.getsignal(n) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
