"""The providers that a rule in Starlark gives, where that can be told without running it.

Its `provides` is only the least that it gives, so its implementation is read: if every `return` is
a list of calls of providers, those are all. Anything else puts `OTHERS` among them. The word
`executable` counts too, if the implementation may return one.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.labels import package_of
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import last_name

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

OTHERS = ""


def returned_providers(workspace: Workspace, definition: str, kind: str) -> set[str]:
    file = _file(workspace, definition)
    function = _implementation(file, kind) if file else None
    if function is None:
        return {OTHERS}
    names = {_provider(workspace, definition, name) for name in _returned(function)}
    keywords = {node.keyword for node in syntax.walk(function) if type(node) is syntax.Argument}
    return {*names, "executable"} if keywords & {"executable", "**"} else names


def _file(workspace: Workspace, module: str) -> syntax.File | None:
    path = workspace.path_of(module)
    return workspace.syntax(path) if path and workspace.read_text(path) else None


def _provider(workspace: Workspace, module: str, name: str) -> str:
    """The name under which it was defined. Those that are built in or not on disk end in Info."""
    file = _file(workspace, module)
    for statement in file.body if file else ():
        match statement:
            case syntax.Load():
                for each in (each for each in statement.names if each.local == name):
                    source = workspace.parse_label(statement.module.value, package_of(module))
                    return _provider(workspace, source, each.original.value)
            case syntax.Def() if statement.name.name == name:
                return OTHERS
            case syntax.Assignment(value=syntax.Call() as call) if (
                last_name(statement.target) == name
            ):
                return name if last_name(call.function) == "provider" else OTHERS
    return name if name.endswith("Info") else OTHERS


def _implementation(file: syntax.File, kind: str) -> syntax.Def | None:
    functions = {each.name.name: each for each in file.body if type(each) is syntax.Def}
    for statement in file.body:
        match statement:
            case syntax.Assignment(target=syntax.Name(name=name), value=syntax.Call() as call):
                given = {each.keyword: each.value for each in reversed(call.arguments)}
                function = given.get("implementation") or given.get("")
                is_rule = last_name(call.function) == "rule"
                is_plain = is_rule and not given.keys() & {"parent", "**"}
                if name == kind and is_plain and type(function) is syntax.Name:
                    return functions.get(function.name)
    return None


def _returned(function: syntax.Def) -> Iterator[str]:
    """The name of each thing that is called to make a result; empty for any other result."""
    nodes = list(syntax.walk(function))
    assigned = [node for node in nodes if type(node) is syntax.Assignment]
    for node in nodes:
        if type(node) is syntax.Return and node.value is not None:
            for item in node.value.items if type(node.value) is syntax.List else [node.value]:
                variable = item.name if type(item) is syntax.Name else None
                values = [each.value for each in assigned if last_name(each.target) == variable]
                for value in values or [item]:
                    yield last_name(value.function) if type(value) is syntax.Call else ""
