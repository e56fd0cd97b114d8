"""Recursion with a memo, kept off Python's stack, since chains of targets have any length."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import Any, TypeAlias, TypeVar

K = TypeVar("K")
T = TypeVar("T")

Steps: TypeAlias = Generator[K, T, T]
"""Works out the answer for one key: it yields each key whose answer it needs, and is sent that."""


def answer_for(
    key: K, steps: Callable[[K], Steps[K, T]], memo: dict[K, T], on_cycle: Callable[[list[K]], T]
) -> T:
    """`on_cycle` is given the keys of a cycle, and stands in for the answer that closes it."""
    if key in memo:
        return memo[key]
    unfinished = {key: steps(key)}
    answer: Any = None
    while unfinished:
        current = next(reversed(unfinished))
        try:
            needed = unfinished[current].send(answer)
        except StopIteration as finished:
            answer = memo[current] = finished.value
            unfinished.popitem()
            continue
        if needed in memo:
            answer = memo[needed]
        elif needed in unfinished:
            path = list(unfinished)
            answer = on_cycle([*path[path.index(needed) :], needed])
        else:
            unfinished[needed] = steps(needed)
            answer = None
    return memo[key]
