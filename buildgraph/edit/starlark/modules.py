"""What a Starlark file is, and the .bzl files that it loads, however its loads spell them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.loads import loads_of
from buildgraph.edit.starlark.order import load_order
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import LabelError
from buildgraph.loading.model.targets import Package
from buildgraph.loading.spelling import no_name
from buildgraph.starlark import syntax
from buildgraph.starlark.values import to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def label_or_none(workspace: Workspace, text: str, package: str) -> str | None:
    try:
        return workspace.parse_label(text, package)
    except LabelError:
        return None


def label_in(workspace: Workspace, path: str, text: str) -> str | None:
    """What a literal means in a file's loads; None if it is malformed."""
    return label_or_none(workspace, to_unicode(text), workspace.package_at(path))


def spelled_label(workspace: Workspace, path: str, node: syntax.Node) -> str | None:
    """The label of a literal, bare or in `Label()` and the like, if all users read it alike."""
    while isinstance(node, syntax.Call) and len(node.arguments) == 1:
        node = node.arguments[0].value
    starts = ("//", "@") if is_bzl_file(path) else ("//", "@", ":")
    if isinstance(node, syntax.String) and node.value.startswith(starts):
        return label_in(workspace, path, node.value)
    return None


def files_read_by(workspace: Workspace, packages: Iterable[Package]) -> set[str]:
    """Their BUILD files, and the .bzl files that these load, directly or not."""
    paths = (p for each in packages for p in (each.build_file, *map(workspace.path_of, each.loads)))
    return set(filter(None, paths))


def loads_from(workspace: Workspace, editor: Editor, module: str) -> list[syntax.Load]:
    loads = loads_of(editor.tree.file)
    return [load for load in loads if label_in(workspace, editor.path, load.module.value) == module]


def loaded_names(workspace: Workspace, editor: Editor, module: str) -> Iterator[syntax.LoadedName]:
    for load in loads_from(workspace, editor, module):
        yield from load.names


def local_name(workspace: Workspace, editor: Editor, module: str, symbol: str) -> str | None:
    """What a file calls a module's symbol, if it loads it or is that module."""
    if workspace.label_at(editor.path) == module:
        return symbol
    names = loaded_names(workspace, editor, module)
    return next((name.local for name in names if name.original.value == symbol), None)


def module_spelling(workspace: Workspace, editor: Editor, module: str) -> str:
    """As the file spells it already, or else short, and with its package in a .bzl file."""
    if loads := loads_from(workspace, editor, module):
        return to_unicode(loads[0].module.value)
    if spelling := workspace.spell(module, editor.path):
        return spelling
    raise BuildgraphError(Diagnostic(no_name(module, editor.path), Span(editor.path, 0, 0)))


def load_symbol(
    workspace: Workspace, editor: Editor, module: str, symbol: str, local: str | None = None
) -> None:
    if workspace.label_at(editor.path) != module:
        editor.add_load(module_spelling(workspace, editor, module), symbol, local)


def move_names(
    workspace: Workspace, editor: Editor, names: list[syntax.LoadedName], module: str
) -> None:
    """Load these names from another file. A whole load that may stay where it is keeps its form."""
    loads, spelling = loads_of(editor.tree.file), module_spelling(workspace, editor, module)
    whole = next((load for load in loads if load.names == names), None)
    old = [load_order(load.module.value) for load in loads]
    new = [load_order(spelling if load is whole else load.module.value) for load in loads]
    keeps_order = new == sorted(new) or old != sorted(old)
    if whole and keeps_order and not loads_from(workspace, editor, module):
        editor.replace_string(whole.module, spelling)
        return
    for name in names:
        editor.remove(name)
        editor.add_load(spelling, name.original.value, name.local)
