"""A source's syntax tree, with places as offsets into its text.

The interpreter's own parser is many times faster than libcst, so it reads whatever it can.
"""

from __future__ import annotations

import ast
import re
import warnings
from itertools import accumulate

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span

Located = ast.expr | ast.stmt | ast.alias


class Tree:
    def __init__(self, path: str, text: str) -> None:
        """Raises `BuildgraphError` if the text is no Python 3."""
        self.path, self.text = path, text
        # A byte that is no UTF-8 becomes a letter, and a lone CR a line feed.
        plain = re.sub(r"\r(?!\n)", "\n", re.sub("[\ud800-\udfff]", "é", text))
        try:
            self._parse(plain)
            if self._misplaces_names():
                self._parse_masked(plain)
        except SyntaxError as error:
            # libcst's parser has no limit on nesting, and would overflow the stack.
            if "too many" in error.msg or not self._parse_masked(plain):
                raise self._fault(plain, error) from None

    def _parse(self, text: str) -> None:
        with warnings.catch_warnings(action="ignore"):
            try:
                self.module = ast.parse(text)
            except (RecursionError, MemoryError):
                raise SyntaxError("too many nested expressions") from None
            except ValueError as error:
                raise SyntaxError(str(error)) from None
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def _parse_masked(self, text: str) -> bool:
        from buildgraph.languages.python.masking import mask_new_syntax

        try:
            self._parse(mask_new_syntax(text))
        except SyntaxError:
            return False
        return True

    def _misplaces_names(self) -> bool:
        """Python 3.11 does so in some f-strings of several lines."""
        if not re.search(r"""[fF][rR]?(?:'''|\"\"\")""", self.text):
            return False
        strings = (x for x in ast.walk(self.module) if isinstance(x, ast.JoinedStr))
        names = (x for string in strings for x in ast.walk(string) if isinstance(x, ast.Name))
        return any(self.text[self.start(x) : self.end(x)] != x.id for x in names)

    def _fault(self, text: str, error: SyntaxError) -> BuildgraphError:
        lines = text.split("\n")[: (error.lineno or 1) - 1]
        offset = sum(len(line) + 1 for line in lines) + max(0, (error.offset or 1) - 1)
        offset = text.index("\0") if "\0" in text else min(offset, len(text))
        return BuildgraphError(Diagnostic(error.msg, Span(self.path, offset, offset)))

    def start(self, node: Located) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Located) -> int:
        return self._offset(node.end_lineno or 1, node.end_col_offset or 0)

    def span(self, node: Located) -> Span:
        return Span(self.path, self.start(node), self.end(node))

    def _offset(self, line: int, column: int) -> int:
        """The parser counts columns in bytes."""
        text = self._lines[line - 1]
        if not text.isascii():
            column = len(text.encode()[:column].decode(errors="ignore"))
        return self._starts[line - 1] + column
