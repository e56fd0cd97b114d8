"""Finds the places at which `##` may put a name together that is written nowhere."""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.diagnostics import Span
from buildgraph.languages.c.source import Source

_SHORTEST_CLUE = 2


def pastings(source: Source, name: str) -> Iterator[Span]:
    """Chains such as `lib_ ## suffix` that fit the name, and calls such as `JOIN(lib_, clock)`."""
    cuts = range(1, len(name))
    if "##" in source.text and _has_clue(source.joined_text, name):
        yield from _chains(source, name)
    halves = "|".join(rf"{name[:cut]}\s*,\s*{name[cut:]}" for cut in cuts)
    if "," in source.text and re.search(halves, source.joined_text):
        for cut in cuts:
            for index in source.occurrences(name[:cut]):
                if source.words[index + 1 : index + 3] == [",", name[cut:]]:
                    yield source.span(index, index + 2)


def _has_clue(text: str, name: str) -> bool:
    pieces = re.findall(r"\b(\w+)(?=\s*##)|##\s*(\w+)", text)
    return any(
        len(word := left or right) >= _SHORTEST_CLUE and word in name for left, right in pieces
    )


def _chains(source: Source, name: str) -> Iterator[Span]:
    for operator in source.occurrences("##"):
        macro = source.macro_at(operator)
        if macro is None or source.word(operator - 2) == "##":
            continue
        last = operator + 1
        while source.word(last + 1) == "##":
            last += 2
        pieces = source.words[operator - 1 : last + 1 : 2]
        fixed = [piece for piece in pieces if piece not in macro.parameters]
        if name not in fixed and len("".join(fixed)) >= _SHORTEST_CLUE:
            shape = "".join(".*" if p in macro.parameters else re.escape(p) for p in pieces)
            if re.fullmatch(re.sub(r"(\.\*)+", ".*", shape), name):
                yield source.span(operator - 1, last)
