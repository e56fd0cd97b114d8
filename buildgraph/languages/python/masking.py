"""Rewrites syntax that is newer than Python 3.11, which libcst reads, as syntax of 3.11.

The result has the same length, and every expression of the source at its own offset and in its
own scope. It is only parsed, so it need not mean anything.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

_STRINGS = ("FormattedString", "TemplatedString")


def mask_new_syntax(text: str) -> str:
    """Raises `SyntaxError` if libcst cannot read it either."""
    try:
        wrapper = MetadataWrapper(cst.parse_module(text), unsafe_skip_copy=True)
        masker = _Masker(text)
        wrapper.visit(masker)
    except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError) as error:
        raise SyntaxError from error
    return "".join(masker.masked)


class _Masker(cst.CSTVisitor):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, text: str) -> None:
        self._text, self.masked = text, list(text)
        self._starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def _place(self, node: cst.CSTNode) -> tuple[int, int]:
        place = self.get_metadata(PositionProvider, node)
        start, end = (self._starts[x.line - 1] + x.column for x in (place.start, place.end))
        return start, end

    def _write(self, start: int, end: int, text: str = "") -> None:
        self.masked[start:end] = text.ljust(end - start)

    def on_visit(self, node: cst.CSTNode) -> bool:
        if isinstance(node, cst.ConcatenatedString) or type(node).__name__ in _STRINGS:
            if any(type(x).__name__ in _STRINGS for x in _pieces(node)):
                self._mask_string(node)
            return False
        if isinstance(node, cst.TypeAlias):
            start = self._place(node)[0]
            self._write(start, start + len("type"), "0;")
        if isinstance(node, cst.TypeAlias | cst.FunctionDef | cst.ClassDef):
            self._mask_parameters(node)
        elif isinstance(node, cst.ExceptHandler | cst.ExceptStarHandler):
            self._mask_commas(node.type)
        return True

    def _mask_string(self, node: cst.CSTNode) -> None:
        """`f"{a} {b}"` becomes `""(a) (b)`."""
        self._write(*self._place(node), '""')
        for expression in _expressions(node):
            start, end = self._place(expression)
            self._write(start - 1, end + 1, f"({self._text[start:end]})")
            expression.visit(self)

    def _mask_commas(self, node: cst.CSTNode | None) -> None:
        """`A, B` becomes `A| B`, which needs no brackets."""
        if isinstance(node, cst.Tuple):
            for element in (x for x in node.elements if isinstance(x.comma, cst.Comma)):
                comma = self._text.index(",", self._place(element.value)[1])
                self.masked[comma] = " " if element is node.elements[-1] else "|"

    def _mask_parameters(self, node: cst.TypeAlias | cst.FunctionDef | cst.ClassDef) -> None:
        """Type parameters become a function's parameters, a class's bases, or a subscript."""
        if not node.type_parameters:
            return
        start = self._text.index("[", self._place(node.name)[1])
        end = self._place(node.type_parameters.rbracket)[1]
        is_alias, is_function = isinstance(node, cst.TypeAlias), isinstance(node, cst.FunctionDef)
        self._write(start, end, "[" if is_alias else "(")
        for each in node.type_parameters.params:
            parts = filter(
                None, [each.param.name, getattr(each.param, "bound", None), each.default]
            )
            for mark, part in zip(["", ":" if is_function else "|", "|"], parts, strict=False):
                left, right = self._place(part)
                self._write(left - len(mark), right, mark + self._text[left:right])
                self._mask_commas(part)
            self.masked[right] = ","
        if bracket := re.compile(r"\s*\(").match(self._text, end):
            self._write(end, bracket.end())
        else:
            self.masked[end - 1] = "]" if is_alias else ")"


def _pieces(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    while isinstance(node, cst.ConcatenatedString):
        yield node.left
        node = node.right
    yield node


def _expressions(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """Those between the braces of a string, and of its format specifications."""
    for piece in _pieces(node):
        if expression := getattr(piece, "expression", None):
            yield expression
        for part in getattr(piece, "parts", None) or getattr(piece, "format_spec", None) or ():
            yield from _expressions(part)
