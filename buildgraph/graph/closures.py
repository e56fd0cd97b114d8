"""All that each node leads to, in a graph that changes while it is asked.

A closure is a bit mask, made from those of the node's neighbours, so that the closures of a long
chain take one walk and not one each. Whatever a known node leads to is known as well. A changed
node is therefore forgotten together with the known nodes that lead to it, and no others.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from itertools import compress
from typing import TypeVar

T = TypeVar("T")


class Closure(Set[str]):
    def __init__(self, closures: Closures, mask: int) -> None:
        self._closures, self.mask = closures, mask

    def __contains__(self, node: object) -> bool:
        number = self._closures.numbers.get(node)  # type: ignore[call-overload]
        return number is not None and bool(self.mask >> number & 1)

    def __iter__(self) -> Iterator[str]:
        digits = reversed(f"{self.mask:b}")
        return iter([*compress(self._closures.numbers, map("1".__eq__, digits))])

    def __len__(self) -> int:
        return self.mask.bit_count()

    @classmethod
    def _from_iterable(cls, nodes: Iterable[T]) -> set[T]:
        return set(nodes)

    def marked(self) -> list[str]:
        return list(Closure(self._closures, self._closures.marked_in(self.mask)))


class Closures:
    def __init__(
        self,
        neighbours: Callable[[str], Iterable[str]],
        is_marked: Callable[[str], bool] = lambda node: False,
    ) -> None:
        """`is_marked` picks the nodes that `Closure.marked` gives."""
        self._neighbours, self._is_marked = neighbours, is_marked
        self.numbers: dict[str, int] = {}
        self._asked = self._marked = 0
        self._masks: dict[str, int] = {}
        self._leading_to: dict[str, set[str]] = defaultdict(set)

    def of(self, starts: Iterable[str]) -> Closure:
        """With the starts themselves."""
        mask = 0
        for start in starts:
            self._work_out(start)
            mask |= self._masks[start]
        return Closure(self, mask)

    def marked_in(self, mask: int) -> int:
        for node in Closure(self, mask & ~self._asked):
            self._marked |= self._is_marked(node) << self.numbers[node]
        self._asked |= mask
        return mask & self._marked

    def forget(self, changed: str) -> None:
        pending = [changed]
        while pending:
            if self._masks.pop(node := pending.pop(), None):
                pending += self._leading_to.pop(node, ())

    def _work_out(self, start: str) -> None:
        """Neighbours first, and without recursion."""
        met: dict[str, list[str]] = {}
        pending = [(start, False)]
        while pending:
            node, is_ready = pending.pop()
            if is_ready:
                self._masks[node] = self._joined(node, met)
            elif node not in self._masks and node not in met:
                met[node] = list(self._neighbours(node))
                pending += [(node, True), *((each, False) for each in met[node])]
                for each in met[node]:
                    self._leading_to[each].add(node)

    def _joined(self, start: str, met: dict[str, list[str]]) -> int:
        """It goes beyond the start's own neighbours only in a cycle."""
        mask, pending, seen = 0, [start], {start}
        while pending:
            if (node := pending.pop()) in self._masks:
                mask |= self._masks[node]
                continue
            mask |= self._bit(node)
            neighbours = met[node] if node in met else self._neighbours(node)
            unmet = [each for each in neighbours if each not in seen]
            seen.update(unmet)
            pending += unmet
        return mask

    def _bit(self, node: str) -> int:
        return 1 << self.numbers.setdefault(node, len(self.numbers))
