"""The forms in which `diff` prints a change of the graph."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator

from buildgraph.graph.review import Entry, TargetChange
from buildgraph.text.terminal import one_line

FORMAT_VERSION = 1
_SIGNS = {"added": "+", "removed": "-", "changed": "~"}


def summary(changes: list[TargetChange]) -> str:
    if not changes:
        return "The graph is unchanged."
    targets = Counter(change.status for change in changes if ":" in change.name)
    added = sum(entry.is_edge for change in changes for entry in change.added)
    removed = sum(entry.is_edge for change in changes for entry in change.removed)
    counts = ", ".join(f"{targets[status]} {status}" for status in _SIGNS)
    return f"Targets: {counts}. Edges: {added} added, {removed} removed."


def as_text(changes: list[TargetChange]) -> Iterator[str]:
    for change in changes:
        yield one_line(f"{_SIGNS[change.status]} {change.name} ({change.kind})")
        yield from (f"    {line}" for line in _details(change))
    yield summary(changes)


def as_markdown(changes: list[TargetChange]) -> Iterator[str]:
    yield f"**{summary(changes)}**"
    for change in changes:
        # A forge finds links and mentions even in text that is escaped, but never in code.
        is_word = re.fullmatch(r"\w+(?: \w+)?", change.kind, re.ASCII)
        kind = change.kind.replace("_", r"\_") if is_word else _code_span(change.kind)
        yield from ("", f"{change.status.capitalize()} {_code_span(change.name)} ({kind})")
        if details := list(_details(change)):
            fence = _fence("\n".join(details), 3)
            yield from ("", f"{fence}diff", *details, fence)


def as_json(changes: list[TargetChange]) -> Iterator[str]:
    def listed(entries: list[Entry], is_edge: bool) -> list[dict[str, object]]:
        key = "target" if is_edge else "value"
        return [
            {"attribute": entry.attribute, key: entry.value, "condition": entry.condition}
            for entry in entries
            if entry.is_edge == is_edge
        ]

    targets = [
        {
            "label": change.name,
            "kind": change.kind,
            "status": change.status,
            "edges": {"added": listed(change.added, True), "removed": listed(change.removed, True)},
            "attributes": {
                "added": listed(change.added, False),
                "removed": listed(change.removed, False),
                "rearranged": change.rearranged,
            },
        }
        for change in changes
    ]
    yield json.dumps({"version": FORMAT_VERSION, "targets": targets}, indent=2)


def _details(change: TargetChange) -> Iterator[str]:
    signed = [*(("-", entry) for entry in change.removed), *(("+", e) for e in change.added)]
    for sign, entry in sorted(signed, key=lambda pair: pair[1].attribute):
        value = entry.value if entry.is_edge else _code(entry.value)
        condition = f" (if {entry.condition})" if entry.condition else ""
        yield one_line(f"{sign} {entry.attribute}: {value}{condition}")
    yield from (one_line(f"~ {attribute}: rearranged") for attribute in change.rearranged)


def _code(value: object) -> str:
    return str(value) if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)


def _code_span(text: str) -> str:
    fence = _fence(text, 1)
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{one_line(text)}{padding}{fence}"


def _fence(text: str, least: int) -> str:
    """More backticks than the text has in a row, so that it cannot end its own code span."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
