"""One Go file, which is parsed only when more than its header is asked for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.languages.go.header import Header, Spec, is_test, read_header

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

LINKNAME = r"linkname[ \t]+\S+[ \t]+(\S+)"
"""For `Source.directives`. Its group is the name that the linker knows."""
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_BUILT_IN = re.compile(rb"\b(?:new|make)(?=\()")


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text

    @cached_property
    def header(self) -> Header:
        return read_header(self.text)

    @property
    def is_external_test(self) -> bool:
        """Whether it is in a package of its own, which imports the one that it tests."""
        return is_test(self.path) and self.header.package.endswith("_test")

    @cached_property
    def root(self) -> Node:
        """Each character is given to the parser as one byte, so its offsets are the text's."""
        data = bytearray(_NOT_ASCII.sub("z", self.text).encode() + b"\n")
        root = _parser().parse(bytes(data)).root_node
        if not root.has_error:
            return root
        # The grammar wants a type after `new(` and `make(`, where Go also allows a value.
        for word in list(_BUILT_IN.finditer(data)):
            name = root.descendant_for_byte_range(*word.span())
            if name and name.parent and name.parent.has_error:
                data[word.start()] = ord("z")
        return _parser().parse(bytes(data)).root_node

    @cached_property
    def error(self) -> int | None:
        """The offset of the first syntax error."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            broken = [child for child in node.children if child.has_error]
            # The grammar misses a semicolon in `const (a = 1)`, where Go needs none.
            is_short = node.type.startswith(("const_", "var_", "type_")) and not node.is_missing
            is_short = is_short or [x.type[-5:] for x in node.children] == ["_spec"]
            is_short = is_short and ")" in self.text[node.end_byte - 1 : node.end_byte + 2]
            if not is_short and (node.is_error or (node.has_error and not broken)):
                return min(node.start_byte, len(self.text.rstrip()))
            pending += reversed(broken)
        tops = self.root.children
        stray = (x for x in tops if x.type.endswith(("statement", "short_var_declaration")))
        return next((node.start_byte for node in stray), None) if self.header.package else 0

    @property
    def syntax_fault(self) -> Diagnostic | None:
        if self.error is None:
            return None
        return Diagnostic("this does not parse", Span(self.path, self.error, self.error))

    def of(self, node: Node) -> str:
        return self.text[node.start_byte : node.end_byte]

    def span(self, node: Node) -> Span:
        return Span(self.path, node.start_byte, node.end_byte)

    def import_span(self, spec: Spec) -> Span:
        return Span(self.path, spec.start, spec.end)

    @property
    def package_span(self) -> Span:
        """Of the name in its package clause."""
        end = self.header.package_end
        return Span(self.path, end - len(self.header.package), end)

    def node_at(self, start: int, end: int) -> Node:
        return self.root.descendant_for_byte_range(start, end) or self.root

    def directives(self, pattern: str) -> Iterator[re.Match[str]]:
        """The matches of what follows `//go:` in comments, as opposed to raw strings."""
        for found in re.finditer(rf"//go:{pattern}", self.text):
            comment = self.node_at(*found.span())
            if comment.type == "comment" and comment.start_byte == found.start():
                yield found


@cache
def _parser() -> Parser:
    import tree_sitter_go
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_go.language()))
