"""Rewrites one file so that each of its names means what it did, once some things are renamed.

A name that is written in full stays so. A short one stays short, with an import where it needs one:
because its class leaves the package, or another of that name would take its place. Where no import
can do that, it is written in full. So is a name in Javadoc, as an import would need a dependency.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from functools import cached_property

from buildgraph.diagnostics import Span
from buildgraph.languages.java import jdk
from buildgraph.languages.java.classes import Class, Qualified, split
from buildgraph.languages.java.header import Header
from buildgraph.languages.java.lookup import Lookup, Meaning, Step, Way
from buildgraph.languages.java.unit import CONSTRUCTOR, Context, ImportLine, Name, looks_like_class
from buildgraph.text.edits import Edit
from buildgraph.text.text_proposal import TextProposal

IN_A_STRING = "in a string"


class Renaming(ABC):
    def __init__(self, lookup: Lookup) -> None:
        self.lookup, self.classes = lookup, lookup.classes
        self.packages: dict[str, str] = {}
        """The new package of each file that changes it."""
        self.presence: dict[Qualified, bool] = {}
        """The top-level classes that come or go."""

    @abstractmethod
    def new_name(self, step: Step) -> Qualified | None:
        """None if it only follows the class around it, or stays."""

    @abstractmethod
    def new_package(self, path: str, package: str) -> str:
        """What a file must import in place of the whole of a package."""

    def has(self, name: Qualified) -> bool:
        """Whether there is such a top-level class afterwards."""
        package = ".".join(name[:-1])
        is_there = name[-1] in jdk.packages().get(package, ()) or self.classes.find(
            package, name[-1]
        )
        return self.presence.get(name, bool(is_there))

    def first(self, meaning: Meaning) -> tuple[Step, Qualified] | None:
        return next(((x, new) for x in meaning.steps if (new := self.new_name(x))), None)

    @cached_property
    def words(self) -> set[str]:
        return {name[-1] for name in self.presence}


class Rewriter:
    def __init__(self, renaming: Renaming, path: str, proposal: TextProposal) -> None:
        self._renaming, self._lookup, self._path = renaming, renaming.lookup, path
        classes = renaming.classes
        self._unit, self._text = classes.scanned(path).unit, classes.text(path)
        self._disk, self._proposal = classes.index.files.disk_path(path), proposal
        self._package = split(renaming.packages.get(path, self._unit.package_name))
        self._header = Header(self._disk, self._text, self._unit)
        self._singles: dict[str, Qualified] = {}
        self._wildcards: set[Qualified] = {("java", "lang")}
        self._is_unsettled = path in renaming.packages
        """Whether any short name may lose its class."""
        self._has_unknown = False
        self._own: dict[str, Qualified] = {}
        """The new names of the file's classes, which hide any others."""
        self._heads = {x.parts[0] for x in self._unit.names if x.context <= Context.VALUE}
        self._were: dict[int, Meaning] = {}
        self._are: dict[int, Qualified] = {}
        """By its place, what the first part of a name stands for, if that changes."""
        self.unexplained: dict[str, Name] = {}
        """Names of no class that we see, which can only be of the package that the file leaves."""

    def span(self, start: int, end: int) -> Span:
        return Span(self._disk, start, end)

    def put(self, start: int, end: int, text: str) -> None:
        if self._text[start:end] != text:
            self._proposal.edit(Edit(self.span(start, end), text))

    def run(self) -> None:
        unit = self._unit
        if unit.package and self._is_unsettled:
            self.put(*unit.package.extent(), ".".join(self._package))
        for name in unit.exports:
            if (new := self._renaming.new_package(self._path, name.text)) != name.text:
                self.put(*name.extent(), new)
        self._follow_declarations()
        for line in unit.imports:
            self._follow_import(line)
        for name in sorted(unit.names, key=lambda each: each.context is Context.JAVADOC):
            self.follow(name, self._lookup.meaning(self._path, name))

    def finish(self) -> None:
        for line in self._unit.imports if self._are else ():
            if self._header.changed.get(line, "") is not None and self._is_spent(line):
                self._header.changed[line] = None
        if edits := self._header.edits():
            self._proposal.edit(*edits)

    def _is_spent(self, line: ImportLine) -> bool:
        """Whether the names that an import was for no longer need it."""
        lookup, path, meanings = self._lookup, self._path, dict(self._were)
        way, cut = (Way.WILDCARD, -1) if line.is_wildcard else (Way.IMPORT, None)
        if line.is_static and line.is_wildcard:
            if not lookup.class_named(path, line.name):
                return False
            for use in (x for x in lookup.classes.scanned(path).uses if x.is_bare):
                if found := lookup.variable(path, use.scope, use.name, use.arity):
                    meanings.setdefault(use.start, found)
            if any(
                x.way is way and at not in self._are
                for at, x in meanings.items()
                if x.steps[0].member
            ):
                return False
        elif (
            line.is_wildcard
            and line.name.parts in lookup.unseen_packages(path)
            and self._has_unknown
        ):
            return False
        old = line.name.parts
        new = split((self._header.changed.get(line) or line.name.text).removesuffix(".*"))
        heads = ((at, x.steps[0].name) for at, x in meanings.items() if x.way is way)
        served = [
            self._are.get(at, (*new, *name[len(old) :])) for at, name in heads if name[:cut] == old
        ]
        is_single = {x for x in served if line.is_wildcard and self._singles.get(x[-1]) == x}
        return bool(served) and not any(x[:cut] == new for x in set(served) - is_single)

    def add_import(self, name: Qualified, *, is_static: bool = False) -> None:
        self._header.added.add((is_static, ".".join(name)))
        self._singles |= {} if is_static else {name[-1]: name}

    def _follow_declarations(self) -> None:
        for number, declared in enumerate(self._unit.classes):
            own = Class(self._path, number)
            step = Step(1, self._lookup.classes.name(own), own)
            if not declared.is_local and (new := self._renaming.new_name(step)):
                self._own |= {new[-1]: new} if new[-1] != declared.name else {}
                if new[-1] in self._own and any(x.name == new[-1] for x in self._unit.classes):
                    message = f"this file has a class {new[-1]} already"
                    self._proposal.refuse(self.span(declared.start, declared.start), message)
                starts = (x.start for x in declared.members if x.name == CONSTRUCTOR)
                for start in (declared.start, *starts):
                    self.put(start, start + len(declared.name), new[-1])

    def _follow_import(self, line: ImportLine) -> None:
        meaning, old = self._lookup.meaning(self._path, line.name), line.name.parts
        found = self._renaming.first(meaning)
        new = (*found[1], *old[found[0].length :]) if found else old
        is_plain = not (line.is_static or line.is_wildcard)
        if line.is_wildcard and not meaning.steps:
            new = split(self._renaming.new_package(self._path, line.name.text))
            self._is_unsettled |= new != old
        was_own = old[: -1 if is_plain else None] == split(self._unit.package_name)
        is_own = new[: -1 if is_plain else None] == self._package
        is_needless = (
            is_own and not (was_own or line.is_static) and (not is_plain or old[-1] in self._heads)
        )
        is_taken = is_plain and new[-1] != old[-1] and self._is_taken(new, -1)
        if is_needless or is_taken or (is_plain and new[-1] in self._own):
            self._header.changed[line] = None
            return
        if new != old:
            self._header.changed[line] = ".".join(new) + ".*" * line.is_wildcard
        if line.is_wildcard:
            self._wildcards.add(new)
        elif is_plain or looks_like_class(new[-1]):
            self._singles[new[-1]] = new

    def follow(self, name: Name, meaning: Meaning) -> None:
        if meaning.way is Way.UNKNOWN and name.context <= Context.VALUE:
            meaning = self._explained(name)
        found, head = self._renaming.first(meaning), meaning.steps[:1]
        if head:
            self._were[name.starts[0]] = meaning
        else:
            self._has_unknown |= name.context is Context.TYPE or looks_like_class(name.parts[0])
        if found and name.context is Context.STRING:
            self._proposal.leave(self.span(*name.extent()), IN_A_STRING)
        elif found:
            self._replace(name, meaning, *found)
        elif name.parts[0] in self._own and name.context is not Context.VARIABLE:
            if head:
                self.put(*name.extent(1), ".".join(head[0].name))
            elif name.context <= Context.VALUE:
                self._proposal.refuse(
                    self.span(*name.extent(1)), "the renamed class would hide this"
                )
        elif head and meaning.way in (Way.PACKAGE, Way.WILDCARD) and not head[0].member:
            is_reached = self._is_unsettled or name.parts[0] in self._renaming.words
            if is_reached:
                self.put(*name.extent(1), self.short(head[0].name, name, meaning.way))

    def _explained(self, name: Name) -> Meaning:
        """A class that we cannot see is inherited, of a wildcard import, or of the same package."""
        lookup, word, renaming = self._lookup, name.parts[0], self._renaming
        if name.context is Context.VALUE and not looks_like_class(word):
            return Meaning(Way.UNKNOWN)
        offered = [(*package, word) for package in lookup.unseen_packages(self._path)]
        homes = (self._package, *self._wildcards)
        is_captured = any(
            renaming.presence.get((*x, word)) or (self._is_unsettled and renaming.has((*x, word)))
            for x in homes
        )
        known = [x for x in offered if renaming.new_name(Step(1, x))]
        named = [x for x in known if x in renaming.presence]
        if named or (len(offered) == 1 and (known or is_captured)):
            whole = (*(named or offered)[0], *name.parts[1:])
            lengths = range(1, len(name.parts) + 1)
            steps = (Step(n, whole[: len(whole) - len(name.parts) + n]) for n in lengths)
            return Meaning(Way.WILDCARD, tuple(steps))
        if offered and (is_captured or known):
            message = f"it cannot be told which wildcard import gives {word}: import it by name"
            self._proposal.refuse(self.span(*name.extent(1)), message)
        elif (
            not offered
            and self._path in renaming.packages
            and not lookup.inherits_unseen(self._path, name.scope)
        ):
            self.unexplained.setdefault(word, name)
        return Meaning(Way.UNKNOWN)

    def _replace(self, name: Name, meaning: Meaning, step: Step, new: Qualified) -> None:
        start, end = name.extent(step.length)
        last = name.starts[step.length - 1]
        is_member = bool(step.member) or not (step.of or looks_like_class(step.name[-1]))
        is_last_only = new[:-1] == step.name[:-1]
        is_variable = step.length == 1 and step.member and step.member[1].parameters is None
        if is_variable and re.search(rf"[\w>\]]\s+{re.escape(new[-1])}\s*[=;,):]", self._text):
            self._proposal.refuse(self.span(start, end), f"a variable {new[-1]} may hide this")
        elif is_last_only and (step.length > 1 or (is_member and meaning.way is not Way.WILDCARD)):
            self.put(last, end, new[-1])
        elif not is_member:
            self.put(start, end, self._spelt(new, name, meaning.way))
        elif step.length > 1:
            self.put(*name.extent(step.length - 1), self._spelt(new[:-1], name, meaning.way))
            self.put(last, end, new[-1])
        elif meaning.way is Way.SCOPE:
            self.put(start, end, f"{self.short(new[:-1], name, meaning.way)}.{new[-1]}")
        else:
            self.put(start, end, new[-1])
            self._are[start] = new
            if meaning.way is Way.WILDCARD and new[:-1] not in self._wildcards:
                self.add_import(new, is_static=True)

    def _spelt(self, new: Qualified, name: Name, way: Way) -> str:
        # In an expression, a variable hides a package.
        may_be_hidden = name.context is Context.VALUE and new[0] != name.parts[0]
        is_hidden = may_be_hidden and re.search(rf"\b{re.escape(new[0])}\s*[=;,):]", self._text)
        return ".".join(new) if way is Way.FULL and not is_hidden else self.short(new, name, way)

    def short(self, new: Qualified, name: Name, way: Way) -> str:
        """How to write a class where a short name stood."""
        text = self._shortest(new, name, way)
        self._are[name.starts[0]] = ("", "") if "." in text else new
        return text

    def _shortest(self, new: Qualified, name: Name, way: Way) -> str:
        word, renaming = new[-1], self._renaming
        if self._own.get(word, new) != new:
            return ".".join(new)
        if way is Way.SCOPE and (word == name.parts[0] or not renaming.presence.get(new, True)):
            return word
        if word != name.parts[0] and self._is_taken(new, name.scope):
            return ".".join(new)
        if self._singles.get(word) == new or new[:-1] == self._package:
            return word
        offered = {(*x, word) for x in self._wildcards if renaming.has((*x, word))}
        is_nested = not renaming.has(new) and new[:-1] in self._wildcards
        is_offered = (
            offered <= {new} and (offered or is_nested) and not renaming.has((*self._package, word))
        )
        if is_offered and (way is Way.WILDCARD or new[:-1] == ("java", "lang")):
            return word
        if name.context is Context.JAVADOC:
            return ".".join(new)
        if not new[1:]:
            message = f"{word} is in no package, so it could not be imported here"
            self._proposal.refuse(self.span(*name.extent(1)), message)
        self.add_import(new)
        return word

    def _is_taken(self, new: Qualified, scope: int) -> bool:
        """Whether the file has another use for the simple name of a class."""
        meaning = self._lookup.simple(self._path, scope, new[-1])
        if meaning.steps and new in (
            meaning.steps[0].name,
            self._renaming.new_name(meaning.steps[0]),
        ):
            return False
        if meaning.way is Way.UNKNOWN and new[:-1] in self._lookup.unseen_packages(self._path):
            return False
        if self._own.get(new[-1]) == new:
            return False
        return meaning.way in (Way.SCOPE, Way.IMPORT) or new[-1] in self._heads
