"""What files lose when they no longer share a package.

The changed workspace is held against Java's rules of access, but only between files that the change
parts or joins: whatever else the analysis might find was there before, or is its own error.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import islice

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.languages.java.classes import Class
from buildgraph.languages.java.lookup import Lookup
from buildgraph.languages.java.selections import OUTSIDE, Selection, Selections, classes_at_hand
from buildgraph.languages.java.unit import CONSTRUCTOR, Access, Context, Member, Name, Use


class Parting:
    def __init__(self, lookup: Lookup, was: Mapping[str, str]) -> None:
        """`was` has the old package of each file that changes it."""
        self._lookup, self._classes, self._was = lookup, lookup.classes, was
        self._at_hand = cache(partial(classes_at_hand, lookup))

    def _now(self, file: str) -> str:
        return self._classes.outlines[file].package

    def _before(self, file: str) -> str:
        return self._was.get(file, self._now(file))

    def _parts(self, one: str, other: str) -> bool:
        return self._before(one) == self._before(other) and self._now(one) != self._now(other)

    def faults(self) -> Iterator[Diagnostic]:
        old: dict[str, list[str]] = defaultdict(list)
        for path in self._classes.outlines:
            old[self._before(path)].append(path)
        for package in sorted(set(self._was.values())):
            if len(set(map(self._now, old[package]))) > 1:
                hidden = self._hidden(old[package])
                for path in self._compiled(old[package]):
                    yield from self.of_names(path)
                    yield from self._of_members(path, hidden)
                    yield from self._of_inheritance(path)
        for package in sorted(set(map(self._now, self._was))):
            if len(set(map(self._before, paths := self._classes.packages[package]))) > 1:
                for path in self._compiled(paths):
                    yield from self._of_inheritance(path)

    def _compiled(self, paths: list[str]) -> list[str]:
        classes = self._classes
        classes.read(paths)
        return [x for x in paths if classes.is_source(x) and classes.classpath.providers(x)]

    def _fault(self, path: str, at: int, text: str, other: str, there: int) -> Diagnostic:
        disk = self._classes.index.files.disk_path
        note = Note("it is declared here", Span(disk(other), there, there))
        return Diagnostic(text, Span(disk(path), at, at), (note,))

    def _cut_off(
        self, path: str, at: int, owner: Class, member: Member | None = None, verb: str = "uses"
    ) -> Diagnostic:
        declared = member or self._classes.declaration(owner)
        name = ".".join(self._classes.name(owner))
        if member:
            name = (
                f"a constructor of {name}"
                if member.name == CONSTRUCTOR
                else f"{name}.{member.name}"
            )
        access = "protected" if declared.access is Access.PROTECTED else "package-private"
        text = f"this {verb} {name}, which is {access}, and would be in another package"
        return self._fault(path, at, text, owner.file, declared.start)

    # Classes

    def _is_hidden(self, of: Class, path: str, scope: int) -> bool:
        declaration = self._classes.declaration(of)
        if declaration.access is Access.PUBLIC or self._now(of.file) == self._now(path):
            return False
        outer = Class(of.file, declaration.outer)
        return not (declaration.access is Access.PROTECTED and self._heirs(outer, path, scope))

    def _heirs(self, of: Class, path: str, scope: int) -> list[Class]:
        return [x for x in self._lookup.around(path, scope) if of in self._lookup.lineage(x)]

    def of_names(self, path: str) -> Iterator[Diagnostic]:
        """The classes that a file names and may not."""
        unit, seen = self._classes.unit(path), set()
        in_code = (name for name in unit.names if name.context <= Context.VALUE)
        for name in (*in_code, *(line.name for line in unit.imports)):
            for each in self._lookup.meaning(path, name).classes:
                if each not in seen and self._is_hidden(each, path, name.scope):
                    seen.add(each)
                    yield self._cut_off(path, name.starts[0], each)

    # Members

    def _hidden(self, paths: list[str]) -> dict[str, list[tuple[Class, Member]]]:
        """By name, the members that are only for their package and its heirs."""
        found = defaultdict(list)
        for path in self._compiled(paths):
            for number, declaration in enumerate(self._classes.unit(path).classes):
                for member in declaration.members if not declaration.is_local else ():
                    is_public = (
                        member.access is Access.PUBLIC and declaration.access is not Access.PACKAGE
                    )
                    if member.access and not is_public and member.name != CONSTRUCTOR:
                        found[member.name].append((Class(path, number), member))
        return found

    def _of_members(
        self, path: str, hidden: Mapping[str, list[tuple[Class, Member]]]
    ) -> Iterator[Diagnostic]:
        selections = Selections(self._lookup, path)
        for selection in (*selections, *map(selections.of, self._implied_calls(path))):
            use, owner, _ = selection
            if owner is None:
                guesses = (x for x in hidden.get(use.name, ()) if self._may_be(path, use, *x))
                for each, member in islice(guesses, 1):
                    cause = member if member.access < Access.PUBLIC else None
                    yield self._cut_off(path, use.start, each, cause, "may use")
            elif owner != OUTSIDE and use.name:
                yield from self._of_selection(path, selection, owner)
        for line in self._classes.unit(path).imports:
            steps = self._lookup.meaning(path, line.name).steps if line.is_static else ()
            if steps and (found := steps[-1].member) and self._parts(path, found[0].file):
                overloads = self._lookup.members(found[0], found[1].name, None)
                if all(member.access < Access.PUBLIC for _, member in overloads):
                    yield self._cut_off(path, line.start, *found)

    def _may_be(self, path: str, use: Use, owner: Class, member: Member) -> bool:
        """Whether a use on an object of an unknown class may be of this member, and be cut off."""
        if not (member.takes(use.arity) and self._parts(path, owner.file)) or member.is_static:
            return False
        return owner in self._at_hand(path)

    def _implied_calls(self, path: str) -> Iterator[Use]:
        """Of the superclass's constructor, by those that call no other."""
        scanner = self._classes.scanned(path)
        calls = Counter(
            x.scope for x in scanner.uses if x.name == CONSTRUCTOR and x.receiver == x.scope
        )
        for number, each in enumerate(scanner.unit.classes):
            constructors = sum(member.name == CONSTRUCTOR for member in each.members)
            if each.name and max(constructors, 1) > calls[number]:
                yield Use(CONSTRUCTOR, each.start, 0, number, number, is_inherited=True)

    def _of_selection(self, path: str, selection: Selection, owner: Class) -> Iterator[Diagnostic]:
        use, _, members = selection
        declaration = self._classes.declaration(owner)
        is_hidden = self._parts(path, owner.file) and self._is_hidden(owner, path, use.scope)
        is_own = use.is_bare or use.is_inherited
        is_named = isinstance(use.receiver, Name) and use.receiver.context is Context.TYPE
        if is_hidden and not (is_own or is_named):
            yield self._cut_off(path, use.start, owner)
        if use.name == CONSTRUCTOR and not members and declaration.access is Access.PROTECTED:
            members = [(owner, Member(CONSTRUCTOR, declaration.start, Access.PROTECTED, False, ""))]
        for each, member in members:
            if not self._allows(path, use, owner, each, member):
                yield self._cut_off(path, use.start, each, member)
                return
            for text in member.parameters or () if use.has_lambda else ():
                kind = self._lookup.type_of(each, text)
                if kind and self._parts(path, kind.file) and self._is_hidden(kind, path, use.scope):
                    yield self._cut_off(path, use.start, kind, verb="implements")

    def _allows(self, path: str, use: Use, owner: Class, declarer: Class, member: Member) -> bool:
        lineage = self._lookup.lineage
        if member.access is Access.PACKAGE:  # It is inherited only within its package.
            files = [path, *(x.file for x in lineage(owner) if declarer in lineage(x))]
            return not any(self._parts(file, declarer.file) for file in files)
        if member.access is not Access.PROTECTED or not self._parts(path, declarer.file):
            return True
        if member.name == CONSTRUCTOR:
            return use.is_inherited
        is_free = member.is_static or use.is_bare or use.is_inherited
        return any(is_free or x in lineage(owner) for x in self._heirs(declarer, path, use.scope))

    def _of_inheritance(self, path: str) -> Iterator[Diagnostic]:
        for number, declaration in enumerate(self._classes.unit(path).classes):
            for name in declaration.permitted:
                heir = self._lookup.class_named(path, name)
                if heir and self._parts(path, heir.file):
                    text = f"{declaration.name} is sealed, so {name.text} must stay in its package"
                    yield self._fault(
                        path, name.starts[0], text, heir.file, self._classes.declaration(heir).start
                    )
            for own in declaration.members:
                if own.parameters is not None and own.name != CONSTRUCTOR:
                    yield from self._of_override(Class(path, number), own)

    def _of_override(self, of: Class, own: Member) -> Iterator[Diagnostic]:
        for owner, member in self._lookup.members(of, own.name, len(own.parameters or ())):
            if member.access is not Access.PACKAGE or not member.may_match(own):
                continue
            only_hides = (
                member.is_static and own.is_static and own.access and own.type == member.type
            )
            joins = self._before(of.file) != self._before(owner.file)
            if self._parts(of.file, owner.file) and not member.is_static:
                yield self._cut_off(of.file, own.start, owner, member, "overrides")
            elif joins and self._now(of.file) == self._now(owner.file) and not only_hides:
                name = ".".join((*self._classes.name(owner), own.name))
                text = f"this would override {name}, once they are in one package"
                yield self._fault(of.file, own.start, text, owner.file, member.start)
