"""A progress line for work that turns out to be long, and the timings of `--verbose`."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from buildgraph.loading.observer import Observer

_QUIET_SECONDS = 1.0
_SHORTEST_TIMED = 0.001
_ERASE_LINE = "\r\x1b[K"


class TerminalObserver(Observer):
    def __init__(self, report_timing: Callable[[str], None] | None) -> None:
        self._report_timing = report_timing
        self._started = time.perf_counter()
        self._on_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._names: list[str] = []
        self._is_eager = False
        self._is_showing = False

    @contextmanager
    def phase(self, name: str, total: int = 0) -> Iterator[Callable[[int], None]]:
        start, done = time.perf_counter(), 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            self._show(f"{name}: {done:,} of {total:,}")

        self._names.append(name)
        self._show(name if self._is_eager else "")
        try:
            yield advance
        finally:
            self._names.pop()
            self._show(self._names[-1] if self._names and self._is_eager else "")
        seconds = time.perf_counter() - start
        if self._report_timing and (seconds >= _SHORTEST_TIMED or not self._names):
            counted = f" ({total:,})" if total else ""
            self._report_timing(f"{'  ' * len(self._names)}{name}{counted}: {seconds:.3f} s")

    @contextmanager
    def eager(self) -> Iterator[None]:
        """Names each phase as it starts, since a long one may have nothing to count."""
        self._is_eager = True
        try:
            yield
        finally:
            self._is_eager = False

    def erase(self) -> None:
        self._show("")

    def _show(self, text: str) -> None:
        is_due = self._is_eager or time.perf_counter() - self._started > _QUIET_SECONDS
        if self._on_terminal and (is_due if text else self._is_showing):
            sys.stderr.write(_ERASE_LINE + text)
            sys.stderr.flush()
            self._is_showing = bool(text)
