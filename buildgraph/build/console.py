"""What a build tells the person who waits for it."""

from __future__ import annotations

from typing import Protocol


class Console(Protocol):
    verbose: bool

    def progress(self, text: str) -> None:
        """A line that the next one may replace."""

    def message(self, text: str) -> None:
        """Text that stays."""
