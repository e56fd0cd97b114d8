"""Which lines of two texts are the same, in a time that grows little faster than their length.

difflib alone is quadratic in a long file with many changes. So long stretches are first cut at
their rarest common lines, such as the names of rules, and difflib sees only what lies in between.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import Match, SequenceMatcher
from itertools import takewhile
from operator import eq

_LONGEST_UNCUT = 400
_KEPT_OF_TAIL = 50
"""Of the lines that end both texts, as all below an edited include do, difflib sees this many."""


def shared_start(first: Iterable[object], second: Iterable[object]) -> int:
    """How many items they have in common at their start."""
    return sum(takewhile(bool, map(eq, first, second)))


class LineMatcher(SequenceMatcher[bytes]):
    def __init__(self, old: Sequence[bytes], new: Sequence[bytes]) -> None:
        super().__init__(None, (), ())  # It would index lines that `_blocks` never asks about.
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        for block in sorted(self._blocks()):
            last = blocks[-1] if blocks else None
            if last and (last.a + last.size, last.b + last.size) == block[:2]:
                blocks[-1] = last._replace(size=last.size + block.size)
            else:
                blocks.append(block)
        return [*blocks, Match(len(self._old), len(self._new), 0)]

    def _blocks(self) -> Iterator[Match]:
        a_end, b_end = len(self._old), len(self._new)
        tail = max(shared_start(reversed(self._old), reversed(self._new)) - _KEPT_OF_TAIL, 0)
        pending = [(0, 0, a_end - tail, b_end - tail), (a_end - tail, b_end - tail, a_end, b_end)]
        while pending:
            a, b, a_end, b_end = pending.pop()
            old, new = self._old[a:a_end], self._new[b:b_end]
            if old == new:
                yield from [Match(a, b, len(old))] if old else ()
            elif max(len(old), len(new)) > _LONGEST_UNCUT and (cuts := _cuts(old, new)):
                starts = [(a, b), *((a + i + 1, b + j + 1) for i, j in cuts)]
                ends = [*((a + i, b + j) for i, j in cuts), (a_end, b_end)]
                yield from (Match(*end, 1) for end in ends[:-1])
                pending += (start + end for start, end in zip(starts, ends, strict=True))
            else:
                found = SequenceMatcher(None, old, new).get_matching_blocks()[:-1]
                yield from (Match(a + i, b + j, size) for i, j, size in found)


def _cuts(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """Where the rarest of the lines that are equally frequent on both sides stand on each."""
    counts = Counter(old).items() & Counter(new).items()
    fewest = min((count for _, count in counts), default=0)
    places = defaultdict(list)
    for index in reversed(range(len(new))):
        places[new[index]].append(index)
    rarest = (index for index, line in enumerate(old) if (line, fewest) in counts)
    return _longest_in_order([(index, places[old[index]].pop()) for index in rarest])


def _longest_in_order(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """As many of the pairs as can be kept with their second numbers rising (patience sorting)."""
    tops: list[tuple[int, int]] = []
    previous = {}
    for pair in pairs:
        pile = bisect_left(tops, pair[1], key=lambda top: top[1])
        previous[pair] = tops[pile - 1] if pile else None
        tops[pile : pile + 1] = [pair]
    kept = tops[-1:]
    while kept and (earlier := previous[kept[-1]]):
        kept.append(earlier)
    return kept[::-1]
