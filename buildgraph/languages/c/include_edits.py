"""Replaces, adds and removes includes, and keeps their blocks in order.

A run is a stretch of include lines with nothing between them, not even a blank or a comment.
Where the other entries of a run are sorted, a new one takes its sorted place, with its
end-of-line comment; otherwise it stays where the old one was. Quoted and angled includes are
ordered apart, and an include that changes its kind moves to a run of the new kind.

No header ends up included twice. Of two includes, the one goes that the other makes needless:
the other is seen whenever it is, and no later than any code that could depend on it.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.languages.c.includes import Include, include_guard, scan_includes
from buildgraph.languages.c.tokens import Kind, tokenize
from buildgraph.languages.sorting import Order, order_of
from buildgraph.text.edits import Edit, line_ending
from buildgraph.text.lines import line_start
from buildgraph.text.matching import shared_start
from buildgraph.tuples import new_tuple

_KEEP_ORDER = re.compile(r"do not sort|clang-format off")
_BLANK_LINE = re.compile(r"[ \t]*\r?\n")
_BLANK_LINE_BEFORE = re.compile(r"\n([ \t]*\r?\n)\Z")
_ORDERS: tuple[Order[str], ...] = (str, str.lower)


class Header(NamedTuple):
    name: str
    angled: bool = False

    def __str__(self) -> str:
        return f"<{self.name}>" if self.angled else f'"{self.name}"'


def replace_includes(
    path: str, text: str, replacement: Callable[[Include], Header | None]
) -> list[Edit]:
    """Give each include the header that `replacement` names for it; None leaves it alone."""
    block = _IncludeLines(path, text)
    changed = []
    for entry in block.entries():
        header = replacement(entry.place)
        if header is not None and header != entry.header:
            entry.respell(header)
            changed.append(entry)
    names = Counter(entry.header.name.rpartition("/")[2] for entry in block.entries())
    for entry in changed:
        if names[entry.header.name.rpartition("/")[2]] > 1:
            block.drop_duplicates(entry)
    block.settle()
    return block.edits()


def remove_includes(path: str, text: str, unwanted: Callable[[Include], bool]) -> list[Edit]:
    block = _IncludeLines(path, text)
    for entry in block.entries():
        if unwanted(entry.place):
            block.remove(entry)
    return block.edits()


def add_include(
    path: str, text: str, header: Header, is_same: Callable[[Include], bool] = lambda _: False
) -> list[Edit]:
    """Include the header among the first includes, outside any `#if`, unless it is there.

    `is_same` knows other spellings of it.
    """
    block = _IncludeLines(path, text)
    present = [e for e in block.entries() if e.place.names(header.name) or is_same(e.place)]
    if header.name == path or any(not entry.place.branch for entry in present):
        return []
    for entry in present:
        block.remove(entry)
    runs = [run for run in block.runs if not run.place.branch and not run.place.after_code]
    if not runs:
        return [*block.edits(), _first_include(path, text, header)]
    runs = [run for run in runs if run.place.section == runs[0].place.section]
    line = f"#include {header}{line_ending(text, runs[0].start)}"
    block.join(_Entry(header, line, runs[0].place), runs)
    return block.edits()


@dataclass(eq=False)
class _Entry:
    header: Header
    line: str
    place: Include
    is_changed: bool = False

    def respell(self, header: Header) -> None:
        offset, name = self.place.line.start, self.place.span
        self.line = f"{self.line[: name.start - offset]}{header}{self.line[name.end - offset :]}"
        self.header, self.is_changed = header, True

    def makes_needless(self, other: _Entry) -> bool:
        mine, theirs = self.place, other.place
        return theirs.branch[: len(mine.branch)] == mine.branch and mine.section <= theirs.section


@dataclass(eq=False)
class _Run:
    text: str
    """That of the whole file."""
    place: Include
    end: int
    entries: list[_Entry]
    block_before: list[_Entry] = field(default_factory=list)
    block_after: list[_Entry] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.place.line.start

    @property
    def keeps_order(self) -> bool:
        line_above = line_start(self.text, max(self.start - 1, 0))
        return bool(_KEEP_ORDER.search(self.text[line_above : self.end].lower()))

    def of_kind(self, angled: bool) -> list[_Entry]:
        return [entry for entry in self.entries if entry.header.angled == angled]

    def order(self, names: list[str]) -> Order[str] | None:
        """The order that the names are in, if they are in one and the run may be sorted."""
        return None if self.keeps_order else order_of(names, _ORDERS)

    def insert(self, entry: _Entry, key: Order[str] | None) -> None:
        """Put the entry among those of its kind: in its sorted place, or else last."""
        peers = self.of_kind(entry.header.angled)
        later = [peer for peer in peers if key and key(peer.header.name) > key(entry.header.name)]
        index = self.entries.index(later[0]) if later else self.entries.index(peers[-1]) + 1
        self.entries.insert(index, entry)

    def sort_changed(self, angled: bool) -> None:
        peers = self.of_kind(angled)
        key = self.order([entry.header.name for entry in peers if not entry.is_changed])
        if key and order_of([entry.place.header for entry in peers if entry.is_changed], _ORDERS):
            in_order = iter(sorted(peers, key=lambda entry: key(entry.header.name)))
            self.entries = [
                next(in_order) if e.header.angled == angled else e for e in self.entries
            ]


class _IncludeLines:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.runs: list[_Run] = []
        for include in scan_includes(path, text):
            line = text[include.line.start : include.line.end]
            if not line.endswith(("\n", "\r")):
                line += line_ending(text, include.line.start)
            entry = _Entry(new_tuple(Header, include[:2]), line, include)
            if self.runs and (run := self.runs[-1]).end == include.line.start:
                run.end = include.line.end
                run.entries.append(entry)
            else:
                self.runs.append(_Run(text, include, include.line.end, [entry]))

    def entries(self) -> list[_Entry]:
        return [entry for run in self.runs for entry in run.entries]

    def remove(self, entry: _Entry) -> None:
        for run in self.runs:
            if entry in run.entries:
                run.entries.remove(entry)

    def drop_duplicates(self, entry: _Entry) -> None:
        entries = self.entries()
        for other in entries if entry in entries else ():
            if other is entry or not self._is_duplicate(entry, other):
                continue
            if other.makes_needless(entry):
                self.remove(entry)
                return
            if entry.makes_needless(other):
                self.remove(other)

    def _is_duplicate(self, entry: _Entry, other: _Entry) -> bool:
        if not other.is_changed:
            return other.place.names(entry.header.name)
        # A file that was included twice with definitions between is meant to be read twice.
        is_repeated = other.place.header == entry.place.header
        is_deliberate = is_repeated and other.place.section != entry.place.section
        return other.header.name == entry.header.name and not is_deliberate

    def settle(self) -> None:
        """Move the changed entries to where they belong."""
        strays = [
            (entry, run)
            for run in self.runs
            for entry in run.entries
            if entry.header.angled != entry.place.angled and not run.keeps_order
        ]
        for entry, home in strays:
            runs = [
                run
                for run in self.runs
                if (run.place.branch, run.place.section) == (home.place.branch, home.place.section)
            ]
            has_peers = any(e is not entry for r in runs for e in r.of_kind(entry.header.angled))
            if has_peers or len(home.entries) > 1:
                home.entries.remove(entry)
                self.join(entry, runs)
        for run in self.runs:
            for angled in {entry.header.angled for entry in run.entries if entry.is_changed}:
                run.sort_changed(angled)

    def join(self, entry: _Entry, runs: list[_Run]) -> None:
        """Put the entry in the run that it resembles most, or in a new block of its kind."""
        entry.is_changed = False
        others = [run for run in runs if not self._is_own_header(run)]
        angled = entry.header.angled
        if fitting := [run for run in others if run.of_kind(angled)]:
            run = max(fitting, key=lambda run: _likeness(entry.header, run))
            run.insert(entry, run.order([peer.header.name for peer in run.of_kind(angled)]))
        elif angled and others and self._is_under_blank_line(others[0]):
            others[0].block_before.append(entry)
        else:
            runs[-1].block_after.append(entry)

    def _is_own_header(self, run: _Run) -> bool:
        """Whether the run is just the file's own header, which by custom stands first, alone."""
        stem = _stem(self.path).removesuffix("_test").removesuffix("_unittest")
        return run is self.runs[0] and [_stem(e.header.name) for e in run.entries] == [stem]

    def _is_under_blank_line(self, run: _Run) -> bool:
        """A comment right above a run belongs to it, so nothing may come between them."""
        above = self.text[line_start(self.text, max(run.start - 1, 0)) : run.start]
        return not above.strip(" \t\r\n") or above.lstrip().startswith("#")

    def edits(self) -> list[Edit]:
        edits: list[Edit] = []
        for run in self.runs:
            start, end = run.start, run.end
            newline = line_ending(self.text, start)
            for block in run.block_before, run.block_after:
                block.sort(key=lambda entry: entry.header)
            blocks = filter(None, (run.block_before, run.entries, run.block_after))
            new = newline.join(["".join([entry.line for entry in block]) for block in blocks])
            if not self.text.endswith(("\n", "\r"), start, end):
                new = new.removesuffix("\n").removesuffix("\r")
            if not new:
                edits.append(self._delete_run(run, edits[-1].span.end if edits else 0))
            elif new != self.text[start:end]:
                edits.append(_narrowed(Span(self.path, start, end), self.text[start:end], new))
        return edits

    def _delete_run(self, run: _Run, taken_until: int) -> Edit:
        """A run that goes takes one of the blank lines around it along."""
        start, end = run.start, run.end
        above = _BLANK_LINE_BEFORE.search(self.text, max(start - 200, 0), start)
        if (below := _BLANK_LINE.match(self.text, end)) and (above or start == taken_until):
            end = below.end()
        elif above and end == len(self.text):
            start = max(above.start(1), taken_until)
        return Edit.delete(Span(self.path, start, end))


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _likeness(header: Header, run: _Run) -> tuple[int, bool, bool]:
    """Shared folders count most. Then `<vector>` goes with `<map>`, and `<a.h>` with `<b.h>`."""
    folders = header.name.split("/")[:-1]
    return max(
        (
            shared_start(folders, name.split("/")[:-1]),
            ("." in name) == ("." in header.name),
            ("/" in name) == ("/" in header.name),
        )
        for name in (entry.header.name for entry in run.of_kind(header.angled))
    )


def _narrowed(span: Span, old: str, new: str) -> Edit:
    """The edit from `old` to `new`, without the lines that both start or end with."""
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    head = shared_start(old_lines, new_lines)
    tail = shared_start(old_lines[head:][::-1], new_lines[head:][::-1])
    start = span.start + sum(map(len, old_lines[:head]))
    end = span.end - sum(map(len, old_lines[len(old_lines) - tail :]))
    return Edit(Span(span.path, start, end), "".join(new_lines[head : len(new_lines) - tail]))


def _first_include(path: str, text: str, header: Header) -> Edit:
    """A block of its own, under the include guard or else under the opening comment."""
    offset = include_guard(text) or _after_opening_comment(text)
    newline = line_ending(text, offset)
    line = f"#include {header}{newline}"
    if offset:
        line = newline * (1 if text[offset - 1] == "\n" else 2) + line
    if offset < len(text) and not _BLANK_LINE.match(text, offset):
        line += newline
    return Edit.insert(path, offset, line)


def _after_opening_comment(text: str) -> int:
    """The end of the last opening comment with a blank line under it; others describe code."""
    offset = 0
    for token in tokenize(text):
        if token.kind is not Kind.COMMENT:
            break
        line_end = _BLANK_LINE.match(text, token.end)
        if line_end and (line_end.end() == len(text) or _BLANK_LINE.match(text, line_end.end())):
            offset = line_end.end()
    return offset
