"""Commas, line breaks and comments between brackets.

It works on a *skeleton*: the brackets' content as a list whose entries are the names `_0`, `_1`,
... and whose comments are `#0`, `#1`, .... Lists, dicts, calls and loads all look alike in that
form, and equal shapes share one result.

Each entry owns its comma and the whitespace after it. An entry that is alone on its line also owns
that line's comment, which goes where the entry goes. Comment lines belong to no entry, and stay.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

_AFTER_LINE_END = re.compile(r"(?<=\n)(?<!\\\n)(?<!\\\r\n)")


class Insertion(NamedTuple):
    number: int
    """The entry's; new entries are numbered after those that are there."""
    neighbour: int
    before: bool = False


class Style(NamedTuple):
    outer: str
    inner: str
    newline: str
    spread: bool
    is_tuple: bool


class _Space(NamedTuple):
    """Whitespace and comments between two tokens."""

    line_end: str = ""
    """The rest of the first token's line; empty if the second token is on that line too."""
    lines: tuple[str, ...] = ()
    """The blank lines and comment lines between."""
    indent: str = ""
    """What comes before the second token on its line."""

    @classmethod
    @lru_cache(maxsize=256)
    def of(cls, text: str) -> _Space:
        *lines, indent = _AFTER_LINE_END.split(text)
        return cls(lines[0] if lines else "", tuple(lines[1:]), indent)

    @property
    def text(self) -> str:
        return "".join((self.line_end, *self.lines, self.indent))


_NOTHING, _BLANK = _Space(), _Space(indent=" ")


@dataclass
class _Slot:
    number: int
    after: _Space
    before_comma: _Space = _NOTHING
    leaving: bool = False


@lru_cache(maxsize=1024)
def rearranged(
    skeleton: str, removed: frozenset[int], insertions: tuple[Insertion, ...], style: Style
) -> str:
    """The skeleton after its changes. An entry that is both removed and inserted moves."""
    layout = _Layout(skeleton, style)
    for number in removed:
        layout.slots[number].leaving = True
    if style.spread:
        layout.spread()
    layout.insert(insertions)
    layout.remove()
    return layout.skeleton()


class _Layout:
    def __init__(self, skeleton: str, style: Style) -> None:
        opening, *gaps = re.split(r"_\d+", skeleton[1:-1])
        self.style, self.opening = style, _Space.of(opening)
        self.trailing_comma = bool(gaps) and "," in gaps[-1]
        self.slots = [
            _Slot(number, _Space.of(after), _Space.of(before))
            for number, (before, _, after) in enumerate(gap.rpartition(",") for gap in gaps)
        ]

    def skeleton(self) -> str:
        entries = [f"_{x.number}{x.before_comma.text},{x.after.text}" for x in self.slots]
        if entries and not (self.trailing_comma or (self.style.is_tuple and len(entries) == 1)):
            last = self.slots[-1]
            entries[-1] = f"_{last.number}{_joined(last.before_comma, last.after).text}"
        return f"[{self.opening.text}{''.join(entries)}]"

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
            number: gap.line_end
            for number, gap in enumerate(gaps[1:])
            if gap.line_end and _has_own_line(gaps, number)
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
                closing = closing._replace(line_end=self.style.newline)
            for place, number in enumerate(group):
                after = closing if place == len(group) - 1 else separator
                if "#" in comments.get(number, ""):
                    after = self._with_comment(after, comments[number])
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
        separator, closing = _BLANK, _NOTHING
        if self.opening.line_end:
            separator, closing = self._break(self.style.inner), self._break(self.opening.indent)
            self.opening = self.opening._replace(indent=self.style.inner)
            self.trailing_comma = True
        self.slots = [_Slot(n, closing if n == numbers[-1] else separator) for n in numbers]

    def _separator(self, gaps: list[_Space], number: int) -> _Space:
        """What goes between this entry and a new neighbour: whatever the list already uses."""
        if _has_own_line(gaps, number):
            return self._break(gaps[number if gaps[number].line_end else 1].indent)
        return next((gap for gap in gaps[1:-1] if not gap.line_end), _BLANK)

    def _with_comment(self, space: _Space, line_end: str) -> _Space:
        if not space.line_end:
            space = self._break(self.style.inner)
        if "#" in space.line_end:
            return _joined(_Space(line_end, (), space.indent), space)
        return space._replace(line_end=line_end)

    def _break(self, indent: str) -> _Space:
        return _Space(self.style.newline, (), indent)


def _has_own_line(gaps: list[_Space], number: int) -> bool:
    """Whether an entry shares its line with no other, in brackets that break before an entry."""
    is_last = number == len(gaps) - 2
    breaks_after = bool(gaps[number + 1].line_end)
    if gaps[number].line_end:
        return breaks_after or is_last
    return number == 0 and breaks_after and not is_last


def _has_comment(space: _Space) -> bool:
    return "#" in space.text


def _joined(first: _Space, second: _Space) -> _Space:
    """Two stretches of whitespace as one, with the comments of both."""
    if not _has_comment(first):
        return second
    if not second.line_end:
        return first
    _, mark, comment = second.line_end.partition("#")
    moved = [first.indent + mark + comment] if mark else []
    return _Space(first.line_end, (*first.lines, *moved, *second.lines), second.indent)


def _closed_gap(before: _Space, after: _Space, *, first: bool, last: bool) -> _Space:
    """The whitespace that is left when the entry between two stretches of it goes."""
    if before.line_end and after.line_end:
        above, below = before.lines, after.lines
        blank_above = bool(above) and "#" not in above[-1]
        if below and "#" not in below[0] and (blank_above or (first and not above)):
            below = below[1:]
        if last and blank_above and not below:
            above = above[:-1]
        return _Space(before.line_end, above + below, after.indent)
    if after.line_end:
        return before if first and not last and not _has_comment(after) else after
    return after if last and not _has_comment(before) else before
