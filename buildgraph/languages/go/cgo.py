"""The `#include` lines in the comment above `import "C"`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.loading.files import join
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.languages.go.packages import Packages

_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\n]+)[">]')


def _includes(packages: Packages, path: str) -> Iterator[tuple[Span, str, str]]:
    """Each with its text, and the file that it finds beside the source or from the root."""
    source = packages.source(path)
    for found in _INCLUDE.finditer(source.text, 0, source.header.end):
        tried = (posixpath.normpath(join(x, found[1])) for x in (posixpath.dirname(path), ""))
        on_disk = (x for x in tried if not x.startswith(("/", "../")))
        file = next(filter(packages.index.files.is_on_disk, on_disk), "")
        yield Span(source.path, *found.span(1)), found[1], file


def follow_includes(change: Change, before: Packages, after: Packages) -> Iterator[Edit]:
    for old in before.importers("C"):
        path = change.file(old)
        for (_, text, was), (span, _, now) in zip(
            _includes(before, old), _includes(after, path), strict=False
        ):
            if was and (new := change.file(was)) != now:
                is_beside = text != was and posixpath.dirname(new) == posixpath.dirname(path)
                yield Edit(span, posixpath.basename(new) if is_beside else new)


def lost_includes(change: Change, before: Packages, after: Packages) -> Iterator[Diagnostic]:
    """A header may also be found through an include folder, which only its name gives away."""
    gone = [*change.deleted, *change.moved]
    for old in before.importers("C"):
        pairs = zip(_includes(before, old), _includes(after, change.file(old)), strict=False)
        for (_, text, was), (span, _, now) in pairs:
            if was and (was in change.deleted or change.file(was) != now):
                yield Diagnostic(f"this would no longer include {was}", span)
            elif not was and any(path.endswith(f"/{text}") for path in gone):
                change.unchecked.append((span.path, "cgo's include folders"))
