"""How the loader tells of its work, for timings and for a progress line."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Observer:
    """This one takes no notice."""

    @contextmanager
    def phase(self, name: str, total: int = 0) -> Iterator[Callable[[int], None]]:
        """Gives a function to call with each number of items that are done, out of `total`."""
        yield lambda count: None
