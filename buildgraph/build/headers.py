"""Holds each source to the headers that its target declares, as Bazel's sandbox does.

The compiler can see the whole workspace, so the check comes after it, on the list of files that it
read. A header that it could not find at all is looked up from its error message.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from buildgraph.build.actions import Action, is_generated
from buildgraph.build.ninja_run import ActionResult
from buildgraph.diagnostics import Diagnostic, Note, file_text
from buildgraph.languages.c.imports import QUOTED
from buildgraph.languages.c.includes import Include, scan_includes
from buildgraph.languages.c.language import C
from buildgraph.languages.index import Index
from buildgraph.languages.language import Import, When
from buildgraph.loading.workspace import Workspace
from buildgraph.text.terminal import without_colors

_NOT_FOUND = re.compile(
    r"(?P<file>.+?):\d+:\d+: fatal error: "
    r"(?:(?P<gcc>.+): No such file|'(?P<clang>.+)' file not found)"
)


class HeaderCheck:
    def __init__(self, workspace: Workspace, root: Path) -> None:
        self._workspace = workspace
        self._root = root

    @cached_property
    def _index(self) -> Index:
        return Index(self._workspace)

    def undeclared(self, action: Action, included: Sequence[str]) -> Iterator[Diagnostic]:
        """Names each include that leaves the declared files, but not what follows from it."""
        if not action.compilation:
            return
        source, declared = action.compilation
        strays = [path for path in included if path != source and path not in declared]
        # Ninja cuts a name at a character such as "|", and its pieces are no files.
        strays = [path for path in strays if (self._root / path).is_file()]
        if not strays:
            return
        sites = [
            (includer, include, stray)
            for includer in included
            if includer not in strays
            for include in self._includes(includer)
            for stray in strays
            if _may_name(include, includer, stray)
        ]
        for includer, include, stray in sites:
            user = declared.get(includer, action.label)
            yield self._missing(user, include, self._owners(stray) or self._guess(include))
        if not sites:  # A macro named it, or the -include option.
            message = f"{action.label}: {source} includes {strays[0]}, which it does not depend on"
            yield Diagnostic(message, notes=(_fix_hint(action.label, self._owners(strays[0])),))

    def explain_failure(self, result: ActionResult) -> Diagnostic:
        action = result.action
        errors = (_NOT_FOUND.match(without_colors(line)) for line in result.output)
        if action.compilation and (error := next(filter(None, errors), None)):
            includer = posixpath.normpath(error["file"])
            user = action.compilation.headers.get(includer, action.label)
            for include in self._includes(includer):
                is_named = include.header in (error["gcc"], error["clang"])
                if is_named and (owners := self._guess(include)):
                    return self._missing(user, include, owners)
        return Diagnostic(f"{action.title} failed")

    def _includes(self, path: str) -> list[Include]:
        file, sources = (self._root / path).resolve(), self._workspace.root.resolve()
        shown = file.relative_to(sources) if file.is_relative_to(sources) else file
        return (
            scan_includes(shown.as_posix(), file_text(file.read_bytes())) if file.is_file() else []
        )

    def _owners(self, path: str) -> Sequence[str]:
        owners = self._index.owners(path.split("/", 3)[3] if is_generated(path) else path)
        return [rule.label for rule in owners]

    def _guess(self, include: Include) -> list[str]:
        """The targets that list a file which this name would find, given the right dependency."""
        view = self._index.views_in(C).of(None)
        wanted = Import(include.header, QUOTED, When.ALWAYS, include.span)
        found = self._index.meaning(view, include.span.path, wanted)
        return [label for file in found.files for label in self._owners(file)]

    def _missing(self, user: str, include: Include, owners: Sequence[str]) -> Diagnostic:
        message = f"{user} includes {include.header}, which none of its dependencies provides"
        return Diagnostic(message, include.span, (_fix_hint(user, owners),))


def _may_name(include: Include, includer: str, path: str) -> bool:
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), include.header))
    return path == beside or f"/{path}".endswith(f"/{posixpath.normpath(include.header)}")


def _fix_hint(user: str, owners: Sequence[str]) -> Note:
    if not owners:
        return Note(f"no target lists it: add it to the srcs or hdrs of {user}, or of a dependency")
    return Note(f"add {' or '.join(owners[:3])} to the deps of {user}")
