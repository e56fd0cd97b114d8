"""All the changes to one pair of brackets: a list, tuple, dict, call or load."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.layout import Insertion, Style, rearranged
from buildgraph.edit.starlark.text import indentation_step, reindent
from buildgraph.starlark import syntax
from buildgraph.text.edits import Edit, line_ending
from buildgraph.text.lines import indentation_at

_COMMENT = re.compile(r"#[^\n]*?(?=\r?\n)")
_OPENING_PARENTHESIS = re.compile(r"(?:#[^\n]*\n|[^(#])*\(")
_PLACEHOLDER = re.compile(r"([_#])(\d+)")


class Sequence:
    """Entries are known by number. Those that stay are not written again, so that other edits
    may change their insides."""

    def __init__(self, path: str, text: str, node: syntax.Node) -> None:
        self.path = path
        self.text = text
        self.node = node
        self.entries = syntax.children(node)
        self.start, self.end = node.start + 1, node.end - 1
        if isinstance(node, syntax.Parenthesized):
            self.entries = syntax.children(node.inner)
        elif isinstance(node, syntax.Call):
            self.start = _after_parenthesis(text, self.entries.pop(0).end)
        elif isinstance(node, syntax.Load):
            self.start = _after_parenthesis(text, node.start)
        self.removed: set[int] = set()
        self._spread = False
        self._insertions: list[Insertion] = []
        self._code: dict[int, str] = {}

    def gap(self, number: int) -> str:
        """The text before an entry, or after the last."""
        start = self.entries[number - 1].end if number else self.start
        end = self.entries[number].start if number < len(self.entries) else self.end
        return self.text[start:end]

    def size(self) -> int:
        """How many entries it will have."""
        return len(self.entries) - len(self.removed) + len(self._insertions)

    def spread_out(self, code: Callable[[syntax.Node], str]) -> None:
        """Give each entry its own line. One of several lines is written again, further in."""
        self._spread = True
        for number, entry in enumerate(self.entries):
            if number not in self.removed and "\n" in code(entry):
                self.move(number, code(entry), number, before=True)

    def insert(self, code: str, neighbour: int, *, before: bool = False) -> None:
        """Add an entry next to one that is there. Those at one place keep their order."""
        number = len(self.entries) + len(self._insertions)
        self._code[number] = code
        self._insertions.append(Insertion(number, max(neighbour, 0), before or neighbour < 0))

    def move(self, number: int, code: str, neighbour: int, *, before: bool) -> None:
        self.removed.add(number)
        self._code[number] = code
        self._insertions.append(Insertion(number, neighbour, before))

    def edits(self) -> Iterator[Edit]:
        if not self.removed and not self._insertions:
            return
        skeleton, comments = self._skeleton()
        outer = indentation_at(self.text, self.start - 1)
        newline = line_ending(self.text, self.start)
        is_tuple = isinstance(self.node, syntax.Parenthesized)
        style = Style(outer, outer + indentation_step(self.text), newline, self._spread, is_tuple)
        result = rearranged(skeleton, frozenset(self.removed), tuple(self._insertions), style)[1:-1]
        start, written, copied = self.start, "", 0
        for found in _PLACEHOLDER.finditer(result):
            written += result[copied : found.start()]
            number, copied = int(found[2]), found.end()
            if found[1] == "#":
                written += comments[number]
            elif number in self._code:
                on_later_line = result.rfind("\n", 0, found.start()) >= 0
                indentation = indentation_at(result, found.start()) if on_later_line else outer
                written += reindent(self._code[number], "", indentation, newline)
            else:
                yield from self._difference(start, self.entries[number].start, written)
                start, written = self.entries[number].end, ""
        yield from self._difference(start, self.end, written + result[copied:])

    def _skeleton(self) -> tuple[str, list[str]]:
        comments: list[str] = []

        def masked(comment: re.Match[str]) -> str:
            comments.append(comment[0])
            return f"#{len(comments) - 1}"

        gaps = [_COMMENT.sub(masked, self.gap(number)) for number in range(len(self.entries) + 1)]
        entries = "".join(f"_{number}{gap}" for number, gap in enumerate(gaps[1:]))
        return f"[{gaps[0]}{entries}]", comments

    def _difference(self, start: int, end: int, written: str) -> Iterator[Edit]:
        if self.text[start:end] != written:
            yield Edit(Span(self.path, start, end), written)


def is_sorted(keys: list[tuple[object, ...]]) -> bool:
    return all(first <= second for first, second in pairwise(keys))


def _after_parenthesis(text: str, offset: int) -> int:
    found = _OPENING_PARENTHESIS.match(text, offset)
    assert found, "a call or a load has a parenthesis"
    return found.end()
