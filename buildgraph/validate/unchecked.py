"""What a change can reach and the proof cannot see. The verdict's own line names each item."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import some_of
from buildgraph.loading.labels import repository_of

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

UNREAD_SOURCES = (
    ".kt",
    ".scala",
    ".rs",
    ".swift",
    ".cs",
)
"""Those of languages whose imports we do not read."""

_MOST_NAMED = 3
_UNDECLARED = "not declared in this workspace: see add_bazel_dep"


class Unchecked(NamedTuple):
    subject: str
    """A label, a package, a file, or a few words such as `includes`."""
    reason: str
    """A few words that fit one subject or many, such as `not on disk`."""


def undeclared(workspace: Workspace, label: str) -> list[Unchecked]:
    """A label's repository, if Bazel will not find it. A stand-in does not make up for that."""
    repository = repository_of(label)
    is_known = repository in ("", "bazel_tools") or workspace.has_repository(repository)
    if is_known or repository in workspace.repositories.declared:
        return []
    return [Unchecked(f"@{repository}", _UNDECLARED)]


def still_unchecked(workspace: Workspace, items: Iterable[Unchecked]) -> list[Unchecked]:
    """Less the repositories that a later step has declared."""
    return [
        x for x in items if x.reason != _UNDECLARED or undeclared(workspace, f"{x.subject}//:x")
    ]


def as_data(items: Iterable[Unchecked]) -> list[dict[str, str]]:
    """The `unchecked` of every JSON output."""
    return [each._asdict() for each in sorted(set(items))]


def not_proved(items: Sequence[Unchecked], *, verbose: bool) -> str:
    """The end of a verdict, with a few subjects for each reason; empty if there are none."""
    by_reason, most = defaultdict(list), len(items) if verbose else _MOST_NAMED
    for subject, reason in sorted(set(items)):
        by_reason[reason].append(subject)
    named = "; ".join(f"{some_of(names, most)} ({reason})" for reason, names in by_reason.items())
    return f" Not proved: {named}." if named else ""
