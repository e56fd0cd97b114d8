"""Compiles Starlark to Python closures: statements here, expressions in the base class.

Each node becomes a closure that takes a frame, the list that holds a function's variables. Names
are resolved to slots of the frame while compiling, so running a closure looks nothing up. Closures
suit BUILD files better than Python bytecode does: most of them run once, and making bytecode costs
more than it saves. They also keep Starlark away from Python, since only the operations in this
package ever touch a value.

A statement's closure gives None to go on, `_BREAK` or `_CONTINUE`, or the value of a `return` in a
tuple. Only loops and calls can repeat work, so only they count steps: each spends, per round, the
number of expressions in its body. Operations that copy or scan a value add its size.
"""

from __future__ import annotations

from collections.abc import Callable

from buildgraph.starlark import syntax
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.expressions import ExpressionCompiler
from buildgraph.starlark.functions import THREAD, Body, Code, Evaluate, Frame, Function
from buildgraph.starlark.operators import augmented
from buildgraph.starlark.resolver import bindings, comprehension_names
from buildgraph.starlark.sequences import get_item, iterable, set_item
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import MISSING, Indeterminate, Object, type_name
from buildgraph.starlark.variables import Assign

_BREAK, _CONTINUE = object(), object()
_SIGNALS = {"break": _BREAK, "continue": _CONTINUE, "pass": None}


class Compiler(ExpressionCompiler):
    def block(self, body: list[syntax.Statement]) -> Evaluate:
        statements = [self.statement(node) for node in body]
        if len(statements) == 1:
            return statements[0]

        def run(frame: Frame) -> Object:
            for statement in statements:
                if (signal := statement(frame)) is not None:
                    return signal
            return None

        return run

    def statement(self, node: syntax.Statement) -> Evaluate:
        match node:
            case syntax.ExpressionStatement():
                return _without_result(self.expression(node.expression))
            case syntax.Assignment() if node.operator:
                return self._augmented(node)
            case syntax.Assignment():
                value, assign = self.expression(node.value), self._target(node.target)
                return lambda frame: assign(frame, value(frame))
            case syntax.Def():
                function, bind = self._function(node), self.binding(node.name.name)
                return lambda frame: bind(frame, function(frame))
            case syntax.If():
                return self._if(node)
            case syntax.For():
                return self._loop(
                    node, self.expression(node.iterable), lambda: self.block(node.body)
                )
            case syntax.Return():
                result = self.expression(node.value) if node.value else lambda frame: None
                return lambda frame: (result(frame),)
        signal = _SIGNALS[node.keyword] if isinstance(node, syntax.Flow) else None
        return lambda frame: signal

    def _if(self, node: syntax.If) -> Evaluate:
        branches = [(self.condition(b.condition), self.block(b.body)) for b in node.branches]
        otherwise = self.block(node.otherwise) if node.otherwise else None

        def run(frame: Frame) -> Object:
            for holds, body in branches:
                if holds(frame):
                    return body(frame)
            return otherwise(frame) if otherwise else None

        return run

    def _loop(
        self,
        node: syntax.For | syntax.ForClause,
        source: Evaluate,
        compile_body: Callable[[], Evaluate],
    ) -> Evaluate:
        before = self.steps
        assign, body = self._target(node.target), compile_body()
        steps = self.steps - before + 2

        def run(frame: Frame) -> Object:
            thread: Thread = frame[THREAD]
            items = source(frame)
            thread.iterating.append(id(items))
            try:
                for item in iterable(thread, items):
                    thread.steps -= steps
                    if thread.steps < 0:
                        thread.check_budget()
                    assign(frame, item)
                    signal = body(frame)
                    if signal is not None and signal is not _CONTINUE:
                        return None if signal is _BREAK else signal
            except StarlarkError as error:
                raise error.at(self.span(node.iterable)) from None
            finally:
                thread.iterating.pop()
            return None

        return run

    def _target(self, node: syntax.Expression) -> Assign:
        if isinstance(node, syntax.Name):
            return self.binding(node.name)
        if isinstance(node, syntax.Parenthesized):
            return self._target(node.inner)
        if isinstance(node, syntax.Tuple | syntax.List):
            return self._unpacking(node)
        return self._element_target(node, "")

    def _unpacking(self, node: syntax.Tuple | syntax.List) -> Assign:
        targets = [self._target(item) for item in node.items]
        self.steps += len(targets)

        def assign(frame: Frame, value: Object) -> None:
            try:
                known = not isinstance(value, Indeterminate)
                items = iterable(frame[THREAD], value) if known else [value] * len(targets)
                if len(items) != len(targets):
                    raise StarlarkError(f"{len(items)} values cannot fill {len(targets)} variables")
            except StarlarkError as error:
                raise error.at(self.span(node)) from None
            for target, item in zip(targets, list(items), strict=True):
                target(frame, item)

        return assign

    def _element_target(self, node: syntax.Expression, operator: str) -> Assign:
        """`x[k] = v` and `x.f = v`. With an operator, `v` is a closure, to be run after `x[k]`."""
        assert isinstance(node, syntax.Index | syntax.Dot)
        receiver_of = self.expression(node.receiver)
        key_of = self.expression(node.key) if isinstance(node, syntax.Index) else None

        def assign(frame: Frame, value: Object) -> None:
            thread, receiver = frame[THREAD], receiver_of(frame)
            try:
                if key_of is None:
                    raise StarlarkError(f"a field of a {type_name(receiver)} cannot be assigned")
                key = key_of(frame)
                if operator and not isinstance(receiver, Indeterminate):
                    value = augmented(
                        thread, operator, get_item(thread, receiver, key), value(frame)
                    )
                set_item(thread, receiver, key, value)
            except StarlarkError as error:
                raise error.at(self.span(node)) from None

        return assign

    def _augmented(self, node: syntax.Assignment) -> Evaluate:
        target, operator, right = node.target, node.operator, self.expression(node.value)
        while isinstance(target, syntax.Parenthesized):
            target = target.inner
        if not isinstance(target, syntax.Name):
            update = self._element_target(target, operator)
            return lambda frame: update(frame, right)

        def combine(thread: Thread, left: Object, right: Object) -> Object:
            return augmented(thread, operator, left, right)

        value = self.computed(node, self.applied(node, combine, self.expression(target), right))
        bind = self.binding(target.name)
        return lambda frame: bind(frame, value(frame))

    def computed(self, node: syntax.Node, evaluate: Evaluate) -> Evaluate:
        """Marks a closure that may make a new string, which tracing takes note of."""
        return evaluate

    def _comprehension(self, node: syntax.Comprehension) -> Evaluate:
        first = self.expression(node.clauses[0][-1])  # The first iterable is outside the scope.
        outer = self.slots
        self.declare(["", *comprehension_names(node)])
        slot = self.slots[""]

        def compile_from(index: int) -> Evaluate:
            if index == len(node.clauses):
                return self._collector(node.body, slot)
            clause = node.clauses[index]
            if isinstance(clause, syntax.ForClause):
                source = self.expression(clause.iterable) if index else first
                return self._loop(clause, source, lambda: compile_from(index + 1))
            holds, then = self.condition(clause.condition), compile_from(index + 1)
            return lambda frame: then(frame) if holds(frame) else None

        loops = compile_from(0)
        self.slots = outer
        empty = dict if isinstance(node.body, syntax.Entry) else list

        def evaluate(frame: Frame) -> Object:
            result: Object = empty()
            frame[slot] = result
            loops(frame)
            return result

        return evaluate

    def _collector(self, body: syntax.Expression | syntax.Entry, slot: int) -> Evaluate:
        if isinstance(body, syntax.Entry):
            key, value = self.key(body.key), self.element(body.value)
            return lambda frame: frame[slot].__setitem__(key(frame), value(frame))
        item = self.element(body)
        return lambda frame: frame[slot].append(item(frame))

    def _function(self, node: syntax.Def | syntax.Lambda) -> Evaluate:
        named = [parameter for parameter in node.parameters if not parameter.stars]
        starred = [parameter for parameter in node.parameters if parameter.stars and parameter.name]
        defaults = [self.element(p.default) if p.default else lambda frame: MISSING for p in named]
        enclosing = (self.slots, *self.enclosing)
        name, body = "lambda", node.body
        if isinstance(node, syntax.Def):
            name = node.name.name
        statements: list[syntax.Statement] = (
            body if isinstance(body, list) else [syntax.Return(body.start, body.end, body)]
        )

        def compile_body() -> Body:
            inner = type(self)(self.environment, enclosing)
            inner.declare(
                [p.name for p in named + starred] + [n.name for n in bindings(statements)]
            )
            run = inner.block(statements)
            return Body(run, inner.frame_size, inner.steps + len(named) + 4)

        code, module = Code(name, node.parameters, compile_body), self.environment.name
        return lambda frame: Function(code, [default(frame) for default in defaults], frame, module)


def _without_result(evaluate: Evaluate) -> Evaluate:
    def run(frame: Frame) -> None:
        evaluate(frame)

    return run
