"""Qualified names, of which a first part is known to be a module."""

from __future__ import annotations

import keyword
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.languages.language import Import, When

IMPORT, USE, STRING, EXPORT, CONFTEST = "import", "use", "string", "__all__", "conftest"
"""The kinds of `Import`. Its style is its kind, and how many parts are known to be a module."""

Parts = tuple[str, ...]
"""The dots of a relative name are its first part."""


class Name(NamedTuple):
    module: Parts
    """Known to be a module."""
    attributes: Parts = ()
    """The first of them may be submodules."""

    @classmethod
    def of(cls, wanted: Import) -> Name:
        return cls.cut(split(wanted.name), int(wanted.style.partition(" ")[2] or 0))

    @classmethod
    def cut(cls, parts: Parts, depth: int) -> Name:
        return cls(parts[:depth], parts[depth:])

    @property
    def parts(self) -> Parts:
        return self.module + self.attributes


def as_import(name: Name, kind: str, when: When, span: Span) -> Import:
    return Import(dotted(name.parts), f"{kind} {len(name.module)}", when, span)


def kind_of(wanted: Import) -> str:
    return wanted.style.partition(" ")[0]


def split(text: str) -> Parts:
    rest = text.lstrip(".")
    return tuple(filter(None, (text[: len(text) - len(rest)], *rest.split("."))))


def dotted(parts: Parts) -> str:
    return parts[0] + ".".join(parts[1:]) if is_relative(parts) else ".".join(parts)


def is_relative(parts: Parts) -> bool:
    return bool(parts) and parts[0][0] == "."


def is_identifier(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)


def starts_with(parts: Parts, prefix: Parts) -> bool:
    return parts[: len(prefix)] == prefix
