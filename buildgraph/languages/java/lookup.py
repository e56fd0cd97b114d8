"""What a name means in a Java file.

The first part of a name is looked up as the compiler does: among the members of the classes around
it, inherited ones too; in the single imports; in the file's package; in the wildcard imports and
`java.lang`; and last as the start of a package. The classes of the JDK and of jars cannot be seen,
so there the first part with a capital is taken for the class.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache
from typing import NamedTuple

from buildgraph.languages.java import jdk
from buildgraph.languages.java.classes import Class, Classes, Qualified, split
from buildgraph.languages.java.unit import FIELD, Access, Context, Member, Name, looks_like_class

_IN_CODE = (Context.TYPE, Context.VALUE, Context.VARIABLE)
_IN_FULL = (Context.IMPORT, Context.REFLECTION, Context.STRING)


class Way(Enum):
    """How the first part of a name is found."""

    SCOPE = "scope"
    IMPORT = "import"
    PACKAGE = "package"
    WILDCARD = "wildcard"
    FULL = "full"
    UNKNOWN = "unknown"


class Step(NamedTuple):
    """What the first `length` parts of a name stand for: a class, or a member of one."""

    length: int
    name: Qualified
    of: Class | None = None
    """The class itself, if it is one of the workspace."""
    member: tuple[Class, Member] | None = None


class Meaning(NamedTuple):
    way: Way
    steps: tuple[Step, ...] = ()
    """One for each class and member along the name, as far as they can be told."""
    rivals: tuple[Class, ...] = ()
    """All the top-level classes of the first step's name."""
    is_sure: bool = True
    """False if a wildcard import that we cannot see into may be the source."""

    @property
    def classes(self) -> list[Class]:
        return [step.of for step in self.steps if step.of]


class Lookup:
    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self._supertypes: dict[Class, list[Class | None]] = {}
        self._meanings: dict[tuple[str, Qualified, Context, int], Meaning] = {}
        self._classpath = cache(self._classpath_of)
        self.members = cache(self._members)

    def meaning(self, path: str, name: Name) -> Meaning:
        if (key := (path, name.parts, name.context, name.scope)) not in self._meanings:
            self._meanings[key] = Meaning(Way.UNKNOWN)  # A class may claim to extend itself.
            self._meanings[key] = self._extended(self._head(path, name), name)
        return self._meanings[key]

    def class_named(self, path: str, name: Name) -> Class | None:
        steps = self.meaning(path, name).steps
        return steps[-1].of if steps and steps[-1].length == len(name.parts) else None

    def _head(self, path: str, name: Name) -> Meaning:
        if name.context in _IN_FULL:
            return self.in_full(path, name.parts)
        word, is_value = name.parts[0], name.context in (Context.VALUE, Context.VARIABLE)
        if is_value and (found := self.variable(path, name.scope, word, FIELD)):
            return found
        if name.context is Context.VARIABLE:
            return Meaning(Way.UNKNOWN)
        found = self.simple(path, name.scope, word)
        is_package = name.parts[1:] and not word[:1].isupper()
        return self.in_full(path, name.parts) if is_package and not found.steps else found

    def in_full(self, path: str, parts: Qualified) -> Meaning:
        for length in range(2, len(parts) + 1):
            if found := self.top(path, Way.FULL, parts[:length], length):
                return found
            if (
                parts[length - 1][:1].isupper()
                and ".".join(parts[:length]) not in self.classes.packages
            ):
                return Meaning(Way.FULL, (Step(length, parts[:length]),))
        return Meaning(Way.UNKNOWN)

    def top(self, path: str, way: Way, name: Qualified, length: int = 1) -> Meaning | None:
        """Of several classes with one name, the one that is nearest on the file's classpath."""
        found = self.classes.find(".".join(name[:-1]), name[-1])
        found = sorted(found, key=lambda x: self.distance(path, x.file)) if found[1:] else found
        return Meaning(way, (Step(length, name, found[0]),), tuple(found)) if found else None

    def simple(self, path: str, scope: int, word: str) -> Meaning:
        """A class by its simple name."""
        classes = self.classes
        for each in self.around(path, scope):
            if found := self._member_class(each, word):
                return Meaning(Way.SCOPE, (Step(1, classes.name(found), found),))
        if own := classes.nested(path).get((-1, word)):
            return Meaning(Way.SCOPE, (Step(1, classes.name(own), own),))
        if imported := self._import_of(path, word):
            return self._imported(path, imported)
        near = self.top(path, Way.PACKAGE, (*split(classes.unit(path).package_name), word))
        others = list(self.on_demand(path, word))
        if not near and not others[1:]:
            return others[0] if others else Meaning(Way.UNKNOWN)
        if near and not (others or self.unseen_packages(path)):
            return near
        for meaning in [near, *others] if near else others:
            if not meaning.classes or self.distance(path, meaning.classes[0].file) < 2:
                return meaning
        if near:
            return near._replace(is_sure=not others and not self.unseen_packages(path))
        return others[0]

    def _imported(self, path: str, name: Name) -> Meaning:
        found = self.meaning(path, name)
        last = found.steps[-1] if found.steps else Step(0, ())
        step = last if last.length == len(name.parts) else Step(1, name.parts)
        return found._replace(way=Way.IMPORT, steps=(step._replace(length=1),))

    def on_demand(self, path: str, word: str) -> Iterator[Meaning]:
        """The classes of this name that the wildcard imports and `java.lang` offer."""
        wildcards = [x.name for x in self.classes.unit(path).imports if x.is_wildcard]
        for name in {x.parts: x for x in wildcards}.values():
            if outer := self.class_named(path, name):
                if found := self._member_class(outer, word):
                    yield Meaning(Way.WILDCARD, (Step(1, self.classes.name(found), found),))
                continue
            top = self.top(path, Way.WILDCARD, (*name.parts, word))
            if top and self.classes.declaration(top.classes[0]).access is Access.PUBLIC:
                yield top
        for package in {*(x.text for x in wildcards), "java.lang"}:
            if word in jdk.packages().get(package, ()):
                yield Meaning(Way.WILDCARD, (Step(1, (*split(package), word)),))

    def unseen_packages(self, path: str) -> list[Qualified]:
        """Those of the file's wildcard imports whose classes we cannot list."""
        return [
            line.name.parts
            for line in self.classes.unit(path).imports
            if line.is_wildcard and not line.is_static and not self.class_named(path, line.name)
            if line.name.text not in self.classes.packages and line.name.text not in jdk.packages()
        ]

    def variable(self, path: str, scope: int, word: str, arity: int) -> Meaning | None:
        """A field or method that is named without its class."""
        for each in self.around(path, scope):
            if found := self.members(each, word, arity):
                return Meaning(Way.SCOPE, (self.step(1, found[0]),))
        for line in self.classes.unit(path).imports:
            if not line.is_static or not (line.is_wildcard or line.name.parts[-1] == word):
                continue
            parts = line.name.parts if line.is_wildcard else line.name.parts[:-1]
            owner = self.class_named(path, Name(parts, (), Context.IMPORT))
            way = Way.WILDCARD if line.is_wildcard else Way.IMPORT
            if owner and (found := self.members(owner, word, arity)):
                return Meaning(way, (self.step(1, found[0]),))
            if not (owner or line.is_wildcard):
                return Meaning(way, (Step(1, line.name.parts),))
        return None

    def step(self, length: int, member: tuple[Class, Member]) -> Step:
        return Step(length, (*self.classes.name(member[0]), member[1].name), None, member)

    def _extended(self, meaning: Meaning, name: Name) -> Meaning:
        """Goes on from the first step through nested classes and the types of fields."""
        steps, arity = list(meaning.steps), FIELD if name.context in _IN_CODE else None
        while steps and (last := steps[-1]).length < len(name.parts):
            word, length = name.parts[last.length], last.length + 1
            outer = self.type_of(last.member[0], last.member[1].type) if last.member else last.of
            outer = None if self.is_generated(last) else outer
            if outer and not last.member and (inner := self._member_class(outer, word)):
                steps.append(Step(length, self.classes.name(inner), inner))
            elif outer and (found := self.members(outer, word, arity)):
                steps.append(self.step(length, found[0]))
            elif last.member:
                break
            else:
                steps.append(Step(length, (*last.name, word)))
        return meaning._replace(steps=tuple(steps))

    def is_generated(self, step: Step) -> bool:
        """Whether it stands for a class that a processor makes from `step.of`."""
        return bool(step.of and self.classes.declaration(step.of).name != step.name[-1])

    def _import_of(self, path: str, word: str) -> Name | None:
        """The single import of a class. A static one may be of a class too."""
        for line in self.classes.unit(path).imports:
            if (name := line.name).parts[-1] == word and not line.is_wildcard:
                if not line.is_static or self.class_named(path, name):
                    return name
                if looks_like_class(word) and not self.meaning(path, name).classes:
                    return name
        return None

    def type_of(self, owner: Class, text: str) -> Class | None:
        """The class that a member's declaration spells so."""
        return (
            self.class_named(owner.file, Name(split(text), (), Context.TYPE, owner.number))
            if text
            else None
        )

    # Inheritance

    def around(self, path: str, scope: int) -> Iterator[Class]:
        while scope >= 0:
            yield Class(path, scope)
            scope = self.classes.unit(path).classes[scope].outer

    def supertypes(self, of: Class) -> list[Class | None]:
        """None for one that is not of the workspace."""
        if of not in self._supertypes:
            self._supertypes[of] = []
            self._supertypes[of] = [
                Class(of.file, x) if isinstance(x, int) else self.class_named(of.file, x)
                for x in self.classes.declaration(of).supertypes
            ]
        return self._supertypes[of]

    def lineage(self, of: Class) -> list[Class]:
        """A class and all its supertypes, the nearest first."""
        found = [of]
        for each in found:
            found += (x for x in self.supertypes(each) if x and x not in found)
        return found

    def inherits_unseen(self, path: str, scope: int) -> bool:
        """Whether a name in a class may be of a member that we cannot see."""
        lines = self.classes.unit(path).imports
        owners = [self.class_named(path, x.name) for x in lines if x.is_static and x.is_wildcard]
        starts = (*self.around(path, scope), *filter(None, owners))
        return None in owners or any(
            None in self.supertypes(y) for x in starts for y in self.lineage(x)
        )

    def _member_class(self, outer: Class, word: str) -> Class | None:
        if found := self.classes.nested(outer.file).get((outer.number, word)):
            return found
        for each in self.lineage(outer)[1:]:
            found = self.classes.nested(each.file).get((each.number, word))
            if found and self.classes.declaration(found).access:
                return found
        return None

    def _members(self, of: Class, word: str, arity: int | None) -> list[tuple[Class, Member]]:
        """The fields or methods of a class with this name, each with the class that declares it."""
        return [
            (each, member)
            for each in self.lineage(of)
            for member in self.classes.declaration(each).members
            if member.name == word and (arity is None or member.takes(arity))
            if member.access or each.file == of.file
        ]

    # The classpath

    def distance(self, path: str, file: str) -> int:
        """0 if a rule with `path` may name the file's classes, 1 if it only has them, else more."""
        classpath = self.classes.classpath
        rules, providers = classpath.providers(path), classpath.providers(file)
        if not (rules and providers):
            return 3 if rules else 1
        if any(not classpath.direct(rule).isdisjoint(providers) for rule in rules):
            return 0
        return 2 if self._classpath(tuple(rules)).isdisjoint(providers) else 1

    def _classpath_of(self, rules: Iterable[str]) -> set[str]:
        return self.classes.classpath.compiled(rules)

    def named_files(self, path: str) -> set[str]:
        """Those whose classes a file's code names."""
        unit = self.classes.unit(path)
        names = (
            *(x.name for x in unit.imports),
            *(x for x in unit.names if x.context < Context.IMPORT),
        )
        return {each.file for name in names for each in self.meaning(path, name).classes}
