from pathlib import Path
from typing import Annotated

import typer

from buildgraph import bundled
from buildgraph.cli.session import Session
from buildgraph.diagnostics import BuildgraphError


def command(
    session: Session,
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Write out a small C++ workspace, with five migrations waiting to be applied.

    Example: buildgraph sample playground
    """
    destination = session.directory / directory
    try:
        if destination.exists() and any(entry.name != ".git" for entry in destination.iterdir()):
            raise BuildgraphError(f"{directory} is not empty: name a new or empty folder")
        _copy(bundled.folder("fixtures") / "sample", destination)
        _copy(bundled.folder("migrations") / "sample", destination / "migrations")
    except OSError as error:
        raise BuildgraphError(f"cannot write the sample to {directory}: {error.strerror}") from None
    session.note(f"Wrote the sample to {directory}. Its README.md says what to try.")


def _copy(source: Path, destination: Path) -> None:
    """Modes are not copied: an installation may be read-only, and may lose the executable bit."""
    for path in source.rglob("*"):
        if path.is_file():
            data = path.read_bytes()
            copy = destination / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.touch(0o777 if data.startswith(b"#!") else 0o666)
            copy.write_bytes(data)
