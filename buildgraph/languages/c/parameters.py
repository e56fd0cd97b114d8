"""Renames a parameter of one function, at every use that means it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Note
from buildgraph.languages.c.names import FileDeclarations, written_at
from buildgraph.languages.c.source import Macro, Source
from buildgraph.text.edits import Edit
from buildgraph.text.text_proposal import TextProposal

if TYPE_CHECKING:
    from buildgraph.languages.c.outline import Function

_BEFORE_OTHER_NAMES = frozenset({"goto", "struct", "class", "union", "enum"})


class ParameterRenaming:
    """For the functions of one file."""

    def __init__(self, source: Source, old: str, new: str) -> None:
        self._source = source
        self._old, self._new = old, new

    @cached_property
    def _declarations(self) -> dict[str, FileDeclarations]:
        return {name: FileDeclarations(self._source, name) for name in (self._old, self._new)}

    def rename(self, function: Function, proposal: TextProposal) -> None:
        source = self._source
        parameter = source.index_at(function.parameters[self._old])
        uses = [parameter, *(i for i in self._from_outside(function, self._old) if i > parameter)]
        if conflict := next(self._conflicts(function, uses), None):
            index, cause = conflict
            message = f"cannot rename '{self._old}' to '{self._new}' in {function.name}: {cause}"
            proposal.refuse(
                source.span(index), message, Note("the parameter", source.span(parameter))
            )
        else:
            proposal.edit(*(Edit(source.span(index), self._new) for index in uses))

    def _from_outside(self, function: Function, name: str) -> Iterator[int]:
        """The plain uses of a name in the function that nothing within its body declares."""
        source = self._source
        tokens = range(source.index_at(function.offset) + 1, source.index_at(function.end))
        own = function.parameters.get(name)
        for index in tokens:
            if source.words[index] == name and self._is_variable(index):
                binding = self._declarations[name].binding(index)
                if binding not in tokens or source.tokens[binding or 0].start == own:
                    yield index

    def _is_variable(self, index: int) -> bool:
        source = self._source
        written, macro = written_at(source, index), source.macro_at(index)
        before, after = source.word(index - 1), source.word(index + 1)
        if written.is_member or written.qualifier or written.is_absolute or after == "::":
            return False
        if before in _BEFORE_OTHER_NAMES or (after == ":" and before in (";", "{", "}")):
            return False
        if source.is_pasted(index) or (macro and source.words[index] in macro.parameters):
            return False
        return not source.outline_at(index).is_initialised_member(source.tokens[index].start)

    def _conflicts(self, function: Function, uses: list[int]) -> Iterator[tuple[int, str]]:
        source, new = self._source, self._new
        if new in function.parameters:
            yield source.index_at(function.parameters[new]), "another parameter has that name"
        for index in self._from_outside(function, new):
            if index > uses[0]:
                yield index, f"the parameter would hide this '{new}'"
        if function.body is None:
            return
        body = range(source.index_at(function.body), source.index_at(function.end))
        declared = self._declarations[new].by_token
        for index, local in ((index, declared[index]) for index in body if index in declared):
            hides_use = any(source.tokens[use].start in local.visible for use in uses)
            if hides_use or local.visible.stop == function.end:
                yield index, f"this '{new}' would hide the parameter"
        for index in body:
            macro = self._macros_with_either_name.get(source.words[index])
            if macro is not None and macro.name < body.start:
                yield index, "the body of this macro uses one of the two names"

    @cached_property
    def _macros_with_either_name(self) -> dict[str, Macro]:
        source = self._source
        uses = (*source.occurrences(self._old), *source.occurrences(self._new))
        free = (i for i in uses if source.tokens[i].directive and self._is_free(i))
        return {source.words[m.name]: m for m in map(source.macro_at, free) if m is not None}

    def _is_free(self, index: int) -> bool:
        """Whether a name in a macro's body is left for the place of its call to declare."""
        declarations = self._declarations[self._source.words[index]]
        binding = declarations.binding(index)
        is_bound = binding is not None and self._source.macro_at(binding) is self._source.macro_at(
            index
        )
        return self._is_variable(index) and not is_bound
