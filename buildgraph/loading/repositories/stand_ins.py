"""The stand-ins that come with buildgraph."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from buildgraph import bundled
from buildgraph.diagnostics import Diagnostic, Note

FOLDER = (bundled.folder("rules") / "repos").as_posix()
HUBS = (bundled.folder("rules") / "hubs").as_posix()
"""Holds a stand-in for the repository of each package manager."""


@cache
def aliases() -> dict[str, str]:
    """The module's name for each name that a WORKSPACE customarily gives a repository."""
    import tomllib

    with open(f"{FOLDER}/aliases.toml", "rb") as file:
        return tomllib.load(file)


def at_the_call(fault: Diagnostic, is_stand_in: Callable[[str], bool]) -> Diagnostic:
    """A fault inside a stand-in, placed at the call that entered it, which the user can mend."""
    notes = [note for note in fault.notes if not (note.span and is_stand_in(note.span.path))]
    call = next((note for note in notes if note.message.startswith("in this call")), None)
    if not (call and fault.span and is_stand_in(fault.span.path)):
        return fault._replace(notes=tuple(notes)) if call else fault
    notes.remove(call)
    if not fault.span.path.startswith(bundled.folder("rules").as_posix()):
        notes.append(Note("in this stand-in", fault.span))
    return Diagnostic(fault.message, call.span, tuple(notes))
