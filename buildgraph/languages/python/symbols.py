"""Renames a qualified name: its imports and uses and, within one module, its definition."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Span
from buildgraph.languages.language import Root
from buildgraph.languages.python.modules import Module, last_name, module_path
from buildgraph.languages.python.names import Name, Parts, dotted, is_relative, starts_with
from buildgraph.languages.python.outline import Outline
from buildgraph.languages.python.reading import read_outline
from buildgraph.languages.python.rebinding import Rebinder
from buildgraph.languages.python.respelling import Importer
from buildgraph.text.edits import Edit
from buildgraph.text.lines import line_start
from buildgraph.text.text_proposal import TextProposal

if TYPE_CHECKING:
    from buildgraph.languages.python.language import Python


def rename_symbol(language: Python, paths: Sequence[str], old: Parts, new: Parts) -> TextProposal:
    proposal, workspace = TextProposal(), language.index.workspace
    home, target = _module_of(language, old), _module_of(language, new)
    is_defined = False
    for path in paths:
        text = workspace.read_text(path) or ""
        if old[-1] not in text:
            continue
        try:
            outline = read_outline(path, text)
        except BuildgraphError as error:
            message, span, _ = error.diagnostics[0]
            proposal.refuse(span, f"this Python source does not parse: {message}")
            continue
        renames, first = _Symbol(language, path, old, new, target), len(proposal.edits)
        Rebinder(outline, renames, proposal).run()
        if home and home.file == renames.path and home.depth == len(old) - 1:
            is_defined = _rename_definition(outline, old, new, proposal)
        _list_doubts(outline, renames, proposal, proposal.edits[first:])
    if is_defined and home:
        _refuse_other_users(language, paths, home, old, proposal)
    elif proposal.edits and target and target.depth < len(new):
        names = language.modules.global_names(target.file)
        text = language.index.text(language, target.file)
        is_member = len(new) - target.depth > 1 and target == home
        if "*" not in names and (
            new[target.depth] not in names or (is_member and new[-1] not in text)
        ):
            message = f"{module_path(target.file)} defines no '{dotted(new[target.depth :])}'"
            proposal.refuse(proposal.edits[0].span, message)
    return proposal


def _module_of(language: Python, parts: Parts) -> Module | None:
    name = Name.cut(parts, 1)
    roots = [*language.index.offered_roots(language.views), Root(0, "")]
    found = [x for root in roots if (x := language.modules.find(root, name))]
    is_foreign = language.is_foreign("", name)
    found = [x for x in found if x.is_sure or (not is_foreign and language.index.owners(x.file))]
    return max(found, key=lambda each: each.depth, default=None)


class _Symbol(Importer):
    def __init__(
        self, language: Python, disk: str, old: Parts, new: Parts, target: Module | None
    ) -> None:
        super().__init__(language, disk)
        self.old, self._new, self._target = old, new, target

    def absolute(self, parts: Parts) -> Iterator[tuple[Parts, Parts]]:
        """Each way to read a name, with the package that its dots stand for."""
        if not is_relative(parts):
            yield parts, ()
            return
        folder = "/".join(self.path.split("/")[: -len(parts[0])])
        for package in self.language.modules.names(folder, self.roots):
            yield package + parts[1:], package

    def new_name(self, old: Name) -> Name | None:
        for parts, package in self.absolute(old.parts):
            if starts_with(parts, self.old):
                new = self._new + parts[len(self.old) :]
                depth = self._depth(len(self.exact(old).module) + len(parts) - len(old.parts))
                if package and starts_with(new, package) and len(package) <= depth:
                    return Name.cut((old.parts[0], *new[len(package) :]), depth - len(package) + 1)
                return Name.cut(new, depth)
        if (end := self._end_through_imports(old)) and self.old[:-1] == self._new[:-1]:
            parts = (*old.parts[: end - 1], self._new[-1], *old.parts[end:])
            return Name.cut(parts, len(self.exact(old).module))
        return (
            Name.cut(self._new + old.parts[end:], self._depth(len(self.old) - 1)) if end else None
        )

    def _end_through_imports(self, name: Name) -> int:
        """How many parts lead to the symbol by way of a module that imports its module, as in
        `mock.patch("views.tax.rate")`; or 0."""
        if self.old[-1] not in name.parts[2:]:
            return 0
        end = name.parts.index(self.old[-1], 2) + 1
        reader, rest, seen = self, Name.cut(name.parts[:end], min(len(name.module), end)), set()
        while (found := reader.locate(rest)) not in seen:
            seen.add(found)
            file, attributes = found[0], rest.parts[found[1] :]
            if len(attributes) < 2 or not (imported := self._imported(file, attributes[0])):
                break
            disk = self.language.files.disk_path(file)
            reader = _Symbol(self.language, disk, self.old, self._new, self._target)
            rest = Name.cut(imported + attributes[1:], max(1, len(imported) - 1))
            if any(parts == self.old for parts, _ in reader.absolute(rest.parts)):
                return end
        return 0

    def _imported(self, file: str, name: str) -> Parts:
        """What a global name of a module surely stands for, if an import binds it."""
        with suppress(BuildgraphError):
            text = self.language.index.text(self.language, file) if file else ""
            binding = read_outline(file, text).module.bindings.get(name)
            if binding and binding.clauses and binding.is_certain:
                return binding.clauses[0].imported.value
        return ()

    def _depth(self, old_depth: int) -> int:
        """Of the new name's module. Outside the workspace, only the old name and style tell."""
        old, new = self.old, self._new
        if old_depth >= len(old) and (not self._target or self._target.depth == len(new)):
            return old_depth + len(new) - len(old)
        if self._target:
            return self._target.depth
        if old[:-1] == new[:-1]:
            return old_depth
        classes = (n for n, part in enumerate(new) if n and part[0].isupper())
        return max(1, next(classes, len(new) - 1))

    def may_drop(self, name: Name) -> bool:
        return True


def _rename_definition(outline: Outline, old: Parts, new: Parts, proposal: TextProposal) -> bool:
    """Unless the new name is in another module, or is defined already: then the old code stays."""
    binding = outline.module.bindings.get(old[-1])
    if not binding:
        return False
    places = [each.offset for each in binding.assignments] + [use.start for use in binding.uses]
    spans = [Span(outline.path, start, start + len(old[-1])) for start in places if start >= 0]
    if old[:-1] != new[:-1] or new[-1] in outline.module.bindings or binding.clauses:
        for span in spans:
            proposal.leave(span, "the old symbol's own code")
        return False
    captured = [use for use in binding.uses if use.scope.owner(new[-1], use.start)]
    captured += (x for x in outline.uses if x.parts[0] == new[-1] and not outline.binding_of(x))
    for use in captured:
        span = Span(outline.path, use.start, use.ends[0])
        proposal.refuse(span, f"'{new[-1]}' means something else here")
    declarations = [span for name, span in outline.exports if name == old[-1]] + outline.globals
    word = re.compile(rf"\b{old[-1]}\b")
    for path, start, end in declarations:
        spans += (Span(path, *found.span()) for found in word.finditer(outline.text, start, end))
    for span in spans:
        proposal.edit(Edit(span, new[-1]))
    return True


def _refuse_other_users(
    language: Python, paths: Sequence[str], home: Module, old: Parts, proposal: TextProposal
) -> None:
    for path in sorted({*language.readers.of(last_name(home.file), old[-1])} - {*paths}):
        if language.index.owners(language.files.path_at(path)):
            start = (language.index.workspace.read_text(path) or "").index(old[-1])
            message = f"this uses {dotted(old)}, which is renamed, but the step does not cover it"
            proposal.refuse(Span(path, start, start + len(old[-1])), message)


def _list_doubts(
    outline: Outline, renames: _Symbol, proposal: TextProposal, edits: list[Edit]
) -> None:
    path, text, old = outline.path, outline.text, renames.old

    def is_old(parts: Parts) -> bool:
        return any(starts_with(each, old) for each, _ in renames.absolute(parts))

    stars = [x.imported.module for x in outline.clauses if x.imported.member == "*"]
    code = [statement.span for statement in outline.statements] + [edit.span for edit in edits]
    code += (string.span for string in outline.strings)
    for use in outline.uses:
        binding, span = outline.binding_of(use), Span(path, use.start, use.ends[-1])
        code.append(span)
        values = [clause.imported.value for clause in binding.clauses] if binding else []
        if not binding and any(is_old(x + use.parts) and not is_old(x) for x in stars):
            proposal.leave(span, "through `import *`")
        elif binding and not binding.is_certain:
            if any(is_old(x + use.parts[1:]) and not is_old(x) for x in values):
                proposal.leave(span, f"'{use.parts[0]}' is bound in several ways")
        elif len(use.parts) == 1 and values and is_old((*values[0], old[-1])):
            if not is_old(values[0]) and use not in (each[0] for each in outline.by_string):
                proposal.leave(span, f"'{use.parts[0]}' is passed on as a value")
        elif not values and old[-1] in use.parts[1:] and old[-2:-1] and old[-2][0].isupper():
            proposal.leave(span, "a member of an object whose class is not known")
    for string in outline.strings:
        if is_old((*string.name.parts, old[-1])) and not is_old(string.name.parts):
            proposal.leave(string.span, "its module is loaded by a string")
    for use, word, span in outline.by_string:
        binding = outline.binding_of(use)
        names = (x.imported.value + use.parts[1:] for x in binding.clauses) if binding else ()
        if any(is_old((*parts, word)) and not is_old(parts) for parts in names):
            proposal.leave(span, "looked up by a string")
    for found in re.finditer(rf"\b{re.escape(dotted(old[-2:]))}\b", text):
        if not any(span.start < found.end() and found.start() < span.end for span in code):
            is_comment = "#" in text[line_start(text, found.start()) : found.start()]
            proposal.leave(
                Span(path, *found.span()), f"in a {'comment' if is_comment else 'string'}"
            )
