"""Commas, line breaks and comments between brackets, rearranged with libcst.

libcst parses Python, which rejects some Starlark (`f(async = True)`, most loads with an alias), and
it is slow on large expressions. So it is given a *skeleton*: the brackets' content as a list whose
entries are the names `_0`, `_1`, ... and whose comments are `#0`, `#1`, .... Lists, dicts, calls
and loads all look alike in that form, nothing nested is parsed, and equal shapes share one result.

Each entry owns its comma and the whitespace after it. An entry that is alone on its line also owns
that line's comment, which goes where the entry goes. Comment lines belong to no entry, and stay.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import libcst as cst

if TYPE_CHECKING:
    from buildgraph.edit.starlark.sequences import Insertion, Style

Space = cst.BaseParenthesizableWhitespace
Break = cst.ParenthesizedWhitespace
_NOTHING = cst.SimpleWhitespace("")


@dataclass
class _Slot:
    number: int
    after: Space
    before_comma: Space = _NOTHING
    leaving: bool = False


@lru_cache(maxsize=1024)
def rearranged(
    skeleton: str, removed: frozenset[int], insertions: tuple[Insertion, ...], style: Style
) -> str:
    """The skeleton after its changes. An entry that is both removed and inserted moves."""
    module = cst.parse_module(skeleton)
    line = cst.ensure_type(module.body[0], cst.SimpleStatementLine)
    layout = _Layout(
        cst.ensure_type(cst.ensure_type(line.body[0], cst.Expr).value, cst.List), style
    )
    for number in removed:
        layout.slots[number].leaving = True
    if style.spread:
        layout.spread()
    layout.insert(insertions)
    layout.remove()
    return module.code_for_node(layout.node())


class _Layout:
    def __init__(self, node: cst.List, style: Style) -> None:
        self.style = style
        self.opening: Space = node.lbracket.whitespace_after
        self.slots: list[_Slot] = []
        self.trailing_comma = False
        for number, element in enumerate(node.elements):
            comma = element.comma
            self.trailing_comma = isinstance(comma, cst.Comma)
            if isinstance(comma, cst.Comma):
                self.slots.append(_Slot(number, comma.whitespace_after, comma.whitespace_before))
            else:
                self.slots.append(_Slot(number, _NOTHING))
        if self.slots:
            self.slots[-1].after = node.rbracket.whitespace_before

    def node(self) -> cst.List:
        elements = [
            cst.Element(cst.Name(f"_{slot.number}"), cst.Comma(slot.before_comma, slot.after))
            for slot in self.slots
        ]
        closing: Space = _NOTHING
        if self.slots:
            last = self.slots[-1]
            if self.trailing_comma or (self.style.is_tuple and len(self.slots) == 1):
                elements[-1] = cst.Element(elements[-1].value, cst.Comma(last.before_comma))
                closing = last.after
            else:
                elements[-1] = cst.Element(elements[-1].value)
                closing = _joined(last.before_comma, last.after)
        return cst.List(
            elements, cst.LeftSquareBracket(self.opening), cst.RightSquareBracket(closing)
        )

    def spread(self) -> None:
        """Turn one line into a line for each entry."""
        self.opening = self._break(self.style.outer)
        for slot in self.slots:
            slot.after = self.opening
        if self.slots:
            self.opening = self._break(self.style.inner)
        self.trailing_comma = True

    def insert(self, insertions: tuple[Insertion, ...]) -> None:
        if not self.slots:
            self._fill([insertion.number for insertion in insertions])
            return
        gaps = [self.opening, *(slot.after for slot in self.slots)]
        comments = {
            number: gap.first_line
            for number, gap in enumerate(gaps[1:])
            if isinstance(gap, Break) and _has_own_line(gaps, number)
        }
        groups = [[slot.number] for slot in self.slots]
        ahead = [0] * len(groups)
        for number, neighbour, before in insertions:
            group = groups[neighbour]
            group.insert(ahead[neighbour] if before else len(group), number)
            ahead[neighbour] += before
        originals, self.slots = self.slots, []
        for slot, group in zip(originals, groups, strict=True):
            if len(group) == 1:
                self.slots.append(slot)
                continue
            separator = self._separator(gaps, slot.number)
            closing = slot.after
            if slot.number in comments:
                closing = closing.with_changes(first_line=self._line_end())
            for place, number in enumerate(group):
                after = closing if place == len(group) - 1 else separator
                if (line_end := comments.get(number)) and line_end.comment:
                    after = self._with_comment(after, line_end)
                own = place == ahead[slot.number]
                before_comma = slot.before_comma if own else _NOTHING
                self.slots.append(_Slot(number, after, before_comma, own and slot.leaving))

    def remove(self) -> None:
        slots, self.slots = self.slots, []
        for slot in slots:
            if not slot.leaving:
                self.slots.append(slot)
                continue
            before = self.slots[-1].after if self.slots else self.opening
            after = _joined(slot.before_comma, slot.after)
            gap = _closed_gap(before, after, first=not self.slots, last=slot is slots[-1])
            if self.slots:
                self.slots[-1].after = gap
            else:
                self.opening = gap
        if not self.slots and not _has_comment(self.opening):
            self.opening = _NOTHING

    def _fill(self, numbers: list[int]) -> None:
        separator: Space = cst.SimpleWhitespace(" ")
        closing: Space = _NOTHING
        if isinstance(self.opening, Break):
            separator = self._break(self.style.inner)
            closing = separator.with_changes(last_line=self.opening.last_line)
            self.opening = self.opening.with_changes(last_line=separator.last_line)
            self.trailing_comma = True
        self.slots = [_Slot(n, closing if n == numbers[-1] else separator) for n in numbers]

    def _separator(self, gaps: list[Space], number: int) -> Space:
        """What goes between this entry and a new neighbour: whatever the list already uses."""
        if _has_own_line(gaps, number):
            model = gaps[number] if isinstance(gaps[number], Break) else gaps[1]
            return self._break(cst.ensure_type(model, Break).last_line.value)
        inline = (gap for gap in gaps[1:-1] if not isinstance(gap, Break))
        return next(inline, cst.SimpleWhitespace(" "))

    def _with_comment(self, space: Space, line_end: cst.TrailingWhitespace) -> Space:
        if not isinstance(space, Break):
            space = self._break(self.style.inner)
        if space.first_line.comment:
            return _joined(space.with_changes(first_line=line_end, empty_lines=()), space)
        return space.with_changes(first_line=line_end)

    def _line_end(self) -> cst.TrailingWhitespace:
        return cst.TrailingWhitespace(newline=cst.Newline(self.style.newline))

    def _break(self, indentation: str) -> Break:
        return Break(self._line_end(), last_line=cst.SimpleWhitespace(indentation))


def _has_own_line(gaps: list[Space], number: int) -> bool:
    """Whether an entry shares its line with no other, in brackets that break before an entry."""
    is_last = number == len(gaps) - 2
    breaks_after = isinstance(gaps[number + 1], Break)
    if isinstance(gaps[number], Break):
        return breaks_after or is_last
    return number == 0 and breaks_after and not is_last


def _has_comment(space: Space) -> bool:
    return isinstance(space, Break) and bool(
        space.first_line.comment or any(line.comment for line in space.empty_lines)
    )


def _joined(first: Space, second: Space) -> Space:
    """Two stretches of whitespace as one, with the comments of both."""
    if not isinstance(first, Break) or not _has_comment(first):
        return second
    if not isinstance(second, Break):
        return first
    lines = list(first.empty_lines)
    if comment := second.first_line.comment:
        lines.append(cst.EmptyLine(False, first.last_line, comment, second.first_line.newline))
    return second.with_changes(
        first_line=first.first_line, empty_lines=[*lines, *second.empty_lines]
    )


def _closed_gap(before: Space, after: Space, *, first: bool, last: bool) -> Space:
    """The whitespace that is left when the entry between two stretches of it goes."""
    if isinstance(before, Break) and isinstance(after, Break):
        above, below = list(before.empty_lines), list(after.empty_lines)
        blank_above = bool(above) and not above[-1].comment
        if below and not below[0].comment and (blank_above or (first and not above)):
            del below[0]
        if last and blank_above and not below:
            del above[-1]
        return before.with_changes(empty_lines=above + below, last_line=after.last_line)
    if isinstance(after, Break):
        return before if first and not last and not _has_comment(after) else after
    return after if last and not _has_comment(before) else before
