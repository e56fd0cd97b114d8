"""The references of buildgraph.toml and of the baseline. Their comments and reasons are prose."""

from __future__ import annotations

import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.graph.references.patterns import PACKAGE, read_target
from buildgraph.graph.references.text import words_in
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.options import BASELINE_FILE, SETTINGS_FILE
from buildgraph.starlark.origins import Origin, traced

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_TOKEN = re.compile(
    r"""\#.* | ^[ \t]*\[+[ \t]*(?P<table>[\w.-]+)[ \t]*\] | (?P<key>[\w-]+)[ \t]*=
      | (?P<string> \"{3}(?s:.*?)\"{3} | '{3}(?s:.*?)'{3} | "(?:[^"\\\n]|\\.)*" | '[^'\n]*' )""",
    re.VERBOSE | re.MULTILINE,
)
_PATH_KEYS = ("baseline", "loading.repositories", "repositories", "stand_ins", "vendor_dir")


def policy_references(workspace: Workspace) -> Iterator[Edge]:
    baseline = BASELINE_FILE
    for edge in _references(workspace, SETTINGS_FILE):
        baseline = str(edge.target) if edge.attribute == "baseline" else baseline
        yield edge
    yield from _references(workspace, baseline)


def _references(workspace: Workspace, path: str) -> Iterator[Edge]:
    text, table, key = workspace.read_text(path) or "", "", ""
    try:
        tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return  # `check` reports it.
    is_baseline = path != SETTINGS_FILE
    for token in _TOKEN.finditer(text):
        table = token["table"] or table
        key = token["key"] or key
        name = table if is_baseline or table in _PATH_KEYS else key
        for start, end in words_in(token["string"] or "") if name != "reason" else ():
            word, target = token["string"][start:end], None
            if word.startswith(("//", "@")):
                bare = PACKAGE if is_baseline or name == "exclude" else ""
                kind, target = EdgeKind.POLICY, read_target(workspace, word, bare=bare)
            elif name in _PATH_KEYS or (is_baseline and word == token["string"][1:-1]):
                kind, target = EdgeKind.PATH, posixpath.normpath(word)
            if target:
                span = Span(path, token.start() + start, token.start() + end)
                yield Edge(path, traced(target, Origin(span, literal=True)), name, kind)
