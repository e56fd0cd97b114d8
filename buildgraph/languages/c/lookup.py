"""Decides whether a name in the source means a given symbol.

A name that is qualified just as the symbol is always does. Any other spelling is looked up as a
compiler would, from the enclosing scopes outwards, among the declarations of its own file and of
the other headers in view. Base classes and `using namespace` are not followed.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from buildgraph.languages.c.names import FileDeclarations, QualifiedName, Written, written_at
from buildgraph.languages.c.outline import Declaration, Level
from buildgraph.languages.c.pieces import Scope
from buildgraph.languages.c.source import Source


class Symbol(NamedTuple):
    name: QualifiedName
    any_outer_scope: bool
    """Whether `b::C` also stands for `a::b::C`, and a plain name for local variables too."""
    members: bool
    """Whether a plain name also stands for members of classes."""

    def is_declared_in(self, scope: Scope, level: Level) -> bool:
        own = self.name.scope
        if level is not Level.LOCAL and scope == own:
            return True
        if not self.any_outer_scope:
            return False
        if not own:
            return self.members or level is not Level.CLASS
        return level is not Level.LOCAL and scope[-len(own) :] == own


class Meaning(NamedTuple):
    """What the symbol's name stands for in one scope."""

    is_symbol: bool
    scope: Scope = ()
    level: Level = Level.NAMESPACE
    is_alias: bool = False
    """Whether a `using` declaration brought it there."""


class Lookup:
    """For one symbol in one file."""

    def __init__(self, source: Source, symbol: Symbol) -> None:
        self.source = source
        self._symbol = symbol
        self._name = symbol.name.name
        self._declarations = FileDeclarations(source, self._name)
        self._macro_names = {macro.name for macro in source.macros.values()}
        self.is_macro = not self._macro_names.isdisjoint(source.occurrences(self._name))
        self.declared: dict[Scope, Meaning] = {}
        """What this file declares under the name, outside functions."""
        for index, declaration in self._declarations.by_token.items():
            if declaration.level is not Level.LOCAL and self._introduces(index):
                self.declared.setdefault(declaration.scope, self._meaning_of(index))

    def meaning(self, written: Written, elsewhere: Mapping[Scope, Meaning]) -> Meaning | None:
        """None if nothing in view declares it."""
        index, own = written.parts[-1], self._symbol.name.scope
        qualifier = self._without_alias(written.qualifier)
        if qualifier == own and own:
            return Meaning(True, own)
        if self.is_macro:
            return Meaning(not own)
        if not qualifier and not written.is_absolute:
            macro = self.source.macro_at(index)
            if macro and self._name in macro.parameters:
                return Meaning(self._symbol.is_declared_in((), Level.LOCAL), (), Level.LOCAL)
            binding = self._declarations.binding(index)
            if binding is not None and (self._is_local(binding) or self._introduces(index)):
                return self._meaning_of(binding)
        for scope in _candidates(qualifier, () if written.is_absolute else self.scope_at(index)):
            if found := self.declared.get(scope) or elsewhere.get(scope):
                return found
            if scope == own:
                return Meaning(True, own)
        return None

    def scope_at(self, index: int) -> Scope:
        return self.source.outline_at(index).scope_at(self.source.tokens[index].start)

    def declares(self, index: int) -> bool:
        """Whether the token declares or defines something, other than by `using`."""
        is_declaration = index in self._declarations.by_token and not self._is_local(index)
        return index in self._macro_names or (is_declaration and not is_using(self.source, index))

    def _is_local(self, index: int) -> bool:
        return self._declarations.by_token[index].level is Level.LOCAL

    def _introduces(self, index: int) -> bool:
        """A constructor brings no new name, nor does the definition of `a::f`."""
        declaration = self._declarations.by_token.get(index)
        if declaration is None or declaration.scope[-1:] == (self._name,):
            return False
        opens_scope = self.source.word(index + 1) in ("{", ":", "::")
        is_qualified = self.source.word(index - 1) == "::"
        return not is_qualified or opens_scope or is_using(self.source, index)

    def _meaning_of(self, index: int) -> Meaning:
        declaration: Declaration = self._declarations.by_token[index]
        scope, level = declaration.scope, declaration.level
        if not is_using(self.source, index):
            return Meaning(self._symbol.is_declared_in(scope, level), scope, level)
        qualifier = self._without_alias(written_at(self.source, index).qualifier)
        if self._symbol.name.scope in _candidates(qualifier, scope):
            return Meaning(True, scope, level, is_alias=True)
        return Meaning(level is not Level.LOCAL and scope == self._symbol.name.scope != (), scope)

    def _without_alias(self, qualifier: Scope) -> Scope:
        return self._aliases.get(qualifier[0], qualifier[:1]) + qualifier[1:] if qualifier else ()

    @cached_property
    def _aliases(self) -> dict[str, Scope]:
        """Each `namespace alias = a::b;` of this file."""
        source, aliases = self.source, {}
        for index in source.occurrences("namespace"):
            if source.word(index + 2) == "=":
                end = index + 3
                while source.word(end) == "::" or source.is_name(end):
                    end += 1
                parts = (word for word in source.words[index + 3 : end] if word != "::")
                aliases[source.words[index + 1]] = tuple(parts)
        return aliases


def is_using(source: Source, index: int) -> bool:
    """Whether the token is the name that a `using a::name;` declares."""
    written = written_at(source, index)
    before = source.word(written.parts[0] - 1 - written.is_absolute)
    return before == "using" and source.word(index + 1) == ";"


def _candidates(qualifier: Scope, scope: Scope) -> list[Scope]:
    """The scopes that a qualifier can name from within a scope, nearest first."""
    return [scope[:length] + qualifier for length in range(len(scope), -1, -1)]
