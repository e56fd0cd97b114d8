"""Plain values as Starlark code, and the strings that code holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from buildgraph.edit.starlark.text import reindent, string_like
from buildgraph.starlark import syntax
from buildgraph.starlark.values import to_unicode


class Code(str):
    """A part of a value that is code already."""

    __slots__ = ()


def literal_code(value: object, *, tall: bool, model: str = "", step: str = "    ") -> str:
    """If `tall`, brackets with several entries get a line for each, as in a formatted BUILD file.

    Strings take the quotes of the literal `model`.
    """

    def code(value: object) -> str:
        if isinstance(value, str):
            return value if isinstance(value, Code) else string_like(model, value)
        if isinstance(value, list):
            return between("[", map(code, value), "]")
        if isinstance(value, dict):
            return between("{", (f"{code(k)}: {code(v)}" for k, v in value.items()), "}")
        return repr(value)

    def between(opening: str, codes: Iterable[str], closing: str) -> str:
        entries = list(codes)
        if not tall or len(entries) < 2:
            return opening + ", ".join(entries) + closing
        lines = "".join(f"{step}{reindent(entry, '', step)},\n" for entry in entries)
        return f"{opening}\n{lines}{closing}"

    return code(value)


def string_literals(node: syntax.Node) -> Iterator[tuple[syntax.String, str]]:
    for each in syntax.walk(node):
        if isinstance(each, syntax.String):
            yield each, to_unicode(each.value)
