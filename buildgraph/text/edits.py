"""The one kind of text edit. Steps and fixes propose these; only a transaction writes them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Note, Span


class Edit(NamedTuple):
    """Puts `text` in place of `span`, whose offsets count in the file's decoded text."""

    span: Span
    text: str

    @classmethod
    def insert(cls, path: str, offset: int, text: str) -> Edit:
        return cls(Span(path, offset, offset), text)

    @classmethod
    def delete(cls, span: Span) -> Edit:
        return cls(span, "")


class OverlappingEditsError(BuildgraphError):
    """Two different edits claim the same characters, so neither can be trusted."""

    def __init__(self, first: Edit, second: Edit) -> None:
        other = Note(f"the other one writes {second.text!r}", second.span)
        message = f"two edits overlap here: one writes {first.text!r}"
        super().__init__(Diagnostic(message, first.span, (other,)))


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The text of one file after its edits, which may come in any order.

    Equal edits count once. Insertions at one offset keep the order in which they were given,
    and go before a replacement that starts there.
    """
    pieces: list[str] = []
    previous: Edit | None = None
    copied = 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.span.start, edit.span.end)):
        if not 0 <= edit.span.start <= edit.span.end <= len(text):
            raise ValueError(f"{edit.span} lies outside a text of {len(text)} characters")
        if previous is not None and edit.span.start < copied:
            raise OverlappingEditsError(previous, edit)
        pieces += (text[copied : edit.span.start], edit.text)
        previous, copied = edit, edit.span.end
    pieces.append(text[copied:])
    return "".join(pieces)


def line_ending(text: str, offset: int) -> str:
    """The line end to write at `offset`: that of its line, or else of the line before."""
    newline = text.find("\n", offset)
    if newline < 0:
        newline = text.rfind("\n")
    return "\r\n" if newline > 0 and text[newline - 1] == "\r" else "\n"
