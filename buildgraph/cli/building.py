"""What `build`, `test`, `run` and `migrate --test` share."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from buildgraph.cli.completion import complete_label
from buildgraph.cli.session import Session
from buildgraph.diagnostics import BuildgraphError, UsageError, file_text
from buildgraph.text.terminal import one_line, without_colors

if TYPE_CHECKING:
    from buildgraph.build.request import BuildRequest
    from buildgraph.build.selection import BuildSelection
    from buildgraph.loading.workspace import Workspace

Patterns = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="PATTERN...",
        help="Targets, among any of Bazel's flags: --config, -c, --define, --copt, -k and so on.",
        autocompletion=complete_label,
        show_default=False,
    ),
]


class StatusLine:
    """Progress on standard error: one line that changes on a terminal, and a log elsewhere."""

    def __init__(self, session: Session) -> None:
        self.verbose = session.verbose
        self._session = session
        self._overwrites = sys.stderr.isatty() and session.colors(sys.stderr)
        self._is_shown = False

    def progress(self, text: str) -> None:
        if not self._overwrites:
            self._session.note(text)
            return
        sys.stderr.write(f"\r{one_line(text)[: shutil.get_terminal_size().columns - 1]}\x1b[K")
        sys.stderr.flush()
        self._is_shown = True

    def message(self, text: str) -> None:
        self.clear()
        self._session.note(without_colors(text).replace("\r\n", "\n"))

    def clear(self) -> None:
        if self._is_shown:
            sys.stderr.write("\r\x1b[K")
            sys.stderr.flush()
            self._is_shown = False


@contextmanager
def status_line(session: Session) -> Iterator[StatusLine]:
    line = StatusLine(session)
    try:
        yield line
    finally:
        line.clear()


def build_request(
    session: Session, workspace: Workspace, command: str, arguments: Sequence[str]
) -> BuildRequest:
    if sys.platform == "win32":
        raise BuildgraphError("building needs a POSIX system: use WSL, or Bazel")
    from buildgraph.build.request import BuildRequest

    request = BuildRequest(workspace, command, arguments)
    for note in request.notes:
        session.note(note)
    return request


def read_command_line(
    session: Session, command: str, arguments: Sequence[str] | None
) -> tuple[BuildRequest, BuildSelection]:
    request = build_request(session, session.workspace, command, arguments or ())
    from buildgraph.build.selection import select_patterns

    patterns = request.patterns
    if path := request.flags.text("target_pattern_file"):
        if patterns:
            raise UsageError("give either patterns or --target_pattern_file, not both")
        lines = file_text((session.directory / path).read_bytes()).splitlines()
        patterns = [pattern for line in lines if (pattern := line.partition("#")[0].strip())]
    elif not patterns:
        raise UsageError("name at least one target, or a pattern such as //...")
    with session.phase("select"):
        selection = select_patterns(request, patterns, session.package, testing=command == "test")
    session.check_strict()
    return request, selection
