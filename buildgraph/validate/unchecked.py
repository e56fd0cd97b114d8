"""What a change can reach and the proof cannot see. The verdict's own line names each item."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import some_of
from buildgraph.loading.labels import folder_of, repository_of

if TYPE_CHECKING:
    from buildgraph.loading.model.targets import Package
    from buildgraph.loading.workspace import Workspace

UNREAD_SOURCES = (
    ".py",
    ".go",
    ".java",
    ".kt",
    ".scala",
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


def undeclared(workspace: Workspace, label: str) -> list[Unchecked]:
    """A label's repository, if Bazel will not find it. A stand-in does not make up for that."""
    repository = repository_of(label)
    is_known = repository in ("", "bazel_tools") or workspace.has_repository(repository)
    if is_known or repository in workspace.repositories.declared:
        return []
    return [Unchecked(f"@{repository}", "not declared in this workspace: see add_bazel_dep")]


def may_name(workspace: Workspace, broken: Package, ids: Collection[str]) -> bool:
    """Whether the text of a package that does not load may spell a label of these packages."""
    spans = (span for e in broken.errors for span in (e.span, *(n.span for n in e.notes)))
    paths = {broken.build_file, *map(workspace.path_of, broken.loads)}
    paths.update(span.path for span in spans if span)
    text = "\n".join(workspace.read_text(path) or "" for path in paths if path)
    words = {posixpath.basename(folder_of(each)) or f"{repository_of(each)}//:" for each in ids}
    spelt = (x for x in words if x in text)
    return broken.id in ids or any(re.search(rf"(?<!\w){re.escape(x)}\b", text) for x in spelt)


def describe_unchecked(items: Iterable[Unchecked], most: int) -> str:
    """The items in one line, with at most that many subjects for each reason."""
    by_reason = defaultdict(list)
    for subject, reason in sorted(set(items)):
        by_reason[reason].append(subject)
    return "; ".join(f"{some_of(names, most)} ({reason})" for reason, names in by_reason.items())
