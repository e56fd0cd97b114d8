"""The entry point: runs one command, and turns whatever ends it into a message and an exit code."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from buildgraph._version import __version__
from buildgraph.cli import dispatch
from buildgraph.cli.session import Session
from buildgraph.cli.shared_options import split_shared_options
from buildgraph.diagnostics import BuildgraphError, Exit

_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main() -> NoReturn:
    # Loading makes millions of small objects and hardly a cycle.
    gc.set_threshold(2_500_000)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # Bytes leave as they came in, whatever the locale: a patch must apply.
            stream.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    code = run(sys.argv[1:])
    atexit._run_exitfuncs()
    for stream in sys.stdout, sys.stderr:
        with suppress(OSError):
            stream.flush()
    os._exit(code)  # Python's own exit would free those objects one by one.


def run(arguments: Sequence[str]) -> int:
    session = Session()
    try:
        try:
            code = _run_command(session, arguments)
        except BuildgraphError as error:
            session.note_guesses()
            session.note(error)
            code = error.exit_code
        sys.stdout.flush()
    except KeyboardInterrupt:
        session.note("Interrupted.")
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        session.note(BuildgraphError(f"{place}{error.strerror or error}"))
        return Exit.FAILED
    return code


def _run_command(session: Session, arguments: Sequence[str]) -> int:
    session.shared, words = split_shared_options(arguments)
    if words[:1] == ["--version"]:
        session.out(f"buildgraph {__version__}\n")
        return Exit.OK
    try:
        command = dispatch.parse(words)
    except SystemExit as stop:  # typer has printed the help, or what is wrong
        return int(stop.code or 0)
    code = command(session)
    session.check_strict()
    session.note_guesses()
    return code or Exit.OK
