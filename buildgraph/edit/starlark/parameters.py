"""Renaming a parameter of a .bzl function: in its body, and wherever a keyword can reach it.

A keyword reaches it through loads, aliases, fields of structs, dicts that are spread with `**`, and
wrappers that pass on their own `**kwargs`. This goes by the syntax, so it also covers the calls
that no package evaluates. Half a renaming would break the workspace, so an obstacle raises.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span
from buildgraph.edit.starlark.modules import loaded_names
from buildgraph.edit.starlark.rebinding import Names
from buildgraph.edit.starlark.scopes import global_uses, local_names
from buildgraph.edit.starlark.tree import argument, is_call_of
from buildgraph.graph.walk import reachable
from buildgraph.starlark import syntax
from buildgraph.starlark.resolver import bindings, names_in
from buildgraph.starlark.syntax import Node


class Callee(NamedTuple):
    """A function that takes the keyword."""

    module: str
    name: str
    field: str = ""
    """Where `name` is that of a struct."""


class KeywordRenaming:
    def __init__(self, files_with: Callable[[str], Iterable[Names]], old: str, new: str) -> None:
        """`files_with` gives the files that hold a word."""
        self._files_with, self._old, self._new = files_with, old, new
        self.changed: set[Span] = set()
        self.unfollowed: list[Span] = []
        """Where the function is passed on as a value."""

    def in_definition(self, file: Names, function: syntax.Def) -> None:
        editor, old, new = file.editor, self._old, self._new
        parameter = next(each for each in function.parameters if each.name == old)
        reads = [global_uses(statement) for statement in function.body]
        bound = list(bindings(function.body))
        nodes = {x for each in reads for x in each.get(old, ())} | {
            x for x in bound if x.name == old
        }
        names = {*(x.name for x in function.parameters), *(x.name for x in bound)}.union(*reads)
        if new in names or any(new in local_names(editor.tree, node) for node in nodes):
            raise _obstacle(
                file, parameter, f"'{new}' means something else in {function.name.name}"
            )
        start = parameter.start + len(parameter.stars)
        spans = [Span(editor.path, start, start + len(old)), *map(editor.span, nodes)]
        match function.body[0]:
            case syntax.ExpressionStatement(expression=syntax.String(start=start, end=end)):
                entries = re.compile(rf"(?m)(?:^[ \t]+|`)({old})(?= ?[:(`])")
                spans += (
                    Span(editor.path, *x.span(1)) for x in entries.finditer(editor.text, start, end)
                )
        for span in spans:
            editor.replace(span, new)
        self.changed.update(spans)

    def in_calls(self, callee: Callee) -> None:
        reachable([callee], lambda each: list(self._follow(each)))

    def _follow(self, callee: Callee) -> Iterator[Callee]:
        for file in self._files_with(callee.name):
            module = file.workspace.label_at(file.editor.path) or ""
            names = [callee.name] * (module == callee.module)
            loaded = loaded_names(file.workspace, file.editor, callee.module)
            names += (x.local for x in loaded if x.original.value == callee.name)
            for use in (use for name in names for use in file.uses.get(name, ())):
                yield from self._at(file, module, use, callee.field)

    def _at(self, file: Names, module: str, node: Node, field: str) -> Iterator[Callee]:
        """`node` gives the function, or with `field` a struct that holds it."""
        *above, parent = file.editor.tree.ancestors(node)
        is_global = len(above) == 1
        match parent:
            case syntax.Dot(name=name) if field:
                yield from self._at(file, module, parent, "") if name == field else ()
            case syntax.Call():
                yield from self._in_call(file, module, parent)
            case syntax.Assignment(target=syntax.Name(name=name)) if is_global:
                yield Callee(module, name, field)
            case syntax.Assignment(target=syntax.Name(name=name)) if node.start > parent.start:
                statements = _function_around(file, node).body
                for use in (x for each in statements for x in global_uses(each).get(name, ())):
                    yield from self._at(file, module, use, field) if use.start > node.end else ()
            case syntax.Conditional() | syntax.Parenthesized():
                yield from self._at(file, module, parent, field)
            case syntax.Argument(keyword=keyword) if isinstance(call := above[-1], syntax.Call):
                match above[1:-1]:
                    case [syntax.Assignment(target=syntax.Name(name=name))] if is_call_of(
                        call, "struct"
                    ):
                        yield Callee(module, name, keyword)
                    case _ if (
                        not keyword
                        and call.arguments[0] is parent
                        and is_call_of(call, "make", "maybe")
                    ):
                        yield from self._in_call(file, module, call)
                    case _:
                        self.unfollowed.append(file.editor.span(node))
            case _:
                self.unfollowed.append(file.editor.span(node))

    def _in_call(self, file: Names, module: str, call: syntax.Call) -> Iterator[Callee]:
        self._keyword(file, call)
        scope = _function_around(file, call)
        for spread in (each.value for each in call.arguments if each.keyword == "**"):
            names = self._in_dicts(file, scope, spread)
            if isinstance(scope, syntax.Def):
                own = {each.name: each for each in scope.parameters}
                is_wrapper = any(x.stars == "**" and x.name in names for x in scope.parameters)
                if is_wrapper and self._old not in own:
                    if self._new in own:
                        message = f"the wrapper {scope.name.name} has its own '{self._new}'"
                        raise _obstacle(file, own[self._new], message)
                    yield Callee(module, scope.name.name)

    def _keyword(self, file: Names, call: syntax.Call) -> None:
        if (given := argument(call, self._old)) and self._is_new(file, given):
            if other := argument(call, self._new):
                raise _obstacle(
                    file, other, f"this call gives both '{self._old}' and '{self._new}'"
                )
            file.editor.rename_argument(given, self._new)

    def _key(self, file: Names, node: Node) -> None:
        if isinstance(node, syntax.String) and node.value == self._old and self._is_new(file, node):
            file.editor.replace_string(node, self._new, sort=False)

    def _is_new(self, file: Names, node: Node) -> bool:
        span = file.editor.span(node)
        is_new = span not in self.changed
        self.changed.add(span)
        return is_new

    def _in_dicts(self, file: Names, scope: syntax.Def | syntax.File, value: Node) -> set[str]:
        """Renames the key in a dict, and in the variables that it is made from, which it gives."""
        nodes = [
            *syntax.walk(scope),
            *(file.editor.tree.file.body if isinstance(scope, syntax.Def) else ()),
        ]

        def is_variable(node: Node, name: str) -> bool:
            return isinstance(node, syntax.Name) and node.name == name

        def follow(name: str) -> Iterator[str]:
            for node in nodes:
                match node:
                    case (
                        syntax.Assignment(target=target, value=source)
                        | syntax.For(target=target, iterable=source)
                        | syntax.ForClause(target=target, iterable=source)
                    ) if any(x.name == name for x in names_in(target)):
                        yield from self._in_value(file, source)
                    case syntax.Index(receiver=receiver, key=key) if is_variable(receiver, name):
                        self._key(file, key)
                    case syntax.Operation(operands=[key, other], operators=["in" | "not in"]) if (
                        is_variable(other, name)
                    ):
                        self._key(file, key)
                    case syntax.Call(
                        function=syntax.Dot(receiver=receiver, name=method), arguments=[first, *_]
                    ) if is_variable(receiver, name):
                        self._key(file, first.value)
                        if method == "update":
                            self._keyword(file, node)
                            yield from (
                                ()
                                if first.keyword.isidentifier()
                                else self._in_value(file, first.value)
                            )

        return reachable(self._in_value(file, value), follow)

    def _in_value(self, file: Names, node: Node) -> Iterator[str]:
        """The values of a dict are not its keys, unless it is a table of dicts."""
        parts: list[Node] = []
        match node:
            case syntax.Name(name=name):
                yield name
            case syntax.Dict(entries=entries):
                for entry in entries:
                    self._key(file, entry.key)
                parts += (
                    x.value
                    for x in entries
                    if isinstance(x.value, syntax.Dict)
                    and not isinstance(file.editor.tree.parent(node), syntax.Argument)
                )
            case syntax.Call(function=function, arguments=arguments):
                if is_call_of(node, "dict"):
                    self._keyword(file, node)
                parts += (x.value for x in arguments if not x.keyword.isidentifier())
                parts += [function.receiver] if isinstance(function, syntax.Dot) else []
            case (
                syntax.Comprehension(clauses=[syntax.ForClause(iterable=source), *_])
                | syntax.Index(receiver=source)
            ):
                parts.append(source)
            case _:
                parts += syntax.children(node)
        for part in parts:
            yield from self._in_value(file, part)


def _function_around(file: Names, node: Node) -> syntax.Def | syntax.File:
    chain = file.editor.tree.ancestors(node)
    return next((x for x in chain if isinstance(x, syntax.Def)), file.editor.tree.file)


def _obstacle(file: Names, node: Node, message: str) -> BuildgraphError:
    return BuildgraphError(Diagnostic(message, file.editor.span(node)))
