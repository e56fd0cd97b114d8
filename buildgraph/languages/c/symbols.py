"""Renames a symbol at its uses, and at its declarations where that is all it takes.

If the new name is in another scope, or is declared already, the uses move to another symbol. The
old one's declarations, and the code of its own members, then stay as they are.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from buildgraph.diagnostics import Span
from buildgraph.languages.c.includes import is_header
from buildgraph.languages.c.lookup import Lookup, Meaning, Symbol, is_using
from buildgraph.languages.c.names import FileDeclarations, QualifiedName, Written, written_at
from buildgraph.languages.c.outline import Level
from buildgraph.languages.c.pasting import pastings
from buildgraph.languages.c.pieces import Scope
from buildgraph.languages.c.source import Source
from buildgraph.text.edits import Edit
from buildgraph.text.text_proposal import TextProposal

_OTHER_SYMBOL = ""


def rename_symbol(
    sources: Sequence[Source], old: QualifiedName, new: QualifiedName, *, members: bool = False
) -> TextProposal:
    renaming = _Renaming(sources, old, new, members)
    for lookup in renaming.lookups:
        renaming.rename_in(lookup)
    for source in sources:
        for span in pastings(source, old.name):
            renaming.proposal.leave(span, f"token pasting may make '{old.name}' here")
    return renaming.proposal


class _Renaming:
    def __init__(
        self, sources: Sequence[Source], old: QualifiedName, new: QualifiedName, members: bool
    ) -> None:
        self.proposal = TextProposal()
        self._old, self._new, self._members = old, new, members
        self._keeps_scope = old.scope == new.scope
        symbol = Symbol(old, self._keeps_scope and not old.is_absolute, members)
        self.lookups = [Lookup(source, symbol) for source in sources if source.may_hold(old.name)]
        self._in_headers = {
            scope: meaning
            for lookup in self.lookups
            if is_header(lookup.source.path)
            for scope, meaning in lookup.declared.items()
        }
        self._old_stays = not self._keeps_scope or self._new_exists(sources)

    def _new_exists(self, sources: Sequence[Source]) -> bool:
        """Whether the new name is declared beside the old, or the old is a macro for the new."""
        old, new = self._old.name, self._new.name
        meanings = (meaning for lookup in self.lookups for meaning in lookup.declared.values())
        homes = {meaning.scope for meaning in meanings if meaning.is_symbol}
        homes |= {() for lookup in self.lookups if lookup.is_macro}
        for source in (source for source in sources if homes and source.may_hold(new)):
            for macro in source.macros.values():
                name, body = source.words[macro.name], (source.words[i] for i in macro.body)
                if name == new or (name == old and new in body):
                    return True
            if is_header(source.path) or source.may_hold(old):
                others = FileDeclarations(source, new).by_token.values()
                if any(each.level is not Level.LOCAL and each.scope in homes for each in others):
                    return True
        return False

    def rename_in(self, lookup: Lookup) -> None:
        source, renamed = lookup.source, set()
        for index in source.occurrences(self._old.name):
            written = written_at(source, index)
            if written.qualifier[-1:] == (self._old.name,):  # A constructor or a destructor.
                if written.parts[-2] in renamed:
                    self.proposal.edits += self._respelt(source, [index], [self._new.name])
            elif isinstance(parts := self._new_parts(lookup, written), str):
                if parts != _OTHER_SYMBOL:
                    self.proposal.leave(source.span(written.parts[0], index), parts)
            elif len(parts) == 1 and self._would_be_hidden(source, written):
                message = f"'{self._new.name}' is a local name here, which would hide the symbol"
                self.proposal.refuse(source.span(index), message)
            else:
                is_last_only = self._keeps_scope or (len(parts) == 1 and self._new.scope)
                tokens = [index] if is_last_only else written.parts
                if edits := list(self._respelt(source, tokens, parts)):
                    self.proposal.edit(*edits)
                    renamed.add(index)
        for span, where in source.in_prose(re.compile(rf"(?<![\w:]){self._old}(?!\w)")):
            self.proposal.leave(span, where)

    def _new_parts(self, lookup: Lookup, written: Written) -> list[str] | str:
        """The parts of the name to write, or else why this place is only listed."""
        source, index, new = lookup.source, written.parts[-1], self._new
        if source.is_pasted(index):
            return "part of a name that token pasting makes"
        if written.is_member and not lookup.is_macro and source.word(index - 2) != "this":
            return [new.name] if self._members else "a member of an object whose class is not known"
        meaning = lookup.meaning(written, self._in_headers)
        if meaning is None:
            return (
                [new.name]
                if self._members and not self._old.scope
                else self._doubt(source, written)
            )
        if not meaning.is_symbol:
            is_member = meaning.level is Level.CLASS and not self._old.scope
            return "a member of a class" if is_member else _OTHER_SYMBOL
        if written.is_member and meaning.level is not Level.CLASS and not lookup.is_macro:
            return [new.name] if self._members else "a member of a base class"
        if meaning.is_alias and not is_using(source, index):
            return [new.name]
        if self._old_stays and self._is_part_of_old(lookup, index, meaning):
            return f"belongs to the old symbol, which stays: only its uses become '{new}'"
        if self._keeps_scope:
            return [new.name]
        if written.is_dependent:
            return "qualified by a template, whose arguments would be lost"
        return self._qualified(written, lookup.scope_at(index))

    def _qualified(self, written: Written, scope: Scope) -> list[str]:
        """The new name, without the outer scopes that the old one did without, if it can."""
        old, new = self._old, self._new
        left_out = old.scope[: max(len(old.scope) - len(written.qualifier), 0)]
        is_near = left_out == scope[: len(left_out)] == new.scope[: len(left_out)]
        if left_out and is_near and (len(new.scope) > len(left_out) or not written.qualifier):
            return [*new.scope[len(left_out) :], new.name]
        first, *rest = *new.scope, new.name
        return ["::" * (new.is_absolute and not written.is_absolute) + first, *rest]

    def _is_part_of_old(self, lookup: Lookup, index: int, meaning: Meaning) -> bool:
        own_scope = (*meaning.scope, self._old.name)
        return lookup.declares(index) or lookup.scope_at(index)[: len(own_scope)] == own_scope

    def _doubt(self, source: Source, written: Written) -> str:
        old, qualifier = self._old, written.qualifier
        if (qualifier, old.name) == (self._new.scope, self._new.name):
            return _OTHER_SYMBOL
        if qualifier and old.scope[-len(qualifier) :] != qualifier:
            is_longer = not old.scope or qualifier[-len(old.scope) :] == old.scope
            return f"has a qualifier that '{old}' lacks" if is_longer else _OTHER_SYMBOL
        if "using namespace" in source.text:
            return f"may be '{old}', through 'using namespace'"
        return f"may be '{old}', if a header or a base class brings that name in"

    def _would_be_hidden(self, source: Source, written: Written) -> bool:
        is_plain = not (written.qualifier or written.is_member or written.is_absolute)
        if not is_plain or self._old.name == self._new.name:
            return False
        others = FileDeclarations(source, self._new.name)
        binding = others.binding(written.parts[-1])
        if binding is None or is_using(source, binding):
            return False
        return others.by_token[binding].level is Level.LOCAL

    @staticmethod
    def _respelt(source: Source, tokens: list[int], parts: list[str]) -> Iterator[Edit]:
        """Part by part from the right, so that line breaks between the parts stay."""
        shared = min(len(parts), len(tokens))
        extra = len(parts) - shared + 1
        if len(tokens) > shared:
            start, end = source.tokens[tokens[0]].start, source.tokens[tokens[-shared]].start
            yield Edit.delete(Span(source.path, start, end))
        words = ["::".join(parts[:extra]), *parts[extra:]]
        for index, word in zip(tokens[-shared:], words, strict=True):
            if source.words[index] != word:
                yield Edit(source.span(index), word)
