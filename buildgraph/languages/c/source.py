"""One C or C++ file, with its tokens, macros and outline, each worked out when asked for."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.languages.c.tokens import CLOSERS, CONTINUATION, OPENERS, Kind, Token, tokenize

if TYPE_CHECKING:
    from buildgraph.languages.c.outline import Outline


class Macro(NamedTuple):
    name: int
    """The index of its name among the tokens."""
    parameters: frozenset[str]
    body: range
    """The indices of its body's tokens."""


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._outlines: dict[int, Outline] = {}

    def may_hold(self, *words: str) -> bool:
        """A quick test, to spare most files the cost of being split into tokens."""
        return all(word in self.joined_text for word in words)

    @cached_property
    def joined_text(self) -> str:
        return CONTINUATION.sub("", self.text)

    @cached_property
    def tokens(self) -> list[Token]:
        """Without comments."""
        return [token for token in self._all_tokens if token.kind is not Kind.COMMENT]

    @cached_property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens]

    @cached_property
    def _all_tokens(self) -> list[Token]:
        return list(tokenize(self.text))

    def word(self, index: int) -> str:
        """A token's text; empty beyond either end of the file."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def is_name(self, index: int) -> bool:
        return 0 <= index < len(self.tokens) and self.tokens[index].kind is Kind.NAME

    def occurrences(self, word: str) -> list[int]:
        return self._occurrences.get(word, [])

    @cached_property
    def _occurrences(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, token in enumerate(self.tokens):
            names_directive = token.directive and self.opens_directive(index - 1)
            if not names_directive:
                found[token.text].append(index)
        return found

    def opens_directive(self, index: int) -> bool:
        directive = self.tokens[index].directive if index >= 0 else 0
        return bool(directive) and (index == 0 or self.tokens[index - 1].directive != directive)

    def index_at(self, offset: int) -> int:
        """The first token that starts at or after an offset."""
        return bisect_left(self.tokens, offset, key=lambda token: token.start)

    def span(self, first: int, last: int | None = None) -> Span:
        return Span(self.path, self.tokens[first].start, self.tokens[last or first].end)

    def is_pasted(self, index: int) -> bool:
        return "##" in (self.word(index - 1), self.word(index + 1))

    def in_prose(self, pattern: re.Pattern[str]) -> Iterator[tuple[Span, str]]:
        """The matches within comments and strings, each with which of the two it is in."""
        for token in self._all_tokens:
            if token.kind is Kind.COMMENT or token.kind is Kind.STRING:
                for found in pattern.finditer(self.text, token.start, token.end):
                    yield Span(self.path, *found.span()), f"in a {token.kind.value}"

    @cached_property
    def partners(self) -> dict[int, int]:
        """The other half of each bracket. Those of a directive pair among themselves."""
        partners: dict[int, int] = {}
        stacks: dict[int, list[int]] = defaultdict(list)
        for index, token in enumerate(self.tokens):
            if token.text in OPENERS:
                stacks[token.directive].append(index)
            elif token.text in CLOSERS:
                stack = stacks[token.directive]
                if stack and OPENERS[self.words[stack[-1]]] == token.text:
                    partners[index] = stack.pop()
                    partners[partners[index]] = index
        return partners

    @cached_property
    def macros(self) -> dict[int, Macro]:
        """Each `#define`, by the number of its directive."""
        macros = {}
        for start in self.occurrences("#"):
            name = start + 2
            if self.opens_directive(start) and self.word(start + 1) == "define":
                end = name
                while self.tokens[end].kind is not Kind.END:
                    end += 1
                body = name + 1
                if self.word(body) == "(" and self.tokens[body].start == self.tokens[name].end:
                    body = self.partners.get(body, end - 1) + 1
                parameters = frozenset(self.words[name + 1 : body])
                macros[self.tokens[start].directive] = Macro(name, parameters, range(body, end))
        return macros

    def macro_at(self, index: int) -> Macro | None:
        return self.macros.get(self.tokens[index].directive)

    def outline(self, directive: int = 0) -> Outline:
        """The syntax of the ordinary code, or of the body of one `#define`."""
        from buildgraph.languages.c.masking import masked_code, masked_macro
        from buildgraph.languages.c.outline import Outline

        if directive not in self._outlines:
            if not directive:
                self._outlines[0] = Outline(masked_code(self), 0)
            else:
                macro = self.macros.get(directive)
                self._outlines[directive] = Outline(*masked_macro(self, macro))
        return self._outlines[directive]

    def outline_at(self, index: int) -> Outline:
        return self.outline(self.tokens[index].directive)
