"""Renames a package, class, method or field by its qualified name.

If only the last part changes and nothing has the new name yet, the declaration is renamed too,
with the methods that override it. Otherwise the uses pass to another symbol, and the file that
declares the old one is left.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from buildgraph.diagnostics import Span
from buildgraph.languages.java.classes import Class, Qualified, split
from buildgraph.languages.java.lookup import Lookup, Meaning, Step, Way
from buildgraph.languages.java.needs import package_in
from buildgraph.languages.java.rewriting import Renaming, Rewriter
from buildgraph.languages.java.selections import OUTSIDE, Selection, Selections
from buildgraph.languages.java.unit import CONSTRUCTOR, Access, Context, Name, looks_like_class
from buildgraph.text.text_proposal import TextProposal


class SymbolRenaming(Renaming):
    def __init__(self, lookup: Lookup, old: Qualified, new: Qualified) -> None:
        super().__init__(lookup)
        self._old, self._new, self._proposal = old, new, TextProposal()
        self._declared, self._target = self._step_of(old), self._step_of(new)
        self._is_package = not self._declared and package_in(old) == ".".join(old)
        self._in_place = old[:-1] == new[:-1] and self._target is None
        self._is_member = not self._is_package and not (
            self._declared.of if self._declared else looks_like_class(old[-1])
        )
        if not (self._is_package or self._is_member):
            self.presence = {old: False, new: True}

    def _step_of(self, name: Qualified) -> Step | None:
        """If the workspace declares it."""
        steps = self.lookup.meaning("", Name(name, (), Context.IMPORT)).steps
        is_whole = steps and steps[-1].length == len(name) and (steps[-1].of or steps[-1].member)
        return steps[-1] if is_whole else None

    def new_name(self, step: Step) -> Qualified | None:
        old, name = self._old, step.name
        if self._is_package:
            is_top = name[: len(old)] == old and package_in(name) == ".".join(name[:-1])
            return (
                (*self._new, *name[len(old) :]) if is_top and not self._is_renamed(name) else None
            )
        if name == old or (self._declared and name == self._declared.name):
            return self._new
        if self._in_place and step.member and self._overrides(step.member[0], name[-1]):
            return (*name[:-1], self._new[-1])
        return None

    def _is_renamed(self, name: Qualified) -> bool:
        """For a new package within the old one."""
        return len(self._new) > len(self._old) and name[: len(self._new)] == self._new

    def _overrides(self, owner: Class, word: str) -> bool:
        if not (self._declared and self._declared.member and word == self._old[-1]):
            return False
        base = self._declared.member[0]
        theirs = [
            x for x in self.classes.declaration(base).members if x.name == word and not x.is_static
        ]
        ours = [x for x in self.classes.declaration(owner).members if x.name == word]
        methods = ((a, b) for a in ours for b in theirs if None not in (a.parameters, b.parameters))
        return base in self.lookup.lineage(owner) and any(a.may_match(b) for a, b in methods)

    def new_package(self, path: str, package: str) -> str:
        name = split(package)
        is_within = (
            self._is_package and name[: len(self._old)] == self._old and not self._is_renamed(name)
        )
        return ".".join((*self._new, *name[len(self._old) :])) if is_within else package

    def file(self) -> tuple[str, str] | None:
        """The old and the new path of a file that is named after the class which is renamed."""
        of = self._declared.of if self._declared and self._in_place else None
        name = f"{self._old[-1]}.java"
        if not (of and self.classes.is_source(of.file) and posixpath.basename(of.file) == name):
            return None
        return of.file, f"{of.file.removesuffix(name)}{self._new[-1]}.java"

    def proposal(self, paths: Iterable[str]) -> TextProposal:
        for path in paths:
            if self._old[-1] in self.classes.text(path):
                self._rename_in(path)
        if self._proposal.edits and self._is_absent():
            message = f"{'.'.join(self._new[:-1])} declares no '{self._new[-1]}'"
            self._proposal.refuse(self._proposal.edits[0].span, message)
        return self._proposal

    def _is_absent(self) -> bool:
        """Whether the uses would pass to a member that a class of the workspace surely lacks."""
        owner = None if self._in_place or self._target else self._step_of(self._new[:-1])
        if not (owner and owner.of and self.classes.is_source(owner.of.file)):
            return False
        # A supertype or Lombok may give it members that we cannot see.
        words = "|".join(("extends", "implements", "enum", "record", re.escape(self._new[-1])))
        return not re.search(rf"\b(?:{words})\b|\blombok\.", self.classes.text(owner.of.file))

    def _rename_in(self, path: str) -> None:
        unit = self.classes.scanned(path).unit
        rewriter = Rewriter(self, path, self._proposal)
        if unit.error is not None:
            self._proposal.refuse(
                rewriter.span(unit.error, unit.error), "this Java source does not parse"
            )
        elif (start := self._declaration_in(path)) is not None and self._must_stay(
            rewriter.span(start, start)
        ):
            return
        else:
            rewriter.run()
            if self._is_member:
                self._rename_member(rewriter, path)
            rewriter.finish()

    def _declaration_in(self, path: str) -> int | None:
        unit, step = self.classes.unit(path), self._declared
        if self._is_package:
            is_ours = (
                unit.package and self.new_package(path, unit.package_name) != unit.package_name
            )
            return unit.package.starts[0] if unit.package and is_ours else None
        if step and step.member:
            return step.member[1].start if step.member[0].file == path else None
        return (
            self.classes.declaration(step.of).start
            if step and step.of and step.of.file == path
            else None
        )

    def _must_stay(self, span: Span) -> bool:
        """Whether the file that declares the old name is to be left."""
        step = self._declared
        declared = self.classes.declaration(step.of) if step and step.of else None
        is_free = self._in_place and ".".join(self._new) not in self.classes.packages
        if is_free and (
            self._is_package
            or (declared and declared.outer < 0 and declared.access is Access.PUBLIC)
        ):
            what = "folder" if self._is_package else "file"
            self._proposal.refuse(
                span,
                f"this is named after its {what}: rename that with `move`, and the name follows",
            )
        elif not is_free:
            self._proposal.leave(span, "the old name is declared here")
        else:
            return False
        return True

    def _rename_member(self, rewriter: Rewriter, path: str) -> None:
        word = self._old[-1]
        for number, each in enumerate(self.classes.unit(path).classes) if self._in_place else ():
            for member in (x for x in each.members if x.name == word):
                if new := self.new_name(self.lookup.step(1, (Class(path, number), member))):
                    rewriter.put(member.start, member.start + len(word), new[-1])
        selections = Selections(self.lookup, path)
        written = set(self.classes.scanned(path).uses)
        for selection in (x for x in selections if x.use.name == word != CONSTRUCTOR):
            if selection.use in written or selection.owner is None:
                self._rename_use(rewriter, path, selection)

    def _rename_use(self, rewriter: Rewriter, path: str, selection: Selection) -> None:
        use, owner, members = selection
        span, receiver = rewriter.span(use.start, use.start + len(use.name)), use.receiver
        if use.is_bare:
            meaning = self.lookup.variable(path, use.scope, use.name, use.arity) or self._wildcard(
                path
            )
            if meaning:
                rewriter.follow(Name((use.name,), (use.start,), Context.VALUE, use.scope), meaning)
            return
        head = (
            self.lookup.meaning(path, receiver)
            if isinstance(receiver, Name)
            else Meaning(Way.UNKNOWN)
        )
        if isinstance(receiver, Name) and head.way is Way.UNKNOWN and len(receiver.parts) == 1:
            names = ((*x, *receiver.parts) for x in self.lookup.unseen_packages(path))
            head = Meaning(Way.WILDCARD, tuple(Step(1, x) for x in names if x == self._old[:-1]))
        last = head.steps[-1] if head.steps else Step(0, ())
        step = (
            self.lookup.step(last.length + 1, members[0])
            if members
            else Step(last.length + 1, (*last.name, use.name))
        )
        is_on_class = (
            isinstance(receiver, Name)
            and receiver.context is Context.VALUE
            and last.length == len(receiver.parts)
            and not last.member
        )
        if not (new := self.new_name(step)):
            is_unseen = (
                owner == OUTSIDE and not self._declared and not (head.steps and not last.member)
            )
            if owner is None or is_unseen:
                self._proposal.leave(span, "on an object whose class is not known")
        elif is_on_class and isinstance(receiver, Name):
            name = Name(
                (*receiver.parts, use.name), (*receiver.starts, use.start), Context.VALUE, use.scope
            )
            rewriter.follow(name, head._replace(steps=(*head.steps, step)))
        elif new[:-1] == step.name[:-1]:
            rewriter.put(span.start, span.end, new[-1])
        else:
            self._proposal.leave(span, "on an object of the old class")

    def _wildcard(self, path: str) -> Meaning | None:
        """For a member of a class that we cannot see, and whose members the file imports."""
        lines = self.classes.unit(path).imports
        is_imported = any(
            x.is_static and x.is_wildcard and x.name.parts == self._old[:-1] for x in lines
        )
        return (
            Meaning(Way.WILDCARD, (Step(1, self._old),))
            if is_imported and not self._declared
            else None
        )
