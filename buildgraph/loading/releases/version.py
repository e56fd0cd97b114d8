"""The version of Bazel that a workspace is for, found as Bazelisk finds it.

The first that is set decides: `--bazel`; USE_BAZEL_VERSION in the environment, the workspace's
.bazeliskrc or the user's; .bazelversion; USE_BAZEL_FALLBACK_VERSION in the same three places.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from buildgraph.diagnostics import Diagnostic, Span, file_text
from buildgraph.loading.files import Files
from buildgraph.loading.releases.table import LENIENT, NEWEST, OLDEST, RELEASES, Release

_WANTED, _FALLBACK = "USE_BAZEL_VERSION", "USE_BAZEL_FALLBACK_VERSION"
_RC = ".bazeliskrc"
VERSION_FILES = (".bazelversion", _RC)
_LAST = 10**6
"""Stands for a part of a version that is left open, as in `7.x`."""
_LAUNCHERS = ("aspect/", "buildbuddy-io/")
"""Forks with version numbers of their own, which go on to start the Bazel that is named next."""

_NUMBERED = r"(?:[\w.-]+/)?(\d{1,4})(?:\.(?:[x*]|(\d{1,4})(?:\.(?:[x*]|(\d{1,4})(\S*)))?))?"
_FLOATING = r"(?:[\w.-]+/)?(?:latest(?:-\d+)?|last_rc|last_(?:downstream_)?green|rolling)"
_CONDITION = r"(<=?|>=?|==|!=|~)(\d{1,9})(?:\.(\d{1,9}))?(?:\.(\d{1,9})(-[\w.-]+)?(?:\+[\w.-]+)?)?"


class Version(NamedTuple):
    release: Release = LENIENT
    number: tuple[int, int, int, bool] = (NEWEST, _LAST, _LAST, True)
    """The last part is false before the final release."""
    note: Diagnostic | None = None
    """Says which rules apply, if the version is not one that is known."""

    def satisfies(self, condition: str) -> bool | None:
        """Whether a condition such as `>=8.1.0` or `~8` holds; None if it is malformed."""
        found = re.fullmatch(_CONDITION, condition)
        if not found or (found[1] != "~" and found[4] is None):
            return None
        operator, major, minor, patch, early = found.groups()
        own, other = self.number, (int(major), int(minor or 0), int(patch or 0), not early)
        if operator == "~":
            parts = 2 if minor else 1
            return own >= other and own[:parts] == other[:parts]
        if operator == "!=":
            return own != other
        return ("=" if own == other else "<" if own < other else ">") in operator


def parse_version(text: str) -> Version | None:
    """A name that follows the newest builds, as `latest` does, means the newest release known."""
    if re.fullmatch(_FLOATING, text):
        return Version(RELEASES[NEWEST])
    if not (found := re.fullmatch(_NUMBERED, text)):
        return None
    major, minor, patch = (int(part or _LAST) for part in found.groups()[:3])
    is_final = not (found[4] or "").startswith(("rc", "-pre"))
    return Version(RELEASES[min(max(major, OLDEST), NEWEST)], (major, minor, patch, is_final))


def find_version(files: Files, chosen: str = "") -> Version:
    """`chosen` is the value of `--bazel`."""
    stated = (each for each in _stated(files, chosen) if not each[0].startswith(_LAUNCHERS))
    text, span = next((each for each in stated if each[0]), ("", None))
    version = parse_version(text) if text else Version()
    if version and (not text or version.number[0] in RELEASES):
        return version
    if version is None:
        is_commit = re.fullmatch("[0-9a-f]{40}", text)
        version = Version(RELEASES[NEWEST] if is_commit else LENIENT)
    major = version.release.major
    outcome = f"the rules of Bazel {major} apply" if major else "what any release takes is taken"
    # A file's text is quoted only through its span, which hides that of a file outside.
    what = "this version of Bazel" if span else f"Bazel '{text}'"
    return version._replace(note=Diagnostic(f"note: {what} is unknown, so {outcome}", span))


def outside_settings() -> list[dict[str, str]]:
    """What the environment and the user's .bazeliskrc say, which is no file of the workspace."""
    home = b""
    with suppress(OSError), open(os.path.expanduser(os.path.join("~", _RC)), "rb") as file:
        home = file.read()
    return [
        {name: os.environ.get(name, "") for name in (_WANTED, _FALLBACK)},
        {name: value for name, (value, _) in _settings(home).items()},
    ]


def _stated(files: Files, chosen: str) -> Iterator[tuple[str, Span | None]]:
    yield chosen, None
    (environment, home), own = outside_settings(), _settings(files.read(_RC) or b"")

    def values(name: str) -> list[tuple[str, Span | None]]:
        return [(environment[name], None), own.get(name, ("", None)), (home.get(name, ""), None)]

    yield from values(_WANTED)
    for line in re.finditer(r"(?m)^[ \t]*([^\s#](?:.*\S)?)", _text(files, ".bazelversion")):
        yield line[1], Span(".bazelversion", *line.span(1))
    yield from ((text.rpartition(":")[2], span) for text, span in values(_FALLBACK))


def _text(files: Files, path: str) -> str:
    return file_text(files.read(path) or b"")


def _settings(content: bytes) -> dict[str, tuple[str, Span]]:
    lines = re.finditer(
        rf"(?m)^[ \t]*({_WANTED}|{_FALLBACK})[ \t]*=[ \t]*(\S*)", file_text(content)
    )
    return {line[1]: (line[2], Span(_RC, *line.span(2))) for line in lines}
