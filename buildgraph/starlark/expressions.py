"""Compiles expressions to closures; see statements.py."""

from __future__ import annotations

from collections.abc import Callable

from buildgraph.diagnostics import Span
from buildgraph.starlark import syntax
from buildgraph.starlark.comparison import hashable
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.fields import METHODS, get_field
from buildgraph.starlark.functions import THREAD, Evaluate, Frame, call, called_name
from buildgraph.starlark.operators import binary_operator, unary
from buildgraph.starlark.printing import to_repr
from buildgraph.starlark.sequences import get_item, get_slice, to_list
from buildgraph.starlark.thread import COPIED_IN_A_STEP, Thread
from buildgraph.starlark.values import (
    FALSE,
    TRUE,
    Indeterminate,
    Object,
    Value,
    indeterminate_result,
    type_name,
)
from buildgraph.starlark.variables import VariableCompiler
from buildgraph.tuples import new_tuple

Starred = Callable[[Frame, list[Object], dict[str, Object]], None]

_METHOD_NAMES: dict[type, str] = {
    syntax.Name: "name", syntax.String: "_constant", syntax.Number: "_constant",
    syntax.PlainList: "_plain_list", syntax.List: "_list", syntax.Tuple: "_tuple",
    syntax.Parenthesized: "_parenthesized", syntax.Dict: "_dict", syntax.Unary: "_unary",
    syntax.Operation: "_operation", syntax.Conditional: "_conditional", syntax.Dot: "_dot",
    syntax.Index: "_index", syntax.Slice: "_slice", syntax.Call: "_call",
    syntax.Comprehension: "_comprehension", syntax.Lambda: "_function",
}  # fmt: skip


class ExpressionCompiler(VariableCompiler):
    def expression(self, node: syntax.Expression) -> Evaluate:
        self.steps += 1
        compiled: Evaluate = getattr(self, _METHOD_NAMES[type(node)])(node)
        return compiled

    element = expression
    """Compiles an entry of a list or dict, or an argument, which tracing takes note of."""

    def condition(self, node: syntax.Expression) -> Callable[[Frame], bool]:
        evaluate = self.expression(node)

        def holds(frame: Frame) -> bool:
            value = evaluate(frame)
            if value is FALSE:
                return False
            if value is TRUE or value:
                return True
            if isinstance(value, Indeterminate):
                frame[THREAD].guesses += 1
            return False

        return holds

    def _constant(self, node: syntax.String | syntax.Number) -> Evaluate:
        value = node.value
        return lambda frame: value

    def _plain_list(self, node: syntax.PlainList) -> Evaluate:
        values = node.values
        self.steps += len(values) // 16
        return lambda frame: values[:]

    def _list(self, node: syntax.List | syntax.Tuple) -> Evaluate:
        items = [self.element(item) for item in node.items]

        def evaluate(frame: Frame) -> Object:
            values = []
            for item in items:  # Before Python 3.12, a comprehension costs a call.
                values.append(item(frame))
            return values

        return evaluate

    def _tuple(self, node: syntax.Tuple) -> Evaluate:
        items = self._list(node)
        return lambda frame: tuple(items(frame))

    def _parenthesized(self, node: syntax.Parenthesized) -> Evaluate:
        return self.expression(node.inner)

    def _dict(self, node: syntax.Dict) -> Evaluate:
        entries = [(self.key(e.key), self.element(e.value), e.key) for e in node.entries]

        def evaluate(frame: Frame) -> Object:
            result = {}
            for key_of, value_of, key_node in entries:
                key = key_of(frame)
                if key in result:
                    message = f"the key {to_repr(frame[THREAD], key)} is in this dict twice"
                    raise StarlarkError(message, self.span(key_node))
                result[key] = value_of(frame)
            return result

        return evaluate

    def key(self, node: syntax.Expression) -> Evaluate:
        key = self.element(node)
        return key if type(node) is syntax.String else self.applied(node, hashable, key)

    def applied(
        self, node: syntax.Node, function: Callable[..., Object], *operands: Evaluate
    ) -> Evaluate:
        """Calls a function with the thread and the operands' values, and places its errors."""

        def evaluate(frame: Frame) -> Object:
            values = []
            for operand in operands:
                values.append(operand(frame))
            try:
                return function(frame[THREAD], *values)
            except StarlarkError as error:
                return indeterminate_result(frame[THREAD], error.at(self.span(node)), values)

        return evaluate

    def _unary(self, node: syntax.Unary) -> Evaluate:
        operand, symbol = self.expression(node.operand), node.operator
        if symbol != "not":
            return self.applied(node, lambda _, value: unary(symbol, value), operand)
        return lambda f: FALSE if (v := operand(f)) else v if isinstance(v, Indeterminate) else TRUE

    def _operation(self, node: syntax.Operation) -> Evaluate:
        first, *others = [self.expression(operand) for operand in node.operands]
        if node.operators[0] in ("and", "or"):
            return _short_circuit([first, *others], stop_at=node.operators[0] == "or")
        rest = list(zip(map(binary_operator, node.operators), others, strict=True))

        def evaluate(frame: Frame) -> Object:
            value = first(frame)
            try:
                for apply, operand in rest:
                    value = apply(frame[THREAD], value, operand(frame))
            except StarlarkError as error:
                raise error.at(self.span(node)) from None
            return value

        return evaluate

    def _conditional(self, node: syntax.Conditional) -> Evaluate:
        holds = self.condition(node.condition)
        then, otherwise = self.expression(node.then), self.expression(node.otherwise)
        return lambda frame: then(frame) if holds(frame) else otherwise(frame)

    def _dot(self, node: syntax.Dot) -> Evaluate:
        receiver, name = self.expression(node.receiver), node.name
        return lambda frame: self._field(frame[THREAD], receiver(frame), name, node)

    def _field(self, thread: Thread, receiver: Object, name: str, node: syntax.Node) -> Object:
        try:
            return get_field(thread, receiver, name)
        except StarlarkError as error:
            raise error.at(self.span(node)) from None

    def _index(self, node: syntax.Index) -> Evaluate:
        return self.applied(node, get_item, *map(self.expression, (node.receiver, node.key)))

    def _slice(self, node: syntax.Slice) -> Evaluate:
        parts = [self.expression(part) if part else lambda frame: None for part in node[2:]]
        return self.applied(node, get_slice, *parts)

    def _call(self, node: syntax.Call) -> Evaluate:
        self.steps += 8
        dot = node.function if type(node.function) is syntax.Dot else None
        callee = self.expression(dot.receiver if dot else node.function)
        name = dot.name if dot else ""
        span, positional, named, starred = self.span(node), [], [], {}
        for _, _, keyword, value in node.arguments:
            if not keyword:
                positional.append(self.element(value))
            elif keyword[0] == "*":
                starred[keyword] = self.element(value)
            else:
                named.append((keyword, self.element(value)))
        add_starred = _starred(starred.get("*"), starred.get("**"), span) if starred else None

        def evaluate(frame: Frame) -> Object:
            thread: Thread = frame[THREAD]
            function = callee(frame)
            receiver = None
            if dot:
                methods = METHODS.get(type(function))
                if methods and name in methods:  # Spares making a bound method.
                    function, receiver = methods[name], function
                else:
                    function = self._field(thread, function, name, dot)
            args, kwargs = [], {}
            for argument in positional:
                args.append(argument(frame))
            for keyword, argument in named:
                kwargs[keyword] = argument(frame)
            if add_starred:
                add_starred(frame, args, kwargs)
            thread.calls.append((span, function))
            try:
                if receiver is not None:
                    args.insert(0, receiver)
                    if isinstance(receiver, str) and len(receiver) >= COPIED_IN_A_STEP:
                        thread.allocate(len(receiver))
                if isinstance(function, Value):
                    return function.call(thread, args, kwargs)
                return call(thread, function, args, kwargs)
            except StarlarkError as error:
                raise _out_of_call(error, span, function) from None
            finally:
                thread.calls.pop()

        return evaluate

    def run_plain_call(self, node: syntax.PlainCall, thread: Thread) -> None:
        """Most of a BUILD file is these. Each runs once, so a closure would only cost time."""
        start, end, name, arguments, named = node
        frame, args, kwargs = [thread, None], [], named.copy()
        function = self.name(name)(frame)
        for keyword, literal in named.items():
            if type(literal) is list:
                kwargs[keyword] = literal[:]
        for _, _, keyword, value in arguments:
            if keyword:
                kwargs[keyword] = self.expression(value)(frame)
            else:
                args.append(self.expression(value)(frame))
        span = new_tuple(Span, (self.environment.path, start, end))
        thread.calls.append((span, function))
        try:
            call(thread, function, args, kwargs)
        except StarlarkError as error:
            raise _out_of_call(error, span, function) from None
        finally:
            thread.calls.pop()


def _out_of_call(error: StarlarkError, span: Span, function: Object) -> StarlarkError:
    return error.through(span, f"in this call of {called_name(function)}()")


def _starred(more_args: Evaluate | None, more_kwargs: Evaluate | None, span: Span) -> Starred:
    def add(frame: Frame, args: list[Object], kwargs: dict[str, Object]) -> None:
        try:
            if more_args:
                args += to_list(frame[THREAD], more_args(frame))
            if more_kwargs:
                _add_keywords(frame[THREAD], kwargs, more_kwargs(frame))
        except StarlarkError as error:
            raise error.at(span) from None

    return add


def _short_circuit(operands: list[Evaluate], *, stop_at: bool) -> Evaluate:
    def evaluate(frame: Frame) -> Object:
        for operand in operands:
            value = operand(frame)
            if bool(value) is stop_at:
                break
            if isinstance(value, Indeterminate):
                frame[THREAD].guesses += 1
        return value

    return evaluate


def _add_keywords(thread: Thread, kwargs: dict[str, Object], more: Object) -> None:
    if isinstance(more, Indeterminate):
        thread.guesses += 1
        return
    if type(more) is not dict:
        raise StarlarkError(f"the argument after ** must be a dict, not a {type_name(more)}")
    thread.spend(len(more))
    for name in more:
        if not isinstance(name, str):
            if not isinstance(name, Indeterminate):
                raise StarlarkError(f"a keyword must be a string, not a {type_name(name)}")
            thread.guesses += 1
            more = {key: value for key, value in more.items() if key is not name}
        if name in kwargs:
            raise StarlarkError(f"the argument '{name}' is given twice")
    kwargs.update(more)
