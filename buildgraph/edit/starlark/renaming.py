"""Renaming a symbol of a .bzl file, in one file at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.modules import label_in, load_symbol, loaded_names
from buildgraph.edit.starlark.rebinding import Names
from buildgraph.starlark import syntax
from buildgraph.starlark.parser import comments
from buildgraph.starlark.resolver import bindings
from buildgraph.text.edits import Edit
from buildgraph.validate.unchecked import Unchecked


class Renaming:
    """Half a renaming would break the workspace, so what stands in its way raises."""

    def __init__(self, module: str, old: str, new: str) -> None:
        self._module, self._old, self._new = module, old, new
        self.count = 0

    def edits(self, file: Names, proposal: Proposal) -> list[Edit]:
        """What only mentions the old name is listed in the proposal."""
        editor = file.editor
        if file.workspace.label_at(editor.path) == self._module:
            self._definition(file)
        changed = [*self._loads(file), *self._extensions(file)]
        self.count += len(changed)
        if ".kind" in editor.text and re.search(rf"""["']{self._old}["']""", editor.text):
            proposal.unchecked.append(Unchecked(editor.path, f"may test for the kind {self._old}"))
        if edits := editor.edits():
            strings = (n for n in syntax.walk(editor.tree.file) if isinstance(n, syntax.String))
            places = {(s.start, s.end): "in a string" for s in strings if s not in changed}
            places |= dict.fromkeys(comments(editor.text), "in a comment")
            for (start, end), reason in sorted(places.items()):
                if found := re.compile(rf"\b{self._old}\b").search(editor.text, start, end):
                    proposal.leave(Span(editor.path, *found.span()), reason)
        return edits

    def _definition(self, file: Names) -> None:
        if self._old not in file.bound or self._old in file.loaded:
            return
        nodes = [name for name in bindings(file.editor.tree.file.body) if name.name == self._old]
        uses = file.uses.get(self._old, [])
        if self._new in file.bound or not file.is_free(self._new, uses):
            message = f"'{self._new}' means something else in this file"
            raise BuildgraphError(Diagnostic(message, file.editor.span(nodes[0])))
        file.respell([*nodes, *uses], self._new)
        self.count += len(nodes) + len(uses)

    def _loads(self, file: Names) -> Iterator[syntax.String]:
        editor = file.editor
        for name in loaded_names(file.workspace, editor, self._module):
            if name.original.value != self._old:
                continue
            if self._new.startswith("_"):
                message = f"'{self._new}' would be private, but it is loaded here"
                raise BuildgraphError(Diagnostic(message, editor.span(name)))
            uses = file.uses.get(name.local, [])
            is_free = self._new not in file.bound and file.is_free(self._new, uses)
            local = self._new if name.local == self._old and is_free else name.local
            is_alone = len(syntax.children(editor.tree.parent(name))) == 2
            if name.local != self._old and local != self._new:
                editor.replace_string(name.original, self._new)
            elif is_alone or "#" in editor.text[name.end : editor.text.find("\n", name.end)]:
                alias = "" if local == self._new else f"{local} = "
                editor.replace(name, alias + editor.literal(self._new, name))
            else:
                editor.remove(name)
                load_symbol(file.workspace, editor, self._module, self._new, local)
            file.respell(uses, local)
            self.count += len(uses) * (local != name.local)
            yield name.original

    def _extensions(self, file: Names) -> Iterator[syntax.String]:
        """MODULE.bazel has no loads, and names a file's symbols in strings."""
        for function in ("use_extension", "use_repo_rule"):
            for use in file.uses.get(function, ()):
                call = file.editor.tree.parent(use)
                match [each.value for each in getattr(call, "arguments", ())]:
                    case [syntax.String() as label, syntax.String(value=self._old) as name, *_]:
                        if label_in(file.workspace, file.editor.path, label.value) == self._module:
                            file.editor.replace_string(name, self._new)
                            yield name
