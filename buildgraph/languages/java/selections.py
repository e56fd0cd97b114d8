"""The members that a file uses, and the classes of the expressions that they are selected from.

Declared types are followed through variables, fields and calls. Type arguments are not, nor the
parameters of a lambda: there the class is unknown.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from buildgraph.graph.walk import reachable
from buildgraph.languages.java.classes import Class
from buildgraph.languages.java.lookup import Lookup
from buildgraph.languages.java.unit import (
    CONSTRUCTOR,
    FIELD,
    Context,
    Member,
    Name,
    Receiver,
    Use,
    looks_like_class,
)

OUTSIDE = Class("", -1)
"""Any class that is not of the workspace."""


class Selection(NamedTuple):
    use: Use
    owner: Class | None
    """The class that the member is looked up in; None if that is unknown."""
    members: list[tuple[Class, Member]]
    """Those that it may be, as overloads are told apart only by their number of parameters."""


class Selections:
    def __init__(self, lookup: Lookup, path: str) -> None:
        self._lookup, self._path = lookup, path
        self._done: dict[Use, Selection] = {}

    def __iter__(self) -> Iterator[Selection]:
        scanner = self._lookup.classes.scanned(self._path)
        yield from map(self.of, scanner.uses)
        for name in scanner.unit.names:
            if name.context in (Context.VALUE, Context.VARIABLE):
                yield from self._fields(name)

    def _fields(self, name: Name) -> Iterator[Selection]:
        """Those that a dotted name ends in."""
        steps = self._lookup.meaning(self._path, name).steps
        named = max((step.length for step in steps if not step.member), default=0)
        receiver: Receiver = Name(name.parts[:named], (), name.context, name.scope)
        for at in range(named, len(name.parts) if steps else 0):
            receiver = Use(name.parts[at], name.starts[at], FIELD, name.scope, receiver, not at)
            yield self.of(receiver)

    def of(self, use: Use) -> Selection:
        chain: list[Use] = []
        link: Receiver = use
        while isinstance(link, Use) and link not in self._done and link not in chain[:1]:
            chain.append(link)
            self._done[link] = Selection(link, None, [])
            link = link.receiver
        for each in reversed(chain):
            self._done[each] = self._select(each)
        return self._done[use]

    def _select(self, use: Use) -> Selection:
        lookup = self._lookup
        if use.is_bare:
            found = lookup.variable(self._path, use.scope, use.name, use.arity)
            if not (found and (member := found.steps[0].member)):
                return Selection(use, OUTSIDE, [])
            around = lookup.around(self._path, use.scope)
            owner: Class | None = next(
                (x for x in around if member[0] in lookup.lineage(x)), member[0]
            )
        else:
            owner = self._class_of(use.receiver)
        if owner and use.is_inherited and use.receiver == use.scope:  # Through `super`.
            owner = next(iter(lookup.supertypes(owner)), None) or OUTSIDE
        if owner is None or owner == OUTSIDE or not use.name:
            return Selection(use, owner, [])
        members = _not_overridden(lookup.members(owner, use.name, use.arity))
        return Selection(
            use, owner, [x for x in members if x[0] == owner or use.name != CONSTRUCTOR]
        )

    def _class_of(self, receiver: Receiver) -> Class | None:
        if isinstance(receiver, int):
            return Class(self._path, receiver) if receiver >= 0 else None
        if isinstance(receiver, Use):
            use, owner, members = self._done[receiver]
            return self._result(members) if use.name else owner
        if receiver is None:
            return None
        steps = self._lookup.meaning(self._path, receiver).steps
        if not steps or steps[-1].length < len(receiver.parts):
            is_class = receiver.context is Context.TYPE or looks_like_class(receiver.parts[-1])
            return OUTSIDE if is_class else None
        if steps[-1].member:
            return self._result([steps[-1].member])
        return steps[-1].of or OUTSIDE

    def _result(self, members: list[tuple[Class, Member]]) -> Class | None:
        type_of = self._lookup.type_of
        types = {(type_of(owner, x.type) or OUTSIDE) if x.type else None for owner, x in members}
        return types.pop() if len(types) == 1 else None


def classes_at_hand(lookup: Lookup, path: str) -> set[Class]:
    """Those that an expression of unknown type may have, with their supertypes.

    The file names such a class, or gets it from a member. Or else a file that it leads to has the
    class as a type argument, in an array, or as a parameter, which a lambda may take.
    """
    classes = lookup.classes
    found = {Class(path, number) for number in range(len(classes.unit(path).classes))}
    members = (each for selection in Selections(lookup, path) for each in selection.members)
    found.update(filter(None, (lookup.type_of(owner, x.type) for owner, x in members)))
    for file in filter(classes.is_source, reachable([path], lookup.named_files)):
        for name in classes.unit(file).names:
            if file == path or name.parts in classes.unit(file).passed:
                found.update(lookup.meaning(file, name).classes[-1:])
    return {each for start in found for each in lookup.lineage(start)}


def _not_overridden(members: list[tuple[Class, Member]]) -> Iterator[tuple[Class, Member]]:
    for number, (owner, member) in enumerate(members):
        if not any(x != owner and member.may_match(other) for x, other in members[:number]):
            yield owner, member
