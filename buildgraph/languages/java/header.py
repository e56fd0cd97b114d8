"""Edits of a file's imports. Those that were sorted stay sorted, and no other line moves."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import groupby

from buildgraph.diagnostics import Span
from buildgraph.languages.java.unit import ImportLine, Unit
from buildgraph.languages.sorting import Order, order_of
from buildgraph.text.edits import Edit, line_ending
from buildgraph.text.lines import line_start, starts_line
from buildgraph.text.matching import shared_start

_REST_OF_LINE = re.compile(r"[ \t]*(?://[^\r\n]*|/\*[^\r\n]*\*/[ \t]*)?(?=\r?\n|\Z)")
_BLANK_LINE = re.compile(r"[ \t]*\r?\n")
_ORDERS: list[Order[str]] = [str, lambda name: name + ";", str.lower]


def imported(line: ImportLine) -> str:
    return line.name.text + ".*" * line.is_wildcard


class Header:
    def __init__(self, path: str, text: str, unit: Unit) -> None:
        self._path, self._text, self._unit = path, text, unit
        self._newline = line_ending(text, unit.header_end)
        self.changed: dict[ImportLine, str | None] = {}
        """The new name of a line, or None to take it out."""
        self.added: set[tuple[bool, str]] = set()
        """Each name, after whether it is static."""
        self._edits: list[Edit] = []
        self._gone: list[ImportLine] = []

    def edits(self) -> list[Edit]:
        lines = self._unit.imports
        seen = {(x.is_static, imported(x)) for x in lines if x not in self.changed}
        for line, name in self.changed.items():
            if name is None or (line.is_static, name) in seen:
                self._gone.append(line)
            else:
                seen.add((line.is_static, name))
        for is_static in True, False:
            kind = [x for x in lines if x.is_static is is_static]
            groups = [kind] if order_of([*map(imported, kind)], _ORDERS) else self._blocks(kind)
            new = [name for static, name in sorted(self.added - seen) if static is is_static]
            homes = {x: max(groups, key=lambda group: self._likeness(x, group)) for x in new}
            for group in groups:
                self._place(group, [x for x in new if homes[x] is group], is_static)
        return [*self._edits, *self._removals()]

    def _name(self, line: ImportLine) -> str:
        return self.changed.get(line) or imported(line)

    def _likeness(self, name: str, lines: list[ImportLine]) -> int:
        """The most leading parts that it shares with one of them."""
        parts = name.split(".")
        return max((shared_start(parts, self._name(x).split(".")) for x in lines), default=0)

    def _blocks(self, lines: list[ImportLine]) -> list[list[ImportLine]]:
        blocks = [lines[:1]]
        for line in lines[1:]:
            blocks += [[]] if self._text.count("\n", blocks[-1][-1].end, line.start) > 1 else []
            blocks[-1].append(line)
        return blocks

    def _end(self, line: ImportLine | None) -> int:
        """With the comment after it. None stands for the `package` line."""
        end = line.end if line else self._unit.header_end
        return rest.end() if (rest := _REST_OF_LINE.match(self._text, end)) else end

    def _respelt(self, line: ImportLine) -> str:
        start, end = line.name.extent()
        name = self._name(line).removesuffix(".*")
        return self._text[line.start : start] + name + self._text[end : self._end(line)]

    def _put(self, start: int, end: int, text: str) -> None:
        self._edits.append(Edit(Span(self._path, start, end), text))

    def _place(self, group: list[ImportLine], names: list[str], is_static: bool) -> None:
        order = order_of([*map(imported, group)], _ORDERS)
        kept = [line for line in group if line not in self._gone]
        new = [(name, f"import {'static ' * is_static}{name};") for name in names]
        if order and (keys := [order(self._name(x)) for x in kept]) != sorted(keys):
            moving = [line for line in kept if line in self.changed]
            new += ((self._name(line), self._respelt(line)) for line in moving)
            self._gone += moving
            kept = [line for line in kept if line not in self.changed]
        for line in filter(self.changed.__contains__, kept):
            self._put(*line.name.extent(), self._name(line).removesuffix(".*"))
        new.sort(key=lambda each: (order or str)(each[0]))
        if new and not kept:
            self._start_block(group, self._newline.join(text for _, text in new), is_static)
        for name, text in new if kept else ():
            at = (
                bisect(kept, order(name), key=lambda x: order(self._name(x)))
                if order
                else len(kept)
            )
            before, after = kept[max(at - 1, 0) : at], kept[at : at + 1]
            is_border = len(self._blocks(before + after)) > 1
            if not before or (
                is_border and self._likeness(name, after) > self._likeness(name, before)
            ):
                self._put(after[0].start, after[0].start, text + self._newline)
            else:
                self._put(end := self._end(before[0]), end, self._newline + text)

    def _start_block(self, group: list[ImportLine], text: str, is_static: bool) -> None:
        gap, others = self._newline * 2, [x for x in self._unit.imports if x not in self._gone]
        if group:
            self._gone.remove(group[0])
            self._put(group[0].start, self._end(group[0]), text)
        elif others and is_static:
            self._put(others[0].start, others[0].start, text + gap)
        elif others or self._unit.package:
            self._put(end := self._end(others[-1] if others else None), end, gap + text)
        else:
            self._put(0, 0, text + gap)

    def _removals(self) -> Iterator[Edit]:
        """A block that goes as a whole takes one blank line along."""
        text, runs = self._text, groupby(self._unit.imports, self._gone.__contains__)
        for block in (x for is_gone, run in runs if is_gone for x in self._blocks(list(run))):
            start, end = block[0].start, self._end(block[-1])
            if starts_line(text, start) and (rest := _BLANK_LINE.match(text, end)):
                start, end = line_start(text, start), rest.end()
                is_apart = not text[line_start(text, max(start - 1, 0)) : start].strip()
                if is_apart and (blank := _BLANK_LINE.match(text, end)):
                    end = blank.end()
            yield Edit.delete(Span(self._path, start, end))
