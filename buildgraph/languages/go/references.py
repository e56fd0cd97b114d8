"""The uses that one file makes of the names of packages: its own, and those that it imports."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.languages.go.header import NAME, Spec, is_exported
from buildgraph.languages.go.scopes import INDEXED, Scopes, Use

if TYPE_CHECKING:
    from buildgraph.languages.go.packages import Packages

_SYMBOL = re.compile(rf'([^\s"`\\]+?)(?:\.(?!v\d+$)({NAME}))?')


class Symbol(NamedTuple):
    package: str
    name: str
    """Empty for all the names of the package."""

    @classmethod
    def parse(cls, text: str) -> Symbol:
        found = _SYMBOL.fullmatch(text)
        if not found or not re.fullmatch(r"[\w~+-][\w.~+-]*(?<!\.)(/[\w.~+-]+(?<!\.))*", found[1]):
            raise ValueError("expected an import path and a name, such as example.com/log.Print")
        if is_exported(found[1].rpartition("/")[2].partition(".")[2]):
            raise ValueError("a method or a field cannot be renamed, since types are not known")
        return cls(found[1], found[2] or "")

    def __str__(self) -> str:
        return f"{self.package}.{self.name}".rstrip(".")


class Reference(NamedTuple):
    symbol: Symbol
    use: Use
    spec: Spec | None
    """The import by which it is reached."""
    is_sure: bool = True
    """False if it may be the name of a struct's field."""

    @property
    def is_qualified(self) -> bool:
        return self.spec is not None and self.spec.alias != "."


def local_name(packages: Packages, spec: Spec) -> str:
    return spec.alias or packages.name(spec.path)


def references(
    packages: Packages,
    scopes: Scopes,
    home: str,
    own: Collection[str],
    wanted: Callable[[str], bool],
) -> Iterator[Reference]:
    """To the `own` names of the file's package, and to all names of the `wanted` import paths."""
    specs = [spec for spec in scopes.source.header.specs if wanted(spec.path)]
    qualifiers = {
        local_name(packages, spec): spec for spec in specs if spec.alias not in ("_", ".")
    }
    dotted = {
        name: spec
        for spec in specs
        for name in (packages.declared(spec.path) if spec.alias == "." else ())
        if is_exported(name)
    }
    for use in scopes.uses({*qualifiers, *dotted, *own}):
        if use.name in qualifiers:
            if use.member:
                spec = qualifiers[use.name]
                yield Reference(Symbol(spec.path, scopes.source.of(use.member)), use, spec)
        else:
            through = dotted.get(use.name)
            symbol = Symbol(through.path if through else home, use.name)
            if (is_value := _is_value(packages, home, symbol, use.literal)) is not False:
                yield Reference(symbol, use, through, is_sure=bool(is_value))


def _is_value(packages: Packages, home: str, symbol: Symbol, literal: str | None) -> bool | None:
    """Whether a literal's key is no field; None if that cannot be told."""
    if literal is None:
        return True
    kinds = {each.kind for _, each in packages.declared(symbol.package).get(symbol.name, ())}
    defined = {each.kind for _, each in packages.declared(home).get(literal, ())}
    if "struct_type" in defined or (kinds and kinds.isdisjoint(("const", "var"))):
        return False
    if not defined.isdisjoint(INDEXED):
        return True
    members = (packages.scopes(path).members for path in packages.members(home))
    return None if is_exported(symbol.name) or any(symbol.name in x for x in members) else True
