"""Runs Ninja, and retells its output in terms of targets."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import ninja

from buildgraph.build.console import Console
from buildgraph.build.plan import Action
from buildgraph.build.processes import stop
from buildgraph.build.setup import Setup
from buildgraph.diagnostics import BuildgraphError, decode

FILE_NAME = ".build.ninja"

_MARK = "\x1e"  # No tool prints this, so a tool's output is never taken for Ninja's.
_STATUS = re.compile(rf"{_MARK}(\[\d+/\d+\]) (.*)")
_ROUTINE = ("ninja: no work to do", "ninja: build stopped:")


@dataclass
class Step:
    """An action that ran."""

    action: Action
    failed: bool = False
    output: list[str] = field(default_factory=list)


def run_ninja(setup: Setup, actions: Sequence[Action], console: Console) -> list[Step]:
    process = subprocess.Popen(
        _command("-j", str(setup.jobs), "-k", "0" if setup.keep_going else "1"),
        cwd=setup.root,
        env={**os.environ, **setup.action_env, "NINJA_STATUS": f"{_MARK}[%f/%t] "},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    assert process.stdout
    with process.stdout:
        try:
            steps = _retell(process.stdout, actions, console)
            process.wait()
        except BaseException:
            stop(process)
            raise
    if process.returncode and not any(step.failed for step in steps):
        raise BuildgraphError(f"Ninja stopped with exit status {process.returncode}")
    return steps


def _retell(stream: Iterable[bytes], actions: Sequence[Action], console: Console) -> list[Step]:
    """When an action ends Ninja prints its status, two lines if it failed, and then its output."""
    by_title = {action.title: action for action in actions}
    steps: list[Step] = []
    lines = (decode(line).rstrip("\n") for line in stream)
    for line in lines:
        if (status := _STATUS.match(line)) and status[2] in by_title:
            steps.append(Step(by_title[status[2]]))
            console.progress(f"{status[1]} {status[2]}")
        elif line.startswith(_ROUTINE):
            continue
        elif steps and _announces_failure(line, steps[-1]):
            steps[-1].failed = True
            console.message(f"{steps[-1].action.title} failed:")
            command = next(lines, "")
            if console.verbose:
                console.message(command)
        else:
            console.message(line)
            if steps:
                steps[-1].output.append(line)
    return steps


def _announces_failure(line: str, step: Step) -> bool:
    names_outputs = line.rstrip().endswith(" ".join(step.action.outputs).rstrip())
    return line.startswith("FAILED: ") and names_outputs and not step.failed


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
