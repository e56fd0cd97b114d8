"""Finds the imports of a .proto file, and none that is only in a comment or a string."""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.diagnostics import Span

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\bimport\s*(?:(?:public|weak|option)\s*)?["'](?P<path>[^"'\n]+)["']"""
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""",
    re.DOTALL,
)


def proto_imports(path: str, text: str) -> Iterator[tuple[str, Span]]:
    """Each imported name, and its place within the quotes."""
    for token in _TOKEN.finditer(text):
        if token["path"]:
            yield token["path"], Span(path, *token.span("path"))
