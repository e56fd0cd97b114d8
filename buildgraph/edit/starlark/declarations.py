"""Taking a repository's declaration out of MODULE.bazel, WORKSPACE or a macro."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.scopes import global_uses, unused_loads
from buildgraph.edit.starlark.tree import is_call_of, string_argument
from buildgraph.starlark import syntax
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def declaring_node(editors: Editors, name: str) -> tuple[str, syntax.Node | None]:
    """The path, and the statement or the argument of `use_repo` that declares just this one."""
    main = editors.workspace.repositories.main
    declaration = main.repositories[name]
    if declaration.call is None:
        editor = editors[declaration.span.path]
        call = editor.tree.at(declaration.span)
        given = call.arguments[1:] if isinstance(call, syntax.Call) else []
        own = [x for x in given if (x.keyword or getattr(x.value, "value", "")) == name]
        is_last = len(given) == len(own) == 1
        return editor.path, editor.tree.parent(call) if is_last else next(iter(own), None)
    for span in reversed(declaration.call.stack):
        is_alone = sum(span in call.stack for call in main.calls if call.name) == 1
        if is_alone and editors.workspace.may_edit_file(span.path):
            tree = editors[span.path].tree
            call = tree.at(span)
            is_named = isinstance(call, syntax.Call) and name in (
                string_argument(call, "name"), string_argument(call, "repo_name")
            )  # fmt: skip
            if is_named and isinstance(tree.parent(call), syntax.ExpressionStatement):
                return span.path, tree.parent(call)
    return declaration.span.path, None


def remove_statement(editors: Editors, span: Span) -> None:
    """The one that a call is, with the comments on it."""
    editor = editors[span.path]
    editor.remove(editor.tree.parent(editor.tree.at(span)), with_comments=True)


def unused_rules(before: Workspace, after: Workspace, path: str) -> Iterator[Edit]:
    """Removes the loads and the `use_repo_rule`s that have lost their last use."""
    editor, used = Editors(after)[path], global_uses(before.syntax(path))
    file = editor.tree.file
    for loaded in unused_loads(file):
        if loaded.local in used:
            editor.remove(loaded)
    left = global_uses(file)
    for node in file.body:
        if isinstance(node, syntax.Assignment) and is_call_of(node.value, "use_repo_rule"):
            name = syntax.last_name(node.target)
            uses = [each for each in left.get(name, ()) if each.start != node.target.start]
            if not uses and len(used.get(name, ())) > len(left.get(name, ())):
                editor.remove(node, with_comments=True)
    yield from editor.edits()
