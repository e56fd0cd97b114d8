"""The forwarders that are written in Starlark: a .bzl file, and a library of forwarding files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.literals import Code
from buildgraph.edit.starlark.modules import label_in, load_symbol
from buildgraph.graph.references.packages import references_of
from buildgraph.languages.rule_files import SOURCES
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.restructure.code import call_code, entry_text, evaluated_code, value_code
from buildgraph.starlark import syntax

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_OF_THE_MOVED_FILES = {*SOURCES, "deps", "data", "assets", "types", "option_deps", "visibility"}


def public_symbols(workspace: Workspace, path: str) -> list[str]:
    """What other files can load from a .bzl file."""
    names: set[str] = set()
    for statement in workspace.syntax(path).body:
        if isinstance(statement, syntax.Def | syntax.Assignment):
            bound = statement.name if isinstance(statement, syntax.Def) else statement.target
            nodes = (x for x in syntax.walk(bound) if isinstance(x, syntax.Name))
            names.update((workspace.read_text(path) or "")[x.start : x.end] for x in nodes)
    return sorted(name for name in names if name[0] != "_")


def forwarding_module(workspace: Workspace, old: str, new: str) -> str | None:
    path = workspace.own_path(new)
    module = workspace.spell(new, workspace.own_path(old), readers=[package_of(old)])
    if workspace.unparsed([path]) or not (module and (names := public_symbols(workspace, path))):
        return None
    loaded = "".join(f'    _{name} = "{name}",\n' for name in names)
    return (
        f'""{value_code(f"Deprecated: load {module} instead.")}""\n\n'
        f"load(\n    {value_code(module)},\n{loaded})\n\n"
        + "".join(f"{name} = _{name}\n" for name in names)
    )


def append_entries(editors: Editors, rule: Rule, attribute: str, labels: Sequence[str]) -> None:
    """As a term of their own, unless a loop makes the rule: its list then keeps its layout."""
    workspace, home = editors.workspace, package_of(rule.label)
    is_statement = any(x.start == rule.span.start for x in editors[rule.span.path].tree.file.body)
    call = editors.node(rule.span) if is_statement else None
    texts = [entry_text(workspace, x, home) for x in labels if x not in rule.dependencies()]
    for argument in call.arguments if texts and isinstance(call, syntax.Call) else ():
        if argument.keyword == attribute:
            editors[rule.span.path].add_operand(argument.value, value_code(texts))


def settings_of(model: Rule, lists: Sequence[str]) -> set[str]:
    """What a library takes from its own package besides sources and libraries: a tsconfig."""
    edges = (x for x in references_of(model) if x.attribute not in {*_OF_THE_MOVED_FILES, *lists})
    return {edge.target for edge in edges if package_of(edge.target) == package_of(model.label)}


def forwarding_library(
    editors: Editors, model: Rule, home: str, own: Mapping[str, object]
) -> str | None:
    """A call like that of a moved library, with some arguments of its `own`, for another package.

    Adds its load. None if the call cannot be written there.
    """
    workspace, source = editors.workspace, editors[model.span.path]
    call = editors.node(model.span)
    if not isinstance(call, syntax.Call):
        return None
    arguments = {"name": own["name"], "srcs": own["srcs"]}
    for each in (x for x in call.arguments if x.keyword not in {*_OF_THE_MOVED_FILES, *own}):
        described, code = model.rule_class.attributes.get(each.keyword), source.code(each.value)
        is_literal = code in ("True", "False") or isinstance(each.value, syntax.String)
        if "prefix" in each.keyword or not (is_literal or each.keyword in model.attrs):
            return None
        kind, value = described.type if described else "string", model.attrs.get(each.keyword)
        spelt = Code(code) if is_literal else evaluated_code(workspace, value, kind, home)
        arguments[each.keyword] = spelt
    function = source.code(call.function)
    loaded = [
        (label_in(workspace, source.path, load.module.value), name.original.value)
        for load in source.tree.file.body
        if isinstance(load, syntax.Load)
        for name in load.names
        if name.local == function
    ]
    if not function.isidentifier() or (model.macro and not loaded):
        return None
    for module, symbol in loaded:
        editor = editors[workspace.build_file(home) or ""]
        load_symbol(workspace, editor, module or "", symbol, function)
    return call_code(function, {**arguments, **own})
