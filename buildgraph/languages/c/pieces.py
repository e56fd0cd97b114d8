"""Cuts masked code into its declarations, by brackets and semicolons alone.

tree-sitter recovers from one unknown macro by giving up on much of what follows. So each
declaration is parsed by itself, between the head and the end of the classes around it.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import NamedTuple

Scope = tuple[str, ...]
Extent = tuple[int, int]

_MARK = re.compile(r"[{}();]")
_BRACE = re.compile(r"[{}]")
_NAMESPACE = re.compile(
    r'\b(?:(?P<inline>inline\s+)?namespace\b(?P<name>[\w\s:]*+)|extern\s*" *"\s*)\Z'
)
_CLASS = re.compile(
    r"\b(?P<key>enum|class|struct|union)\b(?>[\w\s]|::)*+(?:<.*>\s*(?:final\s*)?)?(?::.*)?\Z"
)
_GOES_ON = re.compile(r"\s*+(?:[,;{(.&|>]|catch\b)")
_TO_SEMICOLON = re.compile(r"[^;{}]*+;|")
_DEEPEST = 100


class Piece(NamedTuple):
    extents: tuple[Extent, ...]
    """What to parse, in order."""
    namespaces: Scope
    """Without those that are inline or have no name."""
    body: Extent | None = None
    """The inside of its braces, if it may be a function's definition."""

    def without_body(self) -> Piece:
        if self.body is None:
            return self
        start, end = self.body
        cut = (((a, start), (end, b)) if a < start <= b else ((a, b),) for a, b in self.extents)
        return Piece(tuple(extent for extents in cut for extent in extents), self.namespaces)


class _Around(NamedTuple):
    """What encloses a stretch of declarations."""

    heads: tuple[Extent, ...] = ()
    tails: tuple[Extent, ...] = ()
    namespaces: Scope = ()
    depth: int = 0


class Pieces:
    def __init__(self, text: str) -> None:
        self._text = text
        self._closers: dict[int, int] = {}
        self._starts: list[int] = []
        self._owners: list[Piece] = []
        self.all: list[Piece] = []
        opened = []
        for brace in _BRACE.finditer(text):
            if brace[0] == "{":
                opened.append(brace.start())
            elif opened:
                self._closers[opened.pop()] = brace.start()
        self._cut(0, len(text), _Around())

    def at(self, position: int) -> Piece:
        return self._owners[bisect_right(self._starts, position) - 1]

    def _own(self, start: int, piece: Piece) -> None:
        self._starts.append(start)
        self._owners.append(piece)

    def _cut(self, start: int, end: int, around: _Around) -> None:
        while start < end:
            stop, opener = self._declaration_end(start, end)
            piece = Piece((*around.heads, (start, stop), *around.tails), around.namespaces)
            inside = None
            if opener is not None:
                closer = min(self._closers.get(opener, end), end)
                piece = piece._replace(body=(opener + 1, closer))
                inside = self._inside(around, (start, opener + 1), (closer, stop))
            self.all.append(piece.without_body() if inside else piece)
            self._own(start, own := self.all[-1])
            if inside and piece.body:
                self._cut(*piece.body, inside)
                self._own(piece.body[1], own)
            start = stop

    def _inside(self, around: _Around, head: Extent, tail: Extent) -> _Around | None:
        """None unless the head is that of a namespace or a class."""
        inside, (start, opener) = around._replace(depth=around.depth + 1), (head[0], head[1] - 1)
        if inside.depth > _DEEPEST:
            return None
        if namespace := _NAMESPACE.search(self._text, start, opener):
            names = () if namespace["inline"] else re.findall(r"\w+", namespace["name"] or "")
            return inside._replace(namespaces=(*around.namespaces, *names))
        if self._class_key(start, opener) in ("", "enum"):
            return None
        return inside._replace(heads=(*around.heads, head), tails=(tail, *around.tails))

    def _class_key(self, start: int, opener: int) -> str:
        found = _CLASS.search(self._text, start, opener)
        return found["key"] if found else ""

    def _declaration_end(self, start: int, end: int) -> tuple[int, int | None]:
        """Where it stops, and the opening brace of its body if it has one."""
        text, position, depth, body = self._text, start, 0, None
        while mark := _MARK.search(text, position, end):
            position = mark.end()
            depth = max(depth + (mark[0] == "(") - (mark[0] == ")"), 0)
            if mark[0] in ";}":
                return position, None
            if mark[0] == "{":
                position = min(self._closers.get(mark.start(), end) + 1, end)
                if depth:
                    continue
                if _NAMESPACE.search(text, start, mark.start()):
                    return position, mark.start()
                if key := self._class_key(start, mark.start()):
                    tail = _TO_SEMICOLON.match(text, position, end)
                    return tail.end() if tail else position, None if key == "enum" else mark.start()
                goes_on = _GOES_ON.match(text, position, end)
                is_last = not goes_on or goes_on[0].endswith(";")
                if body is None and (is_last or (goes_on and goes_on[0].endswith("catch"))):
                    body = mark.start()
                if is_last:
                    return goes_on.end() if goes_on else position, body
        return end, None
