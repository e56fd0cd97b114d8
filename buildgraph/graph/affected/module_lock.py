"""The modules and repositories that MODULE.bazel.lock resolves differently.

The file records what Bazel worked out. So a new file, or a new entry for an extension, only means
that Bazel has run; what counts is an answer that it had recorded, and that differs.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypedDict

from buildgraph.diagnostics import Diagnostic, Span, file_text
from buildgraph.graph.affected.change import RevisionChange
from buildgraph.graph.affected.statements import Effect, Statement
from buildgraph.loading.managers.manager import LockError
from buildgraph.loading.repositories import canonical

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

PATH = "MODULE.bazel.lock"
_selected = re.compile(r"/modules/([^/]+)/[^/]+/source\.json$").search
_NEWEST = 26
"""The version that Bazel 9.0 writes."""


class _Result(TypedDict, total=False):
    generatedRepoSpecs: dict[str, Any]


class _Lock(TypedDict, total=False):
    lockFileVersion: int
    registryFileHashes: dict[str, Any]
    moduleDepGraph: dict[str, dict[str, Any]]
    moduleExtensions: dict[str, dict[str, _Result]]


class ModuleLock:
    def __init__(self, change: RevisionChange) -> None:
        self._change = change
        self.faults: list[Diagnostic] = []

    def __iter__(self) -> Iterator[tuple[Statement, str]]:
        change = self._change
        if PATH not in change.paths or (change.is_known and change.fate(PATH) == "is new"):
            return
        old, new = self._read(change.before), self._read(change.after)
        if old is None or new is None or not change.is_known:
            yield Statement(Effect.EVERYTHING, "", PATH), f"{PATH} changed"
            return
        names = change.after.repositories.names
        extensions = {group for group, _ in old} & {group for group, _ in new}
        # Those of a package manager follow its own lock file, which says more.
        managed = tuple(f"%{hub.extension} " for hub in change.after.locks.hubs if change.locks)
        extensions = {group for group in extensions if not any(x in group for x in managed)}
        for group, name in sorted(old.keys() | new.keys()):
            if old.get((group, name)) != new.get((group, name)) and (
                group in extensions or not new
            ):
                statement = Statement(Effect.REPOSITORY, names.key(name), PATH)
                yield statement, f"its entry in {PATH} changed"

    def _read(self, workspace: Workspace) -> dict[tuple[str, str], object] | None:
        """By extension, which is empty for a module, and canonical name; None if unreadable."""
        text = file_text(workspace.files.read(PATH) or b"{}")
        try:
            return _entries(text)
        except json.JSONDecodeError as error:
            message, offset = f"this is no valid JSON: {error.msg}", error.pos
        except LockError as error:
            message, offset = error.message, error.offset
        except RecursionError:
            message, offset = "it is nested too deeply", 0
        if workspace is self._change.after:
            self.faults.append(Diagnostic(message, Span(PATH, offset, offset)))
        return None


def _entries(text: str) -> dict[tuple[str, str], object]:
    from buildgraph.loading.managers.shapes import offset_of, shaped

    lock = shaped(json.loads(text), _Lock, text, "module")
    if (version := lock.get("lockFileVersion", 0)) > _NEWEST:
        message = f"the lock file's version is {version}, and the newest known is {_NEWEST}"
        raise LockError(message, offset_of(text, ["lockFileVersion"]))
    found: dict[tuple[str, str], object] = {}
    for url, digest in lock.get("registryFileHashes", {}).items():
        if selected := _selected(url):
            found["", canonical.of_module(selected[1])] = url, digest
    for key, module in lock.get("moduleDepGraph", {}).items():  # Before Bazel 7.2.
        if key != "<root>":
            found["", canonical.of_module(key.partition("@")[0])] = key, module.get("repoSpec")
    for extension, platforms in lock.get("moduleExtensions", {}).items():
        owner, name = extension.partition("//")[0].lstrip("@"), extension.split("%")[1:2]
        for platform, result in platforms.items():
            for made, spec in result.get("generatedRepoSpecs", {}).items():
                repository = canonical.of_extension(owner, "".join(name), made)
                found[f"{extension} {platform}", repository] = spec
    return found
