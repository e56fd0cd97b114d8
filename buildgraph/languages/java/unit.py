"""What a compilation unit declares and names. It depends on the file's text alone."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum

import msgspec

CONSTRUCTOR = "<init>"
FIELD, ANY_ARITY = -1, -2
"""In place of a number of arguments. A method reference takes any."""


class Access(IntEnum):
    PRIVATE = 0
    PACKAGE = 1
    PROTECTED = 2
    PUBLIC = 3


class Context(IntEnum):
    """Where a name stands, which decides how its first part is looked up."""

    TYPE = 0
    VALUE = 1
    """In an expression: a field hides a class, and a class hides a package."""
    IMPORT = 2
    REFLECTION = 3
    """The argument of `Class.forName` or `loadClass`."""
    JAVADOC = 4
    STRING = 5
    VARIABLE = 6
    """A lone word in an expression, which is no class."""


class Name(msgspec.Struct, array_like=True, frozen=True):
    """A dotted name whose first part is no local variable, local class or type parameter."""

    parts: tuple[str, ...]
    starts: tuple[int, ...]
    context: Context
    scope: int = -1
    """The index of the innermost class whose body it is in."""

    @property
    def text(self) -> str:
        return ".".join(self.parts)

    def extent(self, count: int = 0) -> tuple[int, int]:
        """That of the first `count` parts, or of all."""
        return self.starts[0], self.starts[count - 1] + len(self.parts[count - 1])


class ImportLine(msgspec.Struct, array_like=True, frozen=True):
    name: Name
    is_static: bool
    is_wildcard: bool
    start: int
    end: int


class Member(msgspec.Struct, array_like=True, frozen=True):
    name: str
    start: int
    access: Access
    is_static: bool
    type: str
    """Without type arguments. Empty for a primitive, an array or a type parameter."""
    parameters: tuple[str, ...] | None = None
    """Their types, in the same form. None for a field."""
    is_variadic: bool = False

    def takes(self, arity: int) -> bool:
        if self.parameters is None or arity < 0:
            return (self.parameters is None) == (arity == FIELD)
        count = len(self.parameters)
        return arity == count or (self.is_variadic and arity >= count - 1)

    def may_match(self, other: Member) -> bool:
        """Whether one could override the other, by the simple names of their parameters' types."""
        ours, theirs = self.parameters or (), other.parameters or ()
        return len(ours) == len(theirs) and all(
            not (a and b) or a.rpartition(".")[2] == b.rpartition(".")[2]
            for a, b in zip(ours, theirs, strict=True)
        )


class Declaration(msgspec.Struct, array_like=True):
    """Of a class, interface, enum, record or annotation."""

    name: str
    """Empty for an anonymous class."""
    start: int
    access: Access
    outer: int = -1
    is_local: bool = False
    supertypes: list[Name | int] = []
    """A local class goes by its index."""
    permitted: list[Name] = []
    members: list[Member] = []


class Use(msgspec.Struct, eq=False):
    """A member that is selected, or a method or constructor that is called."""

    name: str
    """Empty for what only passes a value on, as a `var` does."""
    start: int
    arity: int
    scope: int
    receiver: Receiver = None
    is_bare: bool = False
    """Whether no receiver is written."""
    is_inherited: bool = False
    """Whether it goes through `super`, or constructs an anonymous subclass."""
    has_lambda: bool = False


Receiver = Name | Use | int | None
"""What tells the type of an expression: the index of a class of the file, or None if unknown."""


class Unit(msgspec.Struct, array_like=True):
    package: Name | None = None
    header_end: int = 0
    """Where the `package` line ends."""
    imports: list[ImportLine] = []
    classes: list[Declaration] = []
    names: list[Name] = []
    passed: set[tuple[str, ...]] = set()
    """The types that stand as type arguments or bounds, in arrays, or as parameters."""
    exports: list[Name] = []
    """The packages that a module exports or opens."""
    error: int | None = None
    """Where the first syntax error is."""

    @property
    def package_name(self) -> str:
        return self.package.text if self.package else ""

    def brief(self) -> Unit:
        """With each name only where it first stands in a class, and no name of a mere field."""
        first = {(x.parts, x.context, x.scope): x for x in reversed(self.names)}
        names = [x for x in first.values() if x.context is not Context.VARIABLE]
        return msgspec.structs.replace(self, names=names[::-1])

    def outward_names(self) -> Iterator[tuple[Name, bool]]:
        """Those that may be of another file's class, each with whether it is a wildcard import."""
        yield from ((line.name, line.is_wildcard) for line in self.imports)
        fields = {
            (n, x.name)
            for n, each in enumerate(self.classes)
            for x in each.members
            if x.parameters is None
        }
        imported = {line.name.parts[-1] for line in self.imports if not line.is_wildcard}
        for name in self.names:
            word, *rest = name.parts
            is_field = name.context is Context.VALUE and (name.scope, word) in fields
            # An import stands for the uses of its class, but not for those of a nested one.
            is_imported = word in imported and not any(map(looks_like_class, rest))
            if name.context <= Context.REFLECTION and not (is_field or is_imported):
                yield name, False


def looks_like_class(word: str) -> bool:
    return word[:1].isupper() and (len(word) == 1 or not word.isupper())
