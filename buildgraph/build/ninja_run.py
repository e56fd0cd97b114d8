"""Runs Ninja, and reports its output in terms of targets."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import ninja

from buildgraph.build.actions import Action
from buildgraph.build.console import Console
from buildgraph.build.processes import stop
from buildgraph.build.request import BuildRequest
from buildgraph.diagnostics import BuildgraphError, decode

FILE_NAME = ".build.ninja"

_MARK = "\x1e"  # No tool prints this, so a tool's output is never taken for Ninja's.
_STATUS = re.compile(rf"{_MARK}(\[\d+/\d+\]) (.*)")
_ROUTINE = ("ninja: no work to do", "ninja: build stopped:")


@dataclass
class ActionResult:
    """An action that ran."""

    action: Action
    failed: bool = False
    output: list[str] = field(default_factory=list)


def run_ninja(
    request: BuildRequest, actions: Sequence[Action], console: Console
) -> list[ActionResult]:
    process = subprocess.Popen(
        _command("-j", str(request.jobs), "-k", "0" if request.keep_going else "1"),
        cwd=request.root,
        env={**os.environ, **request.action_env, "NINJA_STATUS": f"{_MARK}[%f/%t] "},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    assert process.stdout
    with process.stdout:
        try:
            results = _read_results(process.stdout, actions, console)
            process.wait()
        except BaseException:
            stop(process)
            raise
    if process.returncode and not any(result.failed for result in results):
        raise BuildgraphError(f"Ninja stopped with exit status {process.returncode}")
    return results


def _read_results(
    stream: Iterable[bytes], actions: Sequence[Action], console: Console
) -> list[ActionResult]:
    """When an action ends Ninja prints its status, two lines if it failed, and then its output."""
    by_title = {action.title: action for action in actions}
    results: list[ActionResult] = []
    lines = (decode(line).rstrip("\n") for line in stream)
    for line in lines:
        if (status := _STATUS.match(line)) and status[2] in by_title:
            results.append(ActionResult(by_title[status[2]]))
            console.progress(f"{status[1]} {status[2]}")
        elif line.startswith(_ROUTINE):
            continue
        elif results and _announces_failure(line, results[-1]):
            results[-1].failed = True
            console.message(f"{results[-1].action.title} failed:")
            command = next(lines, "")
            if console.verbose:
                console.message(command)
        else:
            console.message(line)
            if results:
                results[-1].output.append(line)
    return results


def _announces_failure(line: str, result: ActionResult) -> bool:
    names_outputs = line.rstrip().endswith(" ".join(result.action.outputs).rstrip())
    return line.startswith("FAILED: ") and names_outputs and not result.failed


def included_files(root: Path) -> dict[str, list[str]]:
    """For each object file that exists, what the compiler read for it, but the system's files."""
    listing = subprocess.run(_command("-t", "deps"), cwd=root, capture_output=True, check=False)
    if listing.returncode:
        raise BuildgraphError(f"Ninja cannot list what was included: {decode(listing.stderr)}")
    found: dict[str, list[str]] = {}
    files: list[str] = []
    for line in decode(listing.stdout).split("\n"):
        if line.endswith(" (VALID)"):
            files = found[line.rpartition(": #deps ")[0]] = []
        elif not line.startswith("    "):
            files = []
        elif not line.startswith("    /"):
            files.append(line[4:])
    return found


def _command(*arguments: str) -> list[str]:
    return [os.path.join(ninja.BIN_DIR, "ninja"), "-f", FILE_NAME, *arguments]
