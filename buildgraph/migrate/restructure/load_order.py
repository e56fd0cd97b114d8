"""Loads that were in buildifier's order stay so when a move changes their labels."""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.loads import loads_of
from buildgraph.edit.starlark.order import load_order
from buildgraph.loading.packages.layout import is_build_or_bzl_file
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.starlark.syntax import File
from buildgraph.text.edits import Edit
from buildgraph.text.lines import line_end, starts_line

_modules = re.compile(r"""^load\(\s*["']([^"']+)""", re.MULTILINE).findall
"""Spares the files whose order is as it was from being parsed."""


def sort_loads(stages: Stages) -> None:
    draft, edits = stages.draft, list[Edit]()
    for path in draft.contents:
        if is_build_or_bzl_file(path):
            text = stages.now.read_text(path) or ""
            old = stages.before.read_text(draft.sources.get(path, path)) or ""
            if not _is_sorted(text) and old and _is_sorted(old):
                edits += _sorting(path, text, stages.now.syntax(path))
    stages.apply(edits)


def _is_sorted(text: str) -> bool:
    keys = list(map(load_order, _modules(text)))
    return keys == sorted(keys)


def _sorting(path: str, text: str, file: File) -> Iterator[Edit]:
    """As in a list, any line between two loads divides them. A comment after one goes along."""
    runs: list[list[tuple[str, Span]]] = []
    for load in loads_of(file):
        span = Span(path, load.start, line_end(text, load.end))
        if starts_line(text, load.start) and ";" not in text[load.end : span.end].partition("#")[0]:
            if not runs or text[runs[-1][-1][1].end : span.start] not in ("\n", "\r\n"):
                runs.append([])
            runs[-1].append((load.module.value, span))
    for run in runs:
        ordered = sorted(run, key=lambda each: load_order(each[0]))
        for (_, place), (_, new) in zip(run, ordered, strict=True):
            if place != new:
                yield Edit(place, text[new.start : new.end])
