"""The texts that still spell an old import path after a move, which may be a generator's input."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.languages.change import STALE_TEXT
from buildgraph.loading.files import scan_text
from buildgraph.text.lines import line_start

if TYPE_CHECKING:
    from buildgraph.languages.change import Change, Following
    from buildgraph.languages.go.rewriting import Relocation

_PROSE = (".adoc", ".go", ".md", ".rst", ".sum", ".txt")
_FOLLOWS = re.compile(r"importpath\b|importmap|x_defs|gc_linkopts|^\s*[\"'](?:-X.*)?$")
"""What comes before a path in an attribute that is written after the edits are made."""


def list_leftovers(change: Change, relocation: Relocation, result: Following) -> None:
    """One for each file."""
    index, after = change.after, relocation.after
    gone = sorted(key for key in relocation.keys if " " not in key and not after.exists(key))
    gone = [key for key in gone if "//" not in key and "." in key]
    pattern = re.compile(rf"(?:{'|'.join(map(re.escape, gone))})(?![\w/-])")
    edited = defaultdict(list)
    for span, _ in result.edits:
        edited[span.path].append(span)
    starlark = set(index.workspace.starlark_files()) if gone else set()
    for path in map(index.files.disk_path, after.all_files if gone else ()):
        text = scan_text(index.workspace.files, path)
        for found in pattern.finditer(text):
            span = Span(path, *found.span())
            line = text[line_start(text, span.start) : span.start]
            if any(x.contains(span) for x in edited[path]) or (
                path in starlark and _FOLLOWS.search(line)
            ):
                continue
            result.leave(span, f"still says {found[0]}")
            if not (path.endswith(_PROSE) or line.lstrip().startswith(("#", "//"))):
                change.unchecked.append((path, STALE_TEXT))
            break
