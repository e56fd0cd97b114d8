"""What a source imports, which names that binds, and where each name is used."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from buildgraph.diagnostics import Span
from buildgraph.languages.python.names import Name, Parts
from buildgraph.languages.python.scopes import (
    Binding,
    Clause,
    Scope,
    Statement,
    Use,
)
from buildgraph.languages.python.strings import NameString


@dataclass
class Outline:
    path: str
    text: str
    top_block: int
    """The `block` of the statements at the top level."""
    module: Scope = field(default_factory=lambda: Scope("module", None))
    statements: list[Statement] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    strings: list[NameString] = field(default_factory=list)
    computed: list[Span] = field(default_factory=list)
    """Imports of names that are not known before the program runs."""
    exports: list[tuple[str, Span]] = field(default_factory=list)
    """The entries of `__all__`."""
    globals: list[Span] = field(default_factory=list)
    """The `global` statements."""
    by_string: list[tuple[Use, str, Span]] = field(default_factory=list)
    """Calls that are given a name and then a word, as `getattr(x, "y")` is."""

    @cached_property
    def clauses(self) -> list[Clause]:
        return [clause for statement in self.statements for clause in statement.clauses]

    @cached_property
    def bindings(self) -> list[Binding]:
        """Those that imports make."""
        clauses = (x for x in self.clauses if x.imported.member != "*")
        return list(dict.fromkeys(x.statement.scope.binding(x.imported.binds) for x in clauses))

    def binding_of(self, use: Use) -> Binding | None:
        scope = use.scope.owner(use.parts[0], use.start)
        return scope.bindings[use.parts[0]] if scope else None

    def qualified_uses(self) -> Iterator[tuple[Name, Use]]:
        for binding in self.bindings:
            if binding.is_certain:
                yield from ((binding.name_of(use), use) for use in binding.uses)

    def reaches(self) -> Iterator[Parts]:
        """Every qualified name that the source may look up."""
        yield from ((*x.imported.module, x.imported.member) for x in self.clauses)
        yield from (each.name.parts for each in self.strings)
        stars = [x.imported.module for x in self.clauses if x.imported.member == "*"]
        free = [use.parts for use in self.uses if not self.binding_of(use)] if stars else []
        yield from (module + parts for module in stars for parts in free)
        words = [(use, (word,)) for use, word, _ in self.by_string]
        for use, more in [*((use, ()) for use in self.uses), *words]:
            binding = self.binding_of(use)
            for clause in binding.clauses if binding else ():
                yield clause.imported.value + use.parts[1:] + more
