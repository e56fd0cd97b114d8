"""Keeps a long report short: at most ten entries of a kind, by cause and folder, and a count."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from buildgraph.diagnostics import Diagnostic, TextReader, some_of

T = TypeVar("T")

MOST = 10
_MOST_IN_FULL = 3
_MOST_FOLDERS = 3
_PARTICULARS = re.compile(r"'[^'\s]*'")


def problems(diagnostics: Sequence[Diagnostic], read: TextReader) -> Iterator[str]:
    """One message for each cause. The first place has the details, and the others a line each."""
    causes = _by_cause(diagnostics, lambda each: each.message)
    in_full = len(causes) <= _MOST_IN_FULL
    for (first, *others), share in _shares(causes, MOST):
        notes = first.notes if in_full or len(causes) <= MOST else ()
        lines = [first._replace(notes=notes[:MOST]).render(read, excerpt=in_full)]
        shown = others if len(others) < share else others[: max(share - 2, 0)]
        for each in shown:
            message = "the same" if each.message == first.message else each.message
            lines.append(f"  {Diagnostic(message, each.span).render(read, excerpt=False)}")
        if rest := others[len(shown) :]:
            lines.append(f"  and {len(rest):,} more like it{_in_folders(rest)}")
        yield "\n".join(lines)
    yield from _other_causes(causes, MOST)


def errors(diagnostics: Sequence[Diagnostic], read: TextReader) -> list[str]:
    """A few are shown whole. A last one that has no place is the verdict, and stays the last."""
    if len(diagnostics) <= MOST:
        return [each.render(read) for each in diagnostics]
    if diagnostics[-1].span:
        return list(problems(diagnostics, read))
    return [*problems(diagnostics[:-1], read), diagnostics[-1].render(read)]


def places(diagnostics: Sequence[Diagnostic], read: TextReader, most: int) -> Iterator[str]:
    """A line for each, or else for each cause."""
    if len(diagnostics) <= most:
        yield from (each.render(read, excerpt=False) for each in diagnostics)
        return
    causes = _by_cause(diagnostics, lambda each: each.message)
    for (first, *others), _ in _shares(causes, most):
        rest = f"; and {len(others):,} more like it{_in_folders(others)}" if others else ""
        yield first._replace(notes=()).render(read, excerpt=False) + rest
    yield from _other_causes(causes, most)


def sentences(texts: Sequence[str], most: int) -> Iterator[str]:
    """The same for notes, which have no place."""
    if len(texts) <= most:
        yield from texts
        return
    causes = _by_cause(texts, str)
    for (first, *others), _ in _shares(causes, most):
        yield first + (f"; and {len(others):,} more like it" if others else "")
    yield from _other_causes(causes, most)


def _by_cause(items: Iterable[T], message: Callable[[T], str]) -> list[list[T]]:
    """Messages have one cause if they differ only in labels, paths, numbers and quoted names."""
    causes: dict[tuple[str, ...], list[T]] = {}
    for item in items:
        words = _PARTICULARS.sub("", message(item)).split()
        cause = tuple(word for word in words if word.strip(",.:;()").isalpha())
        causes.setdefault(cause, []).append(item)
    return list(causes.values())


def _shares(causes: list[list[T]], most: int) -> list[tuple[list[T], int]]:
    """The causes that are shown, each with its number of lines."""
    shown = causes if len(causes) <= most else causes[: most - 1]
    shares = [1] * len(shown)
    for _ in range(most - len(causes)):
        if wanting := [n for n, cause in enumerate(shown) if shares[n] < len(cause)]:
            shares[min(wanting, key=shares.__getitem__)] += 1
    return list(zip(shown, shares, strict=True))


def _other_causes(causes: list[list[T]], most: int) -> Iterator[str]:
    if len(causes) > most:
        yield f"... and {sum(map(len, causes[most - 1 :])):,} others, which --verbose shows."


def _in_folders(diagnostics: Iterable[Diagnostic]) -> str:
    """They are counted at the level at which their folders first differ."""
    folders = [posixpath.dirname(x.span.path).split("/") for x in diagnostics if x.span]
    depth = len(posixpath.commonprefix(folders)) + 1
    counts = Counter("/".join(parts[:depth]) or "." for parts in folders)
    names = [f"{folder} ({count:,})" for folder, count in counts.most_common()]
    return f", in {some_of(names, _MOST_FOLDERS)}" if names else ""
