"""The forms in which `diff` prints a change of the graph."""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from buildgraph.diagnostics import counted, encode, some_of
from buildgraph.graph.moves import shared_tails
from buildgraph.graph.review import Entry, TargetChange
from buildgraph.loading.labels import name_of, package_of, tree_pattern
from buildgraph.text.terminal import one_line

FORMAT_VERSION = 1
_SIGNS = {"added": "+", "removed": "-", "changed": "~", "moved": ">"}
_FEW_MOVES = 5
_COMMENT_BYTES = 60_000
"""GitHub takes 65,536 characters, and a job may add a heading."""
_SHORTENED_LINES, _SHORTENED_WIDTH = 20, 300


class _Item(NamedTuple):
    status: str
    names: list[str]
    """One, or the old and the new."""
    remark: str
    details: list[str]


def summary(changes: list[TargetChange]) -> str:
    if not changes:
        return "The graph is unchanged."
    targets = Counter(change.status for change in changes if ":" in change.name)
    added = sum(entry.is_edge for change in changes for entry in change.added)
    removed = sum(entry.is_edge for change in changes for entry in change.removed)
    counts = ", ".join(f"{targets[x]} {x}" for x in _SIGNS if targets[x] or x != "moved")
    text = f"Targets: {counts}. Edges: {added} added, {removed} removed."
    if aliases := sum(change.leaves_alias for change in changes):
        text += f" An alias stays at {counted(aliases, 'old label')}."
    if following := targets["follows"]:
        text += f" Labels follow the moves in {counted(following, 'other target')}."
    return text


def _items(changes: list[TargetChange]) -> Iterator[_Item]:
    """Many targets that move alike, and do not change, are one item."""
    moves = [change for change in changes if change.status == "moved"]
    whole = {(change.old_name, change.name) for change in moves if ":" not in change.name}
    groups = defaultdict(list)
    for change in moves:
        if ":" in change.name and name_of(change.old_name) == name_of(change.name):
            pair = package_of(change.old_name), package_of(change.name)
            groups[[*shared_tails(*pair)][-1] if pair in whole else pair].append(change)
    told = {change.name for change in moves if ":" not in change.name}
    for group in (group for group in groups.values() if len(group) > _FEW_MOVES):
        told.update(change.name for change in group)
        yield _group_item(group, whole)
    for change in changes:
        if change.has_details or (change.status != "follows" and change.name not in told):
            names = [*filter(None, [change.old_name]), change.name]
            yield _Item(change.status, names, change.kind, list(_details(change)))


def _group_item(group: list[TargetChange], whole: set[tuple[str, str]]) -> _Item:
    pairs = {(package_of(change.old_name), package_of(change.name)) for change in group}
    remark = counted(len(group), "target")
    if len(pairs) > 1:
        shared = set.intersection(*(set(shared_tails(*pair)) for pair in pairs))
        names = list(map(tree_pattern, max(shared)))
        return _Item("moved", names, f"{remark} in {len(pairs):,} packages", [])
    listed = [one_line(some_of([name_of(change.name) for change in group]))]
    return _Item("moved", list(min(pairs)), remark, [] if pairs <= whole else listed)


def as_text(changes: list[TargetChange]) -> Iterator[str]:
    for status, names, remark, details in _items(changes):
        yield one_line(f"{_SIGNS[status]} {' moved to '.join(names)} ({remark})")
        yield from (f"    {line}" for line in details)
    yield summary(changes)


def as_markdown(changes: list[TargetChange]) -> Iterator[str]:
    """If the whole does not fit in a comment, each item is shortened, and the last are left out."""
    yield f"**{summary(changes)}**"
    items = list(_items(changes))
    blocks = list(map(_markdown, items))
    if sum(map(_size, blocks)) > _COMMENT_BYTES:
        blocks = [_markdown(_shortened(item)) for item in items]
    room = _COMMENT_BYTES
    for number, block in enumerate(blocks):
        if (room := room - _size(block)) < 0:
            rest = counted(len(blocks) - number, "more change")
            yield from ("", f"Left out, to fit in a comment: {rest}. `buildgraph diff` has all.")
            return
        yield from block


def _markdown(item: _Item) -> list[str]:
    # A forge finds links and mentions even in text that is escaped, but never in code.
    is_words = re.fullmatch(r"\w+(?: \w+)?|[\d,]+ targets[\w, ]*", item.remark, re.ASCII)
    remark = item.remark.replace("_", r"\_") if is_words else _code_span(item.remark)
    lines = [
        "",
        f"{item.status.capitalize()} {' to '.join(map(_code_span, item.names))} ({remark})",
    ]
    fence = _fence("\n".join(item.details), 3)
    return lines + ["", f"{fence}diff", *item.details, fence] * bool(item.details)


def _shortened(item: _Item) -> _Item:
    kept = item.details[:_SHORTENED_LINES]
    lines = [x if len(x) <= _SHORTENED_WIDTH else x[:_SHORTENED_WIDTH] + "..." for x in kept]
    more = len(item.details) - len(kept)
    return item._replace(details=lines + [f"  and {more:,} more"] * bool(more))


def _size(lines: list[str]) -> int:
    return sum(len(encode(line)) + 1 for line in lines)


def as_json(changes: list[TargetChange], renamed: dict[str, str]) -> Iterator[str]:
    """`changes` knows no moves, so that a program sees every label that comes or goes."""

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
    moved = [{"from": x.name, "to": renamed[x.name]} for x in changes if x.name in renamed]
    yield json.dumps({"version": FORMAT_VERSION, "targets": targets, "moved": moved}, indent=2)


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
