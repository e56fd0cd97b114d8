"""One walk over a syntax tree, which gives a source's outline."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from buildgraph.languages.language import When
from buildgraph.languages.python import strings
from buildgraph.languages.python.names import Name, dotted, is_relative, split
from buildgraph.languages.python.outline import Outline
from buildgraph.languages.python.scopes import (
    Assignment,
    Clause,
    Imported,
    Scope,
    Statement,
    Use,
)
from buildgraph.languages.python.strings import Lookup, NameString
from buildgraph.languages.python.syntax import Tree

_CATCHES_IMPORTS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}
_DOTTED = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class _Context(NamedTuple):
    scope: Scope
    when: When = When.ALWAYS
    statement: ast.stmt | None = None
    block: Sequence[ast.stmt] = ()
    is_annotation: bool = False


def read_outline(path: str, text: str) -> Outline:
    """Raises `BuildgraphError` if the text does not parse."""
    return _Reader(Tree(path, text)).read()


class _Reader:
    def __init__(self, tree: Tree) -> None:
        self._tree, self._found = tree, Outline(tree.path, tree.text, id(tree.module.body))
        self._constants: dict[int, ast.expr] = {}
        """By the offset of the name that each is assigned to."""
        self._lookups: list[tuple[Lookup, _Context]] = []
        self._pending: list[tuple[ast.AST, _Context]] = []

    def read(self) -> Outline:
        found = self._found
        self._later([self._tree.module], _Context(found.module))
        while self._pending:  # Without recursion, since a chain of operators can be long.
            self._visit(*self._pending.pop())
        found.statements.sort(key=lambda each: each.span.start)
        found.uses.sort(key=lambda each: each.start)
        for use in found.uses:
            if binding := found.binding_of(use):
                binding.uses.append(use)
        for name, _ in found.exports:
            if name in found.module.bindings:
                found.module.bindings[name].is_declared = True
        for lookup, context in self._lookups:
            self._add_lookup(lookup, context)
        return found

    def _later(self, nodes: Iterable[object], context: _Context) -> None:
        """In the order of the text, so that `global` is met before the names that it declares."""
        self._pending += [(x, context) for x in nodes if isinstance(x, ast.AST)][::-1]

    def _children(self, node: ast.AST, context: _Context, **others: _Context) -> None:
        """`others` has the contexts of some fields."""
        for field in reversed(node._fields):
            value, inner = getattr(node, field, None), others.get(field, context)
            if type(value) is list and value:
                is_block = isinstance(value[0], ast.stmt)
                self._later(value, inner._replace(block=value) if is_block else inner)
            elif isinstance(value, ast.AST) and value._fields:
                self._pending.append((value, inner))

    def _visit(self, node: ast.AST, context: _Context) -> None:
        if isinstance(node, ast.stmt):
            self._visit_statement(node, context._replace(statement=node))
        elif isinstance(node, ast.Name | ast.Attribute):
            self._visit_name(node, context)
        elif isinstance(node, ast.Constant):
            if context.is_annotation and isinstance(node.value, str):
                self._add_quoted_uses(node, context)
        elif isinstance(node, ast.Call):
            self._visit_call(node, context)
        elif isinstance(node, ast.Subscript):
            self._visit_subscript(node, context)
        elif isinstance(node, ast.Lambda):
            self._visit_function(node, context)
        elif isinstance(node, _COMPREHENSIONS):
            inner = context._replace(scope=Scope("comprehension", context.scope))
            first, *others = node.generators
            results = (getattr(node, field, None) for field in ("elt", "key", "value"))
            self._later([first.target, *first.ifs, *others, *results], inner)
            self._later([first.iter], context)
        elif isinstance(node, ast.NamedExpr):
            scope = context.scope
            while scope.kind == "comprehension" and scope.parent:
                scope = scope.parent
            self._children(node, context, target=context._replace(scope=scope))
        else:
            if isinstance(node, ast.ExceptHandler | ast.pattern):
                self._bind(getattr(node, "name", None) or getattr(node, "rest", None), context)
            self._children(node, context)

    def _visit_statement(self, node: ast.stmt, context: _Context) -> None:
        sometimes = context._replace(when=max(context.when, When.SOMETIMES))
        guarded = context._replace(when=max(context.when, When.PROBED))
        match node:
            case ast.Import() | ast.ImportFrom():
                self._add_statement(node, context)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._bind_definition(node, context)
                self._visit_function(node, context)
            case ast.ClassDef():
                self._bind_definition(node, context)
                inner = context._replace(scope=Scope("class", context.scope))
                self._children(node, context, body=inner)
            case ast.Global(names) | ast.Nonlocal(names):
                outer = context.scope.parent if isinstance(node, ast.Nonlocal) else None
                self._found.globals += [] if outer else [self._tree.span(node)]
                for name in names:
                    context.scope.declared[name] = outer or self._found.module
                    context.scope.binding(name).is_declared = True
            case ast.If():
                is_for_types = _callee(node.test).endswith("TYPE_CHECKING")
                self._children(node, sometimes, body=guarded if is_for_types else sometimes)
            case ast.Try() if any(map(_catches_imports, node.handlers)):
                self._children(node, guarded, finalbody=context)
            case ast.With(items=[ast.withitem(ast.Call(func, caught)), *_]) if _callee(
                func
            ).endswith("suppress") and _CATCHES_IMPORTS & {*map(_callee, caught)}:
                self._children(node, guarded)
            case ast.AnnAssign():
                quoted = context._replace(is_annotation=True)
                is_alias = _callee(node.annotation).endswith("TypeAlias")
                self._later([node.annotation], quoted)
                self._later([node.value], quoted if is_alias else context)
                is_field = context.scope.kind == "class" and not node.value
                self._later([] if is_field else [node.target], context)
            case _:
                self._children(node, sometimes if isinstance(node, ast.Match) else context)

    def _add_statement(self, node: ast.Import | ast.ImportFrom, context: _Context) -> None:
        scope, block = context.scope, context.block
        statement = Statement(self._tree.span(node), scope, context.when, id(block), len(block))
        self._found.statements.append(statement)
        for each in node.names:
            imported = Imported(split(each.name), "", each.asname or "")
            if isinstance(node, ast.ImportFrom):
                module = split("." * node.level + (node.module or ""))
                imported = imported._replace(module=module, member=each.name)
            statement.clauses.append(clause := Clause(imported, self._tree.span(each), statement))
            if each.name != "*":
                scope.binding(imported.binds).clauses.append(clause)

    def _visit_function(self, node: _FUNCTIONS, context: _Context) -> None:
        # A `try` around a definition does not guard its body.
        inner = _Context(Scope("function", context.scope), min(context.when, When.SOMETIMES))
        args = node.args
        for each in (*args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg):
            if each:
                self._bind(each.arg, inner)
                self._later([each.annotation], context._replace(is_annotation=True))
        self._later([getattr(node, "returns", None)], context._replace(is_annotation=True))
        outer = [*getattr(node, "decorator_list", ()), *getattr(node, "type_params", ())]
        self._later([*outer, *args.defaults, *args.kw_defaults], context)
        if isinstance(node, ast.Lambda):
            self._later([node.body], inner)
        else:
            self._later(node.body, inner._replace(block=node.body))

    def _bind(self, name: str | None, context: _Context, offset: int = -1) -> None:
        statement = context.statement
        value: object = ...
        is_simple = statement and not hasattr(statement, "body")
        done = self._tree.end(statement) if statement and is_simple else offset
        if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign) and statement.value:
            if isinstance(statement.value, ast.Constant):
                value, self._constants[offset] = statement.value.value, statement.value
            if name == "__all__" and context.scope is self._found.module:
                self._add_exports(statement.value)
            elif name == "pytest_plugins":
                plugins = getattr(statement.value, "elts", [statement.value])
                self._lookups += ((Lookup(each, imports=True), context) for each in plugins)
        if name:
            context.scope.binding(name).assignments.append(Assignment(offset, done, value))

    def _bind_definition(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, context: _Context
    ) -> None:
        start, end = self._tree.start(node), self._tree.end(node)
        keyword = re.compile(r"(?:async[\s\\]+)?\w+[\s\\]+").match(self._found.text, start)
        assignment = Assignment(keyword.end() if keyword else -1, end)
        context.scope.binding(node.name).assignments.append(assignment)

    def _add_exports(self, node: ast.AST) -> None:
        for each in ast.walk(node):
            if isinstance(each, ast.Constant) and isinstance(each.value, str):
                self._found.exports.append((each.value, self._tree.span(each)))

    def _visit_name(self, node: ast.Name | ast.Attribute, context: _Context) -> None:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            self._bind(node.id, context, self._tree.start(node))
        elif use := self._use(node, context):
            self._found.uses.append(use)
        else:
            self._later([_chain(node)[0]], context)

    def _use(self, node: ast.expr, context: _Context) -> Use | None:
        root, *links = chain = _chain(node)
        if not isinstance(root, ast.Name):
            return None
        parts = (root.id, *(x.attr for x in links if isinstance(x, ast.Attribute)))
        return Use(parts, self._tree.start(root), tuple(map(self._tree.end, chain)), context.scope)

    def _add_quoted_uses(self, node: ast.Constant, context: _Context) -> None:
        start, end = self._tree.start(node), self._tree.end(node)
        text = re.sub(r"\bLiteral\[[^]]*]", lambda x: " " * len(x[0]), self._found.text[start:end])
        for found in _DOTTED.finditer(text):
            ends = tuple(start + found.start() + x.end() for x in re.finditer(r"\w+", found[0]))
            self._found.uses.append(
                Use(split(found[0]), start + found.start(), ends, context.scope)
            )

    def _visit_subscript(self, node: ast.Subscript, context: _Context) -> None:
        name, plain = _callee(node.value), context._replace(is_annotation=False)
        if name == "sys.modules" and strings.string_value(node.slice):
            self._lookups.append((Lookup(node.slice, imports=True, is_probe=True), context))
        if name.endswith("Annotated") and isinstance(node.slice, ast.Tuple):
            self._later([node.value, *node.slice.elts[:1]], context)
            self._later(node.slice.elts[1:], plain)
        else:
            self._children(node, plain if name.endswith("Literal") else context)

    def _visit_call(self, node: ast.Call, context: _Context) -> None:
        callee, statement = _callee(node.func), context.statement
        is_discarded = isinstance(statement, ast.Expr) and statement.value is node
        if lookup := strings.lookup_in(node, callee, is_discarded=is_discarded):
            self._lookups.append((lookup, context))
        elif callee in ("__all__.append", "__all__.extend"):
            self._add_exports(node)
        match node.args:
            case [subject, ast.Constant(value=str(word)) as string, *_] if word.isidentifier():
                if use := self._use(subject, context):
                    self._found.by_string.append((use, word, self._tree.span(string)))
        self._children(
            node, context._replace(is_annotation=False) if context.is_annotation else context
        )

    def _add_lookup(self, lookup: Lookup, context: _Context) -> None:
        head, is_whole = strings.head_of(lookup.argument)
        is_prefix = not is_whole
        if isinstance(head, ast.Name) and (scope := context.scope.owner(head.id)):
            offsets = [each.offset for each in scope.bindings[head.id].assignments]
            head = self._constants.get(offsets[0], head) if len(offsets) == 1 else head
            is_prefix = is_prefix and str(strings.string_value(head)).endswith(".")
        value, span = strings.string_value(head), self._tree.span(head)
        # A function that imports by a string does so in order not to need the module always.
        is_lazy = context.scope is not self._found.module
        is_optional = lookup.is_probe or not lookup.imports or not is_whole or is_lazy
        when = max(context.when, When.PROBED if is_optional else When.ALWAYS)
        found = strings.name_string(
            self._found.text, span, value or "", lookup, when, is_prefix=is_prefix
        )
        if found and is_relative(found.name.parts) and lookup.package:
            found = self._in_package(found, lookup.package)
        if found and (lookup.imports or found.name.attributes or not is_whole):
            self._found.strings.append(found)
        if lookup.imports and not lookup.is_probe and not (found and is_whole):
            self._found.computed.append(self._tree.span(lookup.argument))

    def _in_package(self, found: NameString, package: ast.expr) -> NameString | None:
        """`import_module(".b", package)`, which is like `from .b` only for the file's package."""
        own = ("__package__", "__name__" if self._found.path.endswith("__init__.py") else "")
        if isinstance(package, ast.Name) and package.id in own:
            return found
        start, (dots, *rest) = split(strings.string_value(package) or ""), found.name.parts
        parts = (*start[: len(start) + 1 - len(dots)], *rest)
        return found._replace(name=Name(parts), offsets=()) if start and parts else None


def _chain(node: ast.expr) -> list[ast.expr]:
    """`a`, `a.b` and `a.b.c`, for the last of them."""
    chain = [node]
    while isinstance(node, ast.Attribute):
        chain.append(node := node.value)
    return chain[::-1]


def _callee(node: ast.expr) -> str:
    words = (getattr(each, "attr", "") or getattr(each, "id", "") for each in _chain(node))
    return dotted(tuple(filter(None, words)))


def _catches_imports(handler: ast.ExceptHandler) -> bool:
    caught = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    catches = any(not each or _callee(each) in _CATCHES_IMPORTS for each in caught)
    return catches and not isinstance(handler.body[-1], ast.Raise)
