"""Edits that replace specifiers."""

from __future__ import annotations

import re
from collections.abc import Mapping

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.languages.language import Import
from buildgraph.languages.sorting import Order, Statement, keeping_order
from buildgraph.languages.typescript.scanner import Scanner
from buildgraph.languages.typescript.specifiers import is_relative
from buildgraph.languages.typescript.syntax import parse_source
from buildgraph.text.edits import Edit
from buildgraph.text.text_proposal import TextProposal


def _nearest_last(name: str) -> tuple[object, ...]:
    """As eslint-plugin-import has it: packages, parents, siblings; and then by folder."""
    return is_relative(name), not name.startswith(".."), name.lower().split("/")


_ORDERS: tuple[Order[str], ...] = (
    lambda name: (is_relative(name), name.lower()),  # tsc's "organize imports"
    lambda name: (is_relative(name), name),
    _nearest_last,
    str.lower,
    str,
)


def respelt(path: str, text: str, new: Mapping[tuple[str, str], Import]) -> TextProposal:
    tree = parse_source(path, text)
    if (offset := tree.error) is not None:
        message = "this source does not parse, so its imports cannot follow"
        return TextProposal(refusals=[Diagnostic(message, Span(path, offset, offset))])
    found = ((x.span, new.get(x[:2])) for x in Scanner(path, text, tree).imports())
    edits = [Edit(span, _escaped(each.name, text[span.start - 1])) for span, each in found if each]
    for kind in "import_statement", "export_statement":
        # One with no `from` runs for its effects, so nothing may pass it.
        statements = [
            Statement(
                Span(path, node.start_byte, _end(text, node.end_byte)),
                Span(path, source.start_byte + 1, source.end_byte - 1),
            )
            for node in tree.root.children
            if node.type == kind and any(child.type == "from" for child in node.children)
            if (source := node.child_by_field_name("source"))
        ]
        edits = keeping_order(text, statements, edits, _ORDERS)
    return TextProposal(edits)


def _end(text: str, end: int) -> int:
    """A statement with no semicolon may take in the comment after it, up to the line feed."""
    return end - (text[end - 1] == "\r")


def _escaped(name: str, quote: str) -> str:
    return re.sub(rf"(?=[\\{re.escape(quote)}])", r"\\", name)
