"""The static checks of a file, which hold also for code that never runs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.starlark import syntax
from buildgraph.starlark.errors import StarlarkError

_ARGUMENT_RANKS = {"": 0, "*": 2, "**": 3}
_LEAVES = (syntax.String, syntax.PlainList, syntax.Number)
_BIND_NOTHING = (syntax.PlainCall, syntax.ExpressionStatement)


class Dialect(NamedTuple):
    """What a kind of file may do. The default is the language of the specification."""

    functions: bool = True
    rebinding: bool = False
    """Whether a global may be bound twice."""
    late_loads: bool = False


class Program(NamedTuple):
    """A checked file. It holds no path, so it serves any file with the same text."""

    tree: syntax.File
    globals: list[str]
    """The names that it binds at its top level, loaded ones included."""
    free: dict[str, syntax.Name]
    """The first use of each name that it does not bind, and so expects from the host."""


def resolve(tree: syntax.File, path: str, dialect: Dialect) -> Program:
    return _Resolver(path, dialect).program(tree)


def bindings(body: Iterable[syntax.Statement]) -> Iterator[syntax.Name]:
    """The names that these statements bind, outside the functions within them."""
    for node in body:
        if isinstance(node, syntax.Assignment):
            yield from names_in(node.target)
        elif isinstance(node, syntax.Def):
            yield node.name
        elif isinstance(node, syntax.For):
            yield from names_in(node.target)
            yield from bindings(node.body)
        elif isinstance(node, syntax.If):
            for block in [*(branch.body for branch in node.branches), node.otherwise]:
                yield from bindings(block)
        elif isinstance(node, syntax.Load):
            yield from (syntax.Name(name.start, name.end, name.local) for name in node.names)


def names_in(target: syntax.Node) -> Iterator[syntax.Name]:
    if isinstance(target, syntax.Name):
        yield target
    elif isinstance(target, syntax.Tuple | syntax.List | syntax.Parenthesized):
        for part in syntax.children(target):
            yield from names_in(part)


def comprehension_names(node: syntax.Comprehension) -> list[str]:
    loops = (clause for clause in node.clauses if isinstance(clause, syntax.ForClause))
    return [name.name for loop in loops for name in names_in(loop.target)]


class _Resolver:
    def __init__(self, path: str, dialect: Dialect) -> None:
        self._path = path
        self._dialect = dialect
        self._bound: frozenset[str] | set[str] = frozenset()
        self._locals: frozenset[str] = frozenset()
        self._free: dict[str, syntax.Name] = {}
        self._in_function = self._in_loop = False

    def _error(self, message: str, node: syntax.Node) -> StarlarkError:
        return StarlarkError(message, Span(self._path, node.start, node.end))

    def program(self, tree: syntax.File) -> Program:
        self._bound = names = set()
        for name in bindings(s for s in tree.body if type(s) not in _BIND_NOTHING):
            if name.name in names and not self._dialect.rebinding:
                self._statements(tree.body)  # A misplaced `if` is the better thing to report.
                raise self._error(f"'{name.name}' is bound twice at the top level", name)
            names.add(name.name)
        self._statements(tree.body)
        loads = [node for node in tree.body if type(node) is syntax.Load]
        if loads and not self._dialect.late_loads:
            for node in tree.body[: tree.body.index(loads[-1])]:
                if not isinstance(getattr(node, "expression", node), syntax.Load | syntax.String):
                    raise self._error("load() must come before any other statement", loads[-1])
        return Program(tree, sorted(names), self._free)

    def _statements(self, body: list[syntax.Statement]) -> None:
        for node in body:
            try:
                if type(node) is syntax.PlainCall:
                    self._visit(node.function)
                    for argument in node.arguments:
                        self._visit(argument.value)
                elif type(node) is syntax.ExpressionStatement:
                    self._visit(node.expression)
                else:
                    self._statement(node)
            except RecursionError:
                raise self._error("this statement is nested too deeply", node) from None

    def _statement(self, node: syntax.Statement) -> None:
        if not self._in_function and type(node) in (syntax.If, syntax.For, syntax.Return):
            keyword = type(node).__name__.lower()
            advice = {"if": "; use 'x if c else y'", "for": "; use a comprehension"}.get(
                keyword, ""
            )
            raise self._error(f"'{keyword}' is not allowed outside a function{advice}", node)
        match node:
            case syntax.Assignment():
                self._target(node.target, single=bool(node.operator))
                self._visit(node.value)
            case syntax.Def():
                self._function(node, node.body)
            case syntax.If():
                for branch in node.branches:
                    self._visit(branch.condition)
                    self._statements(branch.body)
                self._statements(node.otherwise)
            case syntax.For():
                self._target(node.target)
                self._visit(node.iterable)
                outer, self._in_loop = self._in_loop, True
                self._statements(node.body)
                self._in_loop = outer
            case syntax.Flow() if node.keyword != "pass" and not self._in_loop:
                raise self._error(f"'{node.keyword}' is not allowed outside a loop", node)
            case syntax.Load():
                self._load(node)
            case _:
                self._visit(node)

    def _load(self, node: syntax.Load) -> None:
        if self._in_function:
            raise self._error("load() is not allowed inside a function", node)
        seen = set()
        for name in node.names:
            if name.original.value.startswith("_"):
                raise self._error(f"'{name.original.value}' is private, and cannot be loaded", name)
            if name.local in seen:
                raise self._error(f"'{name.local}' is loaded twice", name)
            seen.add(name.local)

    def _target(self, node: syntax.Node, *, single: bool = False) -> None:
        if isinstance(node, syntax.Index | syntax.Dot):
            self._visit(node)
        elif isinstance(node, syntax.Parenthesized):
            self._target(node.inner, single=single)
        elif isinstance(node, syntax.Tuple | syntax.List) and not single:
            for item in node.items:
                self._target(item)
        elif not isinstance(node, syntax.Name):
            raise self._error("this cannot be assigned to", node)

    def _visit(self, node: syntax.Node) -> None:
        if type(node) is syntax.Name:
            if node.name not in self._locals and node.name not in self._bound:
                self._free.setdefault(node.name, node)
        elif type(node) is syntax.Call:
            self._visit(node.function)
            self._arguments(node.arguments)
        elif type(node) is syntax.Operation:
            for operand in node.operands:
                self._visit(operand)
        elif type(node) is syntax.Comprehension:
            self._comprehension(node)
        elif type(node) is syntax.Lambda:
            self._function(node, [syntax.Return(node.start, node.end, node.body)])
        elif type(node) not in _LEAVES:
            for child in syntax.children(node):
                self._visit(child)

    def _arguments(self, arguments: list[syntax.Argument]) -> None:
        seen, last_rank = set(), 0
        for argument in arguments:
            _, _, keyword, value = argument
            rank = _ARGUMENT_RANKS.get(keyword, 1)
            if keyword in seen and keyword:
                raise self._error(f"the argument '{keyword}' is given twice", argument)
            if rank < last_rank:
                order = "positional ones, named ones, *args, **kwargs"
                raise self._error(f"arguments must come in this order: {order}", argument)
            seen.add(keyword)
            last_rank = rank
            if type(value) not in _LEAVES:
                self._visit(value)

    def _comprehension(self, node: syntax.Comprehension) -> None:
        outer = self._locals
        inner = outer.union(comprehension_names(node))
        for clause in node.clauses:
            self._visit(clause[-1])
            self._locals = inner
            if isinstance(clause, syntax.ForClause):
                self._target(clause.target)
        self._visit(node.body)
        self._locals = outer

    def _function(self, node: syntax.Def | syntax.Lambda, body: list[syntax.Statement]) -> None:
        if not self._dialect.functions:
            raise self._error("a function cannot be defined here; move it to a .bzl file", node)
        self._parameters(node.parameters)
        outer = self._locals, self._in_function, self._in_loop
        self._locals |= {p.name for p in node.parameters} | {n.name for n in bindings(body)}
        self._in_function, self._in_loop = True, False
        self._statements(body)
        self._locals, self._in_function, self._in_loop = outer

    def _parameters(self, parameters: list[syntax.Parameter]) -> None:
        for i, parameter in enumerate(parameters):
            earlier = parameters[:i]
            stars = {p.stars for p in earlier}
            fault = None
            if parameter.name and any(p.name == parameter.name for p in earlier):
                fault = f"there are two parameters named '{parameter.name}'"
            elif "**" in stars or (parameter.stars == "*" and "*" in stars):
                fault = "this parameter cannot follow *args or **kwargs"
            elif not parameter.name and all(p.stars for p in parameters[i + 1 :]):
                fault = "a bare * must be followed by named parameters"
            elif parameter.default:
                self._visit(parameter.default)
            elif not parameter.stars and "*" not in stars and any(p.default for p in earlier):
                fault = f"the required parameter '{parameter.name}' cannot follow an optional one"
            if fault:
                raise self._error(fault, parameter)
