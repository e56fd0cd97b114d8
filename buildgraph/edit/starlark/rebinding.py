"""Making some of a file's names stand for another symbol, with the load that this needs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.loads import loads_of
from buildgraph.edit.starlark.meanings import symbol_meaning
from buildgraph.edit.starlark.modules import load_symbol, local_name
from buildgraph.edit.starlark.scopes import global_names, global_uses, local_names
from buildgraph.loading.files import is_bzl_file
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Names:
    """The global names of one file."""

    def __init__(self, workspace: Workspace, editor: Editor) -> None:
        self.workspace, self.editor = workspace, editor
        file = editor.tree.file
        self.uses = global_uses(file)
        self.bound = global_names(file)
        self.loaded = {name.local: name for load in loads_of(file) for name in load.names}
        self.meanings: dict[Span, str] = {}
        """What the nodes that were given a new meaning will mean, for the intent."""

    def intend(self, nodes: Iterable[Node], meaning: str) -> None:
        self.meanings |= dict.fromkeys(map(self.editor.span, nodes), meaning)

    def built_in_uses(self, symbol: str) -> list[Node]:
        """Each `symbol` that the file does not bind, and each `native.symbol`."""
        found: list[Node] = [] if symbol in self.bound else [*self.uses.get(symbol, ())]
        for native in () if "native" in self.bound else self.uses.get("native", ()):
            parent = self.editor.tree.parent(native)
            if isinstance(parent, syntax.Dot) and parent.name == symbol:
                found.append(parent)
        return found

    def uses_of(self, symbol: str) -> list[Node]:
        """The same, and the uses of any symbol of that name that it defines or loads."""
        aliases = [local for local, name in self.loaded.items() if name.original.value == symbol]
        if symbol in self.bound and symbol not in self.loaded:
            aliases.append(symbol)
        return [*self.built_in_uses(symbol), *(n for a in aliases for n in self.uses.get(a, ()))]

    def is_free(self, name: str, nodes: Sequence[Node]) -> bool:
        """Whether a name can be given a new meaning, once these nodes are its only uses."""
        starts = {node.start for node in nodes}
        is_defined = name in self.bound and name not in self.loaded
        has_other_uses = any(use.start not in starts for use in self.uses.get(name, ()))
        return not is_defined and not has_other_uses and not self.is_hidden(name, nodes)

    def is_hidden(self, name: str, nodes: Sequence[Node]) -> bool:
        return any(name in local_names(self.editor.tree, node) for node in nodes)

    def bind(self, nodes: Sequence[Node], module: str, symbol: str) -> None:
        """Where the symbol's own name is taken, it is loaded as `_symbol`."""
        local = local_name(self.workspace, self.editor, module, symbol)
        if local is None or self.is_hidden(local, nodes):
            local = symbol
            while not self.is_free(local, nodes):
                local = f"_{local}"
            if local in self.loaded:
                self.editor.remove(self.loaded[local])
            load_symbol(self.workspace, self.editor, module, symbol, local)
        self.respell(nodes, local)
        self.intend(nodes, symbol_meaning(module, symbol))

    def respell(self, nodes: Sequence[Node], code: str) -> None:
        for node in nodes:
            if self.editor.code(node) != code:
                self.editor.replace(node, code)

    def built_in(self, symbol: str) -> str | None:
        """How this file would name the symbol of that name that Bazel has built in, if any."""
        catalogue, is_bzl = self.workspace.catalogue, is_bzl_file(self.editor.path)
        if symbol in catalogue.rules:
            return f"native.{symbol}" if is_bzl else symbol
        return symbol if is_bzl and symbol in catalogue.analysis_names else None
