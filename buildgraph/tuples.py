"""Named tuples in bulk: made without their constructor, and stored as plain data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

new_tuple = tuple.__new__
"""`new_tuple(Kind, fields)` is twice as fast as `Kind(*fields)`, but fills in no default."""

_HOLDERS = (tuple, list)


class TreePacker:
    """Turns a tree of lists and of these kinds of tuple into what `marshal` takes, and back."""

    def __init__(self, kinds: Sequence[type[Any]]) -> None:
        self._kinds = kinds
        self._numbers = {kind: number for number, kind in enumerate(kinds)}

    def plain(self, node: Any) -> Any:
        """A node becomes a tuple that ends in the number of its kind."""
        parts = [self.plain(part) if isinstance(part, _HOLDERS) else part for part in node]
        return parts if type(node) is list else (*parts, self._numbers[type(node)])

    def tree(self, plain: Any) -> Any:
        parts = [self.tree(part) if type(part) in _HOLDERS else part for part in plain]
        return parts if type(plain) is list else new_tuple(self._kinds[parts.pop()], parts)
