"""The providers that a rule in Starlark gives, where that can be told without running it.

Its `provides` is only the least that it gives, so its implementation is read: if every `return` is
a list of calls of providers, those are all. Anything else leaves the answer open. The word
`executable` counts among them if the implementation may return one.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.starlark import syntax

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def returned_providers(workspace: Workspace, definition: str, kind: str) -> set[str] | None:
    path = workspace.path_of(definition)
    file = workspace.syntax(path) if path else None
    function = _implementation(file, kind) if file else None
    if file is None or function is None:
        return None
    loads = (statement for statement in file.body if type(statement) is syntax.Load)
    originals = {name.local: name.original.value for load in loads for name in load.names}
    names = [originals.get(name, name) for name in _returned(function)]
    if not all(name.endswith("Info") for name in names):
        return None
    keywords = {node.keyword for node in syntax.walk(function) if type(node) is syntax.Argument}
    return {*names, "executable"} if keywords & {"executable", "**"} else set(names)


def _implementation(file: syntax.File, kind: str) -> syntax.Def | None:
    functions = {each.name.name: each for each in file.body if type(each) is syntax.Def}
    for statement in file.body:
        match statement:
            case syntax.Assignment(target=syntax.Name(name=name), value=syntax.Call() as call):
                given = {each.keyword: each.value for each in reversed(call.arguments)}
                function = given.get("implementation") or given.get("")
                is_plain = _name(call.function) == "rule" and not given.keys() & {"parent", "**"}
                if name == kind and is_plain and type(function) is syntax.Name:
                    return functions.get(function.name)
    return None


def _returned(function: syntax.Def) -> Iterator[str]:
    """The name of each thing that is called to make a result; empty for any other result."""
    for node in syntax.walk(function):
        if type(node) is syntax.Return and node.value is not None:
            items = node.value.items if type(node.value) is syntax.List else [node.value]
            yield from (_name(each.function) if type(each) is syntax.Call else "" for each in items)


def _name(expression: syntax.Expression) -> str:
    return expression.name if isinstance(expression, syntax.Name | syntax.Dot) else ""
