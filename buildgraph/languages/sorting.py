"""Imports that were sorted stay sorted.

Each language lists the orders that its tools use, the likeliest first, and a block keeps the one
that it was in. `keeping_order` does all the work where statements only change their names.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from buildgraph.diagnostics import Span
from buildgraph.text.edits import Edit, apply_edits
from buildgraph.text.lines import line_start

T = TypeVar("T")
Order = Callable[[T], Any]

_COMMENT = r"(?://[^\r\n]*|/\*(?:(?!\*/).)*\*/)"
_REST_OF_LINE = re.compile(rf"[ \t]*{_COMMENT}?[ \t]*(?=\r?\n|\Z)")
_COMMENT_LINES = re.compile(rf"\r?\n((?>[ \t]*{_COMMENT}[ \t]*\r?\n)*+)", re.DOTALL)
_PRAGMA = re.compile(r"(?://|/\*).*(?:@ts-ignore|@ts-expect-error|-next-line|:ignore\b)")


class Statement(NamedTuple):
    span: Span
    name: Span


def order_of(items: list[T], orders: Iterable[Order[T]]) -> Order[T] | None:
    """The first in which they are sorted."""
    return next((order for order in orders if items == sorted(items, key=order)), None)


def sorted_as(old: list[T], new: list[T], orders: Iterable[Order[T]]) -> list[T]:
    """`new` stays as it is if it fits an order that `old` has, or if `old` has none."""
    kept = [order for order in orders if order_of(old, [order])]
    return sorted(new, key=kept[0]) if kept and not order_of(new, kept) else new


def keeping_order(
    text: str, statements: Iterable[Statement], edits: Iterable[Edit], orders: Sequence[Order[str]]
) -> list[Edit]:
    """`edits` replace names. Only `statements`, which are in the text's order, may change places.

    A block is a run of them with nothing between but comments, which go with the statement below.
    """
    left = {edit.span: edit for edit in edits}
    made: list[Edit] = []
    for block in _blocks(text, statements):
        old = [text[x.name.start : x.name.end] for x in block]
        new = [left[x.name].text if x.name in left else old[n] for n, x in enumerate(block)]
        if (names := sorted_as(old, new, orders)) != new:
            lines = [_text_of(text, x, left.pop(x.name, None)) for x in block]
            ranks = {name: rank for rank, name in enumerate(names)}
            ranked = sorted(zip(new, lines, strict=True), key=lambda pair: ranks[pair[0]])
            made += (Edit(x.span, line) for x, (_, line) in zip(block, ranked, strict=True))
    return [*left.values(), *(x for x in made if x.text != text[x.span.start : x.span.end])]


def _blocks(text: str, statements: Iterable[Statement]) -> Iterator[list[Statement]]:
    """Each statement grows to whole lines, without the last line end."""
    block: list[Statement] = []
    for span, name in statements:
        start = line_start(text, span.start)
        rest = _REST_OF_LINE.match(text, span.end)
        if not rest or text[start : span.start].strip():
            continue
        between = _COMMENT_LINES.fullmatch(text, block[-1].span.end, start) if block else None
        if between:
            start = between.start(1)
        else:
            yield block
            block, above = [], line_start(text, max(start - 1, 0))
            start = above if _PRAGMA.match(text[above:start].lstrip()) else start
        block.append(Statement(Span(span.path, start, rest.end()), name))
    yield block


def _text_of(text: str, statement: Statement, edit: Edit | None) -> str:
    path, start, end = statement.span
    name = Span(path, statement.name.start - start, statement.name.end - start)
    return apply_edits(text[start:end], [Edit(name, edit.text)] if edit else [])
