"""Makes a source use other qualified names: in its imports, in their uses, and in strings.

An import binds a name, and the uses of that name are spelled from it. So each binding is redone as
a whole. Its imports are respelt; the bound name changes with them where nothing else has the new
name and nothing outside the file reads the old one, and is otherwise kept with `as`. Then each use
is spelled from an import that loads its module, which is added if there is none.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Protocol

from buildgraph.diagnostics import Span
from buildgraph.languages.language import When
from buildgraph.languages.python.names import Name, Parts, dotted, is_relative, starts_with
from buildgraph.languages.python.outline import Outline
from buildgraph.languages.python.scopes import Binding, Clause, Imported, Scope, Use
from buildgraph.languages.python.statements import rewrite_imports
from buildgraph.text.edits import Edit
from buildgraph.text.text_proposal import TextProposal


class Renames(Protocol):
    def new_name(self, old: Name) -> Name | None:
        """None if it stays. The new name's `module` is all of its module."""

    def exact(self, name: Name) -> Name:
        """The same name, with its submodules counted to the module."""

    def may_drop(self, name: Name) -> bool:
        """Whether an import may go once its last use has."""

    def is_read_outside(self, name: str) -> bool:
        """Whether another file may read this global name of the source."""

    def is_offered(self) -> bool:
        """Whether all that the source imports by name is there for other files to read."""


class Rebinder:
    def __init__(self, outline: Outline, renames: Renames, proposal: TextProposal) -> None:
        self._outline, self._renames, self._proposal = outline, renames, proposal
        self._changes: dict[Clause, list[Imported]] = {}
        self._taken: dict[tuple[Scope, str], Parts] = {}
        """The names that new imports bind, with what each stands for."""
        self._uses: dict[str, list[Use]] = defaultdict(list)
        for use in outline.uses:
            self._uses[use.parts[0]].append(use)

    def run(self) -> None:
        outline = self._outline
        for clause in outline.clauses:
            if clause.imported.member == "*" and (new := self._respelt(clause.imported)):
                self._changes[clause] = [new]
        for binding in outline.bindings:
            self._rebind(binding)
        changes = {x: new for x, new in self._changes.items() if new != [x.imported]}
        self._proposal.edits += rewrite_imports(outline, changes)
        self._proposal.count += len(changes)
        for string in outline.strings:
            name = self._renames.new_name(string.name)
            if name and name.parts != string.name.parts and string.offsets:
                self._proposal.edit(*string.edits(name))
            elif name and name.parts != string.name.parts:
                self._proposal.refuse(string.span, f"this cannot be made '{dotted(name.parts)}'")

    def _respelt(self, old: Imported) -> Imported | None:
        new = self._renames.new_name(old.name)
        if not new or new.parts == old.name.parts or len(new.attributes) > len(old.name.attributes):
            return None
        if old.member == "*" or not (old.member or is_relative(new.parts)):
            return old._replace(module=new.parts)
        if len(new.parts) == 1:
            return Imported(new.parts, "", old.alias)
        return Imported(new.parts[:-1], new.parts[-1], old.alias)

    def _rebind(self, binding: Binding) -> None:
        respelt = {x: new for x in binding.clauses if (new := self._respelt(x.imported))}
        uses = {use: binding.name_of(use) for use in binding.uses if binding.is_certain}
        moved = {use: name for use, old in uses.items() if (name := self._renames.new_name(old))}
        if not (respelt or moved):
            return
        for clause in binding.clauses:
            new = respelt.get(clause)
            self._changes[clause] = [self._named(binding, clause, new) if new else clause.imported]
        spelled = {use: self._extension(binding, old, moved.get(use)) for use, old in uses.items()}
        self._drop_unused(binding, uses, moved, respelt)
        for use, old in uses.items():
            new_name = moved.get(use) or self._renames.exact(old)
            self._respell(use, spelled[use] or self._from_any_import(binding, use, old, new_name))
        self._drop_repeats(binding)

    def _is_fixed(self, binding: Binding) -> bool:
        """Whether the name must stay bound."""
        name = binding.clauses[0].imported.binds
        is_named = all(x.imported.value == x.imported.name.parts for x in binding.clauses)
        is_global = self._outline.module.bindings.get(name) is binding
        return (
            bool(binding.is_declared or binding.assignments or not binding.is_certain)
            or binding.clauses[0].statement.scope.kind == "class"
            or (is_global and is_named and self._renames.is_offered())
            or (is_global and self._renames.is_read_outside(name))
        )

    def _named(self, binding: Binding, clause: Clause, new: Imported) -> Imported:
        """The new import, with an alias if it needs one."""
        old = clause.imported
        if old.alias:
            is_needless = new._replace(alias="").value == new.value and old.alias == new.value[-1]
            return new._replace(alias="") if is_needless and old.alias != old.value[-1] else new
        is_dotted = old.value != old.name.parts
        keeps_meaning = new.value == (old.value if is_dotted else new.name.parts)
        if new.binds == old.binds and keeps_meaning and (binding.is_certain or not is_dotted):
            return new
        if self._is_fixed(binding):
            if is_dotted:
                message = f"'{old.binds}' has other uses, so this import cannot be respelt"
                self._proposal.refuse(clause.span, message)
                return old
        elif self._claim(binding, new):
            return new
        return self._aliased(binding, new) if is_dotted else new._replace(alias=old.binds)

    def _aliased(self, binding: Binding, new: Imported) -> Imported:
        words = [part for part in new.name.parts if part[0] != "."]
        longer = ["_".join(words[-n:]) for n in range(1, len(words) + 1)]
        for alias in (
            x for names in (longer, (f"{longer[0]}{n}" for n in count(2))) for x in names
        ):
            if self._claim(binding, named := new._replace(alias=alias)):
                return named
        raise AssertionError

    def _claim(self, binding: Binding, new: Imported) -> bool:
        """Takes the name that an import binds, if no use of it or of the binding is captured."""
        name, home = new.binds, binding.clauses[0].statement.scope

        def is_same(scope: Scope) -> bool:
            other = scope.bindings.get(name)
            if (scope, name) in self._taken:
                return self._taken[scope, name] == new.value
            if other is binding:
                return not any(x.binds == name and x.value != new.value for x in self._now(binding))
            return not other or (other.is_certain and self._values(other) <= {new.value})

        scopes = {scope for use in binding.uses for scope in _between(use.scope, home)} | {home}
        inside = (use for use in self._uses[name] if home in _between(use.scope, None))
        owners = {use.scope.owner(name, use.start) for use in inside}
        scopes.update(scope for scope in _between(home, None) if scope in owners)
        if None in owners or not all(map(is_same, scopes)):
            return False
        self._taken[home, name] = new.value
        return True

    def _now(self, binding: Binding) -> list[Imported]:
        return [each for clause in binding.clauses for each in self._changes.get(clause, ())]

    def _values(self, binding: Binding) -> set[Parts]:
        return {clause.imported.value for clause in binding.clauses}

    def _extension(self, binding: Binding, old: Name, new: Name | None) -> Parts | None:
        """The use's spelling, if it goes on from one of its own imports as it did."""
        for clause in binding.clauses:
            was, now = clause.imported.name.parts, self._changes[clause][0]
            parts = (new or old).parts
            if starts_with(old.parts, was) and parts == now.name.parts + old.parts[len(was) :]:
                return _spelling(now, parts)
        return None

    def _drop_unused(
        self,
        binding: Binding,
        uses: dict[Use, Name],
        moved: dict[Use, Name],
        respelt: dict[Clause, Imported],
    ) -> None:
        for clause in binding.clauses:
            name = clause.imported.name
            own = [use for use, old in uses.items() if starts_with(old.parts, name.parts)]
            is_left = all(x in moved and not _gives(clause.imported, moved[x]) for x in own)
            is_unused = own and is_left and clause not in respelt
            if is_unused and self._renames.may_drop(name) and not self._is_fixed(binding):
                self._changes[clause] = []

    def _from_any_import(self, binding: Binding, use: Use, old: Name, new: Name) -> Parts:
        for each in self._visible(binding, use):
            is_loaded = starts_with(each.name.parts, new.module) or (
                each.member and starts_with(each.module, new.module)
            )
            if is_loaded and starts_with(new.parts, each.value):
                return _spelling(each, new.parts)
        own = [x for x in binding.clauses if starts_with(old.parts, x.imported.name.parts)]
        # Of a function's imports, the last one before the use has run.
        before = [x for x in own or binding.clauses if x.span.start < use.start]
        clause = (before or own or binding.clauses)[-1 if before else 0]
        added = self._like(clause, new)
        if not self._claim(binding, added):
            added = self._aliased(binding, added._replace(alias=""))
        self._changes[clause].append(added)
        return _spelling(added, new.parts)

    def _like(self, clause: Clause, new: Name) -> Imported:
        """An import that gives a name, in the style of a clause."""
        old = clause.imported
        alias = old.alias if not self._changes[clause] else ""
        takes_member = old.member and self._renames.exact(old.name).attributes
        if new.attributes and (takes_member or is_relative(new.module[-1:])):
            return Imported(new.module, new.attributes[0], alias)
        if len(new.module) > 1 and (old.member or is_relative(new.module)):
            return Imported(new.module[:-1], new.module[-1], alias)
        return Imported(new.module, "", alias)

    def _visible(self, binding: Binding, use: Use) -> Iterator[Imported]:
        """The imports of the binding, and then the others that have surely run before a use."""
        yield from self._now(binding)
        for clause in self._outline.clauses:
            statement = clause.statement
            if statement.block == self._outline.top_block and clause.span.start < use.start:
                for each in self._changes.get(clause, [clause.imported]):
                    owner = use.scope.owner(each.binds, use.start)
                    other = self._outline.module.bindings.get(each.binds)
                    is_same = other and other.is_certain and self._values(other) == {each.value}
                    stays = clause in self._changes or not self._renames.new_name(each.name)
                    if owner is self._outline.module and is_same and stays:
                        self._changes.setdefault(clause, [each])
                        yield each

    def _drop_repeats(self, binding: Binding) -> None:
        """A respelt import may be one that the same block has already."""
        for clause in binding.clauses:
            block = clause.statement.block
            others = {
                each
                for other in self._outline.clauses
                if other.statement.block == block and other is not clause
                for each in self._changes.get(other, [other.imported])
                if other in self._changes or not self._renames.new_name(each.name)
                if clause.statement.when is When.ALWAYS and self._is_first(other, clause, binding)
            }
            kept = (x for x in self._changes[clause] if x == clause.imported or x not in others)
            self._changes[clause] = list(dict.fromkeys(kept))

    def _is_first(self, other: Clause, clause: Clause, binding: Binding) -> bool:
        return other.span.start < max([clause.span.start, *(x.start for x in binding.uses[:1])])

    def _respell(self, use: Use, parts: Parts) -> None:
        """Only the words that differ are written, so that a chain keeps its line breaks."""
        old, kept = use.parts, 0
        while kept < min(len(old), len(parts)) - 1 and old[-1 - kept] == parts[-1 - kept]:
            kept += 1
        if old != parts:
            span = Span(self._outline.path, use.start, use.ends[-1 - kept])
            text = self._outline.text[span.start : span.end]
            brackets = ")" * (text.count(")") - text.count("("))
            self._proposal.edit(Edit(span, dotted(parts[: len(parts) - kept]) + brackets))


def _gives(imported: Imported, name: Name) -> bool:
    """Whether a name goes on from an import, without a longer import in its place."""
    is_whole = bool(imported.member or imported.alias) or name.module == imported.module
    return is_whole and starts_with(name.parts, imported.name.parts)


def _spelling(imported: Imported, parts: Parts) -> Parts:
    return (imported.binds, *parts[len(imported.value) :])


def _between(scope: Scope | None, last: Scope | None) -> Iterator[Scope]:
    while scope:
        yield scope
        scope = None if scope is last else scope.parent
