"""Named tuples: quick to define, made in bulk without their constructor, and stored as data."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:

    class _Definer(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = body["__annotations__"]
            defaults = [body.pop(field) for field in fields if field in body]
            kind = namedtuple(name, fields, defaults=defaults)
            for key, value in body.items():
                setattr(kind, key, value)
            return kind

    class NamedTuple(metaclass=_Definer):
        """That of `typing` compiles the annotation of each field, at every start."""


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
