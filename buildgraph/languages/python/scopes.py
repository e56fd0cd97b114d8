"""Python's scopes: which binding a name means where it is written."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.languages.language import When
from buildgraph.languages.python.names import Name, Parts
from buildgraph.text.matching import shared_start


class Imported(NamedTuple):
    """`import module as alias`, or `from module import member as alias`."""

    module: Parts
    member: str = ""
    alias: str = ""

    @property
    def name(self) -> Name:
        return Name(self.module, (self.member,) if self.member not in ("", "*") else ())

    @property
    def binds(self) -> str:
        return self.alias or self.member or self.module[0]

    @property
    def value(self) -> Parts:
        """What the bound name stands for: `a`, after `import a.b`."""
        return self.name.parts if self.alias or self.member else self.module[:1]


@dataclass(eq=False)
class Statement:
    span: Span
    scope: Scope
    when: When
    block: int
    """The same for the statements of one body."""
    block_size: int
    clauses: list[Clause] = field(default_factory=list)


@dataclass(eq=False)
class Clause:
    """One of the things that an import statement lists."""

    imported: Imported
    span: Span
    statement: Statement


class Use(NamedTuple):
    """A name with the attributes that follow it."""

    parts: Parts
    start: int
    ends: tuple[int, ...]
    """Of each part."""
    scope: Scope


class Assignment(NamedTuple):
    """Any way to bind a name but an import."""

    offset: int
    """Of the name; or -1, where the syntax tree does not give it."""
    done: int
    """The offset from which it has taken effect."""
    value: object = ...
    """The constant that is assigned, if one is."""


@dataclass(eq=False)
class Binding:
    clauses: list[Clause] = field(default_factory=list)
    assignments: list[Assignment] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    is_declared: bool = False
    """Whether `global`, `nonlocal` or `__all__` names it."""

    @property
    def is_certain(self) -> bool:
        """Whether it stands for one imported thing, or else for None."""
        values = {clause.imported.value for clause in self.clauses}
        return len(values) == 1 and all(each.value is None for each in self.assignments)

    def name_of(self, use: Use) -> Name:
        parts = self.clauses[0].imported.value + use.parts[1:]
        modules = (clause.imported.module for clause in self.clauses)
        return Name.cut(parts, max(shared_start(parts, module) for module in modules))


class Scope:
    def __init__(
        self, kind: Literal["module", "class", "function", "comprehension"], parent: Scope | None
    ) -> None:
        self.kind, self.parent = kind, parent
        self.module: Scope = parent.module if parent else self
        self.bindings: dict[str, Binding] = defaultdict(Binding)
        self.declared: dict[str, Scope] = {}
        """For the names of `global` and `nonlocal`: where their search starts."""

    def binding(self, name: str) -> Binding:
        """The one that a statement in this scope assigns to."""
        outer = self.declared.get(name)
        return (outer.owner(name) or outer if outer else self).bindings[name]

    def owner(self, name: str, offset: int = -1) -> Scope | None:
        """The scope whose binding is read at an offset in this one; None for a built-in name."""
        scope: Scope | None = self
        while scope:
            binding = scope.bindings.get(name)
            if name in scope.declared and scope.parent:
                scope = scope.declared[name]
                continue
            if binding and scope.kind != "class":
                return scope
            # A class reads the outer name until it has bound its own, and hides that from methods.
            if binding and scope is self:
                ends = [x.done for x in binding.assignments] + [x.span.end for x in binding.clauses]
                if any(end <= offset for end in ends):
                    return scope
            scope = scope.parent
        return None
