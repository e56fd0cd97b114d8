"""What a change can reach and the proof cannot see. The verdict's own line names each item."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from buildgraph.diagnostics import some_of

UNREAD_SOURCES = (
    ".py",
    ".go",
    ".java",
    ".kt",
    ".scala",
    ".ts",
    ".tsx",
    ".js",
    ".rs",
    ".swift",
    ".cs",
)
"""Those of languages whose imports we do not read."""


class Unchecked(NamedTuple):
    subject: str
    """A label, a package, a file, or a few words such as `includes`."""
    reason: str
    """A few words that fit one subject or many, such as `not on disk`."""


def describe_unchecked(items: Iterable[Unchecked], most: int) -> str:
    """The items in one line, with at most that many subjects for each reason."""
    by_reason = defaultdict(list)
    for subject, reason in sorted(set(items)):
        by_reason[reason].append(subject)
    return "; ".join(f"{some_of(names, most)} ({reason})" for reason, names in by_reason.items())
